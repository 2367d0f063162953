/* The likelihood of one pair of classes: t is 1 for the first, and y = sigmoid(Hw). */
#ifndef SLM_FIT_METHODS_BAYES_LOGISTIC_H
#define SLM_FIT_METHODS_BAYES_LOGISTIC_H

#include "fit/methods/bayes/design.h"
#include "fit/methods/bayes/laplace.h"

/* The arrays hold the first class's rows and then the second's. */
typedef struct {
    slm_likelihood likelihood;
    slm_arena *arena; /* the caller's, in which `sums` grows */
    const slm_design *design;
    size_t first[2], count[2], rows; /* each class's run of the design's rows */
    double total;                    /* of the row weights */

    /* Rows far on the wrong side get the curvature of a bound on their loss, and not their own,
     * which is next to none. A full Newton step is then safer. */
    bool bound_outliers;

    /* At the last expansion: Hw, weight (t - y), and y (1 - y). */
    double *z, *residual, *b;

    double *along;
    size_t parts, capacity;
    double *sums; /* for each part */
} slm_logistic;

/* The bytes that it takes for a posterior of `size` weights. */
double slm_logistic_bytes(size_t rows, size_t size);

slimelm_status slm_logistic_create(const slm_design *design, const size_t pair[2], slm_arena *arena,
                                   slm_logistic *out, slm_ctx *ctx);

/* The negated log likelihood `length` steps from the last expansion, along the last direction. */
double slm_logistic_loss(const slm_logistic *logistic, double length);

#endif
