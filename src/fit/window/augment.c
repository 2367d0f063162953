/* Made-up windows show how the features vary together, which a few real ones cannot. The teacher
 * labels them, so they need only lie about where new windows will. */
#include "fit/window/augment.h"

#include "base/parallel.h"

#include <string.h>

/* Standard deviations: of a warp as a share of the window, of a gain's logarithm, and of an offset
 * as a share of the channel's spread. docs/benchmarks/signals.md says how they were settled. */
#define WARP 0.03
#define GAIN 0.15
#define OFFSET 0.1

/* The standard deviation of a filter's strength. */
#define FILTER 0.4

/* Added noise is up to this share of a window's mean second difference. */
#define NOISE 0.3

/* The share that are blends of two windows. */
#define BLENDED 0.5

enum { MADE_A_TASK = 32, PARTNERS_TRIED = 32 };

void slm_window_set_free(slm_window_set *examples)
{
    slm_arena_free(&examples->memory);
    *examples = (slm_window_set){0};
}

/* Nearly normal: the sum of four uniform parts of one draw. */
static double normal(slm_random *random)
{
    uint64_t bits = slm_random_bits(random);
    uint64_t sum = (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
    return ((double)sum - 131070) / 37837;
}

/* Where each sample is taken from: any later start, or a smooth warp. */
static void draw_times(size_t length, bool sliding, slm_random *random, double *times)
{
    double last = (double)length - 1;
    double start = normal(random), end = normal(random), bow = 2.8 * normal(random),
           size = WARP * last;
    size_t shift = slm_random_below(random, length);
    for (size_t t = 0; t < length; t++) {
        double u = (double)t / last;
        double time = (double)t + size * (start * (1 - u) + end * u + bow * u * (1 - u));
        times[t] = sliding       ? (double)((t + shift) % length)
                   : time < 0    ? 0
                   : time > last ? last
                                 : time;
    }
}

typedef struct {
    const slm_window *window;
    slm_window_set *examples;
    slm_variations plan;
} job;

/* Moves each sample towards the mean of two others, or away from it. They lie a random lag to
 * either side, so some frequencies grow and others shrink. */
static void filter(const double *x, size_t length, slm_random *random, double *out)
{
    size_t lag = (size_t)pow((double)length / 4 + 1, slm_random_uniform(random, 0, 1));
    double strength = FILTER * normal(random);
    for (size_t t = 0; t < length; t++) {
        double around = (x[t - slm_min(lag, t)] + x[slm_min(t + lag, length - 1)]) / 2;
        out[t] = x[t] + strength * (around - x[t]);
    }
}

static void vary_channel(const job *j, const int16_t *own, const int16_t *other, double blend,
                         const double *times, slm_random *random, double *x, int16_t *out)
{
    size_t length = j->examples->length;
    double *blended = x, *filtered = x + length, sum = 0, squares = 0, bends = 0;
    for (size_t t = 0; t < length; t++) {
        blended[t] = own[t] + blend * (other[t] - own[t]);
        sum += blended[t];
        squares += blended[t] * blended[t];
        bends += t < 2 ? 0 : fabs(blended[t] - 2 * blended[t - 1] + blended[t - 2]);
    }
    double mean = sum / (double)length;
    double spread = sqrt(fmax(squares / (double)length - mean * mean, 0));
    bends /= (double)length;
    bool rough = bends > spread; /* values between its samples would be too small */
    double gain = exp(GAIN * normal(random)), offset = OFFSET * spread * normal(random);
    double noise = bends * slm_random_uniform(random, 0, NOISE);
    /* A window that is no blend may be learnt with its label, which a filter could make untrue. One
     * that starts anywhere has little but its spectrum to be known by. */
    if (other == own || j->plan.sliding)
        filtered = blended;
    else
        filter(blended, length, random, filtered);
    for (size_t t = 0; t < length; t++) {
        size_t at = slm_min((size_t)times[t], length - 2);
        double part = times[t] - (double)at;
        double value =
            filtered[at] + (rough ? part > 0.5 : part) * (filtered[at + 1] - filtered[at]);
        x[t] = mean + offset + gain * (value - mean) + noise * normal(random);
    }
    for (size_t t = 0; t < length; t++)
        out[t] = slm_rt_sample_of((float)x[t], 0, 1);
}

static void make_up(const job *j, size_t i, slm_random *random, double *times, double *x)
{
    slm_window_set *e = j->examples;
    size_t own =
        j->plan.count >= e->recorded ? i % e->recorded : slm_random_below(random, e->recorded);
    size_t other = own;
    for (int tries = slm_random_uniform(random, 0, 1) < BLENDED ? PARTNERS_TRIED : 0;
         tries && j->plan.part && other == own; tries--) {
        other = slm_random_below(random, e->recorded);
        other = j->plan.part[other] == j->plan.part[own] ? other : own;
    }
    double blend = slm_random_uniform(random, 0, 0.5);
    e->parents[i][0] = own;
    e->parents[i][1] = other;
    draw_times(e->length, j->plan.sliding, random, times);
    for (size_t at = 0; at < e->channels * e->length; at += e->length)
        vary_channel(j, slm_window_at(e, own) + at, slm_window_at(e, other) + at, blend, times,
                     random, x, slm_window_at(e, i) + at);
}

static slimelm_status add_windows(void *argument, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    const job *j = argument;
    slm_window_set *e = j->examples;
    SLM_ARENA(scratch);
    double *times, *x;
    SLM_NEW(ctx, &scratch, times, e->length);
    SLM_NEW(ctx, &scratch, x, 2 * e->length);
    size_t first = e->recorded + task * MADE_A_TASK;
    for (size_t i = first; i < slm_min(first + MADE_A_TASK, e->count); i++) {
        slm_random random = slm_random_start(j->plan.seed, "made-up windows", i);
        int16_t *samples = slm_window_at(e, i);
        if (i < e->real) {
            size_t own = e->parents[i][0] = e->parents[i][1] = i % e->recorded;
            memcpy(samples, slm_window_at(e, own), e->channels * e->length * sizeof *samples);
        } else {
            make_up(j, i, &random, times, x);
        }
        slm_remount(j->plan.mounts, &j->window->front, &random, samples, 1);
        slm_take_lengths(j->window, samples, 1);
    }
    return SLIMELM_OK;
}

slimelm_status slm_window_set_create(const slm_window *window, const slimelm_table *table,
                                     slm_rows rows, slm_variations variations, slm_window_set *out,
                                     slm_ctx *ctx)
{
    *out = (slm_window_set){.length = window->front.length,
                            .channels = window->front.channel_count,
                            .recorded = rows.count,
                            .real = rows.count * (1 + variations.rounds)};
    out->count = out->real + variations.count;
    size_t *channels;
    SLM_NEW(ctx, &out->memory, channels, out->channels);
    SLM_NEW(ctx, &out->memory, out->samples, slm_times(out->count, out->channels * out->length));
    SLM_NEW(ctx, &out->memory, out->parents, out->count);
    for (size_t c = 0; c < out->channels; c++)
        channels[c] = window->front.channels[c].position;
    for (size_t i = 0; i < rows.count; i++) {
        slm_front_read(&window->front, slm_table_windows(table), channels, slm_row(rows, i),
                       slm_window_at(out, i), 1);
        out->parents[i][0] = out->parents[i][1] = i;
    }
    job j = {window, out, variations};
    size_t tasks = (out->count - rows.count + MADE_A_TASK - 1) / MADE_A_TASK;
    SLM_TRY(slm_parallel(ctx, NULL, tasks, add_windows, &j));
    for (size_t i = 0; i < rows.count; i++)
        slm_take_lengths(window, slm_window_at(out, i), 1);
    return SLIMELM_OK;
}
