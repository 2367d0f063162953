/* Inputs that are too good to be true. */
#ifndef SLM_DATA_ROLES_LEAKS_H
#define SLM_DATA_ROLES_LEAKS_H

#include "data/roles/assignment.h"

/* Warns of inputs that give the target away. */
slimelm_status slm_warn_of_leaks(const slimelm_table *table, const slm_roles *roles, slm_ctx *ctx);

#endif
