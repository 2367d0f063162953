/* One pass along the chain, at given sizes: front, encoder, method, and the ports. */
#ifndef SLM_TRAIN_ATTEMPT_H
#define SLM_TRAIN_ATTEMPT_H

#include "base/sort.h"
#include "fit/budget.h"
#include "fit/examples.h"
#include "train/spec.h"

/* SLM_ANY_SIZE leaves a size to the front's search, or to the method. */
typedef struct {
    size_t inputs; /* the size of the front; or else how many of `ranked` to keep */
    size_t nodes;
    const slm_keyed *ranked; /* the columns of the inputs, the most important first */
} slm_limits;

/* Zero is empty. */
typedef struct {
    slimelm_model *model;
    slm_examples examples; /* if they are not the problem's own */
    size_t size;           /* its nodes, or a detector's centres and directions */
    slm_use use;           /* with room for its side stages */
    double front_share;    /* the most that its front takes of any limit, if a method was run */
    bool shrunk;           /* its output weights were, to suit the precision */
} slm_attempt;

/* problem->examples are encoded, unless they have a front. */
slimelm_status slm_attempt_fit(const slm_spec *spec, const slm_problem *problem, slm_limits limits,
                               slm_attempt *out, slm_ctx *ctx);
void slm_attempt_free(slm_attempt *attempt);

/* The problem, with the examples that the attempt was fitted to. */
slm_problem slm_attempt_problem(const slm_attempt *attempt, const slm_problem *problem);

/* Whether the options say anything of the device. */
static inline bool slm_is_for_device(const slimelm_options *options)
{
    return slm_has_budget(options) || SLM_GIVEN(options, precision) || SLM_GIVEN(options, board);
}

#endif
