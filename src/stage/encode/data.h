/* From a table to the numbers that a method trains on. */
#ifndef SLM_STAGE_ENCODE_DATA_H
#define SLM_STAGE_ENCODE_DATA_H

#include "data/encoded.h"
#include "stage/encode/encoder.h"

/* Fits an encoder to some of roles->rows. `scale` is an SLM_SCALE_ value. Targets get mean 0 and
 * variance 1 unless it is SLM_SCALE_NONE; without an `intercept` they are scaled but not centred.
 */
slimelm_status slm_encoder_fit(const slimelm_table *table, const slm_roles *roles, slm_rows rows,
                               int scale, bool intercept, slm_encoder *out, slm_ctx *ctx);

/* Encodes rows that have their targets. `weights` is a column number, or SLM_NO_COLUMN. */
slimelm_status slm_encode(const slm_encoder *encoder, const slimelm_table *table, slm_rows rows,
                          size_t weights, slm_data *out, slm_ctx *ctx);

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
