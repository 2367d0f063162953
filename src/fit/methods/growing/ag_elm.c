/* AG-ELM (Zhang, Lan, Huang and Xu 2012), reconstructed with low confidence.
 *
 * A step draws a fresh network from the pool, one node larger than the model, and fits each of its
 * prefixes by least squares. The shortest that is no worse than the model replaces it. If there is
 * none, the model gains the first of the fresh nodes that it can use. */
#include "base/random.h"
#include "fit/methods/stepwise/stepwise.h"

/* `drawn` is the pool, shuffled. */
static slimelm_status step(const slm_factor *pool, const size_t *drawn, slm_factor *model,
                           bool *changed, slm_ctx *ctx)
{
    SLM_SCOPED(slm_factor, fresh, slm_factor_free);
    size_t nodes = pool->nodes, size = model->size, count = slm_min(size + 1, nodes);
    double target = slm_factor_error(model, size) * (1 - 1e-9); /* a tie is no gain */
    SLM_TRY(slm_factor_select(pool, drawn, count, 0, &fresh, ctx));
    for (size_t k = 0; k < count; k++) {
        SLM_TRY(slm_poll(ctx));
        if (slm_factor_append(&fresh, k) && slm_factor_error(&fresh, fresh.size) <= target) {
            *changed = true;
            SLM_TRY(slm_factor_select(pool, NULL, nodes, 0, model, ctx));
            return slm_factor_extend(model, drawn, k + 1, fresh.size, ctx);
        }
    }
    SLM_TRY(slm_factor_extend(model, drawn, nodes, size + 1, ctx));
    *changed = model->size > size;
    return SLIMELM_OK;
}

/* The list holds the model as it first reached each size. */
static slimelm_status grow(const slm_problem *problem, size_t limit, slm_fits *fits, slm_ctx *ctx)
{
    SLM_SCOPED(slm_factor, pool, slm_factor_free);
    SLM_SCOPED(slm_factor, model, slm_factor_free);
    SLM_ARENA(memory);
    size_t nodes = problem->pool->nodes, *drawn;
    SLM_NEW(ctx, &memory, drawn, nodes);
    SLM_TRY(slm_factor_of(problem, SLM_BY_QR, &pool, ctx));
    SLM_TRY(slm_factor_select(&pool, NULL, nodes, 0, &model, ctx));
    slm_random random = slm_random_start(problem->options->seed, "ag-elm", 0);
    for (bool changed = true;;) { /* the error falls at every step, so no model recurs */
        size_t size = model.size;
        bool last = !changed || size >= limit || slm_factor_exact(&model, size);
        if (slm_fits_wants(fits, size, last))
            SLM_TRY(slm_fits_add_fit(fits, &model, size, ctx));
        if (last)
            return SLIMELM_OK;
        slm_random_order(&random, drawn, nodes);
        SLM_TRY(step(&pool, drawn, &model, &changed, ctx));
    }
}

static slimelm_status fit(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    /* A step costs the square of the size, so without --keep the search is bounded. */
    size_t most = slm_min(slm_max(problem->data->rows / 8, 20), 150);
    return slm_fit_grown(problem, grow, most, model, ctx);
}

const slm_method slm_method_ag_elm = {
    .name = "ag-elm",
    .family = "growing",
    .summary = "Grows, and swaps in any shorter random network as good",
    .tasks = SLM_CLASSIFIES | SLM_REGRESSES,
    .options = {SLM_STEPWISE_OPTIONS},
    .selects = true,
    .defaults = {SLM_STEPWISE_DEFAULTS(3)},
    .fit = fit,
};
