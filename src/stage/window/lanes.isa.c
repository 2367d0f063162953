/* Plain loops over the lanes, which the compiler turns into vectors of each width. */
#include "stage/window/lanes.h"

#include <string.h>

#define EACH_LANE for (size_t l = 0; l < SLM_LANES; l++)

/* GCC would otherwise unroll the lanes first, and then vectorise across the samples. */
#define LANE_LOOP _Pragma("GCC unroll 1") EACH_LANE

static const int16_t *tap_of(const slm_feature *f, int tap, const int16_t *x, size_t length)
{
    return x + ((size_t)f->taps[tap].channel * length + (size_t)f->taps[tap].sample) * SLM_LANES;
}

static void slide(const slm_feature *f, const int16_t *x, size_t length, int32_t *restrict y)
{
    size_t step = (size_t)f->stride * SLM_LANES, count = (size_t)f->count;
    const int16_t *first = tap_of(f, 0, x, length);
    if (f->size == 1)
        for (size_t k = 0; k < count; k++)
            LANE_LOOP y[k * SLM_LANES + l] = first[k * step + l];
    for (int tap = 0; tap + 1 < f->size; tap += 2) {
        const int16_t *plus = tap_of(f, tap, x, length), *minus = tap_of(f, tap + 1, x, length);
        int32_t keep = tap ? -1 : 0;
        for (int32_t *to = y; to < y + count * SLM_LANES; to += SLM_LANES) {
            LANE_LOOP to[l] = (to[l] & keep) + plus[l] - minus[l];
            plus += step;
            minus += step;
        }
    }
}

typedef int32_t lanes __attribute__((vector_size(SLM_VECTOR_BYTES)));
enum { WIDTH = SLM_VECTOR_BYTES / sizeof(int32_t) };

static lanes choose(lanes condition, lanes yes, lanes no)
{
    return (condition & yes) | (~condition & no);
}

/* One vector's worth of the lanes. */
static inline lanes reduce(int statistic, const int32_t *y, int count, int32_t threshold)
{
    lanes value = {0};
    if (statistic == SLM_RT_HIGHEST || statistic == SLM_RT_LOWEST)
        memcpy(&value, y, sizeof value);
    for (int k = 0; k < count; k++, y += SLM_LANES) {
        lanes v;
        memcpy(&v, y, sizeof v);
        if (statistic == SLM_RT_ABOVE) {
            value -= v > threshold;
        } else if (statistic == SLM_RT_LEVEL) {
            lanes gap = v - threshold, sign = gap >> 31;
            value += (gap ^ sign) - sign;
        } else if (statistic == SLM_RT_SUM) {
            value += v;
        } else {
            value = choose(statistic == SLM_RT_HIGHEST ? v > value : v < value, v, value);
        }
    }
    return value;
}

/* slm_rt_level_of, without its loops. */
static int32_t level_of(uint32_t value)
{
    int zeros = __builtin_clz(value);
    return (30 - zeros) * 256 + (int32_t)(value << zeros >> 23);
}

static void summarise(const slm_feature *f, const int32_t *y, int32_t *value)
{
    for (size_t l = 0; l < SLM_LANES; l += WIDTH) {
        int kind = f->statistic, count = f->count, threshold = f->threshold;
        lanes v = kind == SLM_RT_ABOVE     ? reduce(SLM_RT_ABOVE, y + l, count, threshold)
                  : kind == SLM_RT_LEVEL   ? reduce(SLM_RT_LEVEL, y + l, count, threshold)
                  : kind == SLM_RT_SUM     ? reduce(SLM_RT_SUM, y + l, count, 0) >> threshold
                  : kind == SLM_RT_HIGHEST ? reduce(SLM_RT_HIGHEST, y + l, count, 0)
                                           : reduce(SLM_RT_LOWEST, y + l, count, 0);
        memcpy(value + l, &v, sizeof v);
    }
    if (f->statistic == SLM_RT_LEVEL)
        EACH_LANE value[l] = level_of((uint32_t)(value[l] + f->count));
}

