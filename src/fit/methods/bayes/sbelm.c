/* Luo, Vong and Wong, "Sparse Bayesian extreme learning machine for multi-classification", 2014:
 * a precision for each output weight, and a logistic model for each pair of classes. Regression
 * takes the same prior with Gaussian noise. */
#include "fit/methods/bayes/bayes.h"

static slimelm_status fit(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    slm_bayes plan = slm_bayes_plan(problem);
    return slm_bayes_fit(&plan, model, ctx);
}

const slm_method slm_method_sbelm = {
    .name = "sbelm",
    .family = "bayesian",
    .summary = "Sparse Bayesian ELM: prunes nodes by the evidence",
    .tasks = SLM_CLASSIFIES | SLM_REGRESSES,
    .options = {SLM_BAYES_OPTIONS, SLM_POOL_OPTIONS, SLM_OPT(keep), SLM_OPT(solver)},
    .selects = true,
    .needs = SLM_NEEDS_PASSES,
    .defaults = {.pool = {.least = SLM_BAYES_NODES}},
    .fit = fit,
};
