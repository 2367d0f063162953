#include "emit/onnx/graph.h"

#include "slm_onnx.pb-c.h"

#include <stdio.h>
#include <string.h>

/* Opset 13 and its file version date from 2020, so that any runtime in use reads them. */
enum { OPSET = 13, IR_VERSION = 7 };
enum { NODES, CONSTANTS, INPUTS, OUTPUTS, METADATA };

struct slm_graph_item {
    struct slm_graph_item *before;
    size_t count;
    void *message;
};

static void *allocate(slm_graph *g, size_t count, size_t size)
{
    void *block = g->failed ? NULL : slm_alloc(&g->memory, count, size);
    g->failed = !block;
    return block;
}

static void *create(slm_graph *g, const ProtobufCMessageDescriptor *descriptor)
{
    void *message = allocate(g, 1, descriptor->sizeof_message);
    if (message)
        protobuf_c_message_init(descriptor, message);
    return message;
}

static void *append(slm_graph *g, size_t part, const ProtobufCMessageDescriptor *descriptor)
{
    struct slm_graph_item *item = allocate(g, 1, sizeof *item), *last = g->parts[part];
    void *message = create(g, descriptor);
    if (!item || !message)
        return NULL;
    *item = (struct slm_graph_item){last, last ? last->count + 1 : 1, message};
    g->parts[part] = item;
    return message;
}

/* A repeated field of one message. */
static void *alone(slm_graph *g, void *message)
{
    void **list = allocate(g, 1, sizeof *list);
    if (list)
        *list = message;
    return list;
}

static void *gather(slm_graph *g, size_t part, size_t *count)
{
    *count = g->parts[part] ? g->parts[part]->count : 0;
    void **list = allocate(g, *count, sizeof *list);
    for (struct slm_graph_item *item = g->parts[part]; list && item; item = item->before)
        list[item->count - 1] = item->message;
    return list;
}

static char *new_name(slm_graph *g, const char *stem)
{
    char *name = allocate(g, 40, 1);
    if (name)
        snprintf(name, 40, "%s_%zu", stem, ++g->names);
    return name;
}

void slm_graph_free(slm_graph *g)
{
    slm_arena_free(&g->memory);
}

double *slm_graph_scratch(slm_graph *g, size_t count)
{
    return allocate(g, count, sizeof(double));
}

const char *slm_graph_constant(slm_graph *g, slm_onnx_type type, const double *values, size_t rank,
                               size_t rows, size_t columns)
{
    size_t count = rows * columns, size = type == SLM_ONNX_FLOAT ? 4 : 8;
    SlmOnnx__TensorProto *tensor = append(g, CONSTANTS, &slm_onnx__tensor_proto__descriptor);
    int64_t *shape = allocate(g, 2, sizeof *shape);
    uint8_t *raw = allocate(g, count, size);
    if (!tensor || !shape || !raw)
        return NULL;
    for (size_t k = 0; k < count; k++) {
        union {
            float single;
            double real;
            int64_t whole;
            uint32_t bits32;
            uint64_t bits64;
        } value = {.real = values[k]};
        if (type == SLM_ONNX_FLOAT)
            value.single = (float)values[k];
        if (type == SLM_ONNX_INT64)
            value.whole = (int64_t)values[k];
        for (size_t b = 0; b < size; b++) /* little-endian, whatever the host */
            raw[k * size + b] = (uint8_t)((size == 4 ? value.bits32 : value.bits64) >> 8 * b);
    }
    shape[0] = (int64_t)rows;
    shape[1] = (int64_t)columns;
    tensor->n_dims = rank;
    tensor->dims = shape + 2 - rank;
    tensor->has_data_type = tensor->has_raw_data = true;
    tensor->data_type = type;
    tensor->raw_data = (ProtobufCBinaryData){count * size, raw};
    g->constant_bytes += count * size;
    return tensor->name = new_name(g, "constant");
}

static const char *add_node(slm_graph *g, const char *op, const char *output,
                            SlmOnnx__AttributeProto *attribute, const char *const *inputs,
                            size_t count)
{
    SlmOnnx__NodeProto *node = append(g, NODES, &slm_onnx__node_proto__descriptor);
    char **names = allocate(g, count, sizeof *names);
    if (!node || !names)
        return NULL;
    node->op_type = (char *)op;
    node->n_input = count;
    node->input = memcpy(names, inputs, count * sizeof *names);
    node->n_output = 1;
    node->output = alone(g, (char *)output);
    node->n_attribute = attribute != NULL;
    node->attribute = alone(g, attribute);
    return output;
}

