/* The encoder, nodes and head as standard operators, with the inputs and outputs of exported C. */
#include "export/onnx.h"

#include "core/json.h"
#include "export/onnx_graph.h"
#include "model/coupling.h"

#include <stdlib.h>

typedef struct {
    slm_graph *g;
    const slm_program *p;
    slm_onnx_type real;
} builder;

#define OP(op, ...) SLM_OP(b->g, op, __VA_ARGS__)

static const char *scalar(builder *b, double value)
{
    return slm_graph_constant(b->g, b->real, &value, 0, 1, 1);
}

static const char *vector(builder *b, const double *values, size_t count)
{
    return slm_graph_constant(b->g, b->real, values, 1, 1, count);
}

static const char *indices(builder *b, const double *values, size_t count)
{
    return slm_graph_constant(b->g, SLM_ONNX_INT64, values, 1, 1, count);
}

#define LIST(...) indices(b, (double[]){__VA_ARGS__}, SLM_LENGTH(((double[]){__VA_ARGS__})))

static const char *take(builder *b, const char *x, int axis, const char *places)
{
    return SLM_OP_WITH(b->g, "Gather", "axis", axis, x, places);
}

/* Side by side. `left` is NULL if there is nothing yet. */
static const char *join(builder *b, const char *left, const char *right)
{
    return left ? SLM_OP_WITH(b->g, "Concat", "axis", 1, left, right) : right;
}

static const char *clip(builder *b, const char *x, double low, double high)
{
    return OP("Min", OP("Max", x, scalar(b, low)), scalar(b, high));
}

/* x W' + bias, for W of `rows` x `columns`. */
static const char *affine(builder *b, const char *x, const double *w, const double *bias,
                          size_t rows, size_t columns)
{
    const char *weights = slm_graph_constant(b->g, b->real, w, 2, rows, columns);
    return SLM_OP_WITH(b->g, "Gemm", "transB", 1, x, weights, vector(b, bias, rows));
}

static const char *encode_numbers(builder *b, const char *x)
{
    const slm_program *p = b->p;
    const char *offset = vector(b, SLM_VALUES(p, OFFSET), p->numbers);
    const char *mean = SLM_VALUES(p, MEAN) ? vector(b, SLM_VALUES(p, MEAN), p->numbers) : offset;
    x = OP("Sub", OP("Where", OP("IsNaN", x), mean, x), offset);
    x = OP("Mul", x, vector(b, SLM_VALUES(p, SCALE), p->numbers));
    x = clip(b, x, -SLM_FEATURE_LIMIT, SLM_FEATURE_LIMIT);
    if (!SLM_VALUES(p, LOG_SCALE))
        return x;
    const char *scale = vector(b, SLM_VALUES(p, LOG_SCALE), p->numbers);
    const char *bent = OP("Log", OP("Add", OP("Abs", x), scalar(b, 1)));
    bent = OP("Mul", OP("Sign", x), bent);
    bent = OP("Mul", OP("Sub", bent, vector(b, SLM_VALUES(p, LOG_OFFSET), p->numbers)), scale);
    return OP("Where", OP("Equal", scale, scalar(b, 0)), x, bent);
}

/* Looks up the category's slot, with one more entry for what is unknown, and compares it with
 * each feature's number. */
static const char *encode_category(builder *b, const char *x, const slm_input *input)
{
    size_t count = input->category_count;
    double *slots = slm_graph_scratch(b->g, count + 1);
    double *places = slm_graph_scratch(b->g, input->width);
    if (!slots || !places)
        return NULL;
    for (size_t c = 0; c <= count; c++)
        slots[c] = c < count ? input->slot[c] : -1;
    for (size_t f = 0; f < input->width; f++)
        places[f] = (double)f;
    const char *unknown = scalar(b, (double)count), *low = OP("GreaterOrEqual", x, scalar(b, 0));
    x = OP("Where", OP("And", low, OP("Less", x, unknown)), x, unknown);
    x = SLM_OP_WITH(b->g, "Cast", "to", SLM_ONNX_INT64, x);
    x = take(b, indices(b, slots, count + 1), 0, x);
    return SLM_OP_WITH(b->g, "Cast", "to", b->real,
                       OP("Equal", x, indices(b, places, input->width)));
}

