/* How far a row lies from the nearest centre of the training rows. See stage/guard/guard.h. */
#ifndef SLM_RUNTIME_GUARD_H
#define SLM_RUNTIME_GUARD_H

#include "device/fixed.h"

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

/* The squared distance to the nearest centre, whose number goes in `nearest`. If there are
   `reaches`, each centre's distance is divided by its own. */
static inline slm_rt_real slm_rt_guard_nearest(const slm_rt_real *z, const slm_rt_real *centres,
                                               const slm_rt_real *reaches, int count, int features,
                                               int *nearest)
{
    const slm_rt_real *centre = centres;
    slm_rt_real least = SLM_RT_REAL(3e38);
    *nearest = 0;
    for (int j = 0; j < count; j++) {
        slm_rt_real reach = (reaches != NULL) ? SLM_RT_READ_REAL(reaches[j]) : SLM_RT_REAL(1.0);
        slm_rt_real limit = least * reach * reach;
        slm_rt_real sum = SLM_RT_REAL(0.0);
        for (int k = 0; k < features; k++) {
            slm_rt_real gap = z[k] - SLM_RT_READ_REAL(centre[k]);
            sum += gap * gap;
            if (sum >= limit) {
                break;
            }
        }
        if (sum < limit) {
            least = sum / (reach * reach);
            *nearest = j;
        }
        centre = &centre[features];
    }
    return least;
}

/* Returns 1 beyond the radius. `score`, the distance in radii, may be NULL. */
static inline int slm_rt_guard(const slm_rt_real *z, const slm_rt_real *centres,
                               const slm_rt_real *reaches, const slm_rt_real *radius, int count,
                               int features, slm_rt_real *score)
{
    int nearest;
    slm_rt_real squared = slm_rt_guard_nearest(z, centres, reaches, count, features, &nearest);
    slm_rt_real most = SLM_RT_READ_REAL(radius[0]);
    if (score != NULL) {
        score[0] = (slm_rt_real)SLM_RT_MATH(sqrt)(squared) / most;
    }
    return (squared > (most * most)) ? 1 : 0;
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
        int32_t along = 64; /* so that the shift below rounds */
        for (int k = 0; k < features; k++) {
            along = slm_rt_plus_q(along, (int32_t)SLM_RT_READ(int8_t, u[k]) * z[k]);
        }
        along = slm_rt_times_q(along >> 7, (int32_t)SLM_RT_READ(uint8_t, shrinks[j]));
        along = slm_rt_plus_q(along, 128) >> 8;
        for (int k = 0; k < features; k++) {
            z[k] = slm_rt_narrow_q(z[k] - (((along * SLM_RT_READ(int8_t, u[k])) + 64) >> 7));
        }
        u = &u[features];
    }
}

static inline int32_t slm_rt_guard_root_q(uint32_t square)
{
    uint32_t root = 0u;
    for (uint32_t place = 32768u; place != 0u; place >>= 1) {
        if (((root + place) * (root + place)) <= square) {
            root += place;
        }
    }
    return (int32_t)root;
}

/* The squared distance to centre `j`, or some sum from `limit` up, which is at most 2^30. A centre
   is its weights times its own size, or times `common` if `sizes` is NULL. */
static inline uint32_t slm_rt_guard_square_q(const int16_t *z, const slm_rt_weight *centre,
                                             const uint8_t *sizes, int common, int j, int features,
                                             uint32_t limit)
{
    int32_t size = (sizes != NULL) ? (int32_t)SLM_RT_READ(uint8_t, sizes[j]) : (int32_t)common;
    uint32_t sum = 0u;
    for (int k = 0; (k < features) && (sum < limit); k++) {
        int32_t gap = slm_rt_narrow_q(z[k] - (size * SLM_RT_READ(slm_rt_weight, centre[k])));
        int32_t square = gap * gap;
        sum += (uint32_t)square;
    }
    return sum;
}

/* The radius is 2^exponent, and scores SLM_RT_ONE. */
static inline int slm_rt_guard_q(const int16_t *z, const slm_rt_weight *centres,
                                 const uint8_t *sizes, int common, int exponent, int count,
                                 int features, int32_t *score)
{
    const slm_rt_weight *centre = centres;
    uint32_t least = 0x40000000u;
    for (int j = 0; j < count; j++) {
        uint32_t sum = slm_rt_guard_square_q(z, centre, sizes, common, j, features, least);
        least = (sum < least) ? sum : least;
        centre = &centre[features];
    }
    score[0] = slm_rt_guard_root_q(least) * (SLM_RT_ONE >> exponent);
    return (score[0] > SLM_RT_ONE) ? 1 : 0;
}

/* Returns 1 if no centre reaches the row. A reach is in 256ths of the radius. */
static inline int slm_rt_guard_beyond_q(const int16_t *z, const slm_rt_weight *centres,
                                        const uint8_t *sizes, int common, int exponent, int count,
                                        int features, const uint8_t *reaches)
{
    const slm_rt_weight *centre = centres;
    int beyond = 1;
    for (int j = 0; (j < count) && (beyond != 0); j++) {
        uint32_t reach = (uint32_t)SLM_RT_READ(uint8_t, reaches[j]) << exponent;
        uint32_t limit = ((reach >> 4) * (reach >> 4)) >> 8;
        if (slm_rt_guard_square_q(z, centre, sizes, common, j, features, limit) < limit) {
            beyond = 0;
        }
        centre = &centre[features];
    }
    return beyond;
}

#endif
