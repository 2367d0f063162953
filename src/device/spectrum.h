/* From 16-bit samples to a summary of their spectrogram, in integers alone. The host calls these
 * same functions, so a model reads what a device computes.
 *
 *   frame     the latest 2^bits samples of a channel. Frames start `step` samples
 *             apart, and `gap` more after every `period` of them, which makes up a hop.
 *   level     a byte for each band of a frame: half decibels above the band's floor.
 *   patches   layers that turn the latest frames' bytes into new ones.
 *   summary   the highest value of each byte of the last layer over a window, and then the sums.
 *
 * No window is held: only a frame, the frames that each layer reads, and the unfinished sums. */
#ifndef SLM_RUNTIME_SPECTRUM_H
#define SLM_RUNTIME_SPECTRUM_H

#include "device/fixed.h"

/* A stream's counters: the place of the next sample, the samples until a frame is due, the frames
   until a gap, and the frames until a window ends. */
#define SLM_RT_PLACE 0
#define SLM_RT_UNTIL_FRAME 1
#define SLM_RT_UNTIL_GAP 2
#define SLM_RT_UNTIL_ANSWER 3
#define SLM_RT_COUNTERS 4

/* A table holds the first quarter of a sine, in this many bits. */
#define SLM_RT_SINE_BITS 11

/* A transform's inputs are scaled to below this, divided by their number. No product of an output
   and a sine then overflows. */
#define SLM_RT_FFT_ROOM ((uint32_t)524288uL)

/* A band is a triangle over two runs of bins. A run has three bytes: its bins, 128 divided by
   those, and the floor of the band that ends with it, less SLM_RT_LEAST_FLOOR. */
#define SLM_RT_RUN_BYTES 3
#define SLM_RT_LEAST_FLOOR 144

/* A filter's sum drops this many bits, and a bias counts in units this many bits finer. */
#define SLM_RT_FILTER_SHIFT 4
#define SLM_RT_PATCH_BIAS_SHIFT 2

static inline uint8_t slm_rt_byte_of(int32_t value)
{
    return (uint8_t)((value < 0) ? 0 : ((value > 255) ? 255 : value));
}

static inline void slm_rt_spectrum_reset(int16_t *ring, int32_t *counters, const int16_t *rest,
                                         int channels, int bits, int lead, int period, int frames)
{
    int size = (int)(uint16_t)(1u << (unsigned)bits);
    counters[SLM_RT_PLACE] = 0;
    counters[SLM_RT_UNTIL_FRAME] = lead;
    counters[SLM_RT_UNTIL_GAP] = period;
    counters[SLM_RT_UNTIL_ANSWER] = frames;
    for (int c = 0; c < channels; c++) {
        for (int t = 0; t < size; t++) {
            ring[(c * size) + t] = SLM_RT_READ(int16_t, rest[c]);
        }
    }
}

static inline void slm_rt_clear_bytes(int count, uint8_t *values)
{
    for (int k = 0; k < count; k++) {
        values[k] = 0u;
    }
}

static inline void slm_rt_clear_shorts(int count, int16_t *values)
{
    for (int k = 0; k < count; k++) {
        values[k] = 0;
    }
}

/* Adds a sample to each channel's ring, and returns 1 if a frame is due. */
static inline int slm_rt_spectrum_push(int16_t *ring, int32_t *counters, const int16_t *sample,
                                       int channels, int bits, int step, int period, int32_t gap)
{
    size_t mask = ((size_t)1u << (unsigned)bits) - 1u;
    size_t place = (size_t)counters[SLM_RT_PLACE] & mask;
    int due = 0;
    for (int c = 0; c < channels; c++) {
        int16_t *own = &ring[(size_t)c << (unsigned)bits];
        own[place] = (sample[c] == INT16_MIN) ? own[(place - 1u) & mask] : sample[c];
    }
    counters[SLM_RT_PLACE] = (int32_t)place + 1;
    counters[SLM_RT_UNTIL_FRAME] = slm_rt_minus_q(counters[SLM_RT_UNTIL_FRAME], 1);
    if (counters[SLM_RT_UNTIL_FRAME] == 0) {
        due = 1;
        counters[SLM_RT_UNTIL_FRAME] = step;
        counters[SLM_RT_UNTIL_GAP] = slm_rt_minus_q(counters[SLM_RT_UNTIL_GAP], 1);
        if (counters[SLM_RT_UNTIL_GAP] == 0) {
            counters[SLM_RT_UNTIL_GAP] = period;
            counters[SLM_RT_UNTIL_FRAME] = slm_rt_plus_q(step, gap);
        }
    }
    return due;
}

