/* ReLU nodes, from their sums. */
#ifndef SLM_RUNTIME_NODE_RELU_H
#define SLM_RUNTIME_NODE_RELU_H

#include "runtime/base.h"

static inline void slm_rt_relu_nodes(int count, slm_rt_real *h)
{
    for (int j = 0; j < count; j++) {
        h[j] = (h[j] > SLM_RT_REAL(0.0)) ? h[j] : SLM_RT_REAL(0.0);
    }
}

static inline void slm_rt_relu_nodes_q(int count, int16_t *h)
{
    for (int j = 0; j < count; j++) {
        h[j] = (h[j] > 0) ? h[j] : (int16_t)0;
    }
}

#endif
