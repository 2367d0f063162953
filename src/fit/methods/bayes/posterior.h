/* A Gaussian posterior over weights, and the search for their prior precisions (MacKay 1992).
 *
 * The log likelihood is, or is approximated by, beta (b'w - w'Gw/2). Weight k has the prior
 * N(0, 1/alpha_k). With A = diag(alpha), the posterior has covariance S = (beta G + A)^-1 and mean
 * w = beta S b. The share of weight k that the data fix is gamma_k = 1 - alpha_k S_kk. */
#ifndef SLM_FIT_METHODS_BAYES_POSTERIOR_H
#define SLM_FIT_METHODS_BAYES_POSTERIOR_H

#include "base/memory.h"
#include "fit/methods/bayes/dense.h"

/* The search ends when no ln(alpha) moves by this much, or after this many rounds. */
#define SLM_SETTLED 1e-3
enum { SLM_MOST_ROUNDS = 500 };

/* The first rounds update all precisions at once; later ones take each in turn. */
enum { SLM_SIMULTANEOUS_ROUNDS = 20 };

/* Zero is empty. Matrices are laid out as in dense.h, for the current size. */
typedef struct {
    slm_arena memory;
    size_t size; /* the weights that are left */
    size_t capacity;
    size_t group;  /* this many neighbours share an alpha, and are pruned together */
    size_t fixed;  /* this many first weights keep their alpha when updated in turn */
    size_t rounds; /* of slm_posterior_round so far */
    size_t *index; /* each weight's column of H */
    double *alpha, beta;
    double *gram, *moment; /* G (both halves) and b */

    /* Set by slm_posterior_solve. */
    double *mean, *variance;

    /* For an approximation, set by slm_posterior_anchor: its w, Gw, w'Gw and mass. */
    double *anchor, *pull, reach, mass;

    double floor; /* alpha_k is at least floor beta G_kk, so that the factorisation holds */
    double *root, *covariance, *work;
    size_t *places;
} slm_posterior;

/* The bytes that slm_posterior_create takes. */
double slm_posterior_bytes(size_t size);

/* Each of the columns index[0..count) (the first `count` if `index` is NULL) gets `group` weights,
 * with mean 0 and precision `alpha`. */
slimelm_status slm_posterior_create(const size_t *index, size_t count, size_t group, double alpha,
                                    slm_posterior *out, slm_ctx *ctx);
void slm_posterior_free(slm_posterior *p);

/* Completes an approximation made at w = `mean`. On entry `gram` holds the upper half of the
 * negated Hessian and `moment` the gradient. `mass` is the Hessian's total row weight. */
void slm_posterior_anchor(slm_posterior *p, double mass);

/* The mean squared change of the rows' scores from the anchor to `mean`, weighted as in the
 * Hessian. The approximation is good while this is well below 1. */
double slm_posterior_drift(const slm_posterior *p);

/* v'(G + A)v */
double slm_posterior_form(const slm_posterior *p, const double *v);

/* Sets `mean` and `variance`. */
slimelm_status slm_posterior_solve(slm_posterior *p, slm_ctx *ctx);

/* These need a solved posterior. */

/* Sets `covariance` to S. */
void slm_posterior_cover(slm_posterior *p);

/* The sum of gamma, and w'Aw. */
double slm_posterior_freedom(const slm_posterior *p);
double slm_posterior_penalty(const slm_posterior *p);

/* Updates every alpha and prunes; solve again afterwards. Returns the largest move of ln(alpha),
 * which is infinite if anything was pruned. */
double slm_posterior_round(slm_posterior *p);

/* The prior's part of the log evidence: (ln det A + ln det S - w'Aw) / 2. */
double slm_posterior_occam(const slm_posterior *p);

/* These keep `mean` and `covariance` right, and leave `gram` and `moment` to the caller. */

/* Gives weight k the precision `alpha`, which may be infinite. Leaves column k of the old S in
 * `work`, and returns the kappa of S <- S - kappa S_k S_k'. */
double slm_posterior_reweigh(slm_posterior *p, size_t k, double alpha);

/* Removes the weights whose alpha is infinite, from the vectors and from `matrix`. */
void slm_posterior_prune(slm_posterior *p, double *matrix);

/* Appends a weight whose mean and covariances are zero. */
slimelm_status slm_posterior_append(slm_posterior *p, size_t column, double alpha, slm_ctx *ctx);

#endif
