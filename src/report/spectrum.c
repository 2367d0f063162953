/* Windows as spectrograms, in the very frames and bands that the model reads. */
#include "stage/spectrum/spectrum.h"
#include "report/report.h"

enum { SHADES = 10, SHADE_DECIBELS = 5, SHADE_LEVELS = SHADE_DECIBELS * SLM_LEVELS_A_DECIBEL };

/* Of several channels, each band shows the loudest. Returns the highest level of all. */
static int find_levels(const slm_spectrum *s, const int16_t *window, uint8_t *levels)
{
    int highest = SHADES * SHADE_LEVELS; /* so that silence is blank */
    for (size_t t = 0; t < s->frames; t++, levels += s->bands) {
        uint8_t all[SLM_MAX_UNITS];
        slm_frame_levels(s, window, slm_frame_start(s, t), all);
        for (size_t k = 0; k < slm_level_count(s); k++) {
            levels[k % s->bands] = (uint8_t)slm_max(levels[k % s->bands], all[k]);
            highest = all[k] > highest ? all[k] : highest;
        }
    }
    return highest;
}

/* A band is drawn from half way to the one below it, and a frame likewise. */
static double band_edge(const slm_spectrum *s, size_t band)
{
    double below = band ? slm_band_centre(s, band - 1) : 0;
    return (below + (band < s->bands ? slm_band_centre(s, band) : 0.5)) / 2;
}

static double frame_edge(const slm_spectrum *s, size_t frame)
{
    size_t last = s->frames - 1, middle = slm_frame_start(s, slm_min(frame, last)) + s->frame / 2;
    return (double)middle + (frame > last ? 0.5 : -0.5) * (double)s->step;
}

/* Each shade covers every cell that is at least so loud, so the shades add up. */
static void add_shade(const slm_plot *plot, const slm_spectrum *s, const uint8_t *levels, int least)
{
    double rate = s->front.rate > 0 ? s->front.rate : 1;
    slm_plot_shade(plot);
    for (size_t b = 0; b < s->bands; b++)
        for (size_t first = 0, end = 0; first < s->frames; first = ++end) {
            while (end < s->frames && levels[end * s->bands + b] > least)
                end++;
            if (end > first)
                slm_plot_box(plot, frame_edge(s, first) / rate, frame_edge(s, end) / rate,
                             band_edge(s, b) * rate, band_edge(s, b + 1) * rate);
        }
    slm_plot_shade_end(plot);
}

static slimelm_status paint(slm_report *r, size_t row, const size_t *channels, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_spectrum *s = r->model->spectrum;
    bool timed = s->front.rate > 0;
    double rate = timed ? s->front.rate : 1;
    int16_t *window;
    uint8_t *levels;
    SLM_NEW(ctx, &scratch, window, s->front.channel_count * s->front.length);
    SLM_NEW(ctx, &scratch, levels, s->frames * s->bands);
    slm_front_read(&s->front, slm_table_windows(r->table), channels, row, window, 1);
    int highest = find_levels(s, window, levels);
    slm_axis time = {.title = timed ? "Seconds" : "Sample", .high = (double)s->front.length / rate};
    slm_axis frequency = {.title = timed ? "Hertz" : "Cycles a sample", .high = rate / 2};
    slm_plot plot = slm_plot_begin(&r->html, time, frequency);
    for (int shade = SHADES; shade > 0; shade--)
        add_shade(&plot, s, levels, highest - shade * SHADE_LEVELS);
    slm_plot_end(&plot);
    return SLIMELM_OK;
}

slimelm_status slm_report_spectrograms(slm_report *r, slm_ctx *ctx)
{
    slm_painter painter = {paint, " Each is a spectrogram, as the model hears it: the stronger the "
                                  "colour, the louder, over the 50 dB below its loudest part."};
    return slm_report_gallery(r, &painter, ctx);
}
