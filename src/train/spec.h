/* What one training is asked to do: its method and its options, checked, resolved, and from then on
 * constant. What varies between one fit and the next is in an slm_problem. */
#ifndef SLM_TRAIN_SPEC_H
#define SLM_TRAIN_SPEC_H

#include "fit/methods/method.h"

/* The call that a spec is for, since each refuses a few options of its own. */
typedef enum { SLM_TO_TRAIN, SLM_TO_CROSS_VALIDATE, SLM_TO_ACCUMULATE } slm_purpose;

typedef struct {
    const slimelm_options *given; /* as the user set them; the spec borrows them */
    /* With the method's defaults. SLM_GIVEN is false for an option that was given its default. */
    slimelm_options options;
    const slm_method *method;
    slm_needs needs; /* the method's own, or more if an option goes back to the rows */
    bool keeps_sums; /* the model is an updatable one of least squares */
} slm_spec;

/* Before any row is read. Fails with SLIMELM_EINVAL for what refusals.def lists. */
slimelm_status slm_spec_create(const slimelm_options *given, slm_purpose purpose, slm_spec *out,
                               slm_ctx *ctx);

/* The spec for a fit to `rows` rows, once the task is known. Some defaults, such as the size of the
 * pool, and some refusals depend on those. */
slimelm_status slm_spec_settle(const slm_spec *spec, slm_task task, size_t rows, slm_spec *out,
                               slm_ctx *ctx);

#endif
