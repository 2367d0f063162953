/* Making a model that a low precision can hold. */
#ifndef SLM_TRAIN_BUDGET_PRECISION_H
#define SLM_TRAIN_BUDGET_PRECISION_H

#include "model/ranges.h"

/* The detail that says how far smaller weights moved the answers: see slm_answers_apart. */
#define SLM_REFIT_DETAIL "refit_change"

/* Shrinks head weights that cancel each other, if the export then follows the model more closely
 * on the rows of `data`, which `encoder` made. Sets `changed` if it does. */
slimelm_status slm_suit_precision(slimelm_model *model, const slm_encoder *encoder,
                                  const slm_data *data, const slimelm_options *options,
                                  bool *changed, slm_ctx *ctx);

#endif
