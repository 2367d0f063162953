/* Soft clips, from their sums: c (3 - c^2) / 2, with c held within -1 and 1. */
#ifndef SLM_RUNTIME_NODE_SOFTCLIP_H
#define SLM_RUNTIME_NODE_SOFTCLIP_H

#include "runtime/real.h"

static inline void slm_rt_softclip_nodes(int count, slm_rt_real *h)
{
    for (int j = 0; j < count; j++) {
        slm_rt_real c = slm_rt_within(h[j], -SLM_RT_REAL(1.0), SLM_RT_REAL(1.0));
        h[j] = c * (SLM_RT_REAL(1.5) - (SLM_RT_REAL(0.5) * c * c));
    }
}

/* A sum saturates at 32768 for 1, which is the clip. 49151 is just under 1.5, so the result fits.
 */
static inline void slm_rt_softclip_nodes_q(int count, int16_t *h)
{
    for (int j = 0; j < count; j++) {
        int32_t c = h[j];
        h[j] = (int16_t)((c * (49151 - ((c * c) >> 16))) >> 15);
    }
}

#endif
