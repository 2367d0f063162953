/* How far a row lies from the nearest centre of the training rows. See model/guard.h. */
#ifndef SLM_RUNTIME_GUARD_H
#define SLM_RUNTIME_GUARD_H

#include "runtime/fixed.h"

/* Shrinks the features along each direction in turn. */
static inline void slm_rt_guard_place(const slm_rt_real *x, const slm_rt_real *directions,
                                      const slm_rt_real *shrinks, int count, int features,
                                      slm_rt_real *z)
{
    const slm_rt_real *u = directions;
    for (int k = 0; k < features; k++) {
        z[k] = x[k];
    }
    for (int j = 0; j < count; j++) {
        slm_rt_real along = slm_rt_dot(SLM_RT_REAL(0.0), u, z, features);
        along *= SLM_RT_READ_REAL(shrinks[j]);
        for (int k = 0; k < features; k++) {
            z[k] -= along * SLM_RT_READ_REAL(u[k]);
        }
        u = &u[features];
    }
}

/* The squared distance to the nearest centre, whose number goes in `nearest`. */
static inline slm_rt_real slm_rt_guard_nearest(const slm_rt_real *z, const slm_rt_real *centres,
                                               int count, int features, int *nearest)
{
    const slm_rt_real *centre = centres;
    slm_rt_real least = SLM_RT_REAL(3e38);
    *nearest = 0;
    for (int j = 0; j < count; j++) {
        slm_rt_real sum = SLM_RT_REAL(0.0);
        for (int k = 0; (k < features) && (sum < least); k++) {
            slm_rt_real gap = z[k] - SLM_RT_READ_REAL(centre[k]);
            sum += gap * gap;
        }
        if (sum < least) {
            least = sum;
            *nearest = j;
        }
        centre = &centre[features];
    }
    return least;
}

/* Returns 1 beyond the radius. `score`, the distance in radii, may be NULL. */
static inline int slm_rt_guard(const slm_rt_real *z, const slm_rt_real *centres,
                               const slm_rt_real *radius, int count, int features,
                               slm_rt_real *score)
{
    int nearest;
    slm_rt_real squared = slm_rt_guard_nearest(z, centres, count, features, &nearest);
    slm_rt_real radii = (slm_rt_real)SLM_RT_MATH(sqrt)(squared) / SLM_RT_READ_REAL(radius[0]);
    if (score != NULL) {
        score[0] = radii;
    }
    return (radii > SLM_RT_REAL(1.0)) ? 1 : 0;
}

/* Brings the features to one unit, of which the radius is a power of two, and then shrinks them.
   A direction is in 128ths, and a shrink in 256ths. `shift` is at least 1. */
static inline void slm_rt_guard_place_q(const int16_t *x, const int16_t *scales, int shift,
                                        const int8_t *directions, const uint8_t *shrinks, int count,
                                        int features, int16_t *z)
{
    const int8_t *u = directions;
    for (int k = 0; k < features; k++) {
        int32_t scaled = x[k] * (int32_t)SLM_RT_READ(int16_t, scales[k]);
        z[k] = slm_rt_narrow_q(((scaled >> (shift - 1)) + 1) >> 1);
    }
    for (int j = 0; j < count; j++) {
        int32_t along = 0;
        for (int k = 0; k < features; k++) {
            along += (int32_t)SLM_RT_READ(int8_t, u[k]) * z[k];
        }
        along = ((((along + 64) >> 7) * (int32_t)SLM_RT_READ(uint8_t, shrinks[j])) + 128) >> 8;
        for (int k = 0; k < features; k++) {
            z[k] = slm_rt_narrow_q(z[k] - (((along * SLM_RT_READ(int8_t, u[k])) + 64) >> 7));
        }
        u = &u[features];
    }
}

static inline int32_t slm_rt_guard_root_q(uint32_t square)
{
    uint32_t root = 0u;
    for (uint32_t bit = 32768u; bit != 0u; bit >>= 1) {
        if (((root + bit) * (root + bit)) <= square) {
            root += bit;
        }
    }
    return (int32_t)root;
}

/* A centre is its weights times its own size, or times `common` if `sizes` is NULL.
   The radius is 2^exponent, and scores SLM_RT_ONE. */
static inline int slm_rt_guard_q(const int16_t *z, const slm_rt_weight *centres,
                                 const uint8_t *sizes, int count, int features, int32_t *score,
                                 int common, int exponent)
{
    const slm_rt_weight *centre = centres;
    uint32_t least = 0x40000000u;
    for (int j = 0; j < count; j++) {
        int32_t size = (sizes != NULL) ? (int32_t)SLM_RT_READ(uint8_t, sizes[j]) : (int32_t)common;
        uint32_t sum = 0u;
        for (int k = 0; (k < features) && (sum < least); k++) {
            int32_t gap = slm_rt_narrow_q(z[k] - (size * SLM_RT_READ(slm_rt_weight, centre[k])));
            int32_t square = gap * gap;
            sum += (uint32_t)square;
        }
        least = (sum < least) ? sum : least;
        centre = &centre[features];
    }
    int32_t distance = slm_rt_guard_root_q(least);
    if (score != NULL) {
        score[0] = distance * (SLM_RT_ONE >> exponent);
    }
    return (((distance - 1) >> exponent) > 0) ? 1 : 0;
}

#endif
