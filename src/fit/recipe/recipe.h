/* The parts of `auto` that the driver applies to other methods' models. */
#ifndef SLM_FIT_RECIPE_RECIPE_H
#define SLM_FIT_RECIPE_RECIPE_H

#include "fit/folds.h"
#include "fit/methods/method.h"
#include "fit/solve/network/net.h"

/* --select-inputs yes, before the method is fitted. Drops from model->encoder the inputs that the
 * method does as well without, and gives the data without them. */
slimelm_status slm_select_inputs(const slm_problem *problem, slimelm_model *model, slm_data *out,
                                 slm_ctx *ctx);

/* --refine yes, after the method is fitted. Trains the nodes' own weights together with the head,
 * whose pruned weights stay so, and renews the validation score and the intervals. A model that
 * this would make worse is left alone, with a note. */
slimelm_status slm_refine_model(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx);

/* Sets each input's importance: its share of how far the predictions move when inputs move by
 * their own spread. `data` has the model's features. It costs about three predictions of a few
 * hundred rows. */
slimelm_status slm_rank_inputs(slimelm_model *model, const slm_data *data, slm_ctx *ctx);

/* The same from the model as a network, and rows that are already a batch. */
slimelm_status slm_rank_on_batch(slimelm_model *model, const slm_net *net, const slm_batch *batch,
                                 slm_ctx *ctx);

/* The validation that refinement and input selection share. */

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
