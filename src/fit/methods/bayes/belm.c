/* Soria-Olivas et al., "BELM: Bayesian extreme learning machine", 2011: one precision for all
 * output weights, which is ridge regression with its penalty set by the evidence. Classes take a
 * logistic model for each pair. */
#include "fit/methods/bayes/bayes.h"

static slimelm_status fit(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    slm_bayes plan = slm_bayes_plan(problem);
    plan.one_alpha = true;
    return slm_bayes_fit(&plan, model, ctx);
}

const slm_method slm_method_belm = {
    .name = "belm",
    .family = "bayesian",
    .summary = "Bayesian ELM: all nodes, penalty set by the evidence",
    .tasks = SLM_CLASSIFIES | SLM_REGRESSES,
    .options = {SLM_BAYES_OPTIONS, SLM_POOL_OPTIONS},
    .defaults = {.pool = {.least = SLM_BAYES_NODES}},
    .fit = fit,
};
