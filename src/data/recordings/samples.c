#include "data/recordings/samples.h"

#include "data/recordings/resample.h"

#include <math.h>
#include <string.h>

enum { ROWS_TO_SHOW_RATE = 16 };

void slm_count(slm_tally *tally, const slimelm_table *table, size_t row)
{
    if (!tally->count++)
        slm_table_where(table, row, tally->where);
}

bool slm_follows_gap(const slm_timeline *timeline, const slm_clock_run *run, size_t row,
                     double length)
{
    /* Making up a 32nd of a window changes its features less than their own noise does. */
    return timeline->place && row > run->first &&
           timeline->place[row] - timeline->place[row - 1] > fmax(run->longest, length / 32);
}

/* Rows between two gaps, and the samples that they become. */
typedef struct {
    size_t first, end, sample;
    const double *places; /* or NULL if they are even */
    slm_grid grid;
    size_t before, after; /* the silence around a clip that is shorter than a window */
} stretch;

typedef struct {
    const slm_timeline *time;
    const slm_sampling *wanted;
    slm_samples *out;
    size_t count;
    stretch *stretches; /* NULL while they are counted */
} job;

/* The wanted rate over the run's. */
static slimelm_status find_ratio(const job *j, const slm_clock_run *run, double *ratio,
                                 slm_ctx *ctx)
{
    *ratio = run->step > 0 && j->wanted->step > 0 ? run->step / j->wanted->step : 1;
    bool possible = *ratio <= SLM_MOST_RAISED * 1.001 && *ratio >= 1.0 / SLM_MOST_LOWERED;
    if (fabs(*ratio - 1) <= SLM_RATE_TOLERANCE + run->doubt ||
        (!possible && j->time->place && run->end - run->first < ROWS_TO_SHOW_RATE))
        *ratio = 1;
    else if (!possible) {
        char where[256];
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s: this recording's rate is %.4g times %s than the model's, and at most "
                        "%d times can be resampled; train at another --rate%s",
                        slm_table_where(j->time->table, run->first, where),
                        *ratio > 1 ? *ratio : 1 / *ratio, *ratio > 1 ? "lower" : "higher",
                        *ratio > 1 ? SLM_MOST_RAISED : SLM_MOST_LOWERED,
                        j->time->place ? ", or if its clock is wrong, leave that column out" : "");
    }
    return SLIMELM_OK;
}

static void add_stretch(job *j, size_t first, size_t end, double ratio)
{
    const double *place = j->time->place;
    stretch s = {first, end, j->out->count, .grid.ratio = ratio};
    for (size_t i = first + 1; place && i < end && !s.places; i++)
        s.places = place[i] - place[i - 1] != 1 ? place + first : NULL;
    double span = s.places ? place[end - 1] - place[first] + 1 : (double)(end - first);
    s.grid.count = (size_t)fmin(fmax(round(span * ratio), 1), 1e13);
    if (slm_table_is_sound(j->time->table) && s.grid.count < j->wanted->length) {
        s.sample += s.before = (j->wanted->length - s.grid.count) / 2;
        s.after = j->wanted->length - s.grid.count - s.before;
    }
    j->out->count += s.before + s.grid.count + s.after;
    if (j->stretches)
        j->stretches[j->count] = s;
    j->count++;
}

static slimelm_status find_stretches(job *j, slm_ctx *ctx)
{
    j->count = j->out->count = 0;
    for (const slm_clock_run *run = j->time->runs; run < j->time->runs + j->time->run_count;
         run++) {
        double ratio;
        SLM_TRY(find_ratio(j, run, &ratio, ctx));
        for (size_t first = run->first, end = first + 1; first < run->end; first = end++) {
            while (end < run->end &&
                   !slm_follows_gap(j->time, run, end, (double)j->wanted->length / ratio))
                end++;
            add_stretch(j, first, end, ratio);
        }
    }
    return SLIMELM_OK;
}

static bool is_as_read(const stretch *s)
{
    return !s->places && s->grid.ratio == 1;
}

