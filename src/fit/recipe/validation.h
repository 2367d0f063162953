/* The validation that refinement and input selection share. */
#ifndef SLM_FIT_RECIPE_VALIDATION_H
#define SLM_FIT_RECIPE_VALIDATION_H

#include "fit/folds.h"
#include "fit/methods/method.h"

enum { SLM_RECIPE_PARTS = 4, SLM_RECIPE_LEAST_ROWS = 2 * SLM_RECIPE_PARTS };

/* Shuffled folds, and in their memory room for the predictions of their held rows. */
slimelm_status slm_recipe_folds(const slm_data *data, uint64_t seed, slm_folds *out,
                                double **predictions, slm_ctx *ctx);

/* Writes a fold's part of the predictions. */
slimelm_status slm_predict_fold(const slm_fold *fold, const slimelm_model *model,
                                const slm_data *data, double *predictions, slm_ctx *ctx);

/* The loss and accuracy of them all. */
slm_trial slm_score_folds(const slm_folds *folds, const slm_data *data, const double *predictions);

#endif
