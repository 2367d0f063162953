/* From inputs to the features that nodes read. Each function fills `count` features, from the
 * inputs at the positions in `source`. */
#ifndef SLM_RUNTIME_ENCODE_H
#define SLM_RUNTIME_ENCODE_H

#include "device/fixed.h"

static inline void slm_rt_numbers(const slm_rt_real *in, const slm_rt_index *source,
                                  const slm_rt_real *offset, const slm_rt_real *scale,
                                  const slm_rt_real *fill, int count, slm_rt_real *x)
{
    const slm_rt_real limit = SLM_RT_REAL(1e15); /* so that no sum overflows */
    for (int k = 0; k < count; k++) {
        slm_rt_real value = in[slm_rt_position(source, k)];
        if (slm_rt_is_nan(value) != 0) {
            value = SLM_RT_READ_REAL(fill[k]);
        }
        value = (value - SLM_RT_READ_REAL(offset[k])) * SLM_RT_READ_REAL(scale[k]);
        x[k] = slm_rt_within(value, -limit, limit);
    }
}

/* Pulls in the tails of scaled numbers. */
static inline void slm_rt_logs(const slm_rt_real *offset, const slm_rt_real *scale, int count,
                               slm_rt_real *x)
{
    const slm_rt_real one = SLM_RT_REAL(1.0);
    for (int k = 0; k < count; k++) {
        slm_rt_real sign = (x[k] < SLM_RT_REAL(0.0)) ? -one : one;
        slm_rt_real size = (slm_rt_real)SLM_RT_MATH(log)(one + (sign * x[k]));
        x[k] = ((sign * size) - SLM_RT_READ_REAL(offset[k])) * SLM_RT_READ_REAL(scale[k]);
    }
}

/* Input k has levels[k] categories and fills width[k] features. A category sets the one at its
   slot, counted from 1; slot 0 sets none. */
static inline void slm_rt_categories(const slm_rt_real *in, const slm_rt_index *source,
                                     const slm_rt_index *levels, const slm_rt_index *width,
                                     const slm_rt_index *slots, int count, slm_rt_real *x)
{
    int first_slot = 0;
    int feature = 0;
    for (int k = 0; k < count; k++) {
        slm_rt_real value = in[slm_rt_position(source, k)];
        int known = (int)SLM_RT_READ(slm_rt_index, levels[k]);
        int features = (int)SLM_RT_READ(slm_rt_index, width[k]);
        int slot = 0;
        if ((slm_rt_is_nan(value) == 0) && (value >= SLM_RT_REAL(0.0)) &&
            (value < (slm_rt_real)known)) {
            slot = (int)SLM_RT_READ(slm_rt_index, slots[first_slot + (int)value]);
        }
        for (int f = 1; f <= features; f++) {
            x[feature] = (f == slot) ? SLM_RT_REAL(1.0) : SLM_RT_REAL(0.0);
            feature++;
        }
        first_slot += known;
    }
}

/* Input k has levels[k] categories, each with a value. An unknown one is 0. */
static inline void slm_rt_codes(const slm_rt_real *in, const slm_rt_index *source,
                                const slm_rt_index *levels, const slm_rt_real *values, int count,
                                slm_rt_real *x)
{
    int first = 0;
    for (int k = 0; k < count; k++) {
        slm_rt_real value = in[slm_rt_position(source, k)];
        int known = (int)SLM_RT_READ(slm_rt_index, levels[k]);
        x[k] = SLM_RT_REAL(0.0);
        if ((slm_rt_is_nan(value) == 0) && (value >= SLM_RT_REAL(0.0)) &&
            (value < (slm_rt_real)known)) {
            x[k] = SLM_RT_READ_REAL(values[first + (int)value]);
        }
        first += known;
    }
}

static inline void slm_rt_inputs_to_fixed(const float *in, const float *offset,
                                          const int8_t *exponent, int count, int32_t *in_q)
{
    for (int k = 0; k < count; k++) {
        float value = in[k];
        if (offset != NULL) {
            value -= (float)SLM_RT_READ_REAL(offset[k]);
        }
        in_q[k] = slm_rt_to_fixed(value, SLM_RT_READ(int8_t, exponent[k]));
    }
}

/* The weights hold the rest of each number's scale, and a missing number counts as its centre. That
   is within 2^29 and a shift at most 15, so a difference that wraps is never taken for a small one.
 */
static inline int16_t slm_rt_number_q(int32_t value, int32_t centre, int shift)
{
    uint32_t wrapped = (uint32_t)value - (uint32_t)centre;
    int32_t difference = (int32_t)wrapped >> shift;
    int16_t feature = (int16_t)difference;
    if (feature != difference) {
        feature = (int16_t)((value == SLM_RT_MISSING) ? 0 : ((value < centre) ? INT16_MIN : 32767));
    }
    return feature;
}

static inline void slm_rt_numbers_q(const int32_t *in, const slm_rt_index *source,
                                    const int32_t *centre, const int8_t *shift, int count,
                                    int16_t *x)
{
    for (int k = 0; k < count; k++) {
        x[k] = slm_rt_number_q(in[slm_rt_position(source, k)], SLM_RT_READ(int32_t, centre[k]),
                               (shift != NULL) ? SLM_RT_READ(int8_t, shift[k]) : 0);
    }
}

/* A compiler that sees many tests of one value copies code to skip some, which can double its size.
 */
static inline int32_t slm_rt_afresh_q(const volatile int32_t *input)
{
    return *input;
}