static void map_rows(const job *j, const stretch *s)
{
    slm_samples *out = j->out;
    const slm_sampling *w = j->wanted;
    size_t start = s->sample - s->before;
    out->opens[start] = j->time->opens[s->first];
    out->resets[start] = out->fresh[start] = true;
    for (size_t k = 0; k < s->before + s->after; k++) {
        size_t sample = start + k + (k < s->before ? 0 : s->grid.count);
        out->row[sample] = k < s->before ? s->first : s->end - 1;
        out->skip[sample] = w->skip[out->row[sample]];
    }
    for (size_t k = 0, i = 0; k < s->grid.count; k++) {
        double at = s->grid.first + (double)k / s->grid.ratio;
        size_t sample = s->sample + k;
        while (s->first + i + 1 < s->end &&
               (s->places ? (s->places[i] + s->places[i + 1]) / 2 - s->places[0]
                          : (double)i + 0.5) < at) {
            i++;
            out->fresh[sample] |= w->fresh[s->first + i] || w->skip[s->first + i];
        }
        out->row[sample] = s->first + i;
        out->skip[sample] = w->skip[s->first + i];
    }
    if (!w->fresh[s->first])
        slm_count(&out->gaps, j->time->table, s->first);
    if (s->places)
        slm_count(&out->uneven, j->time->table, s->first);
    if (s->grid.ratio != 1 && !out->resampled.count)
        out->other_rate = 1 / s->grid.ratio;
    if (s->grid.ratio != 1)
        slm_count(&out->resampled, j->time->table, s->first);
}

/* A missing value holds the one before it for the filter, and is missing again afterwards. */
static slimelm_status resample(const job *j, const stretch *s, const double *read, double *room,
                               double *out, slm_ctx *ctx)
{
    size_t count = s->end - s->first, known = s->first;
    while (known + 1 < s->end && isnan(read[known]))
        known++;
    for (size_t i = 0; i < count; i++) {
        known = isnan(read[s->first + i]) ? known : s->first + i;
        room[i] = isnan(read[known]) ? 0 : read[known];
    }
    SLM_TRY(slm_resample(room, s->places, count, s->grid, out, ctx));
    for (size_t k = 0; k < s->grid.count; k++)
        if (isnan(read[j->out->row[s->sample + k]]) || !isfinite(out[k]))
            out[k] = NAN;
    return SLIMELM_OK;
}

static slimelm_status read_channels(const job *j, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slimelm_table *table = j->time->table;
    size_t rows = slimelm_table_rows(table);
    double *read = NULL, *room = NULL;
    for (const stretch *s = j->stretches; s < j->stretches + j->count && !read; s++)
        if (!is_as_read(s) || s->after) {
            SLM_NEW(ctx, &scratch, read, rows);
            SLM_NEW(ctx, &scratch, room, rows);
        }
    for (size_t c = 0; c < j->wanted->channels; c++) {
        double *values = j->out->values + c * j->out->count, *x = read ? read : values;
        SLM_TRY(slm_column_numbers(table, j->wanted->columns[c], slm_all_rows(table), x, 1, ctx));
        slm_blank_error_codes(&j->wanted->codes[c], x, rows, 1);
        for (const stretch *s = j->stretches; read && s < j->stretches + j->count; s++)
            if (is_as_read(s))
                memcpy(values + s->sample, x + s->first, s->grid.count * sizeof *x);
            else
                SLM_TRY(resample(j, s, x, room, values + s->sample, ctx));
    }
    return SLIMELM_OK;
}

slimelm_status slm_make_samples(const slm_timeline *timeline, const slm_sampling *wanted,
                                slm_arena *arena, slm_samples *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    job j = {.time = timeline, .wanted = wanted, .out = out};
    SLM_TRY(find_stretches(&j, ctx));
    SLM_NEW(ctx, &scratch, j.stretches, j.count);
    SLM_TRY(find_stretches(&j, ctx));
    SLM_TRY(slm_require_memory(ctx, 16.0 * (double)out->count * (double)wanted->channels,
                               "cutting windows", "use fewer rows"));
    SLM_NEW(ctx, arena, out->values, slm_times(out->count, wanted->channels));
    SLM_NEW(ctx, arena, out->row, out->count);
    SLM_NEW(ctx, arena, out->opens, out->count);
    SLM_NEW(ctx, arena, out->resets, out->count);
    SLM_NEW(ctx, arena, out->fresh, out->count);
    SLM_NEW(ctx, arena, out->skip, out->count);
    for (size_t k = 0; k < j.count; k++)
        map_rows(&j, &j.stretches[k]);
    return read_channels(&j, ctx);
}