static const char *encode(builder *b, const char *raw)
{
    const slm_encoder *encoder = &b->p->model->encoder;
    if (b->p->categories == 0)
        return encode_numbers(b, raw);
    double *columns = slm_graph_scratch(b->g, b->p->numbers);
    double *order = slm_graph_scratch(b->g, encoder->features);
    if (!columns || !order)
        return NULL;
    const char *x = NULL;
    size_t made = 0, numbers = 0;
    for (size_t i = 0; i < encoder->input_count; i++) {
        const slm_input *input = &encoder->inputs[i];
        if (input->kind == SLM_INPUT_NUMBER) {
            order[input->feature] = (double)(encoder->features - b->p->numbers + numbers);
            columns[numbers++] = (double)i;
        } else if (input->width > 0) {
            x = join(b, x, encode_category(b, take(b, raw, 1, LIST((double)i)), input));
            for (size_t f = 0; f < input->width; f++)
                order[input->feature + f] = (double)made++;
        }
    }
    if (numbers > 0)
        x = join(b, x, encode_numbers(b, take(b, raw, 1, indices(b, columns, numbers))));
    return take(b, x, 1, indices(b, order, encoder->features));
}

/* |x - w|^2 = |x|^2 - 2 w.x + |w|^2 needs no rows x nodes x features array, but its terms cancel,
 * so it is always in double. */
static const char *gaussians(builder *outer, const char *x, slm_layer nodes)
{
    builder *b = &(builder){outer->g, outer->p, SLM_ONNX_DOUBLE};
    double *twice = slm_graph_scratch(b->g, nodes.nodes * nodes.features);
    double *squares = slm_graph_scratch(b->g, nodes.nodes);
    if (!twice || !squares)
        return NULL;
    for (size_t k = 0; k < nodes.nodes * nodes.features; k++) {
        twice[k] = 2 * nodes.weights[k];
        squares[k / nodes.features] -= nodes.weights[k] * nodes.weights[k];
    }
    x = SLM_OP_WITH(b->g, "Cast", "to", b->real, x);
    const char *z = affine(b, x, twice, squares, nodes.nodes, nodes.features);
    z = OP("Sub", z, OP("ReduceSum", OP("Mul", x, x), LIST(1)));
    z = OP("Mul", z, vector(b, nodes.bias, nodes.nodes));
    return SLM_OP_WITH(b->g, "Cast", "to", outer->real, OP("Exp", clip(b, z, -700, 0)));
}

static const char *nodes_of_kind(builder *b, const char *x, slm_node_kind kind)
{
    const slm_program *p = b->p;
    slm_layer nodes =
        slm_layer_view(&p->layer, p->first[kind], p->first[kind + 1] - p->first[kind]);
    if (kind == SLM_NODE_INPUT && !SLM_VALUES(p, PICK))
        return OP("Slice", x, LIST(0), LIST((double)nodes.nodes), LIST(1));
    if (kind == SLM_NODE_INPUT)
        return take(b, x, 1, indices(b, SLM_VALUES(p, PICK), nodes.nodes));
    if (kind == SLM_NODE_GAUSSIAN)
        return gaussians(b, x, nodes);
    const char *z = affine(b, x, nodes.weights, nodes.bias, nodes.nodes, nodes.features);
    if (kind == SLM_NODE_LINEAR)
        return z;
    return OP(kind == SLM_NODE_SIGMOID ? "Sigmoid" : kind == SLM_NODE_TANH ? "Tanh" : "Relu", z);
}

static const char *score(builder *b, const char *raw)
{
    const slm_program *p = b->p;
    if (p->layer.nodes == 0) { /* the biases, once for each row */
        const char *column = OP("IsNaN", take(b, raw, 1, LIST(0)));
        column = OP("Mul", SLM_OP_WITH(b->g, "Cast", "to", b->real, column), scalar(b, 0));
        return OP("Add", column, vector(b, p->head.bias, p->head.scores));
    }
    const char *x = encode(b, raw), *h = NULL;
    for (size_t kind = 0; kind < SLM_NODE_KINDS; kind++)
        if (slm_program_has(p, kind))
            h = join(b, h, nodes_of_kind(b, x, kind));
    return affine(b, h, p->head.weights, p->head.bias, p->head.scores, p->layer.nodes);
}

/* ONNX cannot solve a system, so Gauss-Jordan elimination of [Q + 11' | 1] is spelt out, a class at
 * a time. See model/coupling.h. */
