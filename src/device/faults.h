/* Inputs that have failed, and the answer that is then given. See model/faults.h.
 *
 * A channel has failed while its window holds too long a run of one 16-bit sample. Each channel has
 * SLM_RT_LIMITS numbers: the length of run that is a fault, or 0 if none is, for the missing
 * sample, for a sample from low to high, and for one beyond those; and then low and high.
 *
 * `faults` has a bit for each channel, and bit 31 for all from there on. */
#ifndef SLM_RUNTIME_FAULTS_H
#define SLM_RUNTIME_FAULTS_H

#include "device/fixed.h"

#define SLM_RT_MISSING_RUN 0
#define SLM_RT_STUCK_RUN 1
#define SLM_RT_SATURATED_RUN 2
#define SLM_RT_LOW 3
#define SLM_RT_HIGH 4
#define SLM_RT_LIMITS 5

static inline int32_t slm_rt_run_limit(int16_t sample, const int16_t *limits)
{
    int kind = SLM_RT_STUCK_RUN;
    if ((sample < SLM_RT_READ(int16_t, limits[SLM_RT_LOW])) ||
        (sample > SLM_RT_READ(int16_t, limits[SLM_RT_HIGH]))) {
        kind = (sample == INT16_MIN) ? (int)SLM_RT_MISSING_RUN : (int)SLM_RT_SATURATED_RUN;
    }
    return SLM_RT_READ(int16_t, limits[kind]);
}

static inline uint32_t slm_rt_next_channel(uint32_t flag)
{
    return (flag < 0x80000000u) ? (flag << 1) : flag;
}

/* Gives the faults of a whole window, and after them those that keep it from being learnt, which
   one missing sample does too. */
static inline void slm_rt_window_faults(const int16_t *window, const int16_t *limits, int channels,
                                        int length, uint32_t *faults)
{
    uint32_t flag = 1u;
    faults[0] = 0u;
    faults[1] = 0u;
    for (int c = 0; c < channels; c++) {
        int32_t run = 0;
        int16_t last = 0;
        for (int t = 0; t < length; t++) {
            int16_t sample = window[(t * channels) + c];
            run = (sample == last) ? (run + 1) : 1;
            last = sample;
            int own = c * SLM_RT_LIMITS;
            if ((run > 1) && (run == slm_rt_run_limit(sample, &limits[own]))) {
                faults[0] |= flag;
            }
            if (sample == INT16_MIN) {
                faults[1] |= flag;
            }
        }
        flag = slm_rt_next_channel(flag);
    }
    faults[1] |= faults[0];
}

/* A watch finds the same faults in a stream. For each channel it holds the last sample, the length
   of its run, and how many windows to come will hold a fault. */
static inline void slm_rt_watch_reset(int16_t *watch, uint32_t *faults, int channels)
{
    for (int k = 0; k < (3 * channels); k++) {
        watch[k] = 0;
    }
    *faults = 0u;
}

/* Lengthens a channel's run, and returns 1 if that is then a fault. */
SLM_RT_APART uint32_t slm_rt_watch_repeat(int16_t *own, const int16_t *limits, int length)
{
    int32_t limit = slm_rt_run_limit(own[0], limits);
    uint32_t failed = 0u;
    if (own[1] < INT16_MAX) {
        own[1]++;
    }
    if ((limit > 0) && (own[1] >= limit)) {
        int32_t windows = (limit < length) ? ((length - limit) + 1) : 1;
        if (windows > own[2]) {
            own[2] = (int16_t)windows;
        }
        failed = 1u;
    }
    return failed;
}

/* `length` is at most 32767. While nothing repeats or has failed, this only notes the sample. */
static inline void slm_rt_watch_sample(int16_t *watch, uint32_t *faults, const int16_t *sample,
                                       const int16_t *limits, int channels, int length)
{
    uint32_t failed = *faults;
    for (int c = 0; c < channels; c++) {
        int at = 3 * c;
        int16_t *own = &watch[at];
        if (sample[c] != own[0]) {
            own[0] = sample[c];
            own[1] = 1;
        } else {
            int first = c * SLM_RT_LIMITS;
            failed |= slm_rt_watch_repeat(own, &limits[first], length);
        }
    }
    if (failed != 0u) {
        uint32_t flag = 1u;
        *faults = 0u;
        for (int c = 0; c < channels; c++) {
            if (watch[(3 * c) + 2] > 0) {
                watch[(3 * c) + 2]--;
                *faults |= flag;
            }
            flag = slm_rt_next_channel(flag);
        }
    }
}

