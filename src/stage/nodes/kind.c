#include "stage/nodes/kind.h"

#include "base/simd/kernels.h"

#include <string.h>

static void apply_sigmoid(double *values, size_t count)
{
    slm_kernels()->sigmoid(values, count);
}

static void apply_tanh(double *values, size_t count)
{
    slm_kernels()->tanh(values, count);
}

static void apply_relu(double *values, size_t count)
{
    slm_kernels()->relu(values, count);
}

static void apply_exp(double *values, size_t count)
{
    slm_kernels()->exp(values, count);
}

/* It is shaped like tanh, and takes a device two products. */
static void apply_softclip(double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double c = values[i] < -1 ? -1 : values[i] > 1 ? 1 : values[i];
        values[i] = c * (3 - c * c) / 2;
    }
}

#define KIND(id, ...) [SLM_NODE_##id] = (&(const slm_node_type){__VA_ARGS__})
const slm_node_type *const slm_node_types[SLM_NODE_KINDS] = {
    KIND(SIGMOID, "sigmoid", SLM_FORM_AFFINE, apply_sigmoid, 2, "sigmoid_nodes", "Sigmoid", 0),
    KIND(TANH, "tanh", SLM_FORM_AFFINE, apply_tanh, 1, "tanh_nodes", "Tanh", SLM_POWER_UNIT),
    KIND(RELU, "relu", SLM_FORM_AFFINE, apply_relu, 0, "relu_nodes", "Relu", 0),
    KIND(GAUSSIAN, "gaussian", SLM_FORM_RADIAL, apply_exp, .function = "gaussian_nodes"),
    KIND(LINEAR, "linear", SLM_FORM_AFFINE, .onnx = "Identity"),
    KIND(INPUT, "input", SLM_FORM_PICK, .function = "input_nodes"),
    KIND(SOFTCLIP, "softclip", SLM_FORM_AFFINE, apply_softclip, 2.0 / 3, "softclip_nodes", NULL,
         32768),
    KIND(RULE, "rule", SLM_FORM_RULE, .function = "rule_nodes"),
};

slm_node_kind slm_node_kind_named(const char *name)
{
    slm_node_kind kind = 0;
    while (kind < SLM_NODE_KINDS && !(name && strcmp(name, slm_node_types[kind]->name) == 0))
        kind++;
    return kind;
}
