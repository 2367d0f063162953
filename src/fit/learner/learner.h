/* Giving a model what it needs to learn later. See stage/learner/learner.h. */
#ifndef SLM_FIT_LEARNER_LEARNER_H
#define SLM_FIT_LEARNER_LEARNER_H

#include "fit/guard/guard.h"
#include "stage/learner/learner.h"

/* For an anomaly model that has its guard. */
slimelm_status slm_add_normal_learner(slm_distances seen, const slimelm_options *options,
                                      slimelm_model *model, slm_ctx *ctx);

#endif
