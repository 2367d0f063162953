/* A stream for events, which works only while something moves, and never for long in one push.
 *
 * Its samples lie in a ring of length + delay places, so a push moves none of them. The gate is
 * open for a window in which some channel steps from one sample to the next by at least its own
 * threshold. Such a window is turned to the start of the ring. Its features are then found a few at
 * a time over `delay` more pushes, whose samples fill the places behind it. `delay` is less than
 * the hop, the hop is at most the length, and the ring has at most 32767 values. */
#ifndef SLM_RUNTIME_WINDOW_PACED_H
#define SLM_RUNTIME_WINDOW_PACED_H

#include "device/events.h"
#include "device/window.h"

/* The places of `pace`: where the latest sample lies in the ring; the pushes until the next window
   ends; how many samples before that end a step last opened the gate; and 0 unless a window's
   features are being found. */
#define SLM_RT_PACE_AT 0
#define SLM_RT_PACE_DUE 1
#define SLM_RT_PACE_MOVED 2
#define SLM_RT_PACE_BUSY 3
#define SLM_RT_PACE_PLACES 4

static inline void slm_rt_paced_reset(int16_t *ring, uint16_t *pace, const int16_t *rest,
                                      int channels, int length)
{
    pace[SLM_RT_PACE_AT] = 0u;
    pace[SLM_RT_PACE_DUE] = (uint16_t)length;
    pace[SLM_RT_PACE_MOVED] = (uint16_t)length;
    pace[SLM_RT_PACE_BUSY] = 0u;
    for (int c = 0; c < channels; c++) {
        ring[c] = SLM_RT_READ(int16_t, rest[c]);
    }
}

/* Adds a sample to a ring of two places or more, and returns 0 if there is nothing else to do. */
static inline int slm_rt_paced_push(int16_t *ring, uint16_t *pace, const int16_t *sample,
                                    const uint16_t *gate, int channels, int places)
{
    unsigned width = (unsigned)channels;
    unsigned before = pace[SLM_RT_PACE_AT];
    unsigned now = before + width;
    uint16_t due = (uint16_t)(pace[SLM_RT_PACE_DUE] - 1u);
    if (before > (((unsigned)places - 2u) * width)) {
        before = ((unsigned)places - 1u) * width;
        now = 0u;
    }
    pace[SLM_RT_PACE_AT] = (uint16_t)now;
    pace[SLM_RT_PACE_DUE] = due;
    const int16_t *from = &ring[before];
    int16_t *to = &ring[now];
    for (unsigned c = 0u; c < width; c++) {
        int16_t last = from[c];
        int16_t value = (sample[c] == INT16_MIN) ? last : sample[c];
        unsigned step = (value > last) ? ((unsigned)value - (unsigned)last)
                                       : ((unsigned)last - (unsigned)value);
        to[c] = value;
        if (step >= SLM_RT_READ(uint16_t, gate[c])) {
            pace[SLM_RT_PACE_MOVED] = due;
        }
    }
    return (due <= pace[SLM_RT_PACE_BUSY]) ? 1 : 0;
}

SLM_RT_APART void slm_rt_reverse(int16_t *values, unsigned count)
{
    int16_t *low = values;
    int16_t *high = &values[count];
    for (unsigned left = count >> 1; left > 0u; left--) {
        int16_t value = *low;
        high = &high[-1];
        *low = *high;
        *high = value;
        low = &low[1];
    }
}

/* Returns 1 if a window is being worked on. One that the gate stops starts the detector afresh. */
static inline int slm_rt_paced_window(int16_t *ring, uint16_t *pace, int32_t *detector, int classes,
                                      int channels, int length, int hop, int delay)
{
    if (pace[SLM_RT_PACE_DUE] == 0u) {
        unsigned size = ((unsigned)length + (unsigned)delay) * (unsigned)channels;
        unsigned end = ((unsigned)length - 1u) * (unsigned)channels;
        unsigned at = (pace[SLM_RT_PACE_AT] < size) ? pace[SLM_RT_PACE_AT] : 0u;
        unsigned moved = pace[SLM_RT_PACE_MOVED];
        pace[SLM_RT_PACE_DUE] = (uint16_t)hop;
        if (moved < ((unsigned)length - 1u)) {
            unsigned first = (at >= end) ? (at - end) : ((at + size) - end);
            slm_rt_reverse(ring, first);
            slm_rt_reverse(&ring[first], size - first);
            slm_rt_reverse(ring, size);
            pace[SLM_RT_PACE_AT] = (uint16_t)end;
            pace[SLM_RT_PACE_MOVED] = (uint16_t)(moved + (unsigned)hop);
            pace[SLM_RT_PACE_BUSY] = 0xffffu;
        } else {
            slm_rt_clear_q(classes + 1, detector);
        }
    }
    return (pace[SLM_RT_PACE_BUSY] != 0u) ? 1 : 0;
}

/* Gives the push's turn, from 0 to `delay`, and ends the work at the last. */
static inline int slm_rt_paced_turn(uint16_t *pace, int hop, int delay)
{
    unsigned turn = (unsigned)hop - pace[SLM_RT_PACE_DUE];
    if (turn >= (unsigned)delay) {
        turn = (unsigned)delay;
        pace[SLM_RT_PACE_BUSY] = 0u;
    }
    return (int)turn;
}

/* The place in a plan after `count` features. */
static inline const int16_t *slm_rt_pass_features(const int16_t *plan, int bands, int count)
{
    const int16_t *next = plan;
    for (int f = 0; f < count; f++) {
        uint16_t head = (uint16_t)SLM_RT_READ(int16_t, next[0]);
        int size = (int)(uint16_t)((head >> 3) & 15u);
        if ((bands != 0) && ((int)(uint16_t)(head & 7u) == SLM_RT_BAND)) {
            size = 1;
        }
        next = &next[SLM_RT_HEADING + size];
    }
    return next;
}

/* Turn k finds the features from shares[k] up to shares[k + 1]. Returns 1 once all are found. */
static inline int slm_rt_paced_features_q(const int16_t *ring, int channels, int bands,
                                          const int16_t *plan, int count, int32_t *out,
                                          uint16_t *pace, const uint16_t *shares, int hop,
                                          int delay)
{
    int turn = slm_rt_paced_turn(pace, hop, delay);
    int first = (int)SLM_RT_READ(uint16_t, shares[turn]);
    int end = (int)SLM_RT_READ(uint16_t, shares[turn + 1]);
    if ((first < end) && (end <= count)) {
        slm_rt_window_features_q(ring, channels, bands, slm_rt_pass_features(plan, bands, first),
                                 end - first, &out[first]);
    }
    return (turn == delay) ? 1 : 0;
}

static inline int slm_rt_paced_features(const int16_t *ring, int channels, int bands,
                                        const int16_t *plan, int count, slm_rt_real *out,
                                        uint16_t *pace, const uint16_t *shares, int hop, int delay)
{
    int turn = slm_rt_paced_turn(pace, hop, delay);
    int first = (int)SLM_RT_READ(uint16_t, shares[turn]);
    int end = (int)SLM_RT_READ(uint16_t, shares[turn + 1]);
    if ((first < end) && (end <= count)) {
        slm_rt_window_features(ring, channels, bands, slm_rt_pass_features(plan, bands, first),
                               end - first, &out[first]);
    }
    return (turn == delay) ? 1 : 0;
}

#endif
