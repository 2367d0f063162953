/* Floating-point arithmetic that several stages share. */
#ifndef SLM_RUNTIME_REAL_H
#define SLM_RUNTIME_REAL_H

#include "device/base.h"

/* For a function that is not to be inlined: its loops then have the registers to themselves, which
 * saves a quarter of the instructions on a Cortex-M0, and its frame is there only while it runs. */
#if defined(__GNUC__)
#define SLM_RT_APART static __attribute__((noinline, unused))
#else
#define SLM_RT_APART static inline
#endif

static inline uint32_t slm_rt_bits(float value)
{
    union slm_rt_float {
        float real;
        uint32_t bits;
    } number;
    number.real = value;
    return number.bits;
}

/* It reads the bits, since -ffast-math removes any other test. */
static inline int slm_rt_is_nan(slm_rt_real value)
{
    return ((slm_rt_bits((float)value) & 0x7fffffffu) > 0x7f800000u) ? 1 : 0;
}

static inline slm_rt_real slm_rt_within(slm_rt_real value, slm_rt_real low, slm_rt_real high)
{
    return (value < high) ? ((value > low) ? value : low) : high;
}

static inline slm_rt_real slm_rt_sigmoid(slm_rt_real z)
{
    const slm_rt_real one = SLM_RT_REAL(1.0);
    slm_rt_real e = (slm_rt_real)SLM_RT_MATH(exp)((z < SLM_RT_REAL(0.0)) ? z : -z);
    return ((z < SLM_RT_REAL(0.0)) ? e : one) / (one + e);
}

static inline void slm_rt_shorts_to_real(const int16_t *from, int count, slm_rt_real *to)
{
    for (int k = 0; k < count; k++) {
        to[k] = (slm_rt_real)from[k];
    }
}

/* An absent list of positions stands for 0, 1, 2... */
static inline int slm_rt_position(const slm_rt_index *positions, int k)
{
    return (positions != NULL) ? (int)SLM_RT_READ(slm_rt_index, positions[k]) : k;
}

static inline slm_rt_real slm_rt_dot(slm_rt_real start, const slm_rt_real *w, const slm_rt_real *x,
                                     int count)
{
    slm_rt_real sum = start;
    for (int k = 0; k < count; k++) {
        sum += SLM_RT_READ_REAL(w[k]) * x[k];
    }
    return sum;
}

#endif
