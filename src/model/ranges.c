#include "model/ranges.h"

#include "base/store.h"
#include "model/predict.h"
#include "stage/encode/transform.h"

void slm_raw_row(const slimelm_model *model, const slm_encoder *made_by, const double *x,
                 double *raw)
{
    const slm_input *input = made_by->inputs;
    for (size_t i = 0; i < model->encoder.input_count; i++) {
        while (input->column != model->encoder.inputs[i].column)
            input++;
        raw[i] = slm_decode_value(input, x);
    }
}

static bool is_unbounded(const slm_layer *layer, size_t node)
{
    const slm_node_type *type = slm_node_types[layer->kind[node]];
    return type->form == SLM_FORM_AFFINE && type->bend == 0;
}

slimelm_status slm_model_set_ranges(slimelm_model *model, const slm_encoder *made_by,
                                    const slm_data *data, slm_ctx *ctx)
{
    enum { BLOCK_ROWS = 256 };
    SLM_ARENA(arena);
    size_t nodes = model->layer.nodes, inputs = model->encoder.input_count, unbounded = 0;
    struct slm_ranges ranges = {.nodes = nodes};
    SLM_NEW(ctx, &model->memory, ranges.reach, nodes);
    SLM_COPY(ctx, &model->memory, model->ranges, &ranges, 1);
    for (size_t j = 0; j < nodes; j++)
        unbounded += is_unbounded(&model->layer, j);
    if (unbounded == 0)
        return SLIMELM_OK;
    double *raw, *h;
    SLM_NEW(ctx, &arena, raw, BLOCK_ROWS * inputs);
    SLM_NEW(ctx, &arena, h, BLOCK_ROWS * nodes);
    for (size_t first = 0; first < data->rows; first += BLOCK_ROWS) {
        size_t rows = slm_min(BLOCK_ROWS, data->rows - first);
        for (size_t r = 0; r < rows; r++)
            slm_raw_row(model, made_by, data->x + (first + r) * data->features, raw + r * inputs);
        SLM_TRY(slm_node_outputs(model, raw, rows, h, ctx));
        for (size_t k = 0; k < rows * nodes; k++)
            if (is_unbounded(&model->layer, k % nodes))
                ranges.reach[k % nodes] = fmax(ranges.reach[k % nodes], 2 * fabs(h[k]));
    }
    return SLIMELM_OK;
}

static json_t *save(const slimelm_model *model)
{
    const struct slm_ranges *r = model->ranges;
    json_t *object = json_object();
    bool any = false;
    for (size_t j = 0; j < model->layer.nodes; j++)
        any |= slm_node_reach(model, j) > 0;
    if (any)
        slm_json_set(&object, "reach", slm_store_array(r->reach, r->nodes));
    return object;
}

static slimelm_status load(const json_t *object, slimelm_model *model, slm_ctx *ctx)
{
    struct slm_ranges r = {0};
    if (!json_is_object(object))
        return slm_damaged(ctx, "ranges");
    r.nodes = model->layer.nodes;
    SLM_NEW(ctx, &model->memory, r.reach, r.nodes);
    if (json_object_get(object, "reach"))
        SLM_TRY(slm_load_array(object, "reach", r.nodes, &model->memory, &r.reach, ctx));
    for (size_t j = 0; j < r.nodes; j++)
        if (!(r.reach[j] >= 0 && isfinite(r.reach[j])))
            return slm_damaged(ctx, "reach");
    SLM_COPY(ctx, &model->memory, model->ranges, &r, 1);
    return SLIMELM_OK;
}

static void keep_nodes(slimelm_model *model, const bool *keep)
{
    struct slm_ranges *r = model->ranges;
    size_t kept = 0;
    for (size_t j = 0; j < r->nodes && r->nodes == model->layer.nodes; j++)
        if (keep[j])
            r->reach[kept++] = r->reach[j];
    r->nodes = kept;
}

const slm_stage slm_stage_ranges = {
    .name = "ranges", .save = save, .load = load, .keep_nodes = keep_nodes};
