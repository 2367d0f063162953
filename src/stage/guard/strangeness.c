#include "stage/guard/guard.h"

#include "model/faults.h"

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

/* A row whose inputs have failed has the fault's score, which they share. */
static slimelm_status blame_faults(const slimelm_model *model, const slimelm_table *table,
                                   slm_rows rows, const double *raw, double *scores, double *shares,
                                   slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    double *failed;
    size_t ports;
    slm_model_ports(model, &ports);
    SLM_TRY(slm_find_faults(model, table, rows, raw, &scratch, &failed, ctx));
    for (size_t i = 0; i < rows.count; i++, failed += ports) {
        double count = 0;
        for (size_t k = 0; k < ports; k++)
            count += failed[k];
        scores[i] = count > 0 ? SLM_FAULT_SCORE : scores[i];
        for (size_t k = 0; shares && count > 0 && k < ports; k++)
            shares[i * ports + k] = failed[k] / count;
    }
    return SLIMELM_OK;
}

slimelm_status slm_guard_rows(const slimelm_model *model, const slimelm_table *table, slm_rows rows,
                              double *scores, double *shares, slm_ctx *ctx)
{
    const struct slm_guard *guard = model->guard;
    SLM_ARENA(scratch);
    double *x, *z, *raw;
    SLM_TRY(slm_model_features(model, table, rows, &scratch, &x, &raw, ctx));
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
    return blame_faults(model, table, rows, raw, scores, slm_model_front(model) ? NULL : shares,
                        ctx);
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
    return blame_faults(model, table, rows, NULL, scores, shares, ctx);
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
