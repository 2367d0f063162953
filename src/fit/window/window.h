/* Training on a table of windows: choose features, then train on those as on any table. */
#ifndef SLM_FIT_WINDOW_WINDOW_H
#define SLM_FIT_WINDOW_WINDOW_H

#include "fit/window/fit.h"

/* The features were chosen on every row that a method could hold out, so its own score is hopeful.
 * Unless the search's folds give one, the model states none, and the caller must cross-validate. */
slimelm_status slm_train_windows(slm_table_trainer *train, const slm_method *method,
                                 const slimelm_table *table, const slm_roles *roles, slm_rows rows,
                                 const slimelm_options *options, slimelm_model **out, slm_ctx *ctx);

#endif
