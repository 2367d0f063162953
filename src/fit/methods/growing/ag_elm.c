/* AG-ELM (Zhang, Lan, Huang and Xu 2012), reconstructed with low confidence.
 *
 * A step draws a fresh network from the pool, one node larger than the model, and fits each of its
 * prefixes by least squares. The shortest that is no worse than the model replaces it. If there is
 * none, the model gains the first of the fresh nodes that it can use. */
#include "base/random.h"
#include "fit/methods/stepwise/stepwise.h"

typedef struct {
    slm_arena memory;
    slm_factor pool, model, fresh;
    size_t *drawn; /* the pool, shuffled */
} growth;

static void growth_free(growth *g)
{
    slm_factor_free(&g->pool);
    slm_factor_free(&g->model);
    slm_factor_free(&g->fresh);
    slm_arena_free(&g->memory);
}

static slimelm_status step(growth *g, bool *changed, slm_ctx *ctx)
{
    size_t nodes = g->pool.nodes, size = g->model.size, count = slm_min(size + 1, nodes);
    double target = slm_factor_error(&g->model, size) * (1 - 1e-9); /* a tie is no gain */
    SLM_TRY(slm_factor_select(&g->pool, g->drawn, count, 0, &g->fresh, ctx));
    for (size_t k = 0; k < count; k++) {
        SLM_TRY(slm_poll(ctx));
        if (slm_factor_append(&g->fresh, k) &&
            slm_factor_error(&g->fresh, g->fresh.size) <= target) {
            *changed = true;
            SLM_TRY(slm_factor_select(&g->pool, NULL, nodes, 0, &g->model, ctx));
            return slm_factor_extend(&g->model, g->drawn, k + 1, g->fresh.size, ctx);
        }
    }
    SLM_TRY(slm_factor_extend(&g->model, g->drawn, nodes, size + 1, ctx));
    *changed = g->model.size > size;
    return SLIMELM_OK;
}

/* The list holds the model as it first reached each size. */
static slimelm_status grow(const slm_problem *problem, size_t limit, slm_fits *fits, slm_ctx *ctx)
{
    SLM_SCOPED(growth, g, growth_free);
    size_t nodes = problem->pool->nodes;
    SLM_NEW(ctx, &g.memory, g.drawn, nodes);
    SLM_TRY(slm_factor_of(problem, SLM_BY_QR, &g.pool, ctx));
    SLM_TRY(slm_factor_select(&g.pool, NULL, nodes, 0, &g.model, ctx));
    slm_random random = slm_random_start(problem->options->seed, "ag-elm", 0);
    for (bool changed = true;;) { /* the error falls at every step, so no model recurs */
        size_t size = g.model.size;
        bool last = !changed || size >= limit || slm_factor_exact(&g.model, size);
        if (slm_fits_wants(fits, size, last))
            SLM_TRY(slm_fits_add_fit(fits, &g.model, size, ctx));
        if (last)
            return SLIMELM_OK;
        slm_random_order(&random, g.drawn, nodes);
        SLM_TRY(step(&g, &changed, ctx));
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
