#include "model/metrics/anomaly_labels.h"

slimelm_status slm_find_labels(const slm_encoder *encoder, const slimelm_table *table,
                               slm_target *target, slm_encoder *out, slm_ctx *ctx)
{
    const slimelm_options *options = ctx->call->options;
    *out = *encoder;
    if (!slm_task_kind(encoder->task)->detects)
        return SLIMELM_OK;
    if (options->normal)
        out->normal = (char *)options->normal;
    if (options->target) {
        *target = (slm_target){.scale = 1};
        SLM_TRY(slm_column_lookup(table, "target", options->target, &target->column, ctx));
        target->name = (char *)slm_column_name(table, target->column);
        out->targets = target;
        out->target_count = 1;
        out->columns = slm_table_columns(table);
    } else if (encoder->normal) {
        out->target_count = encoder->named && slm_table_is_named(table)
                                ? slm_column_find(table, encoder->targets[0].name) != SLM_NO_COLUMN
                                : slm_table_columns(table) >= encoder->columns;
    }
    if ((options->target || options->normal) && !(out->target_count && out->normal))
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "give both --target, the column of labels, and --normal, the label of "
                        "normal rows");
    if (!out->target_count)
        out->normal = NULL;
    return SLIMELM_OK;
}
