/* Recording what ties encoded rows to one another, for the splitter to obey. */
#ifndef SLM_STAGE_ENCODE_ORIGINS_H
#define SLM_STAGE_ENCODE_ORIGINS_H

#include "stage/encode/data.h"

/* Gives `data`, which `encoder` made from `rows`, its layout and origins: the groups or order that
 * the roles name, and the copies among the rows. Without an encoder, it looks for no copies. */
slimelm_status slm_mark_origins(const slimelm_table *table, const slm_roles *roles, slm_rows rows,
                                const slm_encoder *encoder, slm_data *data, slm_ctx *ctx);

/* `repeats` marks the rows that repeat. Leaves marked those whose inputs are so coarse that they
 * must, which are not copies. Row i stands for count[i] rows, or for one if `count` is NULL. */
slimelm_status slm_repeat_by_chance(const slm_data *data, const slm_encoder *encoder,
                                    const double *count, size_t distinct, bool *repeats,
                                    slm_ctx *ctx);

#endif
