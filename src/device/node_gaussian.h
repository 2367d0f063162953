/* Gaussian nodes: exp(-width |x - centre|^2). */
#ifndef SLM_RUNTIME_NODE_GAUSSIAN_H
#define SLM_RUNTIME_NODE_GAUSSIAN_H

#include "device/fixed.h"

static inline void slm_rt_gaussian_nodes(const slm_rt_real *x, const slm_rt_real *centres,
                                         const slm_rt_real *width, int features, int count,
                                         slm_rt_real *h)
{
    const slm_rt_real *centre = centres;
    for (int j = 0; j < count; j++) {
        slm_rt_real distance = SLM_RT_REAL(0.0);
        for (int k = 0; k < features; k++) {
            slm_rt_real d = x[k] - SLM_RT_READ_REAL(centre[k]);
            distance += d * d;
        }
        h[j] = (slm_rt_real)SLM_RT_MATH(exp)(-SLM_RT_READ_REAL(width[j]) * distance);
        centre = &centre[features];
    }
}

/* A centre counts in steps of `unit`, and `shift` bits are dropped from each square. */
static inline void slm_rt_gaussian_nodes_q(const int16_t *x, const slm_rt_weight *centres,
                                           const uint16_t *width, const uint8_t *step, int32_t unit,
                                           int shift, int features, int count, int16_t *h)
{
    const slm_rt_weight *centre = centres;
    for (int j = 0; j < count; j++) {
        uint32_t rate = SLM_RT_READ(uint16_t, width[j]);
        uint32_t sum = 0u;
        for (int k = 0; k < features; k++) {
            int32_t d = (int32_t)x[k] - (SLM_RT_READ(slm_rt_weight, centre[k]) * unit);
            sum += ((uint32_t)d * (uint32_t)d) >> shift;
            sum = (sum > 0x40000000u) ? 0x40000000u : sum;
        }
        sum = ((sum >> 15) * rate) + (((sum & 32767u) * rate) >> 15);
        sum = slm_rt_decay_q(slm_rt_rescale_q((int32_t)sum, SLM_RT_READ(uint8_t, step[j])));
        sum >>= 1;
        h[j] = (int16_t)sum;
        centre = &centre[features];
    }
}

#endif
