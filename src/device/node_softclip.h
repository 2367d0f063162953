/* Soft clips, from their sums: c (3 - c^2) / 2, with c held within -1 and 1. */
#ifndef SLM_RUNTIME_NODE_SOFTCLIP_H
#define SLM_RUNTIME_NODE_SOFTCLIP_H

#include "device/fixed.h"

static inline slm_rt_real slm_rt_softclip_node(slm_rt_real sum)
{
    slm_rt_real c = slm_rt_within(sum, -SLM_RT_REAL(1.0), SLM_RT_REAL(1.0));
    return c * (SLM_RT_REAL(1.5) - (SLM_RT_REAL(0.5) * c * c));
}

static inline void slm_rt_softclip_nodes(int count, slm_rt_real *h)
{
    for (int j = 0; j < count; j++) {
        h[j] = slm_rt_softclip_node(h[j]);
    }
}

/* A sum saturates at 32768 for 1, which is the clip. 49151 is just under 1.5, so the result fits.
 */
static inline int16_t slm_rt_softclip_node_q(int32_t sum)
{
    int32_t c = slm_rt_narrow_q(sum);
    return (int16_t)((c * (49151 - ((c * c) >> 16))) >> 15);
}

static inline void slm_rt_softclip_nodes_q(int count, int16_t *h)
{
    for (int j = 0; j < count; j++) {
        h[j] = slm_rt_softclip_node_q(h[j]);
    }
}

#endif
