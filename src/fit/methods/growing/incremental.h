/* What I-ELM, EI-ELM and CI-ELM share: a residual from which nodes are taken one at a time, with no
 * refit. Columns are centred and weighted as in least_squares/factor.h. */
#ifndef SLM_FIT_METHODS_GROWING_INCREMENTAL_H
#define SLM_FIT_METHODS_GROWING_INCREMENTAL_H

#include "fit/methods/stepwise/stepwise.h"

/* One target's fit. */
typedef struct {
    size_t rows, size;
    const double *target;
    double *residual;
    double *weights; /* of the `size` nodes so far, with room for one more */
} slm_increment;

/* Sets the weight of a new node with outputs `h`, and updates the residual. */
typedef void slm_increment_fn(const slm_increment *fit, const double *h);

/* I-ELM's update. */
slm_increment_fn slm_increment_by_projection;

enum { SLM_TRIES = 10 };

/* Takes the pool's nodes in order, but for constant ones. If `compete`, a step tries the next
 * SLM_TRIES unused ones, starting over at the pool's end, and takes the one that would remove most
 * error. */
slimelm_status slm_grow_incrementally(const slm_problem *problem, slm_increment_fn *update,
                                      bool compete, size_t limit, slm_fits *fits, slm_ctx *ctx);

/* Tanh nodes: 500 of them, or as many as --keep needs. */
#define SLM_INCREMENTAL_DEFAULTS(nodes, tries)                                                     \
    .pool = {.least = (size_t)(nodes), .per_kept = (tries)}, .activation = SLM_NODE_TANH

/* slm_fit_grown, on a pool three times as steep as usual unless the options say how to draw it.
 * With no refit, nodes that are nearly parallel remove almost none of the residual. */
slimelm_status slm_fit_incrementally(const slm_problem *problem, slm_grow_fn *grow, size_t most,
                                     slimelm_model *model, slm_ctx *ctx);

#endif
