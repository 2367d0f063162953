/* Bounds that hold a target with some probability: the prediction, less and plus a half width.
 * stage/interval/predict.h has the formula. */
#ifndef SLM_RUNTIME_INTERVAL_H
#define SLM_RUNTIME_INTERVAL_H

#include "device/error_codes.h"

/* For each target, a function of y that is straight between its knots, and constant outside them.
 */
static inline void slm_rt_half_widths(const slm_rt_real *y, const slm_rt_real *at,
                                      const slm_rt_real *half, int knots, int count,
                                      slm_rt_real *width)
{
    for (int t = 0; t < count; t++) {
        int first = t * knots;
        width[t] = SLM_RT_READ_REAL(half[first]);
        for (int k = first + 1; k < (first + knots); k++) {
            slm_rt_real from = SLM_RT_READ_REAL(at[k - 1]);
            slm_rt_real to = SLM_RT_READ_REAL(at[k]);
            if (y[t] > from) {
                slm_rt_real share = (y[t] < to) ? ((y[t] - from) / (to - from)) : SLM_RT_REAL(1.0);
                width[t] += share * (SLM_RT_READ_REAL(half[k]) - width[t]);
            }
        }
    }
}

/* Each target has a factor at each of some ages, which is straight between them. */
static inline void slm_rt_widen_by_age(const int32_t *age, const slm_rt_real *ages,
                                       const slm_rt_real *factors, int knots, int count,
                                       slm_rt_real *width)
{
    const slm_rt_real now[1] = {(slm_rt_real)*age};
    for (int t = 0; t < count; t++) {
        int first = t * knots;
        slm_rt_real factor[1];
        slm_rt_half_widths(now, ages, &factors[first], knots, 1, factor);
        width[t] *= factor[0];
    }
}

/* A target's gains are a weight for each node, a bias, and the least and the most of their sum. */
static inline void slm_rt_widen_by_gain(const slm_rt_real *gains, const slm_rt_real *h, int nodes,
                                        int count, slm_rt_real *width)
{
    const slm_rt_real *gain = gains;
    for (int t = 0; t < count; t++) {
        slm_rt_real sum = slm_rt_dot(SLM_RT_READ_REAL(gain[nodes]), gain, h, nodes);
        width[t] *= slm_rt_within(sum, SLM_RT_READ_REAL(gain[nodes + 1]),
                                  SLM_RT_READ_REAL(gain[nodes + 2]));
        gain = &gain[nodes + 3];
    }
}

/* Multiplies by sqrt(noise + |R [h 1]|^2). A target's roots are its noise, and then the upper
   triangle of R, row by row. Squares lose less to rounding than the covariance R'R would. */
static inline void slm_rt_widen_by_posterior(const slm_rt_real *roots, const slm_rt_real *h,
                                             int nodes, int count, slm_rt_real *width)
{
    const slm_rt_real *row = roots;
    for (int t = 0; t < count; t++) {
        slm_rt_real variance = SLM_RT_READ_REAL(row[0]);
        row = &row[1];
        for (int j = 0; j <= nodes; j++) {
            slm_rt_real sum = SLM_RT_READ_REAL(row[nodes - j]);
            for (int k = j; k < nodes; k++) {
                sum += SLM_RT_READ_REAL(row[k - j]) * h[k];
            }
            variance += sum * sum;
            row = &row[(nodes - j) + 1];
        }
        width[t] *= (slm_rt_real)SLM_RT_MATH(sqrt)(variance);
    }
}

static inline void slm_rt_features_to_real(const int32_t *features, int count, slm_rt_real *values)
{
    for (int k = 0; k < count; k++) {
        values[k] = (slm_rt_real)features[k];
    }
}

/* Widens for inputs that are missing, or outside their training ranges. Each has four numbers: the
   ends of its range, its extra error for each unit outside them, and its extra error if it is
   missing. */
static inline void slm_rt_widen_by_inputs(const slm_rt_real *in, const slm_rt_real *ramps,
                                          int inputs, const slm_rt_index *place,
                                          const slm_rt_real *bounds, int codes,
                                          const slm_rt_real *per_error, int count,
                                          slm_rt_real *width)
{
    const slm_rt_real zero = SLM_RT_REAL(0.0);
    const slm_rt_real limit = SLM_RT_REAL(1e15);
    slm_rt_real extra_error = zero;
    for (int k = 0; k < inputs; k++) {
        const slm_rt_real *ramp = &ramps[4 * k];
        slm_rt_real slope = SLM_RT_READ_REAL(ramp[2]);
        int missing = slm_rt_is_nan(in[k]);
        slm_rt_real distance =
            in[k] - slm_rt_within(in[k], SLM_RT_READ_REAL(ramp[0]), SLM_RT_READ_REAL(ramp[1]));
        distance = (distance < zero) ? -distance : distance;
        for (int c = 0; c < codes; c++) {
            if (slm_rt_position(place, c) == k) {
                missing += slm_rt_is_code(in[k], bounds, c);
            }
        }
        if ((missing == 0) && (slope > zero)) {
            extra_error += slm_rt_within(slope * distance, zero, limit);
        } else if ((missing != 0) || (distance > zero)) {
            extra_error += SLM_RT_READ_REAL(ramp[3]);
        } else {
            /* a known category */
        }
    }
    for (int t = 0; t < count; t++) {
        width[t] += SLM_RT_READ_REAL(per_error[t]) * slm_rt_within(extra_error, zero, limit);
    }
}

/* `upper` comes with the half widths. */
static inline void slm_rt_bounds(const slm_rt_real *y, const slm_rt_real *least, int count,
                                 slm_rt_real *lower, slm_rt_real *upper)
{
    for (int t = 0; t < count; t++) {
        slm_rt_real bottom = SLM_RT_READ_REAL(least[t]);
        slm_rt_real low = y[t] - upper[t];
        slm_rt_real high = y[t] + upper[t];
        lower[t] = (low > bottom) ? low : bottom;
        upper[t] = (high > bottom) ? high : bottom;
    }
}

#endif
