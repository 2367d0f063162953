/* What a fitted model measures by running on its training examples. */
#ifndef SLM_FIT_SCORES_INPUTS_H
#define SLM_FIT_SCORES_INPUTS_H

#include "fit/examples.h"

/* Gives the model its ranges: see model/ranges.h. */
slimelm_status slm_measure_ranges(const slm_examples *examples, slimelm_model *model, slm_ctx *ctx);

/* Sets each input's `missing_error`, if the model has intervals. */
slimelm_status slm_measure_missing_errors(const slm_examples *examples, slimelm_model *model,
                                          slm_ctx *ctx);

#endif
