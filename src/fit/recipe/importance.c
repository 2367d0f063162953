/* An input's importance is the root of its features' variances times the loss's sensitivity to
 * them, as a share of the total. For a linear model of standardised inputs it is |w_j| / sum |w|.
 *
 * Rules have no slope, so in a model that has some, each input in turn takes other rows' values
 * (Breiman 2001). The rise in the loss against the model's own predictions is the same measure. */
#include "fit/recipe/recipe.h"

#include "fit/folds.h"
#include "fit/solve/network/gradient.h"
#include "fit/solve/network/grow.h"

/* A thousand rows give a share to within a few percent of itself. */
enum { MOST_BLOCKS = 8, LEAST_ROWS = 128 };

static double variance(const slm_batch *batch, size_t feature)
{
    double total = 0, sum = 0, squares = 0, origin = batch->x[(feature + 1) * SLM_BLOCK];
    for (size_t b = 0; b < slm_min(batch->blocks, MOST_BLOCKS); b++) {
        const float *x = slm_block_x(batch, b) + (feature + 1) * SLM_BLOCK;
        for (size_t r = 0; r < slm_block_rows(batch, b); r++) {
            double w = batch->weight[b * SLM_BLOCK + r], d = x[r] - origin;
            total += w;
            sum += w * d;
            squares += w * d * d;
        }
    }
    return fmax(squares - sum * sum / total, 0) / total;
}

static slimelm_status rank_by_exchange(slm_encoder *encoder, const slm_net *net,
                                       const slm_batch *batch, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    size_t count = encoder->input_count, *end;
    double *reliance;
    SLM_NEW(ctx, &memory, end, count);
    SLM_NEW(ctx, &memory, reliance, count);
    for (size_t j = 0; j < count; j++)
        end[j] = encoder->inputs[j].feature + encoder->inputs[j].width;
    SLM_TRY(slm_net_reliance(net, batch, end, count, reliance, ctx));
    for (size_t j = 0; j < count; j++)
        encoder->inputs[j].importance = sqrt(reliance[j]);
    return SLIMELM_OK;
}

static slimelm_status rank_by_slope(slm_encoder *encoder, const slm_net *net,
                                    const slm_batch *batch, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    double *sensitivity;
    SLM_NEW(ctx, &memory, sensitivity, net->features);
    SLM_TRY(slm_net_sensitivity(net, batch, MOST_BLOCKS, sensitivity, ctx));
    for (slm_input *in = encoder->inputs; in < encoder->inputs + encoder->input_count; in++) {
        double sum = 0;
        for (size_t f = in->feature; f < in->feature + in->width; f++)
            sum += sensitivity[f] * variance(batch, f);
        in->importance = sqrt(sum);
    }
    return SLIMELM_OK;
}

slimelm_status slm_rank_on_batch(slimelm_model *model, const slm_net *net, const slm_batch *batch,
                                 slm_ctx *ctx)
{
    SLM_TRY((net->rules ? rank_by_exchange : rank_by_slope)(&model->encoder, net, batch, ctx));
    slm_input *inputs = model->encoder.inputs;
    size_t count = model->encoder.input_count;
    double total = 0;
    for (size_t j = 0; j < count; j++)
        total += inputs[j].importance;
    for (size_t j = 0; j < count; j++) /* the model may be flat, or past single precision */
        inputs[j].importance = isnormal(total) ? inputs[j].importance / total : NAN;
    return SLIMELM_OK;
}

slimelm_status slm_rank_inputs(slimelm_model *model, const slm_data *data, slm_ctx *ctx)
{
    if (!model->encoder.input_count || !data->rows)
        return SLIMELM_OK;
    SLM_SCOPED(slm_net, net, slm_net_free);
    SLM_SCOPED(slm_batch, batch, slm_batch_free);
    SLM_TRY(slm_net_from_model(model, &net, ctx));
    size_t count = slm_min(slm_max(data->rows / 16, LEAST_ROWS), (size_t)MOST_BLOCKS * SLM_BLOCK);
    slm_rows rows;
    SLM_TRY(slm_spread_rows(data->rows, count, &net.memory, &rows, ctx));
    SLM_TRY(slm_batch_for_model(model, data, rows.index, rows.count, &batch, ctx));
    return slm_rank_on_batch(model, &net, &batch, ctx);
}
