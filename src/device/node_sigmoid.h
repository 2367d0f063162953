/* Sigmoid nodes, from their sums. With integers they are rewritten as tanh. */
#ifndef SLM_RUNTIME_NODE_SIGMOID_H
#define SLM_RUNTIME_NODE_SIGMOID_H

#include "device/real.h"

static inline slm_rt_real slm_rt_sigmoid_node(slm_rt_real sum)
{
    return slm_rt_sigmoid(sum);
}

static inline void slm_rt_sigmoid_nodes(int count, slm_rt_real *h)
{
    for (int j = 0; j < count; j++) {
        h[j] = slm_rt_sigmoid_node(h[j]);
    }
}

#endif
