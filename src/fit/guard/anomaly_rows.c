#include "fit/guard/anomaly_rows.h"

slimelm_status slm_add_anomalies(const slimelm_table *table, const slm_roles *roles,
                                 slm_arena *arena, slm_rows *rows, slm_ctx *ctx)
{
    slm_rows all = slm_all_rows(table);
    double *anomaly;
    size_t *index, count = 0;
    SLM_NEW(ctx, arena, anomaly, all.count);
    SLM_NEW(ctx, arena, index, rows->count + all.count);
    SLM_TRY(slm_read_anomalies(table, roles->targets[0], all, roles->normal, anomaly, ctx));
    for (; count < rows->count; count++)
        index[count] = slm_row(*rows, count);
    for (size_t i = 0; i < all.count; i++)
        if (anomaly[i] == 1)
            index[count++] = i;
    *rows = (slm_rows){index, 0, count};
    return SLIMELM_OK;
}
