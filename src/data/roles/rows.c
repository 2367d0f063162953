#include "data/roles/rows.h"

#include <math.h>

slimelm_status slm_weighed_rows(const slimelm_table *table, slm_rows rows, const bool *unlabelled,
                                size_t weights, slm_arena *arena, slm_rows *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    double *weight = NULL;
    size_t *index, count = 0;
    SLM_NEW(ctx, &scratch, index, rows.count);
    if (weights != SLM_NO_COLUMN) {
        SLM_NEW(ctx, &scratch, weight, rows.count);
        SLM_TRY(slm_column_numbers(table, weights, rows, weight, 1, ctx));
    }
    for (size_t i = 0; i < rows.count; i++) {
        char where[256];
        if (unlabelled[i] || (weight && weight[i] == 0))
            continue;
        if (weight && !(weight[i] > 0))
            return slm_fail(ctx, SLIMELM_EDATA, "%s: the weight in column '%s' is %s",
                            slm_table_where(table, slm_row(rows, i), where),
                            slm_column_name(table, weights),
                            isnan(weight[i]) ? "missing" : "negative");
        index[count++] = slm_row(rows, i);
    }
    *out = slm_rows_part(rows, 0, count);
    if (count < rows.count)
        SLM_COPY(ctx, arena, out->index, index, count);
    return SLIMELM_OK;
}

void slm_note_skipped(size_t count, bool weighted, slm_ctx *ctx)
{
    if (count)
        slm_note(ctx, "skipped %zu row%s with no target%s", count, count == 1 ? "" : "s",
                 weighted ? " or a weight of 0" : "");
}
