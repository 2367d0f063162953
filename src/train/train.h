/* Training from inside the library. */
#ifndef SLM_TRAIN_TRAIN_H
#define SLM_TRAIN_TRAIN_H

#include "train/budget/use.h"
#include "train/methods.h"
#include "train/spec.h"

slimelm_status slm_choose_method(const slimelm_options *options, const slm_method **out,
                                 slm_ctx *ctx);
bool slm_is_updatable(const slm_method *method, const slimelm_options *options);

/* Checks the task, and gives a copy of `options` with `task` and the method's defaults set. */
slimelm_status slm_configure(const slm_method *method, const slimelm_options *options,
                             slm_task task, size_t rows, slimelm_options *out, slm_ctx *ctx);

/* After a method's fit: checks the model, refines it if asked, ranks its inputs on `data`, and
 * drops what no prediction reads. */
slimelm_status slm_finish_model(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx);
void slm_note_if_constant(const slimelm_model *model, slm_ctx *ctx);

/* The steps after encoding, for what composes methods: draws the pool, fits, refines and tidies.
 * `model` holds the encoder that made `data`, and `options` are already configured. */
slimelm_status slm_train_encoded(slm_problem problem, slimelm_model *model, slm_ctx *ctx);

#endif
