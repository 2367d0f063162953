/* Training a method on some of the features that a search has ordered. */
#ifndef SLM_FIT_WINDOW_FIT_H
#define SLM_FIT_WINDOW_FIT_H

#include "fit/methods/method.h"
#include "fit/window/search.h"

/* How the driver trains a method on some rows of an ordinary table. */
typedef slimelm_status slm_table_trainer(const slm_method *method, const slimelm_table *table,
                                         const slm_roles *roles, slm_rows rows,
                                         const slimelm_options *options, slimelm_model **out,
                                         slm_ctx *ctx);

/* It borrows everything. */
typedef struct {
    slm_table_trainer *train;
    const slm_method *method;
    bool linear; /* the search's own linear fit stands in for the method's */
    const slimelm_table *table;
    const slm_roles *roles;
    slm_rows rows;
    const slimelm_options *options;
    const slm_window_search *search;
} slm_window_fit;

/* A whole model, on the first `count` features that were chosen on all the rows. */
slimelm_status slm_fit_on_features(const slm_window_fit *fit, size_t count, slimelm_model **out,
                                   slm_ctx *ctx);

/* Trains on each of the first folds' own features until `enough` rows have been tested, and gives
 * those rows, borrowed, with their scores: logarithms of probabilities, or scaled targets. */
slimelm_status slm_fit_on_folds(const slm_window_fit *fit, size_t count, size_t enough,
                                slm_data *held, double *scores, slm_ctx *ctx);

#endif