/* The steps between a frame's samples, which have no offset and a flatter spectrum, times Welch's
   taper, a parabola that peaks at 2^14. The oldest sample is at `place`. Returns a number with as
   many bits as the largest. */
SLM_RT_APART uint32_t slm_rt_taper_frame(const int16_t *ring, size_t place, size_t size, int32_t *z)
{
    int32_t bend = 2;
    for (size_t n = size; n < 512u; n <<= 1) {
        bend *= 4;
    }
    int32_t slope = (bend / 2) * ((int32_t)size - 1);
    int32_t taper = 0;
    int32_t before = 0;
    uint32_t bits = 0u;
    size_t at = place;
    int32_t *to = z;
    do {
        int32_t sample = ring[at & (size - 1u)];
        int32_t value = (sample - before) * (taper >> 2);
        bits |= (uint32_t)(value ^ (value >> 31));
        *to = value;
        to = &to[1];
        before = sample;
        taper += slope;
        slope -= bend;
        at++;
    } while (taper != 0);
    return bits;
}

/* Puts `count` complex numbers in the order of their reversed bits. */
SLM_RT_APART void slm_rt_fft_order(int32_t *z, size_t count)
{
    size_t reversed = 0u;
    for (size_t k = 2u; k < (2u * count); k += 2u) {
        size_t digit = count;
        reversed ^= digit;
        while ((reversed & digit) == 0u) {
            digit >>= 1;
            reversed ^= digit;
        }
        if (k < reversed) {
            int32_t *a = &z[k];
            int32_t *b = &z[reversed];
            int32_t value = a[0];
            a[0] = b[0];
            b[0] = value;
            value = a[1];
            a[1] = b[1];
            b[1] = value;
        }
    }
}

/* The first two passes, which need no product, on inputs that drop `shift` bits. */
SLM_RT_APART void slm_rt_fft_fours(int32_t *z, const int32_t *end, unsigned shift)
{
    int32_t *a = z;
    do {
        int32_t sum = (a[0] + a[2]) >> shift;
        int32_t real = (a[0] - a[2]) >> shift;
        int32_t other = (a[4] + a[6]) >> shift;
        int32_t turned = (a[4] - a[6]) >> shift;
        a[0] = sum + other;
        a[4] = sum - other;
        other = (a[5] - a[7]) >> shift;
        a[2] = real + other;
        a[6] = real - other;
        sum = (a[1] + a[3]) >> shift;
        other = (a[5] + a[7]) >> shift;
        int32_t imaginary = (a[1] - a[3]) >> shift;
        a[1] = sum + other;
        a[5] = sum - other;
        a[3] = imaginary - turned;
        a[7] = imaginary + turned;
        a = &a[8];
    } while (a != end);
}

/* The butterflies of one pass that share an angle. The two ends of each are `span` numbers apart.
 */
SLM_RT_APART void slm_rt_butterflies(int32_t *first, const int32_t *last, size_t span,
                                     int32_t cosine, int32_t sine)
{
    int32_t *a = first;
    for (;;) {
        int32_t *b = &a[span];
        int32_t real = slm_rt_plus_q(slm_rt_times_q(b[0], cosine), slm_rt_times_q(b[1], sine));
        int32_t imaginary =
            slm_rt_minus_q(slm_rt_times_q(b[1], cosine), slm_rt_times_q(b[0], sine));
        real >>= SLM_RT_SINE_BITS;
        imaginary >>= SLM_RT_SINE_BITS;
        int32_t part = a[0];
        a[0] = part + real;
        b[0] = part - real;
        part = a[1];
        a[1] = part + imaginary;
        b[1] = part - imaginary;
        if (b == last) {
            break;
        }
        a = &b[span];
    }
}

/* The transform of size / 2 complex numbers, in place, by decimation in time (Cooley and Tukey
   1965). */
SLM_RT_APART void slm_rt_fft(int32_t *z, size_t size, const int16_t *sines, unsigned shift)
{
    size_t quarter = size / 4u;
    size_t turn = size / 8u;
    slm_rt_fft_order(z, size / 2u);
    slm_rt_fft_fours(z, &z[size], shift);
    for (size_t span = 8u; span < size; span <<= 1) {
        int32_t *first = z;
        for (size_t angle = 0u; angle < quarter; angle += turn) {
            int32_t c = SLM_RT_READ(int16_t, sines[quarter - angle]);
            int32_t s = SLM_RT_READ(int16_t, sines[angle]);
            slm_rt_butterflies(first, &first[size - span], span, c, s);
            slm_rt_butterflies(&first[span / 2u], &first[size - (span / 2u)], span, -s, c);
            first = &first[2];
        }
        turn >>= 1;
    }
}

