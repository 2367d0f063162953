#include "stage/spectrum/spectrum.h"

#include "base/parallel.h"

#include <string.h>

enum { ROWS_A_TASK = 32 };

#define TURN 6.283185307179586

slimelm_status slm_patch_layer_create(slm_patch_layer *l, slm_arena *arena, slm_ctx *ctx)
{
    SLM_NEW(ctx, arena, l->filters, l->inputs * l->taps);
    SLM_NEW(ctx, arena, l->weights, l->units * l->inputs);
    SLM_NEW(ctx, arena, l->bias, l->units);
    SLM_NEW(ctx, arena, l->shifts, l->units);
    return SLIMELM_OK;
}

static size_t after_first(const slm_spectrum *s, size_t frame)
{
    return frame / s->period * s->front.hop + frame % s->period * s->step;
}

void slm_spectrum_settle(slm_spectrum *s)
{
    s->frames = 0;
    while (after_first(s, s->frames) + s->frame <= s->front.length)
        s->frames++;
    for (size_t k = 0; k <= s->frame / 4; k++)
        s->sines[k] =
            (int16_t)round(ldexp(sin(TURN * (double)k / (double)s->frame), SLM_RT_SINE_BITS));
}

size_t slm_frame_start(const slm_spectrum *s, size_t frame)
{
    return s->front.length - s->frame - after_first(s, s->frames - 1) + after_first(s, frame);
}

size_t slm_patch_frames(const slm_spectrum *s)
{
    size_t frames = 1;
    for (size_t k = 0; k < s->layer_count; k++)
        frames += s->layers[k].taps - 1;
    return frames;
}

double slm_band_centre(const slm_spectrum *s, size_t band)
{
    size_t bin = 1;
    for (size_t run = 0; run <= band; run++)
        bin += s->runs[run * SLM_RT_RUN_BYTES];
    return (double)bin / (double)s->frame;
}

void slm_frame_levels(const slm_spectrum *s, const int16_t *window, size_t start, uint8_t *levels)
{
    int32_t work[SLM_MAX_FRAME];
    for (size_t c = 0; c < s->front.channel_count; c++)
        slm_rt_frame_levels(window + c * s->front.length + start, 0, slm_frame_bits(s), s->sines,
                            s->runs, (int)s->bands, work, levels + c * s->bands);
}

/* Only frames whose patches lie wholly within the window are pooled, so what came before it, which
 * a device's layers still hold, makes no difference. */
static void summarise(const slm_spectrum *s, const int16_t *window, int16_t *summary)
{
    uint8_t frame[SLM_MAX_UNITS] = {0},
            past[SLM_MAX_LAYERS][SLM_MAX_UNITS * SLM_MAX_FILTER] = {{0}};
    int32_t work[SLM_MAX_UNITS] = {0};
    memset(summary, 0, 2 * slm_pooled_units(s) * sizeof *summary);
    for (size_t t = 0; t < s->frames; t++) {
        slm_frame_levels(s, window, slm_frame_start(s, t), frame);
        size_t first = 0; /* the first frame for which the layer's inputs are whole */
        for (size_t k = 0; k < s->layer_count && first <= t; first += s->layers[k++].taps - 1) {
            const slm_patch_layer *l = &s->layers[k];
            slm_rt_patches(frame, past[k], l->filters, l->weights, l->bias, l->shifts, (int)l->taps,
                           (int)l->inputs, (int)l->units, work);
        }
        if (first <= t)
            slm_rt_pool_frame(frame, (int)slm_pooled_units(s), summary);
    }
}

typedef struct {
    const slm_spectrum *spectrum;
    const slm_windows *windows;
    size_t *channels;
    slm_rows rows;
    double *out;
} job;

static slimelm_status compute(void *argument, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    const job *j = argument;
    const slm_spectrum *s = j->spectrum;
    SLM_ARENA(scratch);
    int16_t *window, summary[2 * SLM_MAX_UNITS];
    SLM_NEW(ctx, &scratch, window, s->front.channel_count * s->front.length);
    for (size_t i = task * ROWS_A_TASK; i < slm_min((task + 1) * ROWS_A_TASK, j->rows.count); i++) {
        slm_front_read(&s->front, j->windows, j->channels, slm_row(j->rows, i), window, 1);
        summarise(s, window, summary);
        for (size_t f = 0; f < s->feature_count; f++)
            j->out[i * s->feature_count + f] = summary[s->features[f]];
    }
    return SLIMELM_OK;
}

slimelm_status slm_spectrum_inputs(const slm_spectrum *s, const slimelm_table *table, slm_rows rows,
                                   double *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    job j = {.spectrum = s, .windows = slm_table_windows(table), .rows = rows};
    j.out = out;
    SLM_TRY(slm_front_match(&s->front, table, &scratch, &j.channels, ctx));
    return slm_parallel(ctx, NULL, (rows.count + ROWS_A_TASK - 1) / ROWS_A_TASK, compute, &j);
}

slimelm_status slm_model_set_spectrum(slimelm_model *model, const slm_spectrum *from, size_t first,
                                      slm_ctx *ctx)
{
    int every[SLM_MAX_UNITS];
    SLM_COPY(ctx, &model->memory, model->spectrum, from, 1);
    slm_spectrum *s = model->spectrum;
    for (size_t c = 0; c < from->front.channel_count; c++)
        every[c] = 1;
    SLM_TRY(slm_front_with(&from->front, every, &model->memory, &s->front, ctx));
    for (slm_patch_layer *l = s->layers; l < s->layers + s->layer_count; l++) {
        SLM_COPY(ctx, &model->memory, l->filters, l->filters, l->inputs * l->taps);
        SLM_COPY(ctx, &model->memory, l->weights, l->weights, l->units * l->inputs);
        SLM_COPY(ctx, &model->memory, l->bias, l->bias, l->units);
        SLM_COPY(ctx, &model->memory, l->shifts, l->shifts, l->units);
    }
    s->feature_count = model->encoder.input_count;
    for (size_t i = 0; i < s->feature_count; i++)
        s->features[i] = from->features[model->encoder.inputs[i].column - first];
    return SLIMELM_OK;
}

void slm_describe_summary(const slm_spectrum *s, size_t place, slm_text *out)
{
    size_t units = slm_pooled_units(s), unit = place % units;
    slm_text_printf(out, "%s ", place < units ? "highest" : "mean");
    if (s->layer_count) {
        slm_text_printf(out, "response of patch %zu", unit + 1);
        return;
    }
    double cycles = slm_band_centre(s, unit % s->bands), hertz = cycles * s->front.rate;
    slm_text_printf(out, "level of %.40s ", s->front.channels[unit / s->bands].name);
    if (s->front.rate > 0)
        slm_text_printf(out, hertz < 1000 ? "near %.3g Hz" : "near %.0f Hz", hertz);
    else
        slm_text_printf(out, "at period %.3g", 1 / cycles);
}
