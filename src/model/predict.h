/* Prediction from inside the library. All arrays are row by row. */
#ifndef SLM_MODEL_PREDICT_H
#define SLM_MODEL_PREDICT_H

#include "model/model.h"

/* From features (rows x layer.features) to probabilities or scaled targets (rows x outputs). */
slimelm_status slm_predict_encoded(const slimelm_model *model, const double *x, size_t rows,
                                   double *out, slm_ctx *ctx);

/* From slm_read_inputs' values (rows x input_count) to probabilities or raw targets. */
slimelm_status slm_predict_raw(const slimelm_model *model, const double *raw, size_t rows,
                               double *out, slm_ctx *ctx);

/* slimelm_predict, for some rows. */
slimelm_status slm_predict_rows(const slimelm_model *model, const slimelm_table *table,
                                slm_rows rows, double *out, slm_ctx *ctx);

/* Reads whole files that a model will learn from, so that no window crosses a change of class. */
slimelm_status slm_read_to_learn(const slimelm_model *model, const char *const *paths, size_t count,
                                 slimelm_table **out, slm_ctx *ctx);

/* slm_read_inputs for any model. With a front, the inputs are what that makes of the rows. */
slimelm_status slm_read_model_inputs(const slimelm_model *model, const slimelm_table *table,
                                     slm_rows rows, double *raw, slm_ctx *ctx);

/* The same into `arena`, and from those values to the nodes' outputs (rows x nodes). */
slimelm_status slm_model_inputs(const slimelm_model *model, const slimelm_table *table,
                                slm_rows rows, slm_arena *arena, double **raw, slm_ctx *ctx);
slimelm_status slm_node_outputs(const slimelm_model *model, const double *raw, size_t rows,
                                double *out, slm_ctx *ctx);

/* The features (rows x features) that the model's nodes read, in `arena`. `raw` may be NULL;
 * it gets the inputs that they were made from. */
slimelm_status slm_model_features(const slimelm_model *model, const slimelm_table *table,
                                  slm_rows rows, slm_arena *arena, double **x, double **raw,
                                  slm_ctx *ctx);

/* The most probable class, and the first of those that tie. */
static inline size_t slm_best_class(const double *probabilities, size_t classes)
{
    size_t best = 0;
    for (size_t c = 1; c < classes; c++)
        if (probabilities[c] > probabilities[best])
            best = c;
    return best;
}

#endif