static void band(const slm_feature *f, const int16_t *x, size_t length, int32_t *value)
{
    int32_t cosine[1 << SLM_MAX_BLOCK_BITS], sine[1 << SLM_MAX_BLOCK_BITS];
    uint32_t sum[SLM_LANES] = {0};
    int block = 1 << f->size;
    for (int t = 0; t < block; t++) {
        int taper = slm_rt_taper(t, f->size);
        cosine[t] = slm_rt_wave((uint16_t)(t * f->threshold + 0x2000), taper);
        sine[t] = slm_rt_wave((uint16_t)(t * f->threshold), taper);
    }
    for (int k = 0; k < f->count; k++) {
        const int16_t *at = tap_of(f, 0, x, length) + (size_t)(k * f->stride * block) * SLM_LANES;
        int32_t real[SLM_LANES] = {0}, imaginary[SLM_LANES] = {0};
        for (int t = 0; t < block; t++, at += SLM_LANES)
            LANE_LOOP
            {
                int32_t step = at[SLM_LANES + l] - at[l];
                real[l] += step * cosine[t];
                imaginary[l] += step * sine[t];
            }
        EACH_LANE sum[l] += slm_rt_amplitude(real[l], imaginary[l]);
    }
    EACH_LANE value[l] = level_of(sum[l] + (uint32_t)f->count);
}

static bool same_kernel(const slm_feature *a, const slm_feature *b)
{
    return a->statistic != SLM_RT_BAND && a->size == b->size && a->count == b->count &&
           a->stride == b->stride &&
           memcmp(a->taps, b->taps, (size_t)a->size * sizeof *a->taps) == 0;
}

static void features(const slm_feature *all, size_t count, const int16_t *x, size_t length,
                     int32_t *scratch, int16_t *out)
{
    for (const slm_feature *f = all; f < all + count; f++, out += SLM_LANES) {
        int32_t value[SLM_LANES], low = f->low, high = f->high;
        if (f->statistic == SLM_RT_BAND) {
            band(f, x, length, value);
        } else {
            if (f == all || !same_kernel(f - 1, f))
                slide(f, x, length, scratch);
            summarise(f, scratch, value);
        }
        EACH_LANE out[l] = (int16_t)(value[l] < low ? low : value[l] > high ? high : value[l]);
    }
}

/* Four vectors at a time share the reading of `v`. Products of 16 bits are summed in pairs by one
 * instruction, which makes this several times as quick as floating point. */
static inline void four_dots(const int8_t *const z[4], size_t length, const int16_t *v,
                             bool squared, int32_t out[4])
{
    const int8_t *a = z[0], *b = z[1], *c = z[2], *d = z[3];
    int32_t sum_a = 0, sum_b = 0, sum_c = 0, sum_d = 0;
    for (size_t i = 0; i < length; i++) {
        sum_a += (int16_t)(squared ? a[i] * a[i] : a[i]) * v[i];
        sum_b += (int16_t)(squared ? b[i] * b[i] : b[i]) * v[i];
        sum_c += (int16_t)(squared ? c[i] * c[i] : c[i]) * v[i];
        sum_d += (int16_t)(squared ? d[i] * d[i] : d[i]) * v[i];
    }
    memcpy(out, (int32_t[]){sum_a, sum_b, sum_c, sum_d}, 4 * sizeof *out);
}

static void dots(const int8_t *z, size_t count, size_t length, const int16_t *v, bool squared,
                 int32_t *out)
{
    for (size_t first = 0; first < count; first += 4) {
        const int8_t *four[4];
        int32_t sums[4];
        for (size_t k = 0; k < 4; k++)
            four[k] = z + (first + k < count ? first + k : first) * length;
        if (squared)
            four_dots(four, length, v, true, sums);
        else
            four_dots(four, length, v, false, sums);
        for (size_t k = 0; k < 4 && first + k < count; k++)
            out[first + k] = sums[k];
    }
}

const slm_lane_table SLM_PER_ISA(slm_lanes) = {.features = features, .dots = dots};
