/* The interface of an earlier model, which this one's exports keep (--like).
 *
 * In the file, "inputs" lists each with its "name" and "column", and its "categories" or else its
 * "min", "max" and "date". "int16" and "int8" each hold an offset and an exponent for every input
 * and then, for a regression, every target. */
#ifndef SLM_MODEL_LIKE_H
#define SLM_MODEL_LIKE_H

#include "model/ranges.h"

struct slm_interface {
    size_t input_count;
    slm_input *inputs;    /* only the fields above are set, and `kind` */
    slm_scale *scales[2]; /* for int16 and int8 */
};

static inline size_t slm_like_scale_count(const slimelm_model *model, size_t inputs)
{
    return inputs + (model->encoder.task == SLM_TASK_REGRESSION ? model->encoder.target_count : 0);
}

/* Gives the model a copy of `like`. Fails if the model reads an input that `like` lacks. */
slimelm_status slm_model_set_like(slimelm_model *model, const struct slm_interface *like,
                                  slm_ctx *ctx);

/* The same model, which it borrows, but with the earlier inputs and categories in their order. An
 * input that the model does not read has no features. */
slimelm_status slm_model_as_like(const slimelm_model *model, slm_arena *arena,
                                 const slimelm_model **out, slm_ctx *ctx);

#endif
