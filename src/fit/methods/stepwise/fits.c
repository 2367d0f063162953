#include "fit/methods/stepwise/fits.h"

void slm_fits_free(slm_fits *fits)
{
    slm_arena_free(&fits->memory);
    fits->count = 0;
}

bool slm_fits_wants(const slm_fits *fits, size_t size, bool last)
{
    if (fits->count == 0)
        return true;
    size_t reached = fits->steps[fits->count - 1].count;
    return last ? size > reached : size >= slm_next_size(reached);
}

slimelm_status slm_fits_add(slm_fits *fits, const size_t *index, size_t size, size_t outputs,
                            slm_step **out, slm_ctx *ctx)
{
    if (fits->count == SLM_MAX_STEPS)
        return slm_fail(ctx, SLIMELM_ELIMIT, "too many nodes to keep; use a smaller --keep");
    slm_step *step = &fits->steps[fits->count];
    step->count = size;
    SLM_COPY(ctx, &fits->memory, step->index, index, size);
    SLM_NEW(ctx, &fits->memory, step->weights, slm_times(outputs, size));
    SLM_NEW(ctx, &fits->memory, step->bias, outputs);
    fits->count++;
    *out = step;
    return SLIMELM_OK;
}

slimelm_status slm_fits_add_fit(slm_fits *fits, const slm_factor *factor, size_t size, slm_ctx *ctx)
{
    slm_step *step;
    SLM_TRY(slm_fits_add(fits, factor->order, size, factor->outputs, &step, ctx));
    slm_factor_solve(factor, size, step->weights, step->bias);
    return SLIMELM_OK;
}

slimelm_status slm_fits_add_prefixes(slm_fits *fits, const slm_factor *factor, size_t size,
                                     slm_ctx *ctx)
{
    for (size_t k = 0; k <= size; k++)
        if (slm_fits_wants(fits, k, k == size))
            SLM_TRY(slm_fits_add_fit(fits, factor, k, ctx));
    return SLIMELM_OK;
}
