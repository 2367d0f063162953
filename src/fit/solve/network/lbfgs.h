/* Minimising a smooth function of single-precision parameters. */
#ifndef SLM_FIT_SOLVE_NETWORK_LBFGS_H
#define SLM_FIT_SOLVE_NETWORK_LBFGS_H

#include "base/memory.h"

typedef struct {
    size_t length;
    /* Returns the value at `p`, which is not negative, and sets the gradient. */
    double (*evaluate)(void *user, const float *p, float *gradient);
    void *user;
    const float *scale; /* in proportion to the inverse curvature, 0 to fix an entry; or NULL */
    size_t iterations;
    double tolerance; /* stop once an iteration gains less than this share, on average */
    /* If not NULL, stands in for `scale`: to = the inverse curvature times `from`, which it may be.
     */
    void (*precondition)(void *user, const float *from, float *to);
} slm_objective;

/* Moves `p` downhill, never to a higher value. */
slimelm_status slm_lbfgs(const slm_objective *objective, float *p, slm_ctx *ctx);

#endif
