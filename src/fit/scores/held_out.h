/* What a model learns about itself from held-out rows, and from its training examples. */
#ifndef SLM_FIT_SCORES_HELD_OUT_H
#define SLM_FIT_SCORES_HELD_OUT_H

#include "fit/examples.h"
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

/* Gives the model its ranges: see model/ranges.h. */
slimelm_status slm_measure_ranges(const slm_examples *examples, slimelm_model *model, slm_ctx *ctx);

/* Sets each input's `missing_error`, if the model has intervals. */
slimelm_status slm_measure_missing_errors(const slm_examples *examples, slimelm_model *model,
                                          slm_ctx *ctx);

#endif
