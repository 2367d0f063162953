/* What every learner shares: a seal on its state, and the reasons for refusing a row.
 *
 * A learner is two words and an array of reals. The first word says which model it belongs to, and
 * the second is a checksum of the reals. Every call checks both before it reads anything else. */
#ifndef SLM_RUNTIME_LEARN_H
#define SLM_RUNTIME_LEARN_H

#include "device/fixed.h"

#define SLM_RT_BAD_STATE (-2)

#define SLM_RT_BAD_INPUT (-3)

#define SLM_RT_BAD_TRUTH (-4)

/* FNV-1a, started from the model's identity. It changes if any one byte does. */
static inline uint32_t slm_rt_checksum(const slm_rt_real *state, int count, uint32_t identity)
{
    uint32_t sum = identity;
    for (int k = 0; k < count; k++) {
        const unsigned char *bytes = (const unsigned char *)&state[k];
        for (size_t b = 0u; b < sizeof(slm_rt_real); b++) {
            sum = (sum ^ bytes[b]) * 16777619u;
        }
    }
    return sum;
}

static inline void slm_rt_seal(int32_t model, const slm_rt_real *state, int count,
                               uint32_t *identity, uint32_t *checksum)
{
    *identity = (uint32_t)model;
    *checksum = slm_rt_checksum(state, count, (uint32_t)model);
}

static inline int slm_rt_is_sealed(int32_t model, const slm_rt_real *state, int count,
                                   const uint32_t *identity, const uint32_t *checksum)
{
    uint32_t own = (uint32_t)model;
    return ((*identity == own) && (*checksum == slm_rt_checksum(state, count, own))) ? 1 : 0;
}

/* It reads the bits, since -ffast-math removes any other test. */
static inline int slm_rt_are_finite(const slm_rt_real *values, int count)
{
    int finite = 1;
    for (int k = 0; k < count; k++) {
        if ((slm_rt_bits((float)values[k]) & 0x7f800000u) == 0x7f800000u) {
            finite = 0;
        }
    }
    return finite;
}

/* Constants, or zeros if they are absent. */
static inline void slm_rt_restore(const slm_rt_real *saved, int count, slm_rt_real *state)
{
    for (int k = 0; k < count; k++) {
        state[k] = (saved != NULL) ? SLM_RT_READ_REAL(saved[k]) : SLM_RT_REAL(0.0);
    }
}

#endif