static const char *couple(builder *b, const char *scores)
{
    size_t classes = b->p->outputs, pairs = b->p->head.scores;
    double *wins = slm_graph_scratch(b->g, classes * classes);
    double *losses = slm_graph_scratch(b->g, classes * classes);
    double *eye = slm_graph_scratch(b->g, classes * classes);
    if (!wins || !losses || !eye)
        return NULL;
    for (size_t i = 0, pair = 0; i < classes; i++) {
        eye[i * classes + i] = 1;
        wins[i * classes + i] = losses[i * classes + i] = (double)(2 * pairs);
        for (size_t j = i + 1; j < classes; j++, pair++) {
            wins[i * classes + j] = losses[j * classes + i] = (double)pair;
            losses[i * classes + j] = wins[j * classes + i] = (double)(pairs + pair);
        }
    }
    const char *one = scalar(b, 1);
    const char *r = clip(b, OP("Sigmoid", scores), SLM_PAIR_CLIP, 1 - SLM_PAIR_CLIP);
    r = OP("Pad", join(b, r, OP("Sub", one, r)), LIST(0, 0, 0, 1));
    const char *win =
        take(b, r, 1, slm_graph_constant(b->g, SLM_ONNX_INT64, wins, 2, classes, classes));
    const char *loss =
        take(b, r, 1, slm_graph_constant(b->g, SLM_ONNX_INT64, losses, 2, classes, classes));
    const char *identity = slm_graph_constant(b->g, b->real, eye, 2, classes, classes);
    const char *a = OP("Mul", OP("ReduceSum", OP("Mul", loss, loss), LIST(2)), identity);
    a = OP("Pad", OP("Sub", a, OP("Mul", win, loss)), LIST(0, 0, 0, 0, 0, 1));
    a = OP("Add", a, one);
    for (size_t k = 0; k < classes; k++) {
        const char *at = LIST((double)k), *row = take(b, a, 1, at);
        const char *column = OP("Sub", take(b, a, 2, at), take(b, identity, 1, at));
        a = OP("Sub", a, OP("Mul", column, OP("Div", row, take(b, row, 2, at))));
    }
    a = OP("Max", OP("Flatten", take(b, a, 2, LIST((double)classes))), scalar(b, 0));
    return OP("Div", a, OP("ReduceSum", a, LIST(1)));
}

static void finish(builder *b, const char *s)
{
    const slm_program *p = b->p;
    if (p->head.kind == SLM_HEAD_LINEAR) {
        s = OP("Mul", s, vector(b, SLM_VALUES(p, TARGET_SCALE), p->outputs));
        s = OP("Add", s, vector(b, SLM_VALUES(p, TARGET_OFFSET), p->outputs));
        slm_graph_output(b->g, "targets", s, b->real, p->outputs);
        return;
    }
    s = p->head.kind == SLM_HEAD_PAIRWISE ? couple(b, s)
                                          : OP("Softmax", OP("Pad", s, LIST(0, 1, 0, 0)));
    slm_graph_output(b->g, "probabilities", s, b->real, p->outputs);
    const char *best = OP("Squeeze", SLM_OP_WITH(b->g, "ArgMax", "axis", 1, s), LIST(1));
    slm_graph_output(b->g, "class", best, SLM_ONNX_INT64, 0);
}

static slimelm_status add_list(slm_graph *g, const char *key, json_t *list, slm_ctx *ctx)
{
    char *text;
    SLM_TRY(slm_json_finish(list, &text, ctx));
    slm_graph_metadata(g, key, text);
    free(text);
    return SLIMELM_OK;
}

static slimelm_status add_names(slm_graph *g, const slimelm_model *model, slm_ctx *ctx)
{
    const slm_encoder *encoder = &model->encoder;
    const slm_input *end = encoder->inputs + encoder->input_count;
    json_t *list = json_array();
    for (const slm_input *input = encoder->inputs; input < end; input++)
        slm_json_push(&list, json_string(input->name));
    SLM_TRY(add_list(g, "inputs", list, ctx));
    list = json_object();
    for (const slm_input *input = encoder->inputs; input < end; input++)
        if (input->kind == SLM_INPUT_CATEGORY)
            slm_json_set(&list, input->name,
                         slm_json_strings(input->categories, input->category_count));
    SLM_TRY(add_list(g, "categories", list, ctx));
    list = json_array();
    for (size_t k = 0; k < slm_encoder_outputs(encoder); k++)
        slm_json_push(&list, json_string(slimelm_model_output_name(model, k)));
    return add_list(g, "outputs", list, ctx);
}

slimelm_status slm_onnx_write(const slm_program *p, const char *name, slm_text *out, size_t *bytes,
                              slm_ctx *ctx)
{
    SLM_SCOPED(slm_graph, graph, slm_graph_free);
    builder b = {&graph, p, p->precision == SLM_DOUBLE ? SLM_ONNX_DOUBLE : SLM_ONNX_FLOAT};
    size_t columns = slm_max(p->model->encoder.input_count, 1);
    finish(&b, score(&b, slm_graph_input(&graph, "inputs", b.real, columns)));
    SLM_TRY(add_names(&graph, p->model, ctx));
    *bytes = graph.constant_bytes;
    return slm_graph_finish(&graph, name, out, ctx);
}
