/* The linear model that the search itself fits, as a method for the driver to finish. */
#ifndef SLM_FIT_WINDOW_LINEAR_H
#define SLM_FIT_WINDOW_LINEAR_H

#include "fit/methods/method.h"
#include "fit/window/search.h"

typedef struct {
    slm_method method; /* first, so that its `fit` can find the rest */
    const slm_window_search *search;
    size_t count; /* of features */
    size_t first; /* the column of the first */
} slm_window_linear;

/* It takes the name and the options of `like`. */
slm_window_linear slm_window_linear_method(const slm_method *like, const slm_window_search *search,
                                           size_t count, size_t first);

/* The held-out score of a linear model on that many features, and the share of the targets'
 * variance that its scores leave. */
slimelm_status slm_linear_trial(const slm_window_search *search, size_t count, slm_trial *out,
                                double *unexplained, slm_ctx *ctx);

#endif
