/* The model's function, rewritten in the order and the form that a device takes. */
#include "compile/stages.h"

static slm_transform transform_of(const slm_input *input)
{
    if (input->kind == SLM_INPUT_CATEGORY)
        return input->values ? SLM_CODES : SLM_CATEGORIES;
    return input->log ? SLM_LOGARITHMS : SLM_PLAIN_NUMBERS;
}

static slimelm_status sort_inputs(slm_program *p, slm_ctx *ctx)
{
    const slm_encoder *encoder = &p->model->encoder;
    size_t inputs = 0, features = 0;
    SLM_NEW(ctx, &p->memory, p->input, encoder->input_count);
    SLM_NEW(ctx, &p->memory, p->feature, encoder->features);
    for (slm_transform transform = 0; transform < SLM_TRANSFORMS; transform++) {
        p->inputs_of[transform].first = inputs;
        for (size_t i = 0; i < encoder->input_count; i++) {
            const slm_input *input = &encoder->inputs[i];
            if (transform_of(input) != transform || input->width == 0)
                continue;
            p->input[inputs++] = i;
            p->inputs_of[transform].count++;
            for (size_t f = 0; f < input->width; f++)
                p->feature[features++] = input->feature + f;
        }
    }
    return SLIMELM_OK;
}

static slm_node_kind lowered_kind(const slm_program *p, size_t node)
{
    slm_node_kind kind = p->model->layer.kind[node];
    return kind == SLM_NODE_SIGMOID && slm_is_integer(p->precision) ? SLM_NODE_TANH : kind;
}

/* Lists the rules that divide `region`, each followed by those on its two sides. */
static size_t *list_rules(const size_t *regions, size_t all, size_t region, size_t *next)
{
    for (size_t j = 0; j < all; j++)
        if (regions[j] == region) {
            *next++ = j;
            next = list_rules(regions, all, 2 * j + 2, list_rules(regions, all, 2 * j + 1, next));
        }
    return next;
}

static slimelm_status sort_rules(slm_program *p, slm_ctx *ctx)
{
    const slm_layer *layer = &p->model->layer;
    size_t *regions;
    SLM_NEW(ctx, &p->memory, regions, layer->nodes);
    for (size_t j = 0; j < layer->nodes; j++)
        regions[j] = layer->kind[j] == SLM_NODE_RULE ? slm_rule_region(layer->rule, j) : SIZE_MAX;
    list_rules(regions, layer->nodes, 0, p->node + p->nodes_of[SLM_NODE_RULE].first);
    return SLIMELM_OK;
}

static slimelm_status move_features(slm_program *p, slm_ctx *ctx)
{
    size_t features = p->layer.features, *place;
    SLM_NEW(ctx, &p->memory, place, features);
    for (size_t f = 0; f < features; f++)
        place[p->feature[f]] = f;
    for (size_t j = 0; j < p->layer.nodes; j++) {
        for (size_t f = 0; f < features; f++)
            p->layer.weights[j * features + place[f]] =
                p->model->layer.weights[p->node[j] * features + f];
        for (size_t t = 0; p->layer.kind[j] == SLM_NODE_RULE && t < p->layer.rule[j].count; t++)
            p->layer.rule[j].test[t].feature = place[p->layer.rule[j].test[t].feature];
    }
    return SLIMELM_OK;
}

static slimelm_status sort_nodes(slm_program *p, slm_ctx *ctx)
{
    const slimelm_model *model = p->model;
    size_t all = model->layer.nodes, nodes = 0;
    SLM_NEW(ctx, &p->memory, p->node, all);
    for (int summed = 1; summed >= 0; summed--)
        for (slm_node_kind kind = 0; kind < SLM_NODE_KINDS; kind++) {
            if ((slm_node_types[kind]->form == SLM_FORM_AFFINE) != summed)
                continue;
            size_t first = nodes;
            for (size_t j = 0; j < all; j++)
                if (lowered_kind(p, j) == kind)
                    p->node[nodes++] = j;
            p->nodes_of[kind] = (slm_run){first, nodes - first};
            p->node_sums.rows = summed ? nodes : p->node_sums.rows;
        }
    SLM_TRY(sort_rules(p, ctx));
    SLM_TRY(slm_layer_select(&model->layer, p->node, all, &p->layer, ctx));
    SLM_TRY(move_features(p, ctx));

    p->head = model->head;
    SLM_COPY(ctx, &p->memory, p->head.bias, model->head.bias, p->head.scores);
    SLM_NEW(ctx, &p->memory, p->head.weights, slm_times(p->head.scores, all));
    for (size_t s = 0; s < p->head.scores; s++)
        for (size_t j = 0; j < all; j++)
            p->head.weights[s * all + j] = model->head.weights[s * all + p->node[j]];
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
    p->layer.nodes = p->node_sums.rows = 0;
    for (slm_node_kind kind = 0; kind < SLM_NODE_KINDS; kind++)
        p->nodes_of[kind] = (slm_run){0};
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

slimelm_status slm_arrange(slm_program *p, slm_ctx *ctx)
{
    SLM_TRY(sort_inputs(p, ctx));
    SLM_TRY(sort_nodes(p, ctx));
    if (p->layer.features == 0)
        fold_constant_nodes(p);
    if (slm_is_integer(p->precision))
        rewrite_sigmoids(p);
    if (p->head.kind == SLM_HEAD_PAIRWISE && p->outputs == 2 && p->precision != SLM_DOUBLE)
        rewrite_single_pair(p);
    p->node_sums.columns = p->layer.features;
    p->score_sums = (slm_weighted_sums){.rows = p->head.scores, .columns = p->layer.nodes};
    return SLIMELM_OK;
}
