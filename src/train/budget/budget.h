/* Training for a device: --precision and the budgets. */
#ifndef SLM_TRAIN_BUDGET_H
#define SLM_TRAIN_BUDGET_H

#include "fit/methods/method.h"
#include "train/budget/use.h"

/* As slm_train_encoded, but the model suits options->precision, and its export fits any budgets
 * that were given. A budget too small for one node is refused with SLIMELM_ELIMIT, and the message
 * names the size that is needed. */
slimelm_status slm_train_within_budget(const slm_method *method, const slm_data *data,
                                       const slimelm_options *options, slimelm_model *model,
                                       slm_ctx *ctx);

#endif