/* Called for each sample. It keeps `spoilt` above 0 while there is a fault, and for `recovery`
   samples after that; or for ever, if `recovery` is INT32_MAX. */
static inline void slm_rt_hold_faults(const uint32_t *faults, int32_t recovery, uint32_t *spoilt)
{
    if (*faults != 0u) {
        *spoilt = (uint32_t)recovery + 1u;
    } else if ((*spoilt > 0u) && (*spoilt < 0x80000000u)) {
        (*spoilt)--;
    } else {
        /* it has recovered, or never will */
    }
}

/* Sets `faults` to 1 if any of these inputs is missing, and otherwise to 0. */
static inline void slm_rt_input_faults(const slm_rt_real *in, const slm_rt_index *source, int count,
                                       uint32_t *faults)
{
    *faults = 0u;
    for (int k = 0; k < count; k++) {
        if (slm_rt_is_nan(in[slm_rt_position(source, k)]) != 0) {
            *faults = 1u;
        }
    }
}

static inline void slm_rt_input_faults_q(const int32_t *in, const slm_rt_index *source, int count,
                                         uint32_t *faults)
{
    *faults = 0u;
    for (int k = 0; k < count; k++) {
        if (in[slm_rt_position(source, k)] == SLM_RT_MISSING) {
            *faults = 1u;
        }
    }
}

/* While a channel has failed, the first number of a stream's summary is missing. */
static inline void slm_rt_mark_summary(const uint32_t *faults, slm_rt_real *summary)
{
    union slm_rt_missing {
        uint32_t bits;
        float real;
    } missing = {0x7fc00000u};
    if (*faults != 0u) {
        summary[0] = (slm_rt_real)missing.real;
    }
}

static inline void slm_rt_mark_summary_q(const uint32_t *faults, int16_t *summary)
{
    if (*faults != 0u) {
        summary[0] = INT16_MIN;
    }
}

static inline void slm_rt_summary_faults_q(const int16_t *summary, uint32_t *faults)
{
    *faults = (summary[0] == INT16_MIN) ? (uint32_t)1u : (uint32_t)0u;
}

/* Returns 1 if there is no fault. Otherwise it sets each of `count` outputs to total / parts. */
static inline int slm_rt_is_faultless(const uint32_t *faults, int total, int parts, int count,
                                      slm_rt_real *out)
{
    for (int k = 0; (k < count) && (*faults != 0u); k++) {
        out[k] = (slm_rt_real)total / (slm_rt_real)parts;
    }
    return (*faults == 0u) ? 1 : 0;
}

/* The same in integers, where the first output takes what rounding leaves. */
static inline int slm_rt_is_faultless_q(const uint32_t *faults, int32_t first, int32_t others,
                                        int count, int32_t *out)
{
    for (int k = 0; (k < count) && (*faults != 0u); k++) {
        out[k] = (k == 0) ? first : others;
    }
    return (*faults == 0u) ? 1 : 0;
}

/* If there is a fault, moves an interval's bounds out to hold y, and each target's two `ends`. */
static inline void slm_rt_widen_by_faults(const uint32_t *faults, const slm_rt_real *y,
                                          const slm_rt_real *ends, int count, slm_rt_real *lower,
                                          slm_rt_real *upper)
{
    for (int t = 0; (t < count) && (*faults != 0u); t++) {
        int first = 2 * t;
        slm_rt_real low = SLM_RT_READ_REAL(ends[first]);
        slm_rt_real high = SLM_RT_READ_REAL(ends[first + 1]);
        low = (y[t] < low) ? y[t] : low;
        high = (y[t] > high) ? y[t] : high;
        lower[t] = (lower[t] < low) ? lower[t] : low;
        upper[t] = (upper[t] > high) ? upper[t] : high;
    }
}

#endif
