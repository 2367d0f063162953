#include "stage/stage.h"

#include "data/recordings/windows.h"

#include <string.h>

/* Finds the stage's place in the table's carry, with `before` brought up to this table. */
static slimelm_status find_carried(const slm_stage *stage, const slm_windows *windows, size_t size,
                                   struct slm_carried **out, slm_ctx *ctx)
{
    slm_carry *carry = windows->carry;
    struct slm_carried *own = carry->stages;
    while (own->stage && own->stage != stage) {
        own++;
        SLM_ASSERT(own < carry->stages + SLM_MOST_CARRIED);
    }
    if (windows->continues && (!own->stage || own->table + 1 < carry->table))
        return slm_fail(
            ctx, SLIMELM_EINVAL,
            "this model keeps state, so a call on one table of a recording must be made "
            "on each, in their order");
    if (!own->stage) {
        SLM_NEW(ctx, &carry->memory, own->before, size);
        SLM_NEW(ctx, &carry->memory, own->after, size);
    }
    if (own->table != carry->table)
        memcpy(own->before, own->after, size);
    own->stage = stage;
    own->table = carry->table;
    *out = own;
    return SLIMELM_OK;
}

slimelm_status slm_run_stage(const slm_stage *stage, const slimelm_model *model,
                             const slm_flow *flow, slm_ctx *ctx)
{
    if (!stage->state_size)
        return stage->run(model, flow, NULL, ctx);
    const slm_windows *windows = slm_table_windows(flow->table);
    const size_t *stretch = windows ? windows->stretch : NULL;
    size_t rows = slimelm_table_rows(flow->table), width = flow->width;
    SLM_ARENA(scratch);
    double *all;
    char *state;
    SLM_NEW(ctx, &scratch, all, slm_times(rows, width));
    SLM_NEW(ctx, &scratch, state, stage->state_size(model));
    struct slm_carried *carried = NULL;
    if (windows && windows->carry)
        SLM_TRY(find_carried(stage, windows, stage->state_size(model), &carried, ctx));
    for (size_t first = 0, end = 0; first < rows; first = end) {
        while (end < rows && (!stretch || stretch[end] == stretch[first]))
            end++;
        slm_flow part = {
            flow->table, {NULL, first, end - first}, flow->in, all + first * width, width};
        memset(state, 0, stage->state_size(model));
        if (carried && windows->continues && first == 0)
            memcpy(state, carried->before, stage->state_size(model));
        SLM_TRY(stage->run(model, &part, state, ctx));
    }
    if (carried && rows)
        memcpy(carried->after, state, stage->state_size(model));
    for (size_t i = 0; i < flow->rows.count; i++)
        memcpy(flow->out + i * width, all + slm_row(flow->rows, i) * width, width * sizeof *all);
    return SLIMELM_OK;
}
