/* FSA-RELM (Li, Mao and Jiang 2014), reconstructed with low confidence.
 *
 * With e the residual of the ridge fit so far, add the node of largest |e'h|^2 / (h'h + lambda),
 * and refit. Candidates are scored as they are, where CP-RELM-II first removes what the chosen
 * nodes already explain. */
#include "fit/methods/stepwise/stepwise.h"

#include <math.h>

static slimelm_status grow(const slm_problem *problem, size_t limit, slm_fits *fits, slm_ctx *ctx)
{
    SLM_SCOPED(slm_factor, plain, slm_factor_free);
    SLM_SCOPED(slm_factor, ridge, slm_factor_free);
    SLM_ARENA(memory);
    size_t nodes = problem->pool->nodes, outputs = problem->data->outputs;
    double *cost;
    SLM_NEW(ctx, &memory, cost, nodes);
    SLM_TRY(slm_factor_of(problem, SLM_BY_GRAM, &plain, ctx));
    SLM_TRY(slm_factor_select(&plain, NULL, nodes, problem->lambda, &ridge, ctx));
    while (ridge.size < limit && !slm_factor_exact(&ridge, ridge.size)) {
        SLM_TRY(slm_poll(ctx));
        for (size_t j = 0; j < nodes; j++) {
            const double *along = ridge.correlation + j * outputs;
            cost[j] = 0;
            for (size_t o = 0; o < outputs; o++)
                cost[j] -= along[o] * along[o] / ridge.square[j];
        }
        size_t next = slm_factor_least(&ridge, cost);
        if (next == nodes)
            break;
        slm_factor_append(&ridge, next);
    }
    return slm_fits_add_prefixes(fits, &ridge, ridge.size, ctx);
}

/* From 100 times the nodes' mean variance, lowers lambda while the held-out loss falls. */
static slimelm_status choose_lambda(slm_problem *problem, slm_ctx *ctx)
{
    SLM_SCOPED(slm_factor, factor, slm_factor_free);
    SLM_TRY(slm_factor_of(problem, SLM_BY_GRAM, &factor, ctx));
    double start = 0;
    for (size_t j = 0; j < factor.nodes; j++)
        start += 100 * factor.square[j] / factor.total / (double)factor.nodes;
    slm_factor_free(&factor);
    double least = INFINITY, best = start;
    for (int step = 0; step < 6; step++) {
        double loss;
        problem->lambda = start * pow(30, -step);
        SLM_TRY(slm_grown_loss(problem, grow, SIZE_MAX, &loss, ctx));
        if (!(loss < least))
            break;
        least = loss;
        best = problem->lambda;
    }
    problem->lambda = best;
    return SLIMELM_OK;
}

static slimelm_status fit(const slm_problem *given, slimelm_model *model, slm_ctx *ctx)
{
    slm_problem problem = *given;
    if (!SLM_GIVEN(given->options, lambda))
        SLM_TRY(choose_lambda(&problem, ctx));
    slm_model_set_detail(model, "lambda", problem.lambda);
    return slm_fit_grown(&problem, grow, SIZE_MAX, model, ctx);
}

const slm_method slm_method_fsa_relm = {
    .name = "fsa-relm",
    .family = "growing",
    .summary = "Adds the node nearest the residual, with a ridge refit",
    .tasks = SLM_CLASSIFIES | SLM_REGRESSES,
    .options = {SLM_STEPWISE_OPTIONS, SLM_OPT(lambda)},
    .selects = true,
    .defaults = {SLM_STEPWISE_DEFAULTS(2)},
    .fit = fit,
};
