/* Integer arithmetic that several stages share. Everything fits 32 bits, whatever the inputs, so
 * every target gives the same bits.
 *
 *   number    (raw - offset) 2^exponent, in 32 bits. Less its centre and shifted, it is a
 *   feature   in 16 bits, which saturates at twice the training range or more.
 *   sum       bias + sum of weight x feature. Weights are scaled so that |sum| <= 2^30.
 *   step      one byte for each node and score, which holds the sum's scale.
 *   power     a scaled sum, in 4096ths of a doubling.
 *   node      16 bits; a bounded one gives 32767 for 1. Probabilities add up to 32768. */
#ifndef SLM_RUNTIME_FIXED_H
#define SLM_RUNTIME_FIXED_H

#include "device/real.h"

#define SLM_RT_MISSING (-2147483647L - 1L)

#define SLM_RT_ONE ((int32_t)32768L)

/* A sum that wraps around. No trained model's numbers make it wrap, but an image may hold any. */
static inline int32_t slm_rt_plus_q(int32_t a, int32_t b)
{
    uint32_t wrapped = (uint32_t)a + (uint32_t)b;
    return (int32_t)wrapped;
}

static inline int32_t slm_rt_minus_q(int32_t a, int32_t b)
{
    uint32_t wrapped = (uint32_t)a - (uint32_t)b;
    return (int32_t)wrapped;
}

static inline int32_t slm_rt_times_q(int32_t a, int32_t b)
{
    uint32_t wrapped = (uint32_t)a * (uint32_t)b;
    return (int32_t)wrapped;
}

static inline int32_t slm_rt_clamp(int32_t value, int32_t limit)
{
    return (value > limit) ? limit : ((value < -limit) ? -limit : value);
}

/* The nearest value that 16 bits hold. */
static inline int16_t slm_rt_narrow_q(int32_t value)
{
    int16_t low = (int16_t)value;
    return (low == value) ? low : (int16_t)((value >> 31) ^ 32767);
}

/* Multiplies a sum by its scale, which is a byte: five bits of shift and three of multiplier. */
static inline int32_t slm_rt_rescale_q(int32_t sum, uint8_t step)
{
    uint8_t shift = (uint8_t)(step >> 3);
    uint8_t multiplier = (uint8_t)(8u + (step & 7u));
    int32_t value = (sum >> 4) * (int32_t)multiplier;
#if SLM_RT_ENLARGES /* it calls nothing, so that leaving it out leaves no function unused */
    if (shift < 8u) {
        do {
            const int32_t limit = 0x1fffffff;
            value = ((value > limit) ? limit : ((value < -limit) ? -limit : value)) * 2;
            shift++;
        } while (shift < 8u);
        return value;
    }
#endif
    return value >> (shift - 8u);
}

/* `count` is at least 1. */
static inline int32_t slm_rt_dot_q(int32_t start, const slm_rt_weight *w, const int16_t *x,
                                   int count)
{
    int32_t sum = start;
    int k = count;
    do {
        k--;
        int32_t product = (int32_t)SLM_RT_READ(slm_rt_weight, w[k]) * x[k];
        sum = slm_rt_plus_q(sum, product >> SLM_RT_PRODUCT_SHIFT);
    } while (k != 0);
    return sum;
}

/* 65535 x 2^(-power / 4096), for power >= 0, by the minimax quartic. */
static inline uint16_t slm_rt_decay_q(int32_t power)
{
    uint16_t y = 0u;
    if (power < 65536) {
        uint16_t f = (uint16_t)((uint16_t)power << 4);
        y = (uint16_t)(3501u - (((uint32_t)f * 452u) >> 16));
        y = (uint16_t)(15703u - (((uint32_t)f * y) >> 16));
        y = (uint16_t)(45422u - (((uint32_t)f * y) >> 16));
        y = (uint16_t)(65535u - (((uint32_t)f * y) >> 16));
        y = (uint16_t)(y >> ((uint16_t)power >> 12));
    }
    return y;
}

/* 32768 (1 - e) / (1 + e), with e = 2^(-power / 4096). The reciprocal starts as the best straight
   line, and two steps of Newton's method bring it to 16 bits. */
static inline int16_t slm_rt_tanh_q(int32_t power)
{
    uint32_t e = slm_rt_decay_q((power < 0) ? slm_rt_minus_q(0, power) : power);
    uint32_t d = 65536u + e;
    uint32_t r = 30840u - ((e * 15420u) >> 16);
    r = (r * (131072u - ((d * r) >> 15))) >> 16;
    r = (r * (131072u - ((d * r) >> 15))) >> 15;
    r = ((65535u - e) * r) >> 17;
    return (int16_t)((power < 0) ? -(int32_t)r : (int32_t)r);
}

/* 4096 log2(value), for value >= 1, by the minimax quintic. It never falls as the value rises. */
static inline int32_t slm_rt_log2_q(uint32_t value)
{
    uint32_t f = value;
    uint32_t whole = 14u;
    while ((f >> 18) != 0u) {
        f >>= 4;
        whole += 4u;
    }
    while ((f >> 15) != 0u) {
        f >>= 1;
        whole++;
    }
    while (((f >> 14) == 0u) && (whole != 0u)) {
        f <<= 1;
        whole--;
    }
    f &= 16383u;
    uint16_t g = (uint16_t)(f << 2);
    uint16_t y = (uint16_t)(15842u - (((uint32_t)g * 4205u) >> 16));
    y = (uint16_t)(30057u - (((uint32_t)g * y) >> 16));
    y = (uint16_t)(47510u - (((uint32_t)g * y) >> 16));
    f = (f * (94631u - (((uint32_t)g * y) >> 16))) >> 16;
    f = (whole << 12) + (f >> 2);
    return (int32_t)f;
}

/* As an exponent: round down, as a category's index is. */
#define SLM_RT_WHOLE (-128)

/* value x 2^exponent, rounded and saturated. It reads the bits, so that it is quick and exact. */
static inline int32_t slm_rt_to_fixed(float value, int exponent)
{
    uint32_t bits = slm_rt_bits(value);
    uint32_t power = (bits >> 23) & 255u;
    uint32_t half = (exponent == SLM_RT_WHOLE) ? (uint32_t)0u : (uint32_t)1u;
    int shift = 157 - (int)power - ((half == 0u) ? 0 : exponent);
    uint32_t size = 0u;
    if ((power == 255u) || (shift < 0)) {
        size = 0x7fffffffu;
    } else if ((power != 0u) && (shift < 32)) {
        size = (((((bits & 0x7fffffu) | 0x800000u) << 8) >> shift) + half) >> 1;
    } else {
        /* too small to count */
    }
    int32_t result = (int32_t)size;
    if (bits > 0x80000000u) {
        result = (half == 0u) ? -1 : -result;
    }
    return ((bits & 0x7fffffffu) > 0x7f800000u) ? (int32_t)SLM_RT_MISSING : result;
}

#endif
