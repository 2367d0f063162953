/* How a student will do on new rows. */
#ifndef SLM_TRAIN_AUTO_ESTIMATE_H
#define SLM_TRAIN_AUTO_ESTIMATE_H

#include "train/auto/transfer.h"

slimelm_status slm_estimate_trial(const slm_committee *committee, const slm_transfer *transfer,
                                  const slm_net *net, slm_trial *out, slm_ctx *ctx);
slimelm_status slm_estimate_intervals(const slm_committee *committee, const slm_transfer *transfer,
                                      const slm_net *net, slimelm_model *model, slm_ctx *ctx);

#endif
