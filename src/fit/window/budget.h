/* Fitting a model and its window into the budgets together. */
#ifndef SLM_FIT_WINDOW_BUDGET_H
#define SLM_FIT_WINDOW_BUDGET_H

#include "fit/window/fit.h"

/* The most features, up to *count, whose linear model fits. */
slimelm_status slm_affordable_features(const slm_window_fit *fit, size_t *count, slm_ctx *ctx);

/* slm_fit_on_features with at most `count`, and within any budgets. */
slimelm_status slm_fit_within_budget(const slm_window_fit *fit, size_t count, slimelm_model **out,
                                     slm_ctx *ctx);

#endif
