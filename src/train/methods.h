/* The table of methods, and the options that each takes. */
#ifndef SLM_TRAIN_METHODS_H
#define SLM_TRAIN_METHODS_H

#include "fit/methods/method.h"
#include "train/budget/use.h"

/* The table of methods: NULL past the last. */
const slm_method *slm_method_at(size_t index);
slimelm_status slm_find_method(const char *name, const slm_method **out, slm_ctx *ctx);

/* Whether the method takes a training option, as its own or the driver's. */
bool slm_method_takes(const slm_method *method, size_t option);

/* Finds options->method, and refuses with SLIMELM_EINVAL an option that it cannot use. */
slimelm_status slm_choose_method(const slimelm_options *options, const slm_method **out,
                                 slm_ctx *ctx);

/* Whether the options ask for a step that goes back to the rows, whatever the method. */
static inline bool slm_needs_rows(const slimelm_options *options)
{
    return options->refine || options->select_inputs || options->guard || options->like ||
           slm_has_budget(options) || SLM_GIVEN(options, precision);
}

/* Whether the model will keep its accumulator. */
bool slm_is_updatable(const slm_method *method, const slimelm_options *options);

#endif
