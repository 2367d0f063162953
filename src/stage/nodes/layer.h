/* A layer of nodes: a pool of candidates, or those that a model kept. */
#ifndef SLM_STAGE_NODES_LAYER_H
#define SLM_STAGE_NODES_LAYER_H

#include "base/memory.h"
#include "stage/nodes/kind.h"
#include "stage/nodes/rule.h"

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    size_t nodes, features;
    uint8_t *kind;   /* an slm_node_kind for each node; runs of one kind are fastest */
    double *weights; /* nodes x features, row by row */
    double *bias;
    slm_rule *rule; /* for each node; may be NULL if none is a rule */
} slm_layer;

/* All zero, of kind sigmoid. */
slimelm_status slm_layer_create(size_t nodes, size_t features, slm_layer *out, slm_ctx *ctx);

/* Gives a layer its `rule`, if it has none. */
slimelm_status slm_layer_allow_rules(slm_layer *layer, slm_ctx *ctx);

/* Copies the nodes index[0..count), or the first `count` if `index` is NULL. */
slimelm_status slm_layer_select(const slm_layer *from, const size_t *index, size_t count,
                                slm_layer *out, slm_ctx *ctx);
void slm_layer_free(slm_layer *layer);

/* Some neighbouring nodes, borrowed. */
static inline slm_layer slm_layer_view(const slm_layer *layer, size_t first, size_t count)
{
    return (slm_layer){.nodes = count,
                       .features = layer->features,
                       .kind = layer->kind + first,
                       .weights = layer->weights + first * layer->features,
                       .bias = layer->bias + first,
                       .rule = layer->rule ? layer->rule + first : NULL};
}

static inline const slm_node_type *slm_node_type_of(const slm_layer *layer, size_t node)
{
    return slm_node_types[layer->kind[node]];
}

/* The feature that an SLM_NODE_INPUT node passes on. */
size_t slm_node_feature(const slm_layer *layer, size_t node);

/* Whether a node's output depends on a feature. */
bool slm_node_reads(const slm_layer *layer, size_t node, size_t feature);

/* The weights, bias or threshold that a node adds to a model's size. Pruned weights do not count.
 */
size_t slm_node_numbers(const slm_layer *layer, size_t node);

/* Whether a node's weights and bias fit its form. */
bool slm_node_is_sound(const slm_layer *layer, size_t node);

/* H for `x` (rows x features, row by row): node j's outputs start at h[j * ld], so to BLAS H is
 * rows x nodes. Runs on ctx->threads, with the same bits on any number. */
slimelm_status slm_layer_apply(const slm_layer *layer, const double *x, size_t rows, double *h,
                               size_t ld, slm_ctx *ctx);

/* The same for a block small enough for the cache, with `x` transposed (features x rows) and `h`
 * packed (nodes x rows). It cannot fail. */
void slm_layer_apply_block(const slm_layer *layer, const double *x, size_t rows, double *h);

#endif
