/* The customary features of a window, as firmware would compute them: for each channel, its mean,
 * deviation, skewness, kurtosis and extremes, and the logarithm of its power in 16 bands. Sums and
 * the Fourier transform are in integers, which suits a processor with no floating-point unit.
 *
 * The file that includes this defines WINDOW, CHANNELS, SIZE (the window's length, rounded up to a
 * power of two) and `sines`: 32767 sin(2 pi k / SIZE), for k below 3 SIZE / 4. */
#include <math.h>
#include <stdint.h>

enum { BANDS = 16, EACH = 6 + BANDS, FEATURES = EACH * CHANNELS };

static int16_t real[SIZE], imaginary[SIZE];

/* Radix 2, by decimation in time. Each pass halves the values, so that none overflows. */
static void transform(void)
{
    for (int i = 1, j = 0; i < SIZE; i++) {
        int bit = SIZE >> 1;
        for (; j & bit; bit >>= 1)
            j ^= bit;
        j |= bit;
        if (i < j) {
            int16_t held = real[i];
            real[i] = real[j];
            real[j] = held;
        }
    }
    for (int half = 1, step = SIZE / 2; half < SIZE; half *= 2, step /= 2)
        for (int k = 0; k < half; k++) {
            int32_t sine = sines[k * step], cosine = sines[k * step + SIZE / 4];
            for (int a = k; a < SIZE; a += 2 * half) {
                int b = a + half;
                int32_t x = (real[b] * cosine + imaginary[b] * sine) >> 15;
                int32_t y = (imaginary[b] * cosine - real[b] * sine) >> 15;
                real[b] = (int16_t)((real[a] - x) >> 1);
                imaginary[b] = (int16_t)((imaginary[a] - y) >> 1);
                real[a] = (int16_t)((real[a] + x) >> 1);
                imaginary[a] = (int16_t)((imaginary[a] + y) >> 1);
            }
        }
}

static void channel_features(const VALUE *in, float *out)
{
    int32_t sum = 0, low = INT16_MAX, high = INT16_MIN;
    for (int t = 0; t < WINDOW; t++) {
        int32_t x = (int32_t)in[t * CHANNELS];
        sum += x;
        low = x < low ? x : low;
        high = x > high ? x : high;
    }
    int32_t mean = sum / WINDOW, up = 0, second = 1, third = 0, fourth = 0;
    while (up < 14 && (high - low) << up < 8192)
        up++;
    for (int t = 0; t < SIZE; t++) {
        int32_t x = t < WINDOW ? ((int32_t)in[t * CHANNELS] - mean) * (1 << up) / 2 : 0;
        int32_t square = (x >> 5) * (x >> 5);
        second += square;
        third += (square >> 8) * (x >> 5);
        fourth += (square >> 8) * (square >> 8);
        real[t] = (int16_t)x;
        imaginary[t] = 0;
    }
    float variance = (float)second / WINDOW, deviation = sqrtf(variance);
    out[0] = (float)mean;
    out[1] = deviation / (float)(1 << up);
    out[2] = (float)third / (variance * deviation);
    out[3] = (float)fourth / (variance * variance);
    out[4] = (float)low;
    out[5] = (float)high;
    transform();
    for (int band = 0; band < BANDS; band++) {
        uint32_t power = 1;
        for (int k = 1 + band * SIZE / 2 / BANDS; k <= (band + 1) * SIZE / 2 / BANDS; k++)
            power += (uint32_t)(real[k] * real[k] + imaginary[k] * imaginary[k]);
        out[6 + band] = logf((float)power) - 1.3862944f * (float)up;
    }
}

static void customary_features(const VALUE *in, float *out)
{
    for (int c = 0; c < CHANNELS; c++)
        channel_features(in + c, out + c * EACH);
}
