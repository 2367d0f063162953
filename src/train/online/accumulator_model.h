/* From a full pass to a model. */
#ifndef SLM_TRAIN_ONLINE_ACCUMULATOR_MODEL_H
#define SLM_TRAIN_ONLINE_ACCUMULATOR_MODEL_H

#include "train/online/accumulator.h"

/* The model of a full last pass. */
slimelm_status slm_accumulator_model(const slimelm_accumulator *a, slimelm_model **out,
                                     slm_ctx *ctx);

/* After a full Newton pass: sets `next` to the empty pass that follows, or `out` to the model,
 * whose inputs are ranked on `sample`. */
slimelm_status slm_accumulator_step(const slimelm_accumulator *full, const slm_data *sample,
                                    slimelm_accumulator **next, slimelm_model **out, slm_ctx *ctx);

#endif
