/* The linear model that the search itself fits. */
#ifndef SLM_FIT_WINDOW_LINEAR_H
#define SLM_FIT_WINDOW_LINEAR_H

#include "fit/window/search.h"

/* Gives that model to one that has the encoder of the problem's examples. */
slimelm_status slm_fit_linear(const slm_window_search *search, const slm_problem *problem,
                              slimelm_model *model, slm_ctx *ctx);

/* The held-out score of a linear model on that many features, and the share of the targets'
 * variance that its scores leave. */
slimelm_status slm_linear_trial(const slm_window_search *search, size_t count, slm_trial *out,
                                double *unexplained, slm_ctx *ctx);

#endif
