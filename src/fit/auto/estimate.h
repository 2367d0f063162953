/* How a student will do on new rows. */
#ifndef SLM_FIT_AUTO_ESTIMATE_H
#define SLM_FIT_AUTO_ESTIMATE_H

#include "fit/auto/teacher.h"

slimelm_status slm_estimate_trial(const slm_committee *committee, const slm_transfer *transfer,
                                  const slm_net *net, slm_trial *out, slm_ctx *ctx);

/* Gives the model its out-of-sample predictions. `check` is the teacher's with the features of
 * `net`, which are those of the dataset where `keep` is true. */
slimelm_status slm_estimate_held_out(const slm_teacher *teacher, const slm_batch *check,
                                     const slm_net *net, const bool *keep, slimelm_model *model,
                                     slm_ctx *ctx);

#endif
