/* Inputs that are too good to be true. */
#ifndef SLM_ENCODE_ROLES_LEAKS_H
#define SLM_ENCODE_ROLES_LEAKS_H

#include "encode/data.h"

/* Warns of inputs that give the target away. */
slimelm_status slm_warn_of_leaks(const slimelm_table *table, const slm_roles *roles, slm_ctx *ctx);

#endif
