#include "export/program.h"

#include "export/fixed.h"
#include "export/quantise.h"
#include "export/real.h"

#include <float.h>
#include <string.h>

const size_t slm_c_sizes[SLM_C_TYPES] = {8, 4, 4, 2, 2, 1, 1};

slimelm_status slm_program_add(slm_program *p, slm_array_id id, slm_c_type type, size_t count,
                               size_t columns, slm_ctx *ctx)
{
    if (count == 0)
        return SLIMELM_OK;
    p->arrays[id] = (slm_array){.type = type, .count = count, .columns = columns};
    SLM_NEW(ctx, &p->memory, p->arrays[id].values, count);
    return SLIMELM_OK;
}

static slm_c_type index_type(size_t largest)
{
    return largest <= UINT8_MAX ? SLM_C_UINT8 : largest <= UINT16_MAX ? SLM_C_UINT16 : SLM_C_INT32;
}

slimelm_status slm_program_add_head(slm_program *p, slm_c_type type, const double *weights,
                                    slm_ctx *ctx)
{
    size_t nodes = p->layer.nodes, scores = p->head.scores, all = nodes * scores, used = 0;
    for (size_t k = 0; k < all; k++)
        used += p->head.weights[k] != 0;
    slm_c_type index = index_type(nodes);
    size_t sparse_bytes = used * slm_c_sizes[type] + (used + scores) * slm_c_sizes[index];
    if (used == 0 || sparse_bytes >= all * slm_c_sizes[type]) {
        SLM_TRY(slm_program_add(p, SLM_ARRAY_HEAD, type, all, nodes, ctx));
        for (size_t k = 0; k < all; k++)
            SLM_VALUES(p, HEAD)[k] = weights[k];
        return SLIMELM_OK;
    }
    SLM_TRY(slm_program_add(p, SLM_ARRAY_HEAD, type, used, 0, ctx));
    SLM_TRY(slm_program_add(p, SLM_ARRAY_SOURCE, index, used, 0, ctx));
    SLM_TRY(slm_program_add(p, SLM_ARRAY_TERMS, index, scores, 0, ctx));
    for (size_t k = 0, term = 0; k < all; k++)
        if (p->head.weights[k] != 0) {
            SLM_VALUES(p, TERMS)[k / nodes]++;
            SLM_VALUES(p, SOURCE)[term] = (double)(k % nodes);
            SLM_VALUES(p, HEAD)[term++] = weights[k];
        }
    return SLIMELM_OK;
}

static slm_node_kind lowered_kind(const slm_program *p, size_t node)
{
    slm_node_kind kind = p->model->layer.kind[node];
    return kind == SLM_NODE_SIGMOID && slm_is_integer(p->precision) ? SLM_NODE_TANH : kind;
}

static slimelm_status sort_nodes(slm_program *p, slm_ctx *ctx)
{
    const slimelm_model *model = p->model;
    size_t all = model->layer.nodes, nodes = 0, *order;
    SLM_NEW(ctx, &p->memory, order, all);
    for (size_t kind = 0; kind < SLM_NODE_KINDS; kind++) {
        for (size_t j = 0; j < all; j++)
            if (lowered_kind(p, j) == kind)
                order[nodes++] = j;
        p->first[kind + 1] = nodes;
    }
    SLM_TRY(slm_layer_select(&model->layer, order, nodes, &p->layer, ctx));
    p->head = model->head;
    SLM_COPY(ctx, &p->memory, p->head.bias, model->head.bias, p->head.scores);
    SLM_NEW(ctx, &p->memory, p->head.weights, slm_times(p->head.scores, nodes));
    for (size_t s = 0; s < p->head.scores; s++)
        for (size_t j = 0; j < nodes; j++)
            p->head.weights[s * nodes + j] = model->head.weights[s * nodes + order[j]];
    return SLIMELM_OK;
}

/* Nodes with no features to read are constants, which the biases can hold. */
static void fold_constant_nodes(slm_program *p)
{
    double none = 0;
    for (size_t j = 0; j < p->layer.nodes; j++) {
        slm_layer node = slm_layer_view(&p->layer, j, 1);
        double h;
        slm_layer_apply_block(&node, &none, 1, &h);
        for (size_t s = 0; s < p->head.scores; s++)
            p->head.bias[s] += h * p->head.weights[s * p->layer.nodes + j];
    }
    p->layer.nodes = 0;
    memset(p->first, 0, sizeof p->first);
}

/* sigmoid(z) = (1 + tanh(z / 2)) / 2, so integer code needs one curve for both. */
static void rewrite_sigmoids(slm_program *p)
{
    slm_layer *layer = &p->layer;
    for (size_t j = 0; j < layer->nodes; j++) {
        if (layer->kind[j] != SLM_NODE_SIGMOID)
            continue;
        layer->kind[j] = SLM_NODE_TANH;
        layer->bias[j] /= 2;
        for (size_t f = 0; f < layer->features; f++)
            layer->weights[j * layer->features + f] /= 2;
        for (size_t s = 0; s < p->head.scores; s++)
            p->head.bias[s] += p->head.weights[s * layer->nodes + j] /= 2;
    }
}

/* One pair needs no coupling. Only a double can tell the difference, which is the pair's clip. */
static void rewrite_single_pair(slm_program *p)
{
    p->head.kind = SLM_HEAD_SOFTMAX;
    p->head.bias[0] = -p->head.bias[0];
    for (size_t j = 0; j < p->layer.nodes; j++)
        p->head.weights[j] = -p->head.weights[j];
}

