/* Fitting each channel into 16 bits, and noticing samples that do not fit. */
#include "stage/front/front.h"

#include "base/random.h"
#include "base/sort.h"
#include "base/text.h"

/* The extremes of training map to between half of this and this, so four times more still fits. */
#define EXTREME_SAMPLE 8192.0

/* A value this many times further out than all but a 500th of the others is no measurement. Were it
 * to set the scale, they would be left with some 80 levels. */
#define WILD 100.0

/* A sensor clips if this share of its samples has its very highest or lowest value. */
#define CLIPPED 0.01

enum { VALUES_SORTED = 4096 };

typedef struct {
    double low, high; /* beyond these a value is wild */
    size_t distinct;  /* among those drawn */
    double min, max, mean;
    size_t count, at_min, at_max, wild, first_wild;
    double wildest;
    bool whole;
} survey;

static void draw_values(const slm_windows *windows, slm_rows rows, size_t channel, survey *s)
{
    double values[VALUES_SORTED];
    size_t count = 0;
    slm_random random = slm_random_start(0, "scaling", channel);
    for (size_t k = 0; k < VALUES_SORTED; k++) {
        size_t row = slm_row(rows, slm_random_below(&random, rows.count));
        values[count] =
            slm_window_samples(windows, row, channel)[slm_random_below(&random, windows->length)];
        count += !isnan(values[count]);
    }
    slm_sort(values, count);
    for (size_t k = 0; k < count; k++)
        s->distinct += !k || values[k] != values[k - 1];
    double low = count ? values[count / 500] : 0,
           high = count ? values[count - 1 - count / 500] : 0;
    s->low = high > low ? low - WILD * (high - low) / 2 : -INFINITY;
    s->high = high > low ? high + WILD * (high - low) / 2 : INFINITY;
}

static survey survey_channel(const slimelm_table *table, slm_rows rows, size_t channel)
{
    const slm_windows *windows = slm_table_windows(table);
    /* A front that answers at each sample multiplies them all, so small counts would be too coarse.
     */
    survey s = {.min = INFINITY, .max = -INFINITY, .whole = windows->length > 1};
    draw_values(windows, rows, channel, &s);
    /* Sound is in a microphone's own counts, and a bang may be any amount louder than the rest. */
    bool sound = windows->length > 1 && slm_table_is_sound(table);
    s.low = sound ? -INFINITY : s.low;
    s.high = sound ? INFINITY : s.high;
    double share = 1 / ((double)rows.count * (double)windows->length), sum = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const double *x = slm_window_samples(windows, slm_row(rows, i), channel);
        for (size_t t = 0; t < windows->length; t++) {
            if ((x[t] < s.low || x[t] > s.high) && !s.wild++) {
                s.first_wild = slm_row(rows, i);
                s.wildest = x[t];
            }
            if (!(x[t] >= s.low && x[t] <= s.high))
                continue;
            s.at_min = x[t] < s.min ? 1 : s.at_min + (x[t] == s.min);
            s.at_max = x[t] > s.max ? 1 : s.at_max + (x[t] == s.max);
            s.min = x[t] < s.min ? x[t] : s.min;
            s.max = x[t] > s.max ? x[t] : s.max;
            s.whole = s.whole && fabs(x[t]) <= 32768 && x[t] == (double)(int32_t)x[t];
            sum += x[t] * share;
            s.count++;
        }
    }
    s.whole |= sound;
    s.max = sound ? fmin(s.max, INT16_MAX) : s.max;
    if (!s.count)
        s.min = s.max = 0;
    s.mean = s.count ? sum / (share * (double)s.count) : 0;
    return s;
}

/* Readings that already are 16-bit counts stay as they are, so that firmware need not scale them.
 */
static void set_scale(const survey *s, slm_channel *channel)
{
    double middle = s->min / 2 + s->max / 2, half = s->max / 2 - s->min / 2;
    channel->min = s->min;
    channel->max = s->max;
    channel->scale = 1;
    if (!s->whole || s->max > INT16_MAX || half == 0) {
        bool centred = fabs(middle) <= half || half == 0; /* a constant's changes are unknown */
        double reach = s->max == 0 && half == 0 ? 1 : centred ? fmax(-s->min, s->max) : half;
        channel->scale = exp2(fmin(floor(log2(EXTREME_SAMPLE) - log2(reach)), 1000));
        /* A round offset is exact in single precision. */
        channel->offset = centred ? 0 : round(middle * channel->scale / 256) * 256 / channel->scale;
    }
    channel->rest = slm_channel_sample(channel, slm_channel_needs_double(channel), s->mean);
}

