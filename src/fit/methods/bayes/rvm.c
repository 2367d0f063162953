/* Tipping, "Sparse Bayesian learning and the relevance vector machine", 2001: SBELM's prior over a
 * Gaussian node on each training row.
 *
 * The evidence alone favours narrow kernels, since it does not charge for picking a few columns out
 * of many. So gamma is chosen by the log evidence less ln C(rows, nodes kept), for each score. */
#include "fit/methods/bayes/bayes.h"
#include "fit/methods/kernel/pool.h"

#define FACTOR 3 /* between the widths tried */
#define CLEAR_FALL 5
enum { MOST_STEPS = 5 };

static double merit(const slm_scores *scores, const slm_data *data)
{
    double sum = 0, rows = slm_total_weight(data);
    if (data->classes)
        rows *= 2 / (double)data->classes;
    for (const slm_score *s = scores->each; s < scores->each + scores->count; s++) {
        sum += s->evidence;
        for (size_t k = 0; s->fitted && k < s->count; k++)
            sum -= log(fmax((rows - (double)k) / (double)(k + 1), 1));
    }
    return sum;
}

/* Walks from *gamma to wider kernels and then to narrower ones, each until the merit has clearly
 * fallen. It can be level for some way, as where every kernel is too wide to fit anything. */
static slimelm_status search_gamma(const slm_bayes *plan, slm_layer *pool, double *gamma,
                                   slm_scores *best, slm_ctx *ctx)
{
    const double start = *gamma, at_start = merit(best, plan->data);
    double highest = at_start;
    for (int direction = -1; direction <= 1; direction += 2) {
        double peak = at_start; /* in this direction */
        for (int step = 1; step <= MOST_STEPS; step++) {
            SLM_SCOPED(slm_scores, trial, slm_scores_free);
            double tried = start * pow(FACTOR, direction * step);
            slm_kernel_set_gamma(pool, tried);
            SLM_TRY(slm_bayes_scores(plan, &trial, ctx));
            double value = merit(&trial, plan->data);
            if (value > highest + 1e-6) {
                slm_scores beaten = *best;
                *best = trial;
                trial = beaten;
                highest = value;
                *gamma = tried;
            }
            peak = fmax(peak, value);
            if (value < peak - CLEAR_FALL)
                break;
        }
    }
    slm_kernel_set_gamma(pool, *gamma);
    return SLIMELM_OK;
}

static slimelm_status fit(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    SLM_SCOPED(slm_layer, pool, slm_layer_free);
    SLM_SCOPED(slm_scores, scores, slm_scores_free);
    const bool given = problem->options->gamma > 0;
    double gamma = given ? problem->options->gamma : slm_kernel_start_gamma(problem->data);
    SLM_TRY(slm_kernel_pool(problem->data, gamma, &pool, ctx));
    slm_bayes plan = slm_bayes_plan(problem);
    plan.pool = &pool;
    plan.on_rows = true;
    SLM_TRY(slm_bayes_scores(&plan, &scores, ctx));
    if (!given)
        SLM_TRY(search_gamma(&plan, &pool, &gamma, &scores, ctx));
    SLM_TRY(slm_scores_to_model(&scores, &pool, model, ctx));
    slm_model_set_detail(model, "gamma", gamma);
    return SLIMELM_OK;
}

const slm_method slm_method_rvm = {
    .name = "rvm",
    .family = "bayesian",
    .summary = "Relevance vector machine: a few Gaussians on training rows",
    .tasks = SLM_CLASSIFIES | SLM_REGRESSES,
    .options = {SLM_BAYES_OPTIONS, SLM_OPT(gamma), SLM_OPT(keep), SLM_OPT(solver)},
    .own_pool = true,
    .selects = true,
    .defaults = {.solver = SLM_SOLVER_FAST},
    .fit = fit,
};
