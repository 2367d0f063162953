#include "stage/stage.h"

#include "data/recordings/windows.h"

#include <string.h>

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
    for (size_t first = 0, end = 0; first < rows; first = end) {
        while (end < rows && (!stretch || stretch[end] == stretch[first]))
            end++;
        slm_flow part = {
            flow->table, {NULL, first, end - first}, flow->in, all + first * width, width};
        memset(state, 0, stage->state_size(model));
        SLM_TRY(stage->run(model, &part, state, ctx));
    }
    for (size_t i = 0; i < flow->rows.count; i++)
        memcpy(flow->out + i * width, all + slm_row(flow->rows, i) * width, width * sizeof *all);
    return SLIMELM_OK;
}
