/* What a fitted model measures by running on its training examples. */
#include "fit/scores/held_out.h"

#include "model/predict.h"
#include "model/ranges.h"

enum { BLOCK_ROWS = 512 };

/* The predictions that measuring missing errors should take, and the bounds on its rows. */
enum { PREDICTIONS = 2048, FEWEST_ROWS = 8, MOST_ROWS = 256 };

static bool is_unbounded(const slm_layer *layer, size_t node)
{
    const slm_node_type *type = slm_node_types[layer->kind[node]];
    return type->form == SLM_FORM_AFFINE && type->bend == 0;
}

slimelm_status slm_measure_ranges(const slm_examples *examples, slimelm_model *model, slm_ctx *ctx)
{
    SLM_ARENA(arena);
    size_t nodes = model->layer.nodes, unbounded = 0;
    struct slm_ranges ranges = {.nodes = nodes};
    SLM_NEW(ctx, &model->memory, ranges.reach, nodes);
    SLM_COPY(ctx, &model->memory, model->ranges, &ranges, 1);
    for (size_t j = 0; j < nodes; j++)
        unbounded += is_unbounded(&model->layer, j);
    if (unbounded == 0)
        return SLIMELM_OK;
    double *raw, *h;
    SLM_NEW(ctx, &arena, raw, BLOCK_ROWS * model->encoder.input_count);
    SLM_NEW(ctx, &arena, h, BLOCK_ROWS * nodes);
    for (size_t first = 0; first < examples->data.rows; first += BLOCK_ROWS) {
        slm_rows block = {NULL, first, slm_min(BLOCK_ROWS, examples->data.rows - first)};
        SLM_TRY(slm_example_inputs(examples, model, block, raw, ctx));
        SLM_TRY(slm_node_outputs(model, raw, block.count, h, ctx));
        for (size_t k = 0; k < block.count * nodes; k++)
            if (is_unbounded(&model->layer, k % nodes))
                ranges.reach[k % nodes] = fmax(ranges.reach[k % nodes], 2 * fabs(h[k]));
    }
    return SLIMELM_OK;
}

/* The largest, over the targets, of the root mean square difference in scaled units. */
static double largest_error(const slm_encoder *encoder, const double *a, const double *b,
                            const slm_data *data, slm_rows rows)
{
    double largest = 0;
    for (size_t t = 0, targets = encoder->target_count; t < targets; t++) {
        double squares = 0, total = 0;
        for (size_t i = 0, at = t; i < rows.count; i++, at += targets) {
            double weight = slm_weight(data, slm_row(rows, i));
            squares += weight * pow((a[at] - b[at]) / encoder->targets[t].scale, 2);
            total += weight;
        }
        largest = fmax(largest, sqrt(squares / total));
    }
    return fmin(largest, SLM_FEATURE_LIMIT);
}

slimelm_status slm_measure_missing_errors(const slm_examples *examples, slimelm_model *model,
                                          slm_ctx *ctx)
{
    slm_encoder *encoder = &model->encoder;
    size_t inputs = encoder->input_count;
    if (!slm_has_intervals(&model->intervals) || inputs == 0 || examples->data.rows == 0)
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    slm_rows rows;
    double *raw, *saved, *whole, *without;
    size_t most = slm_min(slm_max(PREDICTIONS / inputs, FEWEST_ROWS), MOST_ROWS);
    SLM_TRY(slm_sample_inputs(examples, model, most, &scratch, &rows, &raw, ctx));
    SLM_NEW(ctx, &scratch, saved, rows.count);
    SLM_NEW(ctx, &scratch, whole, rows.count * encoder->target_count);
    SLM_NEW(ctx, &scratch, without, rows.count * encoder->target_count);
    SLM_TRY(slm_predict_raw(model, raw, rows.count, whole, ctx));
    for (size_t k = 0; k < inputs; k++) {
        SLM_TRY(slm_poll(ctx));
        for (size_t i = 0; i < rows.count; i++) {
            saved[i] = raw[i * inputs + k];
            raw[i * inputs + k] = NAN;
        }
        SLM_TRY(slm_predict_raw(model, raw, rows.count, without, ctx));
        encoder->inputs[k].missing_error =
            largest_error(encoder, whole, without, &examples->data, rows);
        for (size_t i = 0; i < rows.count; i++)
            raw[i * inputs + k] = saved[i];
    }
    return SLIMELM_OK;
}
