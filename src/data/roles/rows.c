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

slimelm_status slm_read_witness(const slimelm_table *table, slm_witness witness, slm_rows rows,
                                double *out, slm_ctx *ctx)
{
    if (!witness.categorical)
        return slm_column_numbers(table, witness.column, rows, out, 1, ctx);
    SLM_ARENA(scratch);
    slm_levels levels;
    SLM_TRY(slm_column_levels(table, witness.column, rows, &scratch, &levels, ctx));
    for (size_t i = 0; i < rows.count; i++)
        out[i] = levels.code[i];
    return SLIMELM_OK;
}

size_t slm_drop_missing(double *values, size_t count)
{
    size_t present = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            values[present++] = values[i];
    return present;
}

double slm_squared_correlation(const double *x, const double *y, size_t count)
{
    double n = 0, mean_x = 0, mean_y = 0, xx = 0, yy = 0, xy = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(x[i]))
            continue;
        double a = x[i] - mean_x, b = y[i] - mean_y;
        n++, mean_x += a / n, mean_y += b / n;
        xx += a * (x[i] - mean_x), yy += b * (y[i] - mean_y), xy += a * (y[i] - mean_y);
    }
    return xy / xx * (xy / yy);
}