static slimelm_status add_categories(slm_program *p, slm_ctx *ctx)
{
    const slm_encoder *encoder = &p->model->encoder;
    size_t slots = 0, most = 1;
    for (size_t i = 0; i < encoder->input_count; i++) {
        const slm_input *input = &encoder->inputs[i];
        bool category = input->kind == SLM_INPUT_CATEGORY;
        ++*(category ? &p->categories : &p->numbers);
        slots += category ? slm_max(input->category_count, 1) : 0;
        most = slm_max(most, slm_max(input->category_count, input->width));
    }
    if (p->categories == 0)
        return SLIMELM_OK;
    slm_c_type slot_type = most <= INT8_MAX ? SLM_C_INT8 : SLM_C_INT16;
    slot_type = most <= INT16_MAX ? slot_type : SLM_C_INT32;
    SLM_TRY(slm_program_add(p, SLM_ARRAY_LEVELS, slot_type, encoder->input_count, 0, ctx));
    SLM_TRY(slm_program_add(p, SLM_ARRAY_WIDTH, slot_type, encoder->input_count, 0, ctx));
    SLM_TRY(slm_program_add(p, SLM_ARRAY_SLOT, slot_type, slots, 0, ctx));
    double *slot = SLM_VALUES(p, SLOT);
    for (size_t i = 0; i < encoder->input_count; i++) {
        const slm_input *input = &encoder->inputs[i];
        SLM_VALUES(p, WIDTH)[i] = (double)input->width;
        if (input->kind != SLM_INPUT_CATEGORY)
            continue;
        size_t levels = slm_max(input->category_count, 1); /* 0 would mean a number */
        SLM_VALUES(p, LEVELS)[i] = (double)levels;
        for (size_t c = 0; c < levels; c++)
            *slot++ = c < input->category_count ? input->slot[c] : -1;
    }
    return SLIMELM_OK;
}

static slimelm_status add_picks(slm_program *p, slm_ctx *ctx)
{
    size_t first = p->first[SLM_NODE_INPUT], count = p->layer.nodes - first;
    bool in_order = true;
    for (size_t j = 0; j < count; j++)
        in_order &= slm_node_feature(&p->layer, first + j) == j;
    if (in_order)
        return SLIMELM_OK;
    SLM_TRY(slm_program_add(p, SLM_ARRAY_PICK, index_type(p->layer.features), count, 0, ctx));
    for (size_t j = 0; j < count; j++)
        SLM_VALUES(p, PICK)[j] = (double)slm_node_feature(&p->layer, first + j);
    return SLIMELM_OK;
}

/* PREFIX_predict takes floats at every precision but double. */
static slimelm_status check_model(const slimelm_model *model, int precision, slm_ctx *ctx)
{
    if (model->head.scores == 0)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "the model has seen one class only; update it with others, then export it");
    for (size_t i = 0; i < model->encoder.input_count && precision != SLM_DOUBLE; i++) {
        const slm_input *input = &model->encoder.inputs[i];
        double size = fmax(fabs(input->min), fabs(input->max));
        if (input->kind == SLM_INPUT_NUMBER && size >= FLT_MAX)
            return slm_fail(ctx, SLIMELM_ELIMIT,
                            "'%s' reaches %g, which a float cannot hold; use --precision double",
                            input->name, size);
    }
    return SLIMELM_OK;
}

slimelm_status slm_program_create(const slimelm_model *model, int precision, slm_program *p,
                                  slm_ctx *ctx)
{
    *p = (slm_program){
        .model = model, .precision = precision, .outputs = slm_encoder_outputs(&model->encoder)};
    SLM_TRY(check_model(model, precision, ctx));
    SLM_TRY(sort_nodes(p, ctx));
    if (p->layer.features == 0)
        fold_constant_nodes(p);
    if (slm_is_integer(precision))
        rewrite_sigmoids(p);
    if (p->head.kind == SLM_HEAD_PAIRWISE && p->outputs == 2 && precision != SLM_DOUBLE)
        rewrite_single_pair(p);
    if (p->layer.nodes > 0)
        SLM_TRY(add_categories(p, ctx));
    SLM_TRY(add_picks(p, ctx));
    return slm_is_integer(precision) ? slm_quantise(p, ctx) : slm_real_fill(p, ctx);
}

void slm_program_free(slm_program *p)
{
    slm_layer_free(&p->layer);
    slm_arena_free(&p->memory);
    *p = (slm_program){0};
}

size_t slm_program_bytes(const slm_program *p)
{
    size_t bytes = 0, alignment = 1;
    for (const slm_array *a = p->arrays; a < p->arrays + SLM_ARRAYS; a++) {
        bytes += a->count * slm_c_sizes[a->type];
        alignment = slm_max(alignment, a->count ? slm_c_sizes[a->type] : 1);
    }
    return (bytes + alignment - 1) / alignment * alignment;
}

size_t slm_program_stack(const slm_program *p)
{
    /* Frames, saved registers and the C library's calls, for each precision. The deepest seen are
     * unoptimised builds: tests/export/test_devices.py measures them. */
    static const size_t frames[] = {512, 384, 352, 352};
    size_t values = p->layer.nodes ? p->layer.features + p->layer.nodes : 0;
    size_t classes = p->head.kind == SLM_HEAD_PAIRWISE ? p->outputs : 0;
    size_t arrays = (values + classes * (classes + 1) / 2) * (p->precision == SLM_DOUBLE ? 8 : 4);
    if (slm_is_integer(p->precision))
        arrays = 2 * (values + (classes ? p->head.scores : 0)) +
                 4 * (p->model->encoder.input_count + p->outputs + 2 * classes);
    return (arrays + frames[p->precision] + 7) / 8 * 8;
}

slimelm_status slm_program_run(const slm_program *p, const double *raw, size_t rows, double *out,
                               slm_ctx *ctx)
{
    return (slm_is_integer(p->precision) ? slm_fixed_run : slm_real_run)(p, raw, rows, out, ctx);
}
