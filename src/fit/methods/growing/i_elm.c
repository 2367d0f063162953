/* I-ELM (Huang, Chen and Siew 2006). Each new node h gets w = e'h / h'h, and the residual e becomes
 * e - wh. Earlier weights never change. */
#include "fit/methods/growing/incremental.h"

static slimelm_status grow(const slm_problem *problem, size_t limit, slm_fits *fits, slm_ctx *ctx)
{
    return slm_grow_incrementally(problem, slm_increment_by_projection, false, limit, fits, ctx);
}

static slimelm_status fit(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    return slm_fit_incrementally(problem, grow, SIZE_MAX, model, ctx);
}

const slm_method slm_method_i_elm = {
    .name = "i-elm",
    .family = "growing",
    .summary = "Adds random nodes, each fitted to the residual alone",
    .tasks = SLM_CLASSIFIES | SLM_REGRESSES,
    .options = {SLM_STEPWISE_OPTIONS},
    .selects = true,
    .defaults = {SLM_INCREMENTAL_DEFAULTS(500, 1)},
    .fit = fit,
};
