/* The Bayesian methods on a drawn pool.
 *
 * SBELM (Luo, Vong and Wong 2014) has a precision for each output weight, and a logistic model for
 * each pair of classes. Regression takes the same prior with Gaussian noise.
 *
 * BELM (Soria-Olivas et al. 2011) has one precision for all output weights, which is ridge
 * regression with its penalty set by the evidence. Classes take a logistic model for each pair.
 *
 * Multinomial Bayesian ELM is a reconstruction: one softmax model, with a precision for each node
 * that its weights to all classes share, so that whole nodes are pruned. */
#include "fit/methods/bayes/bayes.h"

enum { NODES = 100 }; /* the papers' pool */

extern const slm_method slm_method_belm, slm_method_mbelm;

static slimelm_status fit(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    SLM_SCOPED(slm_scores, scores, slm_scores_free);
    slm_bayes plan = slm_bayes_plan(problem);
    plan.one_alpha = problem->method == &slm_method_belm;
    plan.softmax = problem->method == &slm_method_mbelm;
    SLM_TRY(slm_bayes_scores(&plan, &scores, ctx));
    return slm_scores_to_model(&scores, plan.pool, model, ctx);
}

#define BAYESIAN(id, text, ...)                                                                    \
    const slm_method slm_method_##id = {.name = #id,                                               \
                                        .family = "bayesian",                                      \
                                        .summary = (text),                                         \
                                        .defaults.pool.least = NODES,                              \
                                        .fit = fit,                                                \
                                        __VA_ARGS__}

BAYESIAN(sbelm, "Sparse Bayesian ELM: prunes nodes by the evidence",
         .tasks = SLM_CLASSIFIES | SLM_REGRESSES,
         .options = {SLM_BAYES_OPTIONS, SLM_POOL_OPTIONS, SLM_OPT(keep), SLM_OPT(solver)},
         .selects = true, .needs = SLM_NEEDS_PASSES);
BAYESIAN(belm, "Bayesian ELM: all nodes, penalty set by the evidence",
         .tasks = SLM_CLASSIFIES | SLM_REGRESSES, .options = {SLM_BAYES_OPTIONS, SLM_POOL_OPTIONS});
BAYESIAN(mbelm, "Multinomial Bayesian ELM: one softmax, whole nodes pruned",
         .tasks = SLM_CLASSIFIES, .options = {SLM_BAYES_OPTIONS, SLM_POOL_OPTIONS, SLM_OPT(keep)},
         .selects = true);
