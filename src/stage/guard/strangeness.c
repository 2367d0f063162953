#include "stage/guard/guard.h"

#include <slimelm/guard.h>
#include <string.h>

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

/* To a caller, a front's inputs are its channels. */
static slimelm_status share_among_channels(const slimelm_model *model, const slimelm_table *table,
                                           double *scores, double *shares, slm_ctx *ctx)
{
    size_t inputs = model->encoder.input_count, channels = slm_model_front(model)->channel_count;
    slm_rows rows = slm_all_rows(table);
    SLM_ARENA(scratch);
    double *own;
    SLM_NEW(ctx, &scratch, own, slm_times(rows.count, inputs));
    SLM_TRY(slm_guard_rows(model, table, rows, scores, own, ctx));
    memset(shares, 0, rows.count * channels * sizeof *shares);
    for (size_t i = 0; i < rows.count; i++)
        for (size_t k = 0; k < inputs; k++)
            slm_front_stage(model)->credit(model, k, *own++, shares + i * channels);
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
    if (slm_model_front(model) && shares)
        return share_among_channels(model, table, scores, shares, ctx);
    return slm_guard_rows(model, table, slm_all_rows(table), scores, shares, ctx);
}
