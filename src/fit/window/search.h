/* The search for a few features of a window that predict as the whole pool does. */
#ifndef SLM_FIT_WINDOW_SEARCH_H
#define SLM_FIT_WINDOW_SEARCH_H

#include "fit/examples.h"
#include "fit/folds.h"
#include "fit/window/select.h"
#include "fit/window/teacher.h"

/* Each fold chooses its own features, from its own training windows. */
typedef struct {
    slm_rows taught;          /* the real examples that its teacher learns from */
    slm_pool_teacher teacher; /* while it is needed */
    double *scores;           /* that it taught, for every example (responses.rows x outputs) */
    slm_ranking ranking;
} slm_window_choice;

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    const slimelm_options *options;
    slm_task task;
    bool events;
    slm_window window; /* every channel, and no features */
    slm_mounts mounts;
    slm_encoder encoder; /* for the targets */
    slm_rows rows;       /* the table's, for each recorded example */
    slm_data data;       /* their targets, weights and origins */

    slm_pool pool;
    slm_responses responses;
    size_t rounds;        /* of remounted copies */
    size_t (*parents)[2]; /* as in slm_window_set */
    slm_teaching teaching;
    double ridge; /* the teacher's */
    double *price;

    slm_folds folds;            /* of the recorded examples */
    slm_window_choice *choices; /* for each, and for the one that trains on everything */
    slm_data held;              /* the folds' test rows, in turn */
} slm_window_search;

/* Draws the pool, and orders up to `most` features for each fold and for all the examples. */
slimelm_status slm_search_windows(const slm_problem *problem, slm_mounting mounting, size_t most,
                                  slm_window_search *out, slm_ctx *ctx);

/* For a search of another kind: sets only the window, its mounts, and the rows and data of all the
 * examples. */
slimelm_status slm_open_window_search(const slm_problem *problem, slm_mounting mounting,
                                      slm_window_search *out, slm_ctx *ctx);

/* Sets the price of each of a pool's features, for a model of `most`. */
void slm_price_features(const slm_window_search *search, const slm_pool *pool, size_t most,
                        double *price);

/* A quick trial, on a few hundred windows. Stops once the teachers are ready, or at once if the
 * windows have no sensor to turn although `mounting` would. */
slimelm_status slm_try_mounting(const slm_problem *problem, slm_mounting mounting,
                                slm_window_search *out, slm_ctx *ctx);

/* After that, what fold `f`'s teacher answers for every example (responses.rows x outputs). */
slimelm_status slm_teach_fold(const slm_window_search *search, size_t f, double *scores,
                              slm_ctx *ctx);

/* The first of the examples that teachers learn from: the remounted ones, if there are any. */
static inline size_t slm_first_taught(const slm_window_search *search)
{
    return search->rounds ? search->data.rows : 0;
}

void slm_window_search_free(slm_window_search *search);

static inline const slm_ranking *slm_final_ranking(const slm_window_search *search)
{
    return &search->choices[search->folds.count].ranking;
}

/* What linear fits to each fold's first `count` features give on its test rows (held.rows x
 * outputs). `first` is 0 for the rows as recorded, or slm_first_taught. */
slimelm_status slm_held_scores(const slm_window_search *search, size_t count, size_t first,
                               double *scores, slm_ctx *ctx);

/* The window stage with a ranking's first `count` features, and then those by which a detector or
 * a guard watches each channel. It keeps every channel, and borrows the
 * search's. */
slimelm_status slm_ranking_window(const slm_window_search *search, const slm_ranking *ranking,
                                  size_t count, slm_window *out, slm_ctx *ctx);

/* Gives the search's own linear fit to a model that has the encoder of the problem's examples. */
slimelm_status slm_fit_linear(const slm_window_search *search, const slm_problem *problem,
                              slimelm_model *model, slm_ctx *ctx);

/* The held-out score of a linear model on that many features, and the share of the targets'
 * variance that its scores leave. */
slimelm_status slm_linear_trial(const slm_window_search *search, size_t count, size_t first,
                                slm_trial *out, double *unexplained, slm_ctx *ctx);

#endif
