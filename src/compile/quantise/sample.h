/* Plausible rows, made from a model alone, on which to calibrate and try an export. */
#ifndef SLM_COMPILE_QUANTISE_SAMPLE_H
#define SLM_COMPILE_QUANTISE_SAMPLE_H

#include "model/model.h"

/* Points `raw` at rows x input_count values as from slm_read_inputs, within the training ranges.
 * Each `purpose` has rows of its own. */
slimelm_status slm_sample_rows(const slimelm_model *model, const char *purpose, size_t rows,
                               slm_arena *arena, double **raw, slm_ctx *ctx);

/* Roughly the standard deviation of a number's feature. */
double slm_feature_spread(const slm_input *input);

#endif
