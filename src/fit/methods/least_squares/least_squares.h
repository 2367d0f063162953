/* The driver that the least-squares methods share. A method supplies only how a system is solved.
 */
#ifndef SLM_FIT_METHODS_LEAST_SQUARES_LEAST_SQUARES_H
#define SLM_FIT_METHODS_LEAST_SQUARES_LEAST_SQUARES_H

#include "fit/methods/method.h"
#include "fit/solve/least_squares/statistics.h"
#include "fit/solve/least_squares/system.h"

typedef struct slm_least_squares {
    bool ridge;      /* the system is H'H with a lambda; otherwise it is H's triangular factor */
    bool triangular; /* rows are folded in by QR; always so without a ridge */
    bool online;     /* the model is always updatable */
    /* A selecting method gives a nested path of up to `most` nodes. */
    slimelm_status (*solve)(const slm_system *system, size_t most, slm_path *out, slm_ctx *ctx);
} slm_least_squares;

#define SLM_LEAST_SQUARES_OPTIONS                                                                  \
    SLM_POOL_OPTIONS, SLM_WEIGHT_OPTIONS, SLM_OPT(no_intercept), SLM_OPT(forget), SLM_OPT(updatable)

/* Default pools: a ridge or a selection can use a large one, but plain least squares overfits it.
 */
#define SLM_LARGE_POOL .least = 200, .per_kept = 2
#define SLM_SMALL_POOL .most = 200, .rows_per_node = 8, .round_up = true, .least_updatable = 30

/* The `fit` of them all: gathers the statistics of the problem's rows, and solves. */
slimelm_status slm_fit_least_squares(const slm_problem *problem, slimelm_model *model,
                                     slm_ctx *ctx);

/* Chooses lambda and the size unless the options give them, validates, and fills the model.
 * `record` is then that of the statistics, with the errors on their sample added. `tied` is all
 * the rows if they are in groups or in time order, and otherwise NULL. */
slimelm_status slm_solve_statistics(const slm_problem *problem, const slm_statistics *statistics,
                                    const slm_data *tied, slimelm_model *model, slm_record *record,
                                    slm_ctx *ctx);

#endif