/* The length of a vector, to 7%. */
static inline int32_t slm_rt_length_of(int32_t real, int32_t imaginary)
{
    int32_t a = (real < 0) ? -real : real;
    int32_t b = (imaginary < 0) ? -imaginary : imaginary;
    return (a + b) - ((5 * ((a < b) ? a : b)) >> 3);
}

/* The transform took even samples as real parts and odd ones as imaginary. This parts the two, and
   leaves twice the amplitude of bin k of the real frame in z[2k], for k from 1. */
SLM_RT_APART void slm_rt_amplitudes(int32_t *z, size_t size, const int16_t *sines)
{
    size_t quarter = size / 4u;
    for (size_t k = 1u; k <= quarter; k++) {
        int32_t *a = &z[2u * k];
        int32_t *b = &z[size - (2u * k)];
        int32_t c = SLM_RT_READ(int16_t, sines[quarter - k]);
        int32_t s = SLM_RT_READ(int16_t, sines[k]);
        int32_t odd_real = a[1] + b[1];
        int32_t odd_imaginary = b[0] - a[0];
        int32_t real = slm_rt_plus_q(slm_rt_times_q(odd_real, c), slm_rt_times_q(odd_imaginary, s));
        int32_t imaginary =
            slm_rt_minus_q(slm_rt_times_q(odd_imaginary, c), slm_rt_times_q(odd_real, s));
        real >>= SLM_RT_SINE_BITS;
        imaginary >>= SLM_RT_SINE_BITS;
        int32_t even_real = a[0] + b[0];
        int32_t even_imaginary = a[1] - b[1];
        a[0] = slm_rt_length_of(even_real + real, even_imaginary + imaginary);
        b[0] = slm_rt_length_of(even_real - real, even_imaginary - imaginary);
    }
}

/* The runs start at bin 1, and stop at the last whatever their table says. */
SLM_RT_APART void slm_rt_band_levels(const int32_t *z, size_t size, unsigned shift,
                                     const uint8_t *runs, int bands, uint8_t *levels)
{
    size_t bin = 2u;
    uint32_t rising = 0u;
    for (int b = 0; b <= bands; b++) {
        int at = b * SLM_RT_RUN_BYTES;
        const uint8_t *run = &runs[at];
        size_t width = SLM_RT_READ(uint8_t, run[0]);
        size_t end = ((bin + (2u * width)) < size) ? (bin + (2u * width)) : size;
        uint32_t share = SLM_RT_READ(uint8_t, run[1]);
        uint32_t sum = 0u;
        uint32_t falling = 0u;
        for (; bin < end; bin += 2u) {
            sum += (uint32_t)z[bin];
            falling += sum;
        }
        if (b > 0) {
            int32_t power = slm_rt_log2_q((rising + (falling * share)) | 1u);
            int32_t level = ((3 * power) >> 10) + (12 * (int32_t)shift) - SLM_RT_LEAST_FLOOR;
            levels[b - 1] = slm_rt_byte_of(level - (int32_t)SLM_RT_READ(uint8_t, run[2]));
        }
        rising = ((sum * (uint32_t)width) - falling) * share;
    }
}

/* One channel's levels. A quiet frame drops fewer bits than a loud one, so both keep their detail.
 */
static inline void slm_rt_frame_levels(const int16_t *ring, size_t place, int bits,
                                       const int16_t *sines, const uint8_t *runs, int bands,
                                       int32_t *work, uint8_t *levels)
{
    size_t size = (size_t)1u << (unsigned)bits;
    uint32_t largest = slm_rt_taper_frame(ring, place, size, work);
    unsigned shift = 0u;
    while ((largest >> shift) >= (SLM_RT_FFT_ROOM >> (unsigned)bits)) {
        shift++;
    }
    slm_rt_fft(work, size, sines, shift);
    slm_rt_amplitudes(work, size, sines);
    slm_rt_band_levels(work, size, shift, runs, bands, levels);
}

static inline void slm_rt_spectrum_levels(const int16_t *ring, const int32_t *counters,
                                          int channels, int bits, const int16_t *sines,
                                          const uint8_t *runs, int bands, int32_t *work,
                                          uint8_t *levels)
{
    for (int c = 0; c < channels; c++) {
        int at = c * bands;
        slm_rt_frame_levels(&ring[(size_t)c << (unsigned)bits], (size_t)counters[SLM_RT_PLACE],
                            bits, sines, runs, bands, work, &levels[at]);
    }
}

