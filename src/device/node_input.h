/* Nodes that pass a feature on. */
#ifndef SLM_RUNTIME_NODE_INPUT_H
#define SLM_RUNTIME_NODE_INPUT_H

#include "device/real.h"

static inline void slm_rt_input_nodes(const slm_rt_real *x, const slm_rt_index *pick, int count,
                                      slm_rt_real *h)
{
    for (int j = 0; j < count; j++) {
        h[j] = x[slm_rt_position(pick, j)];
    }
}

static inline void slm_rt_input_nodes_q(const int16_t *x, const slm_rt_index *pick, int count,
                                        int16_t *h)
{
    for (int j = 0; j < count; j++) {
        h[j] = x[slm_rt_position(pick, j)];
    }
}

#endif
