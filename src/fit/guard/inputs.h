/* A guard watches every input, and not only those that its model reads. */
#ifndef SLM_FIT_GUARD_INPUTS_H
#define SLM_FIT_GUARD_INPUTS_H

#include "fit/examples.h"

/* Gives a model, which has no front or side stage yet, back the inputs of the problem's examples
 * that its method dropped. No node reads them. Where a budget has no room for them, or its nodes
 * must read every feature, it gives a note instead. */
slimelm_status slm_restore_inputs(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx);

#endif
