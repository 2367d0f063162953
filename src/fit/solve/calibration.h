/* Out-of-sample scores, and what is fitted to them: a softmax's temperature, or interval widths. */
#ifndef SLM_FIT_SOLVE_CALIBRATION_H
#define SLM_FIT_SOLVE_CALIBRATION_H

#include "model/model.h"
#include "stage/encode/data.h"

/* Finishes a model from a linear fit to slm_target_value, for any task that has a target.
 *
 * The model's nodes are index[0..count) of `pool`, as for slm_model_set_nodes. `weights` is
 * outputs x count, row by row, and `bias` has `outputs` entries. `scores` (held->rows x outputs) is
 * what such a fit predicted for the rows of `held` when it had not seen them; only their targets
 * and weights are read. Regression gets a linear head and intervals, classification a softmax at
 * the best temperature, and labels Platt's sigmoids. All get model->validation. */
slimelm_status slm_finish_linear_fit(slimelm_model *model, const slm_layer *pool,
                                     const size_t *index, size_t count, const double *weights,
                                     const double *bias, const slm_data *held, const double *scores,
                                     slm_ctx *ctx);

/* Fills in trial->loss and trial->accuracy for such scores. Returns the factor that turns class
 * scores into the logits of least log loss, or 1 for regression. */
double slm_score_linear_fit(const slm_data *held, const double *scores, slm_trial *trial);

/* The same for any task, labels included, with no factor. */
void slm_score_task_fit(slm_task task, const slm_data *held, const double *scores,
                        slm_trial *trial);

/* The softmax of factor x scores, in place. */
void slm_scores_to_probabilities(double *scores, size_t rows, size_t classes, double factor);

#endif
