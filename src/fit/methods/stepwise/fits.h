/* The fits along the way of a method that adds nodes one at a time. */
#ifndef SLM_FIT_METHODS_STEPWISE_FITS_H
#define SLM_FIT_METHODS_STEPWISE_FITS_H

#include "fit/solve/least_squares/factor.h"

typedef struct {
    size_t count;
    size_t *index;   /* in the pool, in order of entry */
    double *weights; /* outputs x count, row by row */
    double *bias;
} slm_step;

/* The sizes worth trying: all up to 20, then about a tenth more each time. */
static inline size_t slm_next_size(size_t size)
{
    return size + slm_max(1, size / 10);
}

enum { SLM_MAX_STEPS = 160 }; /* enough to reach two million */

/* The fits at those sizes from 0, and then at the size where growth ended. Zero is empty. */
typedef struct {
    slm_arena memory;
    size_t count;
    slm_step steps[SLM_MAX_STEPS];
} slm_fits;

void slm_fits_free(slm_fits *fits);

/* Whether a fit of `size` nodes belongs in the list; `last` says that growth ends there. */
bool slm_fits_wants(const slm_fits *fits, size_t size, bool last);

/* Adds a step, whose weights and bias the caller fills. */
slimelm_status slm_fits_add(slm_fits *fits, const size_t *index, size_t size, size_t outputs,
                            slm_step **out, slm_ctx *ctx);

/* Adds the least-squares fit of a factor's first `size` nodes. */
slimelm_status slm_fits_add_fit(slm_fits *fits, const slm_factor *factor, size_t size,
                                slm_ctx *ctx);

/* Fills an empty list with the fits of a factor's prefixes, up to `size` nodes. */
slimelm_status slm_fits_add_prefixes(slm_fits *fits, const slm_factor *factor, size_t size,
                                     slm_ctx *ctx);

#endif
