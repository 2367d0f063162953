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

#endif
