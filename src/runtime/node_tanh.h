/* tanh nodes, from their sums. */
#ifndef SLM_RUNTIME_NODE_TANH_H
#define SLM_RUNTIME_NODE_TANH_H

#include "runtime/fixed.h"

/* Through exp, so that one function of the C library serves the whole model. */
static inline void slm_rt_tanh_nodes(int count, slm_rt_real *h)
{
    const slm_rt_real two = SLM_RT_REAL(2.0);
    for (int j = 0; j < count; j++) {
        h[j] = (two * slm_rt_sigmoid(two * h[j])) - SLM_RT_REAL(1.0);
    }
}

/* A sum is half of the power, so that 16 bits reach to where tanh is 1. */
static inline void slm_rt_tanh_nodes_q(int count, int16_t *h)
{
    for (int j = 0; j < count; j++) {
        h[j] = slm_rt_tanh_q((2 * (int32_t)h[j]) + 1);
    }
}

#endif
