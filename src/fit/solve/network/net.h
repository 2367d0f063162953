/* A network of one hidden layer in single precision, with all its parameters in one vector.
 *
 * Each node has features + 2 of them, which match the lines of a batch: [b, w, 0] for a node of
 * w.x + b, and [0, c, g] for the Gaussian exp(-g^2 |x - c|^2). Each score's row of the head
 * follows: a weight for each node and then each rule, the bias, and a weight for each feature if
 * `direct`. */
#ifndef SLM_FIT_SOLVE_NETWORK_NET_H
#define SLM_FIT_SOLVE_NETWORK_NET_H

#include "fit/solve/network/batch.h"
#include "model/model.h"

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    size_t nodes, rules, features, scores;
    bool direct;
    uint8_t *kind;
    slm_net_rule *rule;
    float *p;
} slm_net;

/* What the head weighs before its bias. */
static inline size_t slm_net_units(const slm_net *net)
{
    return net->nodes + net->rules;
}

static inline size_t slm_head_width(const slm_net *net)
{
    return slm_net_units(net) + 1 + (net->direct ? net->features : 0);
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

/* The network's weighted sums of the features: the nodes', and then any direct links'. */
static inline size_t slm_net_sums(const slm_net *net)
{
    return net->nodes + (net->direct ? net->scores : 0);
}

/* The weights of one of them on [1, x], or NULL for a Gaussian. */
static inline float *slm_net_sum(const slm_net *net, size_t sum)
{
    if (sum >= net->nodes)
        return net->p + slm_head_at(net, sum - net->nodes) + slm_net_units(net);
    return net->kind[sum] == SLM_NODE_GAUSSIAN ? NULL : net->p + slm_node_at(net, sum);
}

/* All zero, with no rules. */
slimelm_status slm_net_create(size_t nodes, size_t features, size_t scores, bool direct,
                              slm_net *out, slm_ctx *ctx);
void slm_net_free(slm_net *net);

/* A copy with more zeroed nodes and rules at the end of each. */
slimelm_status slm_net_copy(const slm_net *from, size_t nodes, size_t rules, slm_net *out,
                            slm_ctx *ctx);

/* Leaves only the nodes and rules where `keep` is true, which holds for a kept rule's parent. */
slimelm_status slm_net_select(slm_net *net, const bool *keep, slm_ctx *ctx);

/* Leaves only the features where `keep` is true, which holds for those that rules read. */
slimelm_status slm_net_narrow(slm_net *net, const bool *keep, slm_ctx *ctx);

/* The reverse, for a network without Gaussians or rules: `keep` has `features` entries. */
slimelm_status slm_net_widen(slm_net *net, const bool *keep, size_t features, slm_ctx *ctx);

/* How many weights and rules read each feature. */
void slm_net_count_readers(const slm_net *net, size_t *readers);

void slm_net_copy_node(const slm_net *from, size_t node, slm_net *to, size_t place);

/* Between a layer's node and the network's. */
void slm_net_read_node(const slm_layer *from, size_t node, slm_net *to, size_t place);
void slm_net_write_node(const slm_net *from, size_t node, slm_layer *to, size_t place);

/* Sets node `place`, and those after it, to the network's rules. */
slimelm_status slm_net_write_rules(const slm_net *from, slm_layer *to, size_t place, slm_ctx *ctx);

/* A model's nodes and head. A softmax of over two classes gets class 0's row of zeros. */
slimelm_status slm_net_from_model(const slimelm_model *model, slm_net *out, slm_ctx *ctx);

/* The rows index[0..count) of `data` with the targets and loss of the model's head. */
slimelm_status slm_batch_for_model(const slimelm_model *model, const slm_data *data,
                                   const size_t *index, size_t count, slm_batch *out, slm_ctx *ctx);

#endif
