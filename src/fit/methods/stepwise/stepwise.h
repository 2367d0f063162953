/* Methods that add nodes one at a time: the hold-out test that chooses among their fits, and gives
 * the out-of-sample scores for temperatures and intervals. */
#ifndef SLM_FIT_METHODS_STEPWISE_STEPWISE_H
#define SLM_FIT_METHODS_STEPWISE_STEPWISE_H

#include "fit/methods/method.h"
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

#define SLM_STEPWISE_OPTIONS                                                                       \
    SLM_POOL_OPTIONS, SLM_WEIGHT_OPTIONS, SLM_OPT(keep), SLM_OPT(no_intercept)

#define SLM_STEPWISE_DEFAULTS(rows)                                                                \
    .pool = {.least = 20, .most = 300, .rows_per_node = (rows), .per_kept = 1},                    \
    .regression_scale = SLM_SCALE_STANDARD

/* The factor of the problem's pool. */
static inline slimelm_status slm_factor_of(const slm_problem *problem, slm_reduction reduction,
                                           slm_factor *out, slm_ctx *ctx)
{
    return slm_factor_create(problem->pool, problem->data, !problem->options->no_intercept,
                             reduction, out, ctx);
}

/* Fills an empty list, up to `limit` nodes. */
typedef slimelm_status slm_grow_fn(const slm_problem *problem, size_t limit, slm_fits *fits,
                                   slm_ctx *ctx);

/* The most nodes that a model may have: --keep if given or else `most`, within the pool. */
size_t slm_size_limit(const slm_problem *problem, size_t most);

/* The whole of a growing method. It grows to --keep nodes, or else to the size up to `most` that
 * does best on held-out rows. */
slimelm_status slm_fit_grown(const slm_problem *problem, slm_grow_fn *grow, size_t most,
                             slimelm_model *model, slm_ctx *ctx);

/* The held-out loss of the model that slm_fit_grown would give. */
slimelm_status slm_grown_loss(const slm_problem *problem, slm_grow_fn *grow, size_t most,
                              double *loss, slm_ctx *ctx);

/* Finishes the model of a method that chose its own size; `chosen` ends with its fit. Scores from
 * rows that ranked the nodes would be optimistic, so `grow` runs again with some held out.
 * Its criterion takes the rows as independent, so if they are in groups or in time order the size
 * is chosen as by slm_fit_grown instead, and is at most that of `chosen`. */
slimelm_status slm_fit_chosen(const slm_problem *problem, slm_grow_fn *grow, const slm_fits *chosen,
                              slimelm_model *model, slm_ctx *ctx);

#endif
