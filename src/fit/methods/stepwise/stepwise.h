/* Methods that add nodes one at a time: the hold-out test that chooses among their fits, and gives
 * the out-of-sample scores for temperatures and intervals. */
#ifndef SLM_FIT_METHODS_STEPWISE_STEPWISE_H
#define SLM_FIT_METHODS_STEPWISE_STEPWISE_H

#include "fit/methods/method.h"
#include "fit/methods/stepwise/fits.h"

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
