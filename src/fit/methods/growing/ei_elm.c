/* EI-ELM (Huang and Chen 2008): I-ELM that tries several nodes a step and takes the best. */
#include "fit/methods/growing/incremental.h"

enum { STEPS = 200 }; /* the most, without --keep */

static slimelm_status grow(const slm_problem *problem, size_t limit, slm_fits *fits, slm_ctx *ctx)
{
    return slm_grow_incrementally(problem, slm_increment_by_projection, true, limit, fits, ctx);
}

static slimelm_status fit(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    return slm_fit_incrementally(problem, grow, STEPS, model, ctx);
}

const slm_method slm_method_ei_elm = {
    .name = "ei-elm",
    .family = "growing",
    .summary = "I-ELM that takes the best of ten nodes at each step",
    .tasks = SLM_CLASSIFIES | SLM_REGRESSES,
    .options = {SLM_STEPWISE_OPTIONS},
    .selects = true,
    .defaults = {SLM_INCREMENTAL_DEFAULTS(STEPS * SLM_TRIES, SLM_TRIES)},
    .fit = fit,
};
