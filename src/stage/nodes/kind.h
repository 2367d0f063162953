/* What the library knows of a kind of node. Other code asks this table, so that no kind can be
 * mistaken for another. */
#ifndef SLM_STAGE_NODES_KIND_H
#define SLM_STAGE_NODES_KIND_H

#include <stdbool.h>
#include <stddef.h>

/* Powers (see device/fixed.h) in a natural logarithm's unit: 4096 / ln 2. */
#define SLM_POWER_UNIT 5909.278887481194

/* The first four are in the order of --activation. */
typedef enum {
    SLM_NODE_SIGMOID,
    SLM_NODE_TANH,
    SLM_NODE_RELU,
    SLM_NODE_GAUSSIAN,
    SLM_NODE_LINEAR,
    SLM_NODE_INPUT,
    SLM_NODE_SOFTCLIP,
    SLM_NODE_RULE,
    SLM_NODE_KINDS
} slm_node_kind;

/* What a node with weights w and bias b makes of features x, before its activation. */
typedef enum {
    SLM_FORM_AFFINE, /* w.x + b */
    SLM_FORM_RADIAL, /* -b |x - w|^2, with b >= 0 */
    SLM_FORM_PICK,   /* one feature: w is 1 there and 0 elsewhere, and b is 0 */
    SLM_FORM_RULE    /* 1 or 0, by the tests of stage/nodes/rule.h; w and b are not read */
} slm_node_form;

typedef struct {
    const char *name; /* in the model file */
    slm_node_form form;
    /* In place, on the host. NULL leaves the values as they are. */
    void (*activate)(double *values, size_t count);
    /* For an S-shaped activation, how many times wider than tanh its bend is; otherwise 0. */
    double bend;
    const char *function; /* in src/device; NULL if the sum is the output */
    const char *onnx;     /* the operator for the curve; NULL if onnx.c spells it out */
    double sum_unit; /* what a bounded curve's integer twin takes for a sum of 1; 0 if unbounded */
} slm_node_type;

extern const slm_node_type *const slm_node_types[SLM_NODE_KINDS];

/* The kind of that name, or SLM_NODE_KINDS. `name` may be NULL. */
slm_node_kind slm_node_kind_named(const char *name);

#endif
