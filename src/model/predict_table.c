/* Prediction for the rows of a table. */
#include "model/faults.h"
#include "model/predict.h"

#include <slimelm/guard.h>

slimelm_status slm_read_model_inputs(const slimelm_model *model, const slimelm_table *table,
                                     slm_rows rows, double *raw, slm_ctx *ctx)
{
    slm_flow flow = {table, rows, NULL, raw, model->encoder.input_count};
    if (slm_model_front(model))
        return slm_run_stage(slm_front_stage(model), model, &flow, ctx);
    if (slm_table_windows(table))
        return slm_fail(ctx, SLIMELM_EINVAL, "the table holds windows, and the model reads none");
    return slm_read_inputs(&model->encoder, table, rows, raw, ctx);
}

slimelm_status slm_model_inputs(const slimelm_model *model, const slimelm_table *table,
                                slm_rows rows, slm_arena *arena, double **raw, slm_ctx *ctx)
{
    size_t cells = slm_times(rows.count, model->encoder.input_count);
    SLM_TRY(slm_require_memory(ctx, 8.0 * (double)cells, "predicting", "split the table"));
    SLM_NEW(ctx, arena, *raw, cells);
    return slm_read_model_inputs(model, table, rows, *raw, ctx);
}

slimelm_status slm_model_features(const slimelm_model *model, const slimelm_table *table,
                                  slm_rows rows, slm_arena *arena, double **x, double **raw,
                                  slm_ctx *ctx)
{
    const slm_encoder *encoder = &model->encoder;
    SLM_ARENA(scratch);
    double *values;
    SLM_TRY(slm_model_inputs(model, table, rows, raw ? arena : &scratch, &values, ctx));
    SLM_NEW(ctx, arena, *x, slm_times(rows.count, encoder->features));
    if (raw)
        *raw = values;
    for (size_t i = 0; i < rows.count; i++)
        slm_encode_row(encoder, values + i * encoder->input_count, *x + i * encoder->features);
    return SLIMELM_OK;
}

slimelm_status slm_predict_rows(const slimelm_model *model, const slimelm_table *table,
                                slm_rows rows, double *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    double *raw;
    SLM_TRY(slm_model_inputs(model, table, rows, &scratch, &raw, ctx));
    SLM_TRY(slm_predict_raw(model, raw, rows.count, out, ctx));
    return slm_answer_faults(model, table, rows, out, ctx);
}

static slimelm_status check(const slimelm_model *model, const slimelm_table *table, const void *out,
                            slm_ctx *ctx)
{
    if (!model || !table || (!out && slimelm_table_rows(table)))
        return slm_fail(ctx, SLIMELM_EINVAL, "the model, table and output must not be NULL");
    return SLIMELM_OK;
}

slimelm_status slimelm_predict(const slimelm_model *model, const slimelm_table *table,
                               const slimelm_options *options, double *out, slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    SLM_TRY(check(model, table, out, ctx));
    return slm_predict_rows(model, table, slm_all_rows(table), out, ctx);
}

slimelm_status slimelm_transform(const slimelm_model *model, const slimelm_table *table,
                                 const slimelm_options *options, double *out, slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    SLM_TRY(check(model, table, out, ctx));
    SLM_ARENA(scratch);
    double *raw;
    SLM_TRY(slm_model_inputs(model, table, slm_all_rows(table), &scratch, &raw, ctx));
    return slm_node_outputs(model, raw, slimelm_table_rows(table), out, ctx);
}

slimelm_status slimelm_predict_faults(const slimelm_model *model, const slimelm_table *table,
                                      const slimelm_options *options, unsigned char *out,
                                      slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    SLM_TRY(check(model, table, out, ctx));
    SLM_ARENA(scratch);
    slm_rows rows = slm_all_rows(table);
    double *raw = NULL, *failed;
    size_t count;
    slm_model_ports(model, &count);
    if (!slm_model_front(model))
        SLM_TRY(slm_model_inputs(model, table, rows, &scratch, &raw, ctx));
    SLM_TRY(slm_find_faults(model, table, rows, raw, &scratch, &failed, ctx));
    for (size_t k = 0; k < rows.count * count; k++)
        out[k] = failed[k] != 0;
    return SLIMELM_OK;
}

slimelm_status slimelm_predict_outside(const slimelm_model *model, const slimelm_table *table,
                                       const slimelm_options *options, size_t *out,
                                       slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    SLM_TRY(check(model, table, out, ctx));
    ctx->quiet = true; /* the counts say what a note on unknown categories would */
    SLM_ARENA(scratch);
    double *raw;
    SLM_TRY(slm_model_inputs(model, table, slm_all_rows(table), &scratch, &raw, ctx));
    for (size_t i = 0; i < slimelm_table_rows(table); i++) {
        out[i] = 0;
        for (size_t k = 0; k < model->encoder.input_count; k++, raw++) {
            const slm_input *input = &model->encoder.inputs[k];
            out[i] += input->kind == SLM_INPUT_CATEGORY ? *raw < 0
                                                        : *raw < input->min || *raw > input->max;
        }
    }
    return SLIMELM_OK;
}
