/* The validation that refinement and input selection share. */
#ifndef SLM_FIT_RECIPE_FOLDS_H
#define SLM_FIT_RECIPE_FOLDS_H

#include "fit/methods/method.h"
#include "stage/encode/data.h"

enum { SLM_RECIPE_PARTS = 4, SLM_RECIPE_LEAST_ROWS = 2 * SLM_RECIPE_PARTS };

/* The folds of a split in four, with room for their predictions. Zero is empty. */
typedef struct {
    slm_arena memory;
    size_t count, held_rows;
    slm_rows train[SLM_RECIPE_PARTS];
    size_t end[SLM_RECIPE_PARTS]; /* of each fold's held rows in `order` */
    size_t *order;                /* every row, shuffled, but with the held ones first */
    double *predictions;          /* for the held rows, `outputs` each */
} slm_recipe_folds;

slimelm_status slm_recipe_folds_create(const slm_data *data, uint64_t seed, slm_recipe_folds *out,
                                       slm_ctx *ctx);
void slm_recipe_folds_free(slm_recipe_folds *folds);

slm_rows slm_recipe_train_rows(const slm_recipe_folds *folds, size_t fold);

/* Records the model's predictions for one fold's held rows. */
slimelm_status slm_recipe_predict(slm_recipe_folds *folds, size_t fold, const slimelm_model *model,
                                  const slm_data *data, slm_ctx *ctx);

/* The loss and accuracy of the predictions of all folds. */
slm_trial slm_recipe_score(const slm_recipe_folds *folds, const slm_data *data);

#endif