/* Filters each input in time. `past` has its latest `taps` values, the oldest first. */
SLM_RT_APART void slm_rt_filter_frames(const uint8_t *frame, uint8_t *past, const int8_t *filters,
                                       int taps, int inputs, int32_t *filtered)
{
    int at = inputs * taps;
    for (int c = inputs - 1; c >= 0; c--) {
        int first = at - taps;
        int32_t sum = 0;
        uint8_t value = frame[c];
        do {
            at--;
            sum += (int32_t)SLM_RT_READ(int8_t, filters[at]) * (int32_t)value;
            uint8_t older = past[at];
            past[at] = value;
            value = older;
        } while (at != first);
        filtered[c] = sum >> SLM_RT_FILTER_SHIFT;
    }
}

/* `count` is a multiple of 4. Four terms a turn save a Cortex-M0 a third of its instructions. */
SLM_RT_APART int32_t slm_rt_patch_sum(const int8_t *weights, const int32_t *filtered, int count)
{
    const int8_t *w = weights;
    const int32_t *x = filtered;
    const int32_t *end = &filtered[count];
    int32_t sum = 0;
    do {
        sum += (int32_t)SLM_RT_READ(int8_t, w[0]) * x[0];
        sum += (int32_t)SLM_RT_READ(int8_t, w[1]) * x[1];
        sum += (int32_t)SLM_RT_READ(int8_t, w[2]) * x[2];
        sum += (int32_t)SLM_RT_READ(int8_t, w[3]) * x[3];
        w = &w[4];
        x = &x[4];
    } while (x != end);
    return sum;
}

/* Each unit is a weighted sum of the filtered inputs, held between 0 and 255. */
SLM_RT_APART void slm_rt_mix_frame(const int32_t *filtered, const int8_t *weights,
                                   const int16_t *bias, const uint8_t *shifts, int inputs,
                                   int units, uint8_t *frame)
{
    for (int u = 0; u < units; u++) {
        int at = u * inputs;
        int32_t sum = slm_rt_patch_sum(&weights[at], filtered, inputs);
        sum = (sum >> SLM_RT_READ(uint8_t, shifts[u])) + SLM_RT_READ(int16_t, bias[u]);
        frame[u] = slm_rt_byte_of(sum >> SLM_RT_PATCH_BIAS_SHIFT);
    }
}

/* A layer of patches: a convolution in time, made of a filter for each input and a sum for each
   unit (Chollet 2017). The units' values replace the inputs in `frame`. */
static inline void slm_rt_patches(uint8_t *frame, uint8_t *past, const int8_t *filters,
                                  const int8_t *weights, const int16_t *bias, const uint8_t *shifts,
                                  int taps, int inputs, int units, int32_t *work)
{
    slm_rt_filter_frames(frame, past, filters, taps, inputs, work);
    slm_rt_mix_frame(work, weights, bias, shifts, inputs, units, frame);
}

static inline void slm_rt_pool_frame(const uint8_t *frame, int units, int16_t *pool)
{
    for (int u = 0; u < units; u++) {
        int16_t value = (int16_t)frame[u];
        pool[u] = (value > pool[u]) ? value : pool[u];
        pool[units + u] = (int16_t)slm_rt_plus_q(pool[units + u], value);
    }
}

/* Adds a frame to each open window that has it among its last `places`. The oldest window's pool
   is the first. Returns 1 when that one ends, and has moved to `summary`. */
static inline int slm_rt_spectrum_pool(const uint8_t *frame, int units, int32_t *counters,
                                       int places, int period, int open, int16_t *pools,
                                       int16_t *summary)
{
    int features = 2 * units;
    int32_t left = slm_rt_minus_q(counters[SLM_RT_UNTIL_ANSWER], 1);
    counters[SLM_RT_UNTIL_ANSWER] = left;
    for (int w = 0; w < open; w++) {
        if (left < (places - ((int32_t)w * period))) {
            int at = w * features;
            slm_rt_pool_frame(frame, units, &pools[at]);
        }
    }
    if (left == 0) {
        counters[SLM_RT_UNTIL_ANSWER] = period;
        for (int f = 0; f < features; f++) {
            int16_t later = 0;
            for (int w = open - 1; w >= 0; w--) {
                int16_t own = pools[(w * features) + f];
                pools[(w * features) + f] = later;
                later = own;
            }
            summary[f] = later;
        }
    }
    return (left == 0) ? 1 : 0;
}

static inline void slm_rt_summary_features_q(const int16_t *summary, const slm_rt_index *source,
                                             int count, int32_t *out)
{
    for (int f = 0; f < count; f++) {
        out[f] = summary[slm_rt_position(source, f)];
    }
}

static inline void slm_rt_summary_to_fixed(const slm_rt_real *in, int count, int16_t *summary)
{
    for (int f = 0; f < count; f++) {
        summary[f] = (int16_t)slm_rt_clamp(slm_rt_to_fixed((float)in[f], 0), INT16_MAX);
    }
}

#endif