/* One less, so that a missing number becomes the largest. */
static inline int32_t slm_rt_before_q(const int32_t *input)
{
    uint32_t wrapped = (uint32_t)slm_rt_afresh_q(input) - 1u;
    return (int32_t)wrapped;
}

/* For a scale that a shift alone cannot give: (value - centre) x gain x 2^-(15 + shift). */
static inline void slm_rt_scaled_numbers_q(const int32_t *in, const slm_rt_index *source,
                                           const int32_t *centre, const int8_t *shift,
                                           const int16_t *gain, int count, int16_t *x)
{
    for (int k = 0; k < count; k++) {
        int32_t value = in[slm_rt_position(source, k)];
        int32_t scaled = 0;
        if (value != SLM_RT_MISSING) {
            int bits = (shift != NULL) ? SLM_RT_READ(int8_t, shift[k]) : 0;
            scaled =
                slm_rt_minus_q(slm_rt_clamp(value, 0x40000000), SLM_RT_READ(int32_t, centre[k]));
            scaled = slm_rt_clamp(scaled >> ((bits > 0) ? (bits & 15) : 0), 65535);
            scaled =
                (scaled * SLM_RT_READ(int16_t, gain[k])) >> ((bits < 0) ? ((14 + bits) & 15) : 14);
        }
        x[k] = slm_rt_narrow_q((scaled + 1) >> 1);
    }
}

/* For numbers of 16 bits that are never missing, in three bytes each:
   (value - centre) x 2^(14 - shift). */
static inline void slm_rt_short_numbers_q(const int32_t *in, const slm_rt_index *source,
                                          const int16_t *centre, const uint8_t *shift, int count,
                                          int16_t *x)
{
    for (int k = 0; k < count; k++) {
        int16_t value = (int16_t)in[slm_rt_position(source, k)];
        int32_t gap = (int32_t)value - SLM_RT_READ(int16_t, centre[k]);
        x[k] = slm_rt_narrow_q((gap * 16384) >> SLM_RT_READ(uint8_t, shift[k]));
    }
}

/* log(1 + |value - centre| / unit), with its sign. */
static inline int16_t slm_rt_log_q(int32_t value, int32_t centre, uint16_t unit,
                                   int32_t log_of_unit, int16_t gain, int16_t fill, int shift)
{
    int16_t feature = fill;
    if (value != SLM_RT_MISSING) {
        uint32_t size = (value < centre) ? ((uint32_t)centre - (uint32_t)value)
                                         : ((uint32_t)value - (uint32_t)centre);
        int32_t power = slm_rt_minus_q(slm_rt_log2_q((size >> shift) + unit), log_of_unit);
        int32_t scaled = slm_rt_times_q(power >> 1, gain) >> 14;
        feature = slm_rt_narrow_q((value < centre) ? -scaled : scaled);
    }
    return feature;
}

static inline void slm_rt_logs_q(const int32_t *in, const slm_rt_index *source,
                                 const int32_t *centre, const int8_t *shift, const uint16_t *unit,
                                 const int32_t *log_of_unit, const int16_t *gain,
                                 const int16_t *fill, int count, int16_t *x)
{
    for (int k = 0; k < count; k++) {
        uint16_t bend = SLM_RT_READ(uint16_t, unit[k]);
        x[k] = slm_rt_log_q(in[slm_rt_position(source, k)], SLM_RT_READ(int32_t, centre[k]), bend,
                            (log_of_unit != NULL) ? SLM_RT_READ(int32_t, log_of_unit[k])
                                                  : slm_rt_log2_q(bend),
                            SLM_RT_READ(int16_t, gain[k]), SLM_RT_READ(int16_t, fill[k]),
                            (shift != NULL) ? SLM_RT_READ(int8_t, shift[k]) : 0);
    }
}

/* Input k has levels[k] categories and fills width[k] features. A category sets the one at its
   slot, counted from 1, to `unit`; slot 0 sets none. */
static inline void slm_rt_categories_q(const int32_t *in, const slm_rt_index *source,
                                       const slm_rt_index *levels, const slm_rt_index *width,
                                       const slm_rt_index *slots, int count, int16_t *x, int unit)
{
    int first_slot = 0;
    int feature = 0;
    for (int k = 0; k < count; k++) {
        int32_t value = in[slm_rt_position(source, k)];
        int known = (int)SLM_RT_READ(slm_rt_index, levels[k]);
        int features = (int)SLM_RT_READ(slm_rt_index, width[k]);
        int slot = 0;
        if ((value >= 0) && (value < known)) {
            slot = (int)SLM_RT_READ(slm_rt_index, slots[first_slot + (int)value]);
        }
        for (int f = 1; f <= features; f++) {
            x[feature] = (f == slot) ? (int16_t)unit : (int16_t)0;
            feature++;
        }
        first_slot += known;
    }
}

/* Input k has levels[k] categories, each with a value in steps of `unit`. An unknown one is 0. */
static inline void slm_rt_codes_q(const int32_t *in, const slm_rt_index *source,
                                  const slm_rt_index *levels, const slm_rt_weight *values,
                                  int count, int16_t *x, int unit)
{
    int first = 0;
    for (int k = 0; k < count; k++) {
        int32_t value = in[slm_rt_position(source, k)];
        int known = (int)SLM_RT_READ(slm_rt_index, levels[k]);
        x[k] = 0;
        if ((value >= 0) && (value < known)) {
            x[k] = (int16_t)(SLM_RT_READ(slm_rt_weight, values[first + (int)value]) * unit);
        }
        first += known;
    }
}

#endif
