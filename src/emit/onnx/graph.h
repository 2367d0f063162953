/* Building an ONNX graph in an arena. Each call returns the name of the value that it makes. A
 * failed allocation is remembered, so that only slm_graph_finish needs a check. */
#ifndef SLM_EMIT_ONNX_GRAPH_H
#define SLM_EMIT_ONNX_GRAPH_H

#include "base/text.h"

/* ONNX's own numbers. */
typedef enum { SLM_ONNX_FLOAT = 1, SLM_ONNX_INT64 = 7, SLM_ONNX_DOUBLE = 11 } slm_onnx_type;

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    bool failed;
    size_t names, constant_bytes;
    struct slm_graph_item *parts[5];
} slm_graph;

void slm_graph_free(slm_graph *graph);

/* Zeros, or NULL after a failure. */
double *slm_graph_scratch(slm_graph *graph, size_t count);

/* A scalar for rank 0, a vector of `columns` for rank 1, or a matrix. */
const char *slm_graph_constant(slm_graph *graph, slm_onnx_type type, const double *values,
                               size_t rank, size_t rows, size_t columns);

/* `attribute` names one integer attribute, or is NULL. */
const char *slm_graph_node(slm_graph *graph, const char *op, const char *attribute, int64_t value,
                           const char *const *inputs, size_t count);

#define SLM_OP_WITH(graph, op, attribute, value, ...)                                              \
    slm_graph_node(graph, op, attribute, value, (const char *[]){__VA_ARGS__},                     \
                   SLM_LENGTH(((const char *[]){__VA_ARGS__})))
#define SLM_OP(graph, op, ...) SLM_OP_WITH(graph, op, NULL, 0, __VA_ARGS__)

/* The graph's input and outputs have any number of rows, and are vectors if `columns` is 0. */
const char *slm_graph_input(slm_graph *graph, const char *name, slm_onnx_type type, size_t columns);
void slm_graph_output(slm_graph *graph, const char *name, const char *value, slm_onnx_type type,
                      size_t columns);

void slm_graph_metadata(slm_graph *graph, const char *key, const char *text);

slimelm_status slm_graph_finish(slm_graph *graph, const char *name, slm_text *out, slm_ctx *ctx);

#endif
