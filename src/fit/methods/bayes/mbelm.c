/* Multinomial Bayesian ELM, a reconstruction: one softmax model, with a precision for each node
 * that its weights to all classes share, so that whole nodes are pruned. */
#include "fit/methods/bayes/bayes.h"

static slimelm_status fit(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    slm_bayes plan = slm_bayes_plan(problem);
    plan.softmax = true;
    return slm_bayes_fit(&plan, model, ctx);
}

const slm_method slm_method_mbelm = {
    .name = "mbelm",
    .family = "bayesian",
    .summary = "Multinomial Bayesian ELM: one softmax, whole nodes pruned",
    .tasks = SLM_CLASSIFIES,
    .options = {SLM_BAYES_OPTIONS, SLM_POOL_OPTIONS, SLM_OPT(keep)},
    .selects = true,
    .defaults = {.pool = {.least = SLM_BAYES_NODES}},
    .fit = fit,
};
