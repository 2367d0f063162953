#include "stage/guard/table.h"

#include "model/predict.h"
#include "stage/window/stage.h"

#include <slimelm/guard.h>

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
        for (size_t k = 0; k < encoder->input_count; k++)
            slm_encode_value(&encoder->inputs[k], *values++, *x + i * encoder->features, 1);
    return SLIMELM_OK;
}

/* Shrinking leaves each feature on its own axis, so the squared distance divides among them. */
static void share_out(const slm_encoder *encoder, const double *z, const double *centre,
                      double *shares)
{
    double total = 0;
    for (size_t k = 0; k < encoder->features; k++)
        total += pow(z[k] - centre[k], 2);
    for (size_t i = 0; i < encoder->input_count; i++) {
        const slm_input *input = &encoder->inputs[i];
        shares[i] = total > 0 ? 0 : 1 / (double)encoder->input_count;
        for (size_t k = input->feature; total > 0 && k < input->feature + input->width; k++)
            shares[i] += pow(z[k] - centre[k], 2) / total;
    }
}

slimelm_status slm_guard_rows(const slimelm_model *model, const slimelm_table *table, slm_rows rows,
                              double *scores, double *shares, slm_ctx *ctx)
{
    const struct slm_guard *guard = model->guard;
    SLM_ARENA(scratch);
    double *x, *z;
    SLM_TRY(slm_model_features(model, table, rows, &scratch, &x, NULL, ctx));
    SLM_NEW(ctx, &scratch, z, guard->features);
    for (size_t i = 0, nearest; i < rows.count; i++) {
        if (i % 4096 == 0)
            SLM_TRY(slm_poll(ctx));
        slm_guard_place(guard, x + i * guard->features, z);
        double distance = slm_guard_distance(guard, z, &nearest);
        scores[i] = distance / guard->radius;
        if (shares)
            share_out(&model->encoder, z, guard->centres + nearest * guard->features,
                      shares + i * model->encoder.input_count);
    }
    return SLIMELM_OK;
}

/* To a caller, a window's inputs are its channels. A feature's share goes to those that it reads.
 */
static slimelm_status share_among_channels(const slimelm_model *model, const slimelm_table *table,
                                           double *scores, double *shares, slm_ctx *ctx)
{
    const slm_window *w = model->window;
    slm_rows rows = slm_all_rows(table);
    SLM_ARENA(scratch);
    double *own;
    SLM_NEW(ctx, &scratch, own, slm_times(rows.count, w->feature_count));
    SLM_TRY(slm_guard_rows(model, table, rows, scores, own, ctx));
    for (size_t i = 0; i < rows.count; i++, shares += w->channel_count) {
        for (size_t c = 0; c < w->channel_count; c++)
            shares[c] = 0;
        for (const slm_feature *f = w->features; f < w->features + w->feature_count; f++, own++)
            for (int k = 0; k < slm_feature_taps(f); k++)
                shares[f->taps[k].channel] += *own / slm_feature_taps(f);
    }
    return SLIMELM_OK;
}

slimelm_status slimelm_predict_strangeness(const slimelm_model *model, const slimelm_table *table,
                                           const slimelm_options *options, double *scores,
                                           double *shares, slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (!model || !table || (!scores && slimelm_table_rows(table)))
        return slm_fail(ctx, SLIMELM_EINVAL, "the model, table and scores must not be NULL");
    if (!model->guard)
        return slm_fail(ctx, SLIMELM_EMODEL,
                        "this model has no guard; train with --guard, or with --task anomaly");
    if (!scores) /* there are no rows */
        return SLIMELM_OK;
    if (model->window && shares)
        return share_among_channels(model, table, scores, shares, ctx);
    return slm_guard_rows(model, table, slm_all_rows(table), scores, shares, ctx);
}
