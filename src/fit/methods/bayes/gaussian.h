/* Regression: Gaussian noise of precision beta. Then G = H'H and b = H't, with row weights. */
#ifndef SLM_FIT_METHODS_BAYES_GAUSSIAN_H
#define SLM_FIT_METHODS_BAYES_GAUSSIAN_H

#include "fit/methods/bayes/posterior.h"
#include "stage/encode/data.h"
#include "stage/nodes/layer.h"

/* One target's sums of weight, of weight t, and of weight t^2. */
typedef struct {
    double total, sum, square;
} slm_target_sums;

/* Z'Z, with row weights, for Z = [H 1 T]. */
typedef struct {
    size_t nodes, targets;
    double *z; /* laid out as in dense.h; the upper half is set */
} slm_products;

slimelm_status slm_products_create(const slm_layer *nodes, const slm_data *data, slm_arena *arena,
                                   slm_products *out, slm_ctx *ctx);

/* Sets G and b for one target, over the columns of `p`, which must be in rising order. */
slm_target_sums slm_products_load(const slm_products *products, size_t target, slm_posterior *p);

/* The variance that sets the scale of the first alpha and of beta. It is above 0. */
double slm_target_variance(const slm_target_sums *t);

static inline double slm_first_beta(const slm_target_sums *t)
{
    return 10 / slm_target_variance(t);
}

/* For a solved posterior: MacKay's next beta, and the log likelihood of its mean. */
double slm_next_beta(const slm_posterior *p, const slm_target_sums *t);
double slm_gaussian_fit(const slm_posterior *p, const slm_target_sums *t);

/* Searches for alpha and beta from their present values, and leaves `p` solved. */
slimelm_status slm_fit_gaussian(slm_posterior *p, const slm_target_sums *t, slm_ctx *ctx);

#endif
