#include "stage/encode/data.h"

#include "base/parallel.h"

static slimelm_status encode_targets(const slm_encoder *encoder, const slimelm_table *table,
                                     slm_rows rows, slm_data *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t count = encoder->target_count;
    double *raw = out->t;
    if (out->classes)
        SLM_NEW(ctx, &scratch, raw, rows.count);
    SLM_TRY(slm_read_targets(encoder, table, rows, raw, ctx));
    for (size_t i = 0; i < rows.count; i++)
        for (size_t t = 0; t < count; t++) {
            const slm_target *target = &encoder->targets[t];
            double value = raw[i * count + t];
            if (!out->classes)
                value = out->t[i * count + t] = (value - target->offset) / target->scale;
            char where[256];
            if (!(fabs(value) < 1e50) || (out->classes && value < 0))
                return slm_fail(ctx, SLIMELM_EDATA, "%s: the target '%s' is %s",
                                slm_table_where(table, slm_row(rows, i), where), target->name,
                                isnan(value)   ? "missing"
                                : out->classes ? "a class that the model does not have"
                                               : "too large");
            if (out->classes)
                out->label[i] = (int32_t)value;
        }
    return SLIMELM_OK;
}

enum { ENCODE_BLOCK = 8192 };

typedef struct {
    const slm_encoder *encoder;
    const slimelm_table *table;
    slm_rows rows;
    double *x;
} encode_job;

static slimelm_status encode_block(void *argument, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    const encode_job *job = argument;
    const slm_encoder *encoder = job->encoder;
    size_t first = task * ENCODE_BLOCK, count = slm_min(ENCODE_BLOCK, job->rows.count - first);
    SLM_ARENA(scratch);
    double *x = job->x + first * encoder->features, *raw = x;
    for (size_t k = 0; k < encoder->input_count && raw == x; k++)
        if (encoder->inputs[k].width != 1) /* otherwise each value is encoded where it lies */
            SLM_NEW(ctx, &scratch, raw, count * encoder->input_count);
    SLM_TRY(slm_read_inputs(encoder, job->table, slm_rows_part(job->rows, first, count), raw, ctx));
    for (size_t i = 0; i < count; i++)
        slm_encode_row(encoder, raw + i * encoder->input_count, x + i * encoder->features);
    return SLIMELM_OK;
}

slimelm_status slm_encode(const slm_encoder *encoder, const slimelm_table *table, slm_rows rows,
                          size_t weights, slm_data *out, slm_ctx *ctx)
{
    SLM_TRY(slm_require_memory(ctx, 8.0 * (double)rows.count * (double)encoder->features,
                               "encoding the table", "use fewer rows or columns"));
    SLM_TRY(slm_data_create(rows.count, encoder->features, encoder->class_count,
                            slm_encoder_outputs(encoder), weights != SLM_NO_COLUMN, out, ctx));
    encode_job job = {encoder, table, rows, out->x};
    SLM_TRY(slm_parallel(ctx, NULL, (rows.count + ENCODE_BLOCK - 1) / ENCODE_BLOCK, encode_block,
                         &job));
    if (out->weight)
        SLM_TRY(slm_column_numbers(table, weights, rows, out->weight, 1, ctx));
    return encode_targets(encoder, table, rows, out, ctx);
}
