/* tanh nodes, from their sums. */
#ifndef SLM_RUNTIME_NODE_TANH_H
#define SLM_RUNTIME_NODE_TANH_H

#include "device/fixed.h"

/* Through exp, so that one function of the C library serves the whole model. */
static inline slm_rt_real slm_rt_tanh_node(slm_rt_real sum)
{
    return (SLM_RT_REAL(2.0) * slm_rt_sigmoid(SLM_RT_REAL(2.0) * sum)) - SLM_RT_REAL(1.0);
}

static inline void slm_rt_tanh_nodes(int count, slm_rt_real *h)
{
    for (int j = 0; j < count; j++) {
        h[j] = slm_rt_tanh_node(h[j]);
    }
}

/* A sum is half of the power, so that 16 bits reach to where tanh is 1. */
static inline int16_t slm_rt_tanh_node_q(int32_t sum)
{
    return slm_rt_tanh_q((2 * (int32_t)slm_rt_narrow_q(sum)) + 1);
}

static inline void slm_rt_tanh_nodes_q(int count, int16_t *h)
{
    for (int j = 0; j < count; j++) {
        h[j] = slm_rt_tanh_node_q(h[j]);
    }
}

#endif
