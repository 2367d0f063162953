/* The validation that refinement and input selection share. */
#ifndef SLM_TRAIN_RECIPE_FOLDS_H
#define SLM_TRAIN_RECIPE_FOLDS_H

#include "encode/data.h"
#include "model/model.h"

enum { SLM_RECIPE_PARTS = 4, SLM_RECIPE_LEAST_ROWS = 2 * SLM_RECIPE_PARTS };

/* Shuffled rows in four parts, of which the first `count` are held out in turn. Zero is empty. */
typedef struct {
    slm_arena memory;
    size_t rows, count, held_rows;
    size_t *order;       /* the shuffle, twice over */
    double *predictions; /* for the first `held_rows` of the shuffle, `outputs` each */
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
