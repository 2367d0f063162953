/* Training for a device: --precision and --max-bytes. */
#ifndef SLM_TRAIN_BUDGET_H
#define SLM_TRAIN_BUDGET_H

#include "methods/method.h"

/* As slm_train_encoded, but the model suits options->precision, and its exported constants fit
 * options->max_bytes if that was given. A budget too small for one node is refused with
 * SLIMELM_ELIMIT, and the message names the size that is needed. */
slimelm_status slm_train_within_budget(const slm_method *method, const slm_data *data,
                                       const slimelm_options *options, slimelm_model *model,
                                       slm_ctx *ctx);

/* Shrinks head weights that cancel each other, if the export then follows the model more closely
 * on the rows of `data`, which `encoder` made. Sets `changed` if it does. */
slimelm_status slm_suit_precision(slimelm_model *model, const slm_encoder *encoder,
                                  const slm_data *data, const slimelm_options *options,
                                  bool *changed, slm_ctx *ctx);

#endif