const char *slm_graph_node(slm_graph *g, const char *op, const char *attribute, int64_t value,
                           const char *const *inputs, size_t count)
{
    SlmOnnx__AttributeProto *a =
        attribute ? create(g, &slm_onnx__attribute_proto__descriptor) : NULL;
    if (a) {
        a->name = (char *)attribute;
        a->has_type = a->has_i = true;
        a->type = SLM_ONNX__ATTRIBUTE_PROTO__ATTRIBUTE_TYPE__INT;
        a->i = value;
    }
    return add_node(g, op, new_name(g, op), a, inputs, count);
}

static void declare(slm_graph *g, size_t part, const char *name, slm_onnx_type type, size_t columns)
{
    SlmOnnx__ValueInfoProto *info = append(g, part, &slm_onnx__value_info_proto__descriptor);
    SlmOnnx__TypeProto *kind = create(g, &slm_onnx__type_proto__descriptor);
    SlmOnnx__TypeProto__Tensor *tensor = create(g, &slm_onnx__type_proto__tensor__descriptor);
    SlmOnnx__TensorShapeProto *shape = create(g, &slm_onnx__tensor_shape_proto__descriptor);
    SlmOnnx__TensorShapeProto__Dimension **sizes = allocate(g, 2, sizeof *sizes);
    for (size_t k = 0; sizes && k < 2; k++)
        sizes[k] = create(g, &slm_onnx__tensor_shape_proto__dimension__descriptor);
    if (!info || !kind || !tensor || !shape || !sizes || !sizes[0] || !sizes[1])
        return;
    sizes[0]->value_case = SLM_ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_PARAM;
    sizes[0]->dim_param = "rows";
    sizes[1]->value_case = SLM_ONNX__TENSOR_SHAPE_PROTO__DIMENSION__VALUE_DIM_VALUE;
    sizes[1]->dim_value = (int64_t)columns;
    shape->n_dim = columns ? 2 : 1;
    shape->dim = sizes;
    tensor->has_elem_type = true;
    tensor->elem_type = type;
    tensor->shape = shape;
    kind->value_case = SLM_ONNX__TYPE_PROTO__VALUE_TENSOR_TYPE;
    kind->tensor_type = tensor;
    info->name = (char *)name;
    info->type = kind;
}

const char *slm_graph_input(slm_graph *g, const char *name, slm_onnx_type type, size_t columns)
{
    declare(g, INPUTS, name, type, columns);
    return name;
}

void slm_graph_output(slm_graph *g, const char *name, const char *value, slm_onnx_type type,
                      size_t columns)
{
    add_node(g, "Identity", name, NULL, &value, 1);
    declare(g, OUTPUTS, name, type, columns);
}

void slm_graph_metadata(slm_graph *g, const char *key, const char *text)
{
    SlmOnnx__StringStringEntryProto *entry =
        append(g, METADATA, &slm_onnx__string_string_entry_proto__descriptor);
    char *copy = allocate(g, strlen(text) + 1, 1);
    if (!entry || !copy)
        return;
    entry->key = (char *)key;
    entry->value = memcpy(copy, text, strlen(text) + 1);
}

slimelm_status slm_graph_finish(slm_graph *g, const char *name, slm_text *out, slm_ctx *ctx)
{
    SlmOnnx__GraphProto graph = SLM_ONNX__GRAPH_PROTO__INIT;
    graph.name = (char *)name;
    graph.node = gather(g, NODES, &graph.n_node);
    graph.initializer = gather(g, CONSTANTS, &graph.n_initializer);
    graph.input = gather(g, INPUTS, &graph.n_input);
    graph.output = gather(g, OUTPUTS, &graph.n_output);

    SlmOnnx__OperatorSetIdProto opset = SLM_ONNX__OPERATOR_SET_ID_PROTO__INIT;
    opset.domain = "";
    opset.has_version = true;
    opset.version = OPSET;

    SlmOnnx__ModelProto model = SLM_ONNX__MODEL_PROTO__INIT;
    model.has_ir_version = true;
    model.ir_version = IR_VERSION;
    model.producer_name = "slimelm";
    model.producer_version = SLM_VERSION;
    model.graph = &graph;
    model.n_opset_import = 1;
    model.opset_import = alone(g, &opset);
    model.metadata_props = gather(g, METADATA, &model.n_metadata_props);
    if (g->failed)
        return slm_no_memory(ctx);

    size_t size = slm_onnx__model_proto__get_packed_size(&model);
    if (size > INT32_MAX)
        return slm_fail(ctx, SLIMELM_ELIMIT, "an ONNX file cannot pass 2 GB");
    uint8_t *packed;
    SLM_NEW(ctx, &g->memory, packed, size);
    slm_text_append(out, packed, slm_onnx__model_proto__pack(&model, packed));
    return out->failed ? slm_no_memory(ctx) : SLIMELM_OK;
}