static void note_faults(const slimelm_table *table, const survey *s, const char *name, slm_ctx *ctx)
{
    char where[256];
    if (s->wild)
        slm_note(ctx,
                 "channel '%.80s' has wild values, such as %g in the window around %s; they are "
                 "clipped (--missing marks a value that stands for no reading)",
                 name, s->wildest, slm_table_where(table, s->first_wild, where));
    /* A switch, or a quantity that rests at 0, is often at its limit for good reason. */
    size_t low = s->min != 0 ? s->at_min : 0, high = s->max != 0 ? s->at_max : 0;
    if (s->distinct > 32 && (double)slm_max(low, high) > CLIPPED * (double)s->count + 2)
        slm_note(ctx,
                 "channel '%.80s' seems to clip: %.1f%% of its samples are exactly %g. The model "
                 "learns the clipped signal, so give the device's sensor the same range",
                 name, 100 * (double)slm_max(low, high) / (double)s->count,
                 low > high ? s->min : s->max);
}

slimelm_status slm_scale_channels(const slimelm_table *table, slm_rows rows, const size_t *columns,
                                  size_t count, slm_arena *arena, slm_front *out, slm_ctx *ctx)
{
    const slm_windows *windows = slm_table_windows(table);
    *out = (slm_front){.length = windows->length,
                       .hop = windows->hop,
                       .rate = windows->rate,
                       .columns = windows->hop ? windows->source.count : slm_table_columns(table),
                       .known = windows->source,
                       .offered = windows->channels,
                       .channel_count = count,
                       .recording = windows->recording_column,
                       .finds_clock = !windows->ignores_clock,
                       .has_one_rate = true,
                       .clock_step = windows->clock_step};
    out->known.named |= !windows->hop && !windows->by_position;
    SLM_NEW(ctx, arena, out->channels, count);
    for (size_t c = 0; c < count; c++) {
        slm_channel *channel = &out->channels[c];
        channel->column = columns[c];
        channel->unit = slm_column_unit(table, columns[c]);
        while (windows->column[channel->position] != columns[c])
            channel->position++;
        if (!(channel->name = slm_strdup(arena, slm_column_name(table, channel->column))))
            return slm_no_memory(ctx);
        survey s = survey_channel(table, rows, channel->position);
        set_scale(&s, channel);
        note_faults(table, &s, channel->name, ctx);
        SLM_TRY(slm_poll(ctx));
    }
    return SLIMELM_OK;
}

slimelm_status slm_note_strange_channels(const slm_front *front, const slimelm_table *table,
                                         bool *noted, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_windows *windows = slm_table_windows(table);
    size_t *channels, rows = slimelm_table_rows(table);
    SLM_TRY(slm_front_match(front, table, &scratch, &channels, ctx));
    for (size_t c = 0; c < front->channel_count; c++) {
        const slm_channel *channel = &front->channels[c];
        if (noted && noted[c])
            continue;
        size_t outside = 0, clipped = 0, first = 0;
        for (size_t i = 0; i < rows; i++) {
            const double *x = slm_window_samples(windows, i, channels[c]);
            bool clips = false;
            for (size_t t = 0; t < front->length; t++) {
                outside += x[t] < channel->min || x[t] > channel->max;
                clips |= fabs(x[t] - channel->offset) * channel->scale > 32768;
            }
            if (clips && !clipped++)
                first = i;
        }
        char where[256];
        double share = (double)outside / ((double)rows * (double)front->length);
        if (noted)
            noted[c] = share > 0.25 || clipped;
        if (share > 0.25)
            slm_note(ctx,
                     "%.0f%% of the samples of '%.80s' lie outside its training range, %g to %g: "
                     "has the sensor another offset, gain or unit?",
                     100 * share, channel->name, channel->min, channel->max);
        else if (clipped)
            slm_note(ctx,
                     "in %zu window%s, '%.80s' goes too far past its training range for 16 bits, "
                     "and is clipped (first: around %s)",
                     clipped, clipped == 1 ? "" : "s", channel->name,
                     slm_table_where(table, first, where));
    }
    return SLIMELM_OK;
}
