/* ReLU nodes, from their sums. */
#ifndef SLM_RUNTIME_NODE_RELU_H
#define SLM_RUNTIME_NODE_RELU_H

#include "device/fixed.h"

static inline slm_rt_real slm_rt_relu_node(slm_rt_real sum)
{
    return (sum > SLM_RT_REAL(0.0)) ? sum : SLM_RT_REAL(0.0);
}

static inline void slm_rt_relu_nodes(int count, slm_rt_real *h)
{
    for (int j = 0; j < count; j++) {
        h[j] = slm_rt_relu_node(h[j]);
    }
}

static inline int16_t slm_rt_relu_node_q(int32_t sum)
{
    return (sum > 0) ? slm_rt_narrow_q(sum) : (int16_t)0;
}

static inline void slm_rt_relu_nodes_q(int count, int16_t *h)
{
    for (int j = 0; j < count; j++) {
        h[j] = slm_rt_relu_node_q(h[j]);
    }
}

#endif
