/* A network of one hidden layer in single precision, with all its parameters in one vector.
 *
 * Each node has features + 2 of them, which match the lines of a batch: [b, w, 0] for a node of
 * w.x + b, and [0, c, g] for the Gaussian exp(-g^2 |x - c|^2). Each score's row of the head
 * follows: a weight for each node, the bias, and a weight for each feature if `direct`. */
#ifndef SLM_SOLVE_NETWORK_NET_H
#define SLM_SOLVE_NETWORK_NET_H

#include "model/model.h"
#include "solve/network/batch.h"

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    size_t nodes, features, scores;
    bool direct;
    uint8_t *kind;
    float *p;
} slm_net;

static inline size_t slm_head_width(const slm_net *net)
{
    return net->nodes + 1 + (net->direct ? net->features : 0);
}

/* Where in the vector a node's parameters, or a score's, start. */
static inline size_t slm_node_at(const slm_net *net, size_t node)
{
    return node * (net->features + 2);
}

static inline size_t slm_head_at(const slm_net *net, size_t score)
{
    return slm_node_at(net, net->nodes) + score * slm_head_width(net);
}

static inline size_t slm_net_length(const slm_net *net)
{
    return slm_head_at(net, net->scores);
}

/* All zero. */
slimelm_status slm_net_create(size_t nodes, size_t features, size_t scores, bool direct,
                              slm_net *out, slm_ctx *ctx);
void slm_net_free(slm_net *net);

/* Frees `to`, and leaves `from` empty. */
void slm_net_move(slm_net *from, slm_net *to);

/* A copy with `more` zeroed nodes at the end. */
slimelm_status slm_net_copy(const slm_net *from, size_t more, slm_net *out, slm_ctx *ctx);

/* A copy with only the features where `keep` is true. */
slimelm_status slm_net_narrow(const slm_net *from, const bool *keep, slm_net *out, slm_ctx *ctx);

void slm_net_copy_node(const slm_net *from, size_t node, slm_net *to, size_t place);

/* Between a layer's node and the network's. */
void slm_net_read_node(const slm_layer *from, size_t node, slm_net *to, size_t place);
void slm_net_write_node(const slm_net *from, size_t node, slm_layer *to, size_t place);

/* A model's nodes and head. A softmax of over two classes gets class 0's row of zeros. */
slimelm_status slm_net_from_model(const slimelm_model *model, slm_net *out, slm_ctx *ctx);

/* The rows index[0..count) of `data` with the targets and loss of the model's head. */
slimelm_status slm_batch_for_model(const slimelm_model *model, const slm_data *data,
                                   const size_t *index, size_t count, slm_batch *out, slm_ctx *ctx);

#endif
