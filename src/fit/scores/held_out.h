/* What a model learns about itself from rows that were predicted without being trained on. */
#ifndef SLM_FIT_SCORES_HELD_OUT_H
#define SLM_FIT_SCORES_HELD_OUT_H

#include "model/metrics/outcomes.h"

/* How a method hands over its out-of-sample predictions (held->rows x outputs: probabilities, or
 * scaled targets), once the model has its nodes and head. They set the intervals, or the scores by
 * class. held->x is in the model's features, or NULL. */
slimelm_status slm_model_set_held_out(slimelm_model *model, const slm_data *held,
                                      const double *predicted, slm_ctx *ctx);

/* Makes these outcomes' scores the model's stated ones. The caller says how they were obtained. */
slimelm_status slm_model_state_scores(slimelm_model *model, const slm_outcomes *outcomes,
                                      slm_ctx *ctx);

/* For a model whose scores came from rows that were tied to those it trained on. */
void slm_model_state_no_score(slimelm_model *model);

#endif
