/* Recording what ties encoded rows to one another, for the splitter to obey. */
#ifndef SLM_VALIDATE_ORIGINS_H
#define SLM_VALIDATE_ORIGINS_H

#include "encode/data.h"

/* Gives `data`, which `encoder` made from `rows`, its layout and origins: the groups or order that
 * the roles name, and the copies among the rows. */
slimelm_status slm_mark_origins(const slimelm_table *table, const slm_roles *roles, slm_rows rows,
                                const slm_encoder *encoder, slm_data *data, slm_ctx *ctx);

#endif
