#include "fit/folds.h"

#include "base/random.h"

slimelm_status slm_folds_create(const slm_data *data, slm_split_plan plan, slm_folds *out,
                                slm_ctx *ctx)
{
    SLM_TRY(slm_split_create(data, plan, &out->split, ctx));
    slm_arena *memory = &out->split.memory;
    size_t *held, count = 0;
    SLM_NEW(ctx, memory, held, data->rows);
    SLM_NEW(ctx, memory, out->fold, out->split.count + 1);
    for (; out->count < out->split.count; out->count++) {
        slm_fold *fold = &out->fold[out->count];
        SLM_TRY(slm_split_fold(&out->split, out->count, memory, &fold->train, &fold->test, ctx));
        fold->first = count;
        for (size_t i = 0; i < fold->test.count; i++)
            held[count++] = slm_row(fold->test, i);
    }
    out->fold[out->count] = (slm_fold){.train.count = data->rows, .first = count};
    out->held = (slm_rows){.index = held, .count = count};
    return SLIMELM_OK;
}

slimelm_status slm_pick_rows(slm_rows all, slm_rows some, slm_arena *arena, slm_rows *out,
                             slm_ctx *ctx)
{
    size_t *index;
    SLM_NEW(ctx, arena, index, some.count);
    for (size_t i = 0; i < some.count; i++)
        index[i] = slm_row(all, slm_row(some, i));
    *out = (slm_rows){.index = index, .count = some.count};
    return SLIMELM_OK;
}

slimelm_status slm_spread_rows(size_t rows, size_t count, slm_arena *arena, slm_rows *out,
                               slm_ctx *ctx)
{
    size_t *index;
    count = slm_min(count, rows);
    SLM_NEW(ctx, arena, index, count);
    for (size_t i = 0; i < count; i++) {
        size_t first = i * rows / count;
        index[i] = first + (size_t)(slm_mix(i + 1) % ((i + 1) * rows / count - first));
    }
    *out = (slm_rows){.index = index, .count = count};
    return SLIMELM_OK;
}
