/* How each kind of node is exported. */
#ifndef SLM_STAGE_NODES_LOWER_KINDS_H
#define SLM_STAGE_NODES_LOWER_KINDS_H

#include "stage/nodes/layer.h"

/* Powers (see device/fixed.h) in a natural logarithm's unit: 4096 / ln 2. */
#define SLM_POWER_UNIT 5909.278887481194

typedef struct {
    const char *function; /* in src/device; NULL if the sum is the output */
    const char *onnx;     /* the operator for the curve; NULL if onnx.c spells it out */
    double sum_unit; /* what a bounded curve's integer twin takes for a sum of 1; 0 if unbounded */
} slm_exported_kind;

static const slm_exported_kind slm_exported_kinds[] = {
    [SLM_NODE_SIGMOID] = {"sigmoid_nodes", "Sigmoid", 0},
    [SLM_NODE_TANH] = {"tanh_nodes", "Tanh", SLM_POWER_UNIT},
    [SLM_NODE_RELU] = {"relu_nodes", "Relu", 0},
    [SLM_NODE_GAUSSIAN] = {"gaussian_nodes", NULL, 0},
    [SLM_NODE_LINEAR] = {NULL, "Identity", 0},
    [SLM_NODE_INPUT] = {"input_nodes", NULL, 0},
    [SLM_NODE_SOFTCLIP] = {"softclip_nodes", NULL, 32768},
    [SLM_NODE_RULE] = {"rule_nodes", NULL, 0},
};
_Static_assert(SLM_LENGTH(slm_exported_kinds) == SLM_NODE_KINDS, "each kind needs a row");

#endif
