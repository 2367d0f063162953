/* Error codes, which stand for a missing number. Code c belongs to the value at place[c], and is
 * anything from bounds[2c] to bounds[2c + 1]. */
#ifndef SLM_RUNTIME_ERROR_CODES_H
#define SLM_RUNTIME_ERROR_CODES_H

#include "device/fixed.h"

static inline int slm_rt_is_code(slm_rt_real value, const slm_rt_real *bounds, int c)
{
    slm_rt_real low = SLM_RT_READ_REAL(bounds[2 * c]);
    slm_rt_real high = SLM_RT_READ_REAL(bounds[(2 * c) + 1]);
    return ((slm_rt_is_nan(value) == 0) && (value >= low) && (value <= high)) ? 1 : 0;
}

static inline int slm_rt_lacks_codes(const slm_rt_real *values, const slm_rt_index *place,
                                     const slm_rt_real *bounds, int codes)
{
    int found = 0;
    for (int c = 0; c < codes; c++) {
        found += slm_rt_is_code(values[slm_rt_position(place, c)], bounds, c);
    }
    return (found == 0) ? 1 : 0;
}

/* Copies the inputs, with what stands in for a missing number in place of each error code. */
static inline void slm_rt_blank_codes(const slm_rt_real *in, const slm_rt_index *place,
                                      const slm_rt_real *bounds, const slm_rt_real *fill, int codes,
                                      int count, slm_rt_real *readings)
{
    for (int k = 0; k < count; k++) {
        readings[k] = in[k];
    }
    for (int c = 0; c < codes; c++) {
        int k = slm_rt_position(place, c);
        if (slm_rt_is_code(in[k], bounds, c) != 0) {
            readings[k] = SLM_RT_READ_REAL(fill[c]);
        }
    }
}

/* Copies the inputs, with each error code as missing. */
static inline void slm_rt_blank_codes_q(const int32_t *in, const slm_rt_index *place,
                                        const int32_t *bounds, int codes, int count,
                                        int32_t *readings)
{
    for (int k = 0; k < count; k++) {
        readings[k] = in[k];
    }
    for (int c = 0; c < codes; c++) {
        int k = slm_rt_position(place, c);
        int32_t low = SLM_RT_READ(int32_t, bounds[2 * c]);
        int32_t high = SLM_RT_READ(int32_t, bounds[(2 * c) + 1]);
        if ((in[k] >= low) && (in[k] <= high)) {
            readings[k] = (int32_t)SLM_RT_MISSING;
        }
    }
}

/* Marks as missing the samples of a window whose raw values were error codes. */
static inline void slm_rt_blank_samples(const slm_rt_real *in, const slm_rt_index *place,
                                        const slm_rt_real *bounds, int codes, int channels,
                                        int values, int16_t *window)
{
    for (int c = 0; c < codes; c++) {
        for (int k = slm_rt_position(place, c); k < values; k += channels) {
            if (slm_rt_is_code(in[k], bounds, c) != 0) {
                window[k] = INT16_MIN;
            }
        }
    }
}

/* Copies samples, with each error code as missing. */
static inline void slm_rt_blank_samples_q(const int16_t *in, const slm_rt_index *place,
                                          const int32_t *bounds, int codes, int channels,
                                          int values, int16_t *window)
{
    for (int k = 0; k < values; k++) {
        window[k] = in[k];
    }
    for (int c = 0; c < codes; c++) {
        int32_t low = SLM_RT_READ(int32_t, bounds[2 * c]);
        int32_t high = SLM_RT_READ(int32_t, bounds[(2 * c) + 1]);
        for (int k = slm_rt_position(place, c); k < values; k += channels) {
            if (((int32_t)in[k] >= low) && ((int32_t)in[k] <= high)) {
                window[k] = INT16_MIN;
            }
        }
    }
}

#endif
