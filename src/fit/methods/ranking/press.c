#include "fit/methods/ranking/ranking.h"

#include "base/simd/kernels.h"

slimelm_status slm_press_rows(const slm_problem *problem, const slm_factor *factor,
                              slm_press_fn *visit, void *job, slm_ctx *ctx)
{
    const slm_data *data = problem->data;
    SLM_SCOPED(slm_layer, nodes, slm_layer_free);
    SLM_TRY(slm_layer_select(problem->pool, factor->order, factor->size, &nodes, ctx));
    SLM_ARENA(memory);
    slm_press_block block = {.base = problem->options->no_intercept ? 0 : 1 / factor->total};
    SLM_NEW(ctx, &memory, block.h, SLM_PRESS_BLOCK * factor->size);
    SLM_NEW(ctx, &memory, block.t, SLM_PRESS_BLOCK * data->outputs);
    SLM_NEW(ctx, &memory, block.weight, SLM_PRESS_BLOCK);
    SLM_NEW(ctx, &memory, block.unit, SLM_PRESS_BLOCK);
    for (size_t first = 0; first < data->rows; first += SLM_PRESS_BLOCK) {
        SLM_TRY(slm_progress(ctx, "leaving rows out", (double)first / (double)data->rows));
        size_t rows = block.rows = slm_min(SLM_PRESS_BLOCK, data->rows - first);
        SLM_TRY(
            slm_layer_apply(&nodes, data->x + first * data->features, rows, block.h, rows, ctx));
        for (size_t k = 0; k < factor->size; k++)
            slm_centre(block.h + k * rows, factor->mean[factor->order[k]], NULL, rows);
        for (size_t i = 0; i < rows; i++) {
            size_t row = first + i;
            block.weight[i] = slm_weight(data, row);
            block.unit[i] = fmin(block.weight[i],
                                 data->class_weight ? data->class_weight[data->label[row]] : 1);
            for (size_t o = 0; o < data->outputs; o++)
                block.t[o * rows + i] =
                    slm_target_value(data, row, o) - factor->mean[factor->nodes + o];
        }
        visit(job, &block);
    }
    return SLIMELM_OK;
}

double slm_press_sum(const slm_press_block *block, const double *residual, size_t outputs,
                     const double *leverage)
{
    /* A row that a fit passes through by construction has an error of 0 / 0. It counts as the
     * target's own size, so that rounding neither hides it nor lets it outweigh the others. */
    const double least = 1e-8;
    double square[SLM_PRESS_BLOCK] = {0};
    size_t rows = block->rows;
    for (size_t o = 0; o < outputs; o++)
        for (size_t i = 0; i < rows; i++)
            square[i] += residual[o * rows + i] * residual[o * rows + i];
    double rest[SLM_PRESS_BLOCK];
    for (size_t i = 0; i < rows; i++) {
        rest[i] = 1 - block->unit[i] * (block->base + leverage[i]);
        square[i] /= rest[i] * rest[i];
    }
    for (size_t i = 0; i < rows; i++)
        if (rest[i] < least) {
            square[i] = 0;
            for (size_t o = 0; o < outputs; o++)
                square[i] += block->t[o * rows + i] * block->t[o * rows + i];
        }
    return slm_kernels()->dot(block->weight, square, rows);
}
