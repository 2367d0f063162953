/* Centres that learn what is normal, from rows with no labels. After Stauffer and Grimson's model
 * of a scene's background (1999): a familiar row draws its centre towards it, and a strange one
 * takes over the least used centre, which counts only once it has drawn three rows.
 *
 *   state      the rows learnt; the mean and variance of their distances; the radius, in deviations
 *              above that mean; the least radius; and then for each centre its weight, its inertia
 *              (3 once it counts, and 0 before) and its place
 *   settings   the share kept at each row, and the rate of false alarms */
#ifndef SLM_RUNTIME_LEARN_NORMAL_H
#define SLM_RUNTIME_LEARN_NORMAL_H

#include "device/learn.h"

#define SLM_RT_NORMAL_HEADER 5

#define SLM_RT_PROVEN SLM_RT_REAL(3.0)

static inline slm_rt_real slm_rt_normal_radius(const slm_rt_real *state)
{
    slm_rt_real radius = state[1] + (state[3] * (slm_rt_real)SLM_RT_MATH(sqrt)(state[2]));
    return (radius > state[4]) ? radius : state[4];
}

/* A centre that this machine does not use lapses, when it is below a thousandth of the rows. */
static inline int slm_rt_centre_counts(const slm_rt_real *state, const slm_rt_real *centre)
{
    int counts = 0;
    if ((centre[0] >= SLM_RT_REAL(1.0)) || (centre[0] >= (state[0] * SLM_RT_REAL(1e-3)))) {
        if (centre[1] > SLM_RT_REAL(0.0)) {
            counts = 1;
        }
    }
    return counts;
}

/* The distances to the nearest centre, which it returns, and to the nearest that counts. */
static inline int slm_rt_normal_nearest(const slm_rt_real *state, int count, int features,
                                        const slm_rt_real *z, slm_rt_real *distances)
{
    const slm_rt_real none = SLM_RT_REAL(3e38);
    const slm_rt_real *centre = &state[SLM_RT_NORMAL_HEADER];
    slm_rt_real least = none;
    slm_rt_real counted = none;
    int nearest = 0;
    for (int j = 0; j < count; j++) {
        slm_rt_real sum = SLM_RT_REAL(0.0);
        for (int k = 0; k < features; k++) {
            sum += (z[k] - centre[2 + k]) * (z[k] - centre[2 + k]);
        }
        if (sum < least) {
            least = sum;
            nearest = j;
        }
        if ((sum < counted) && (slm_rt_centre_counts(state, centre) != 0)) {
            counted = sum;
        }
        centre = &centre[2 + features];
    }
    distances[0] = (slm_rt_real)SLM_RT_MATH(sqrt)(least);
    distances[1] = (slm_rt_real)SLM_RT_MATH(sqrt)((counted < none) ? counted : least);
    return nearest;
}

static inline int slm_rt_normal_score(const slm_rt_real *state, int count, int features,
                                      const slm_rt_real *z, slm_rt_real *score)
{
    slm_rt_real distances[2];
    (void)slm_rt_normal_nearest(state, count, features, z, distances);
    score[0] = distances[1] / slm_rt_normal_radius(state);
    return (score[0] > SLM_RT_REAL(1.0)) ? 1 : 0;
}

/* Where the lightest centre starts, among `end` numbers. Once a quarter of them are on trial, it is
   the lightest of those, so that a burst of strange rows cannot clear out the rest. */
static inline int slm_rt_normal_spare(const slm_rt_real *centres, int end, int width)
{
    int on_trial = 0;
    int spare = -1;
    for (int at = 0; at < end; at += width) {
        on_trial += (centres[at + 1] > SLM_RT_REAL(0.0)) ? 0 : width;
    }
    for (int at = 0; at < end; at += width) {
        if ((on_trial < ((end + 3) / 4)) || (centres[at + 1] <= SLM_RT_REAL(0.0))) {
            spare = ((spare < 0) || (centres[at] < centres[spare])) ? at : spare;
        }
    }
    return (spare < 0) ? 0 : spare;
}

/* Later rows weigh more, since the first were measured from centres that had yet to move. After
   100 rows the radius also steps towards the quantile (Robbins and Monro 1951). */
static inline void slm_rt_normal_follow(slm_rt_real *state, slm_rt_real false_alarms,
                                        const slm_rt_real *distances)
{
    const slm_rt_real one = SLM_RT_REAL(1.0);
    slm_rt_real radius = slm_rt_normal_radius(state);
    slm_rt_real rate = slm_rt_within(SLM_RT_REAL(2.0) / (state[0] + one), SLM_RT_REAL(1e-3), one);
    slm_rt_real gap =
        slm_rt_within(distances[0], SLM_RT_REAL(0.0), SLM_RT_REAL(1.5) * radius) - state[1];
    state[1] += rate * gap;
    state[2] = (one - rate) * (state[2] + (rate * gap * gap));
    if (state[0] > SLM_RT_REAL(100.0)) {
        slm_rt_real excess = (distances[1] > radius) ? (one - false_alarms) : -false_alarms;
        state[3] = slm_rt_within(state[3] + (SLM_RT_REAL(0.1) * excess), SLM_RT_REAL(0.0),
                                 SLM_RT_REAL(20.0));
    }
}

static inline int slm_rt_learn_normal(slm_rt_real *state, const slm_rt_real *settings, int count,
                                      int features, const slm_rt_real *z)
{
    const slm_rt_real one = SLM_RT_REAL(1.0);
    slm_rt_real *centres = &state[SLM_RT_NORMAL_HEADER];
    slm_rt_real distances[2];
    slm_rt_real radius = slm_rt_normal_radius(state);
    int width = 2 + features;
    int end = count * width;
    int status = SLM_RT_BAD_INPUT;
    int nearest = width * slm_rt_normal_nearest(state, count, features, z, distances);
    if (distances[0] < (SLM_RT_REAL(1e6) * state[4])) {
        slm_rt_real *centre = &centres[nearest];
        state[0] = (state[0] * SLM_RT_READ_REAL(settings[0])) + one;
        for (int at = 0; at < end; at += width) {
            centres[at] *= SLM_RT_READ_REAL(settings[0]);
        }
        if (distances[0] > radius) {
            centre = &centres[slm_rt_normal_spare(centres, end, width)];
            centre[0] = SLM_RT_REAL(0.0);
            centre[1] = SLM_RT_REAL(0.0);
        }
        centre[0] += one;
        slm_rt_real step = one / (centre[0] + centre[1]);
        for (int k = 0; k < features; k++) {
            centre[2 + k] += step * (z[k] - centre[2 + k]);
        }
        if (centre[0] > (SLM_RT_PROVEN - SLM_RT_REAL(0.5))) {
            centre[1] = SLM_RT_PROVEN;
        }
        slm_rt_normal_follow(state, SLM_RT_READ_REAL(settings[1]), distances);
        status = 0;
    }
    return status;
}

#endif
