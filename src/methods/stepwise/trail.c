#include "methods/stepwise/trail.h"

void slm_trail_free(slm_trail *trail)
{
    slm_arena_free(&trail->memory);
    trail->count = 0;
}

bool slm_trail_wants(const slm_trail *trail, size_t size, bool last)
{
    if (trail->count == 0)
        return true;
    size_t reached = trail->steps[trail->count - 1].count;
    return last ? size > reached : size >= slm_next_size(reached);
}

slimelm_status slm_trail_add(slm_trail *trail, const size_t *index, size_t size, size_t outputs,
                             slm_step **out, slm_ctx *ctx)
{
    if (trail->count == SLM_MAX_STEPS)
        return slm_fail(ctx, SLIMELM_ELIMIT, "too many nodes to keep; use a smaller --keep");
    slm_step *step = &trail->steps[trail->count];
    step->count = size;
    SLM_COPY(ctx, &trail->memory, step->index, index, size);
    SLM_NEW(ctx, &trail->memory, step->weights, slm_times(outputs, size));
    SLM_NEW(ctx, &trail->memory, step->bias, outputs);
    trail->count++;
    *out = step;
    return SLIMELM_OK;
}

slimelm_status slm_trail_add_fit(slm_trail *trail, const slm_factor *factor, size_t size,
                                 slm_ctx *ctx)
{
    slm_step *step;
    SLM_TRY(slm_trail_add(trail, factor->order, size, factor->outputs, &step, ctx));
    slm_factor_solve(factor, size, step->weights, step->bias);
    return SLIMELM_OK;
}

slimelm_status slm_trail_add_prefixes(slm_trail *trail, const slm_factor *factor, size_t size,
                                      slm_ctx *ctx)
{
    for (size_t k = 0; k <= size; k++)
        if (slm_trail_wants(trail, k, k == size))
            SLM_TRY(slm_trail_add_fit(trail, factor, k, ctx));
    return SLIMELM_OK;
}

size_t slm_size_limit(const slm_problem *problem, size_t most)
{
    const slimelm_options *options = problem->options;
    return slm_min(SLM_GIVEN(options, keep) ? options->keep : most, problem->pool->nodes);
}

void slm_default_pool(slimelm_options *options, size_t rows, size_t rows_per_node, size_t most)
{
    if (!SLM_GIVEN(options, nodes))
        options->nodes = slm_max(slm_min(slm_max(rows / rows_per_node, 20), most), options->keep);
    if (!SLM_GIVEN(options, scale) && options->task == SLM_TASK_REGRESSION)
        options->scale = SLM_SCALE_STANDARD;
}
