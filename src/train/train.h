/* Training from inside the library. */
#ifndef SLM_TRAIN_TRAIN_H
#define SLM_TRAIN_TRAIN_H

#include "methods/method.h"

/* The table of methods: NULL past the last. */
const slm_method *slm_method_at(size_t index);
slimelm_status slm_find_method(const char *name, const slm_method **out, slm_ctx *ctx);

/* Whether the method takes a training option, as its own or the driver's. */
bool slm_method_takes(const slm_method *method, size_t option);

/* Finds options->method, and refuses with SLIMELM_EINVAL an option that it cannot use. */
slimelm_status slm_choose_method(const slimelm_options *options, const slm_method **out,
                                 slm_ctx *ctx);

/* Checks the task, and gives a copy of `options` with `task` and the method's defaults set. */
slimelm_status slm_configure(const slm_method *method, const slimelm_options *options,
                             slm_task task, size_t rows, slimelm_options *out, slm_ctx *ctx);

/* Whether the options ask for a step that goes back to the rows, whatever the method. */
static inline bool slm_needs_rows(const slimelm_options *options)
{
    return options->refine || options->select_inputs || SLM_GIVEN(options, max_bytes) ||
           SLM_GIVEN(options, precision);
}

/* Whether the model will keep its accumulator. */
bool slm_is_updatable(const slm_method *method, const slimelm_options *options);

/* After a method's fit: checks the model, refines it if asked, ranks its inputs on `data`, and
 * drops what no prediction reads. */
slimelm_status slm_finish_model(const slm_method *method, const slm_data *data,
                                const slimelm_options *options, slimelm_model *model, slm_ctx *ctx);
void slm_note_if_constant(const slimelm_model *model, slm_ctx *ctx);

/* slm_train_encoded, within the byte budget if there is one. */
slimelm_status slm_train_data(const slm_method *method, const slm_data *data,
                              const slimelm_options *options, slimelm_model *model, slm_ctx *ctx);

/* The steps after encoding, for what composes methods: draws the pool, fits, refines and tidies.
 * `model` holds the encoder that made `data`, and `options` are already configured. */
slimelm_status slm_train_encoded(const slm_method *method, const slm_data *data,
                                 const slimelm_options *options, slimelm_model *model,
                                 slm_ctx *ctx);

#endif
