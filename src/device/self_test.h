/* The self-test, which answers a few rows and compares them with what the host answered. */
#ifndef SLM_RUNTIME_SELF_TEST_H
#define SLM_RUNTIME_SELF_TEST_H

#include "device/real.h"

#define SLM_RT_TEST_ROWS 4

/* A test starts as zeros. Its places hold the wrong results so far, the row, the samples pushed,
   what the last push returned, and a tally of the features and of when answers came. */
#define SLM_RT_TEST_WRONG 0
#define SLM_RT_TEST_ROW 1
#define SLM_RT_TEST_SAMPLES 2
#define SLM_RT_TEST_PUSHED 3
#define SLM_RT_TEST_TALLY 4
#define SLM_RT_TEST_PLACES 5

static inline void slm_rt_test_row(const int32_t *test, const slm_rt_real *rows, int count,
                                   slm_rt_real *in)
{
    for (int k = 0; k < count; k++) {
        in[k] = SLM_RT_READ_REAL(rows[(test[SLM_RT_TEST_ROW] * count) + k]);
    }
}

static inline void slm_rt_test_row_q(const int32_t *test, const int32_t *rows, int count,
                                     int32_t *in)
{
    for (int k = 0; k < count; k++) {
        in[k] = SLM_RT_READ(int32_t, rows[(test[SLM_RT_TEST_ROW] * count) + k]);
    }
}

/* Channel c of the next sample: a zigzag, quicker in each row, and noise. */
static inline int16_t slm_rt_test_signal(const int32_t *test, const int16_t *rest,
                                         const int16_t *reach, int c)
{
    uint32_t t = (uint32_t)test[SLM_RT_TEST_SAMPLES];
    uint32_t row = (uint32_t)test[SLM_RT_TEST_ROW];
    uint32_t phase = (t * ((5u * row) + 2u)) & 63u;
    uint32_t noise = ((t + 1u) * (t + (uint32_t)c) * 2654435761u) >> 26;
    uint32_t wave = (6u * ((phase < 32u) ? phase : (64u - phase))) + noise;
    int32_t value = ((int32_t)wave - 128) * SLM_RT_READ(int16_t, reach[c]);
    value = SLM_RT_READ(int16_t, rest[c]) + (value >> (7u + (row & 1u)));
    return (int16_t)((value > 32767) ? 32767 : ((value < -32767) ? -32767 : value));
}

static inline void slm_rt_test_sample(const int32_t *test, const int16_t *rest,
                                      const int16_t *reach, int channels, slm_rt_real *sample,
                                      const slm_rt_real *scaling)
{
    for (int c = 0; c < channels; c++) {
        slm_rt_real value = (slm_rt_real)slm_rt_test_signal(test, rest, reach, c);
        sample[c] =
            (value / SLM_RT_READ_REAL(scaling[c + c + 1])) + SLM_RT_READ_REAL(scaling[c + c]);
    }
}

static inline void slm_rt_test_sample_q(const int32_t *test, const int16_t *rest,
                                        const int16_t *reach, int channels, int16_t *sample)
{
    for (int c = 0; c < channels; c++) {
        sample[c] = slm_rt_test_signal(test, rest, reach, c);
    }
}

static inline void slm_rt_test_pushed(int32_t *test)
{
    test[SLM_RT_TEST_SAMPLES]++;
    test[SLM_RT_TEST_TALLY] += (test[SLM_RT_TEST_PUSHED] < 0) ? 0 : test[SLM_RT_TEST_SAMPLES];
}

/* An answer may hide a wrong feature, so the features are tallied too. */
static inline void slm_rt_test_features_q(int32_t *test, const int32_t *features, int count,
                                          const int32_t *tallies)
{
    for (int f = 0; f < count; f++) {
        test[SLM_RT_TEST_TALLY] += features[f];
    }
    int32_t right = SLM_RT_READ(int32_t, tallies[test[SLM_RT_TEST_ROW]]);
    test[SLM_RT_TEST_WRONG] += (test[SLM_RT_TEST_TALLY] == right) ? 0 : 1;
}

static inline void slm_rt_test_features(int32_t *test, const slm_rt_real *features, int count,
                                        const int32_t *tallies)
{
    int32_t sum = 0;
    for (int f = 0; f < count; f++) {
        sum += (int32_t)features[f];
    }
    slm_rt_test_features_q(test, &sum, 1, tallies);
}

/* Ends a row, and returns the number of wrong results so far. */
static inline int slm_rt_test_answer(int32_t *test, const slm_rt_real *out, int count,
                                     const slm_rt_real *answers, const slm_rt_real *tolerance)
{
    for (int k = 0; k < count; k++) {
        slm_rt_real error = out[k] - SLM_RT_READ_REAL(answers[(test[SLM_RT_TEST_ROW] * count) + k]);
        slm_rt_real most = SLM_RT_READ_REAL(tolerance[k]);
        test[SLM_RT_TEST_WRONG] += ((error <= most) && (error >= -most)) ? 0 : 1;
    }
    test[SLM_RT_TEST_ROW]++;
    return (int)test[SLM_RT_TEST_WRONG];
}

static inline int slm_rt_test_answer_q(int32_t *test, const int32_t *out, int count,
                                       const int32_t *answers)
{
    for (int k = 0; k < count; k++) {
        int32_t right = SLM_RT_READ(int32_t, answers[(test[SLM_RT_TEST_ROW] * count) + k]);
        test[SLM_RT_TEST_WRONG] += (out[k] == right) ? 0 : 1;
    }
    test[SLM_RT_TEST_ROW]++;
    return (int)test[SLM_RT_TEST_WRONG];
}

#endif
