/* The Laplace approximation: Newton steps to the posterior's mode, in turn with rounds of the
 * search for the precisions on the quadratic found there. */
#ifndef SLM_FIT_METHODS_BAYES_LAPLACE_H
#define SLM_FIT_METHODS_BAYES_LAPLACE_H

#include "fit/methods/bayes/posterior.h"

/* A concave log likelihood. It is the first member of what implements it. */
typedef struct slm_likelihood slm_likelihood;
struct slm_likelihood {
    /* Approximates it at p->mean, ending with slm_posterior_anchor. The Hessian may leave out rows
     * whose curvature is under `neglect` times the mean. */
    slimelm_status (*expand)(slm_likelihood *self, slm_posterior *p, double neglect, slm_ctx *ctx);
    /* Chooses a direction from the point of the last expansion. */
    slimelm_status (*aim)(slm_likelihood *self, const slm_posterior *p, const double *step,
                          slm_ctx *ctx);
    /* The first and the negated second derivative, `length` steps along it. */
    slimelm_status (*slope)(slm_likelihood *self, double length, double out[2], slm_ctx *ctx);
};

/* Moves p->mean to the mode for the present alpha, and leaves `p` solved. It stops at a step v
 * whose distance, v'(G + A)v / mass, is under `tolerance`. */
slimelm_status slm_find_mode(slm_likelihood *likelihood, slm_posterior *p, double tolerance,
                             double neglect, slm_ctx *ctx);

/* The tolerance for a final answer. */
#define SLM_AT_MODE 1e-12

/* Takes at least one round on a solved approximation, and at most `most`, stopping when alpha
 * settles or the drift passes `trust`. *settled says that the first round moved nothing. */
slimelm_status slm_run_rounds(slm_posterior *p, double trust, size_t most, bool *settled,
                              slm_ctx *ctx);

/* The whole search, from a new posterior to a solved one at its mode. */
slimelm_status slm_fit_laplace(slm_likelihood *likelihood, slm_posterior *p, slm_ctx *ctx);

#endif
