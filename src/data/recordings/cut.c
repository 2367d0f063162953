#include "data/recordings/cut.h"

#include "base/text.h"
#include "data/recordings/provenance.h"
#include "data/table/columns.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

void slm_cut_free(slm_cut *cut)
{
    slm_timeline_free(&cut->time);
    slm_arena_free(&cut->memory);
}

/* Notes what a model must remember of the search for a clock. */
static slimelm_status keep_verdicts(const slm_timing *timing, slm_cut *cut, slm_ctx *ctx)
{
    const slimelm_table *table = cut->table;
    SLM_NEW(ctx, &cut->memory, cut->timeless, slm_table_columns(table));
    for (size_t j = 0; j < slm_table_columns(table) && !timing->later; j++) {
        bool settled = slm_use_of(timing, j) == SLM_COLUMN_SETTLED;
        cut->timeless[j] =
            !cut->time.clock.is_clock[j] && slm_column_content(table, j) != SLM_EMPTY;
        if (settled && !cut->ignores_clock && !slm_table_is_sound(table))
            SLM_TRY(slm_looks_like_time(table, j, &cut->ignores_clock, ctx));
    }
    return SLIMELM_OK;
}

slimelm_status slm_cut_start(const slimelm_table *table, const slm_timing *timing, slm_cut *out,
                             slm_ctx *ctx)
{
    size_t rows = slimelm_table_rows(table);
    SLM_TRY(slm_find_timeline(table, timing, &out->time, ctx));
    slm_note_order(&out->time, ctx);
    out->table = out->time.table;
    out->step = out->time.step;
    slm_cut_at_rate(out, out->time.rate);
    SLM_COPY(ctx, &out->memory, out->fresh, out->time.opens, rows);
    SLM_NEW(ctx, &out->memory, out->skip, rows);
    return keep_verdicts(timing, out, ctx);
}

void slm_cut_at_rate(slm_cut *cut, double rate)
{
    cut->rate = rate;
    if (rate > 0 && cut->time.unit > 0)
        cut->step = 1 / (rate * cut->time.unit);
}

slimelm_status slm_cut_at_changes(slm_cut *cut, size_t column, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_levels levels;
    slm_rows all = slm_all_rows(cut->table);
    SLM_TRY(slm_column_levels(cut->table, column, all, &scratch, &levels, ctx));
    for (size_t i = 1; i < all.count; i++)
        cut->fresh[i] |= levels.code[i] != levels.code[i - 1];
    return SLIMELM_OK;
}

slimelm_status slm_cut_samples(slm_cut *cut, slm_ctx *ctx)
{
    slm_sampling wanted = {.channels = cut->channels,
                           .columns = cut->columns,
                           .codes = cut->codes,
                           .fresh = cut->fresh,
                           .skip = cut->skip,
                           .step = cut->step,
                           .length = cut->length,
                           .from = &cut->from,
                           .more = cut->more,
                           .done = &cut->mending.retiming};
    return slm_make_samples(&cut->time, &wanted, &cut->memory, &cut->samples, ctx);
}

typedef struct {
    slm_arena *memory;
    size_t *blanks; /* for each sample, how many before it have no value at all */
    bool *filled;   /* like the samples' values, or NULL if none was missing */
    slm_placing placed;
} job;

slimelm_status slm_placing_create(size_t most, slm_arena *arena, slm_placing *out, slm_ctx *ctx)
{
    out->count = 0;
    SLM_NEW(ctx, arena, out->start, most);
    SLM_NEW(ctx, arena, out->stretch, most);
    SLM_NEW(ctx, arena, out->row, most);
    SLM_NEW(ctx, arena, out->opening, most);
    SLM_NEW(ctx, arena, out->number, most);
    return SLIMELM_OK;
}

/* The rows before a block's first window that it is given for their clock's sake. */
enum { PAST_ROWS = 1024 };

static bool is_new(const slm_cut *cut, size_t sample)
{
    return slm_row(cut->time.order, cut->samples.row[sample]) >= cut->from.rows;
}

/* A sample's number in its recording, which opens at another. */
static double number_of(const slm_cut *cut, size_t opening, size_t sample)
{
    if (cut->from.rows && opening == 0)
        return cut->from.number + (double)sample - (double)cut->samples.resume;
    return (double)sample - (double)opening;
}

/* That of the row at which a recording opens here, unless it began in an earlier block. */
static size_t part_of(const slm_cut *cut, size_t row)
{
    return cut->from.rows && row == cut->samples.row[0] ? cut->from.part
                                                        : slm_part_of_row(cut->table, row);
}

/* Leaves the window at `start` of the open stretch to the next block. */
static void hand_on(slm_cut *cut, size_t opening, size_t start, bool continues)
{
    const slm_samples *s = &cut->samples;
    size_t row = s->row[slm_min(start, s->open.sample + s->open.grid.count - 1)];
    double ratio = s->open.grid.ratio;
    size_t past = PAST_ROWS + (size_t)((double)(slm_filter_reach(ratio) + cut->ahead) / ratio);
    cut->handed = start;
    size_t first = row - slm_min(past, row - s->row[opening]);
    size_t kept = slm_min(start, s->count - 1);
    while (kept > opening && s->row[kept - 1] >= first)
        kept--;
    for (size_t c = 0; c < cut->channels; c++)
        cut->held[c] = s->values[c * s->count + kept];
    cut->to = (slm_resumption){.rows = slimelm_table_rows(cut->table) - first,
                               .row = row - first,
                               .after = (double)start - slm_sample_of_row(&s->open, row),
                               .number = number_of(cut, opening, start),
                               .part = part_of(cut, s->row[opening]),
                               .ratio = ratio,
                               .continues = continues,
                               .uneven = s->open.places ||
                                         (cut->from.uneven && s->open.sample == s->resumed)};
}

/* A missing sample repeats the one before it, as in a device's stream, which a new recording or a
 * gap in time resets. */
static slimelm_status fill_missing(slm_cut *cut, job *j, slm_ctx *ctx)
{
    slm_samples *s = &cut->samples;
    SLM_NEW(ctx, j->memory, j->blanks, s->count + 1);
    for (size_t i = 0; s->values && i < s->count; i++) {
        size_t missing = 0;
        for (size_t at = i; at < cut->channels * s->count; at += s->count) {
            if (!isnan(s->values[at]))
                continue;
            if (!j->filled)
                SLM_NEW(ctx, j->memory, j->filled, cut->channels * s->count);
            if (!s->skip[i] && is_new(cut, i))
                slm_count(&cut->mending.missing, cut->table, s->row[i]);
            missing++;
            j->filled[at] = true;
            s->values[at] = !i && cut->from.rows ? cut->held[at / s->count]
                            : s->resets[i]       ? NAN
                                                 : s->values[at - 1];
        }
        j->blanks[i + 1] = j->blanks[i] + (missing && missing == cut->channels);
    }
    return SLIMELM_OK;
}

/* Multiples of the golden ratio fill the hop evenly. */
static size_t start_within_hop(const slm_cut *cut, size_t turn, size_t start, size_t end)
{
    size_t moved = start + (size_t)(fmod((double)turn * 0.6180339887498949, 1) * (double)cut->hop);
    return cut->any_phase && moved + cut->length <= end && cut->any_phase[slm_cut_row(cut, moved)]
               ? moved
               : start;
}

static slimelm_status place_windows(slm_cut *cut, job *j, slm_ctx *ctx)
{
    const slm_samples *s = &cut->samples;
    slm_mending *m = &cut->mending;
    size_t length = cut->length, opening = 0, most = s->count / slm_min(cut->hop, length) + 1;
    slm_placing *p = &j->placed;
    SLM_TRY(slm_placing_create(most, j->memory, p, ctx));
    for (size_t first = 0, end; first < s->count; first = end) {
        opening = s->opens[first] ? first : opening;
        while (s->made_up && s->made_up[opening])
            opening++;
        end = first + 1;
        if (s->skip[first])
            continue;
        while (end < s->count && !s->fresh[end] && !s->skip[end])
            end++;
        bool resumed = cut->from.rows && first == s->resumed;
        bool open = cut->more && first == s->open.sample, begun = resumed && cut->from.continues;
        if (first < s->resumed && !is_new(cut, first))
            continue;
        m->longest = slm_max(m->longest, end - first);
        if (end - first < length + cut->delay && !open && !begun)
            slm_count(&m->brief, cut->table, s->row[first]);
        size_t place = resumed ? s->resume : first;
        size_t limit = open ? s->settled - slm_min(cut->ahead, s->settled) : end;
        for (; place + length + cut->delay <= limit; place += cut->hop) {
            size_t start = start_within_hop(cut, p->count, place, end);
            if (2 * (j->blanks[start + length] - j->blanks[start]) > length) {
                slm_count(&m->blank, cut->table, s->row[start]);
                if (cut->training)
                    continue;
            }
            p->start[p->count] = start;
            p->stretch[p->count] = first;
            p->row[p->count] = slm_cut_row(cut, start);
            p->opening[p->count] = s->row[opening];
            p->number[p->count++] = number_of(cut, opening, start);
            begun = true;
        }
        if (open) {
            hand_on(cut, opening, place, begun);
            break;
        }
    }
    m->windows += p->count;
    return SLIMELM_OK;
}

static slimelm_status refuse(const slm_cut *cut, slm_ctx *ctx)
{
    const slm_mending *m = &cut->mending;
    const char *name = slm_table_name(cut->table);
    if (m->blank.count)
        return slm_fail(ctx, SLIMELM_EDATA, "%s: in every window most samples are missing", name);
    if (m->retiming.gaps.count && cut->time.clock.times)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s has no whole window of %zu samples: the time in '%.80s' jumps %zu "
                        "times, and the longest stretch has %zu%s",
                        name, cut->length, slm_column_name(cut->table, cut->time.clock.column),
                        m->retiming.gaps.count, m->longest,
                        cut->training ? "; to cut across its gaps, leave that column out (--ignore)"
                                      : "");
    return slm_fail(ctx, SLIMELM_EDATA,
                    "%s has no whole window of %zu samples: the longest recording%s has %zu%s%s",
                    name, cut->length, cut->training && !cut->at_end ? " of one class" : "",
                    m->longest, m->retiming.resampled.count ? " at the model's rate" : "",
                    cut->training ? " (rows must be in time order; see --window and --target)"
                                  : "");
}

static void note(const slm_tally *t, const char *one, const char *many, const char *what,
                 slm_ctx *ctx)
{
    if (t->count)
        slm_note(ctx, "%zu %s %s (%s%s)", t->count, t->count == 1 ? one : many, what,
                 t->count == 1 ? "" : "first: ", t->where);
}

static void note_all(const slm_cut *cut, slm_ctx *ctx)
{
    static const char stretch[] = "recording or stretch", stretches[] = "recordings or stretches";
    const slm_mending *m = &cut->mending;
    const slm_retiming *s = &m->retiming;
    char rates[96];
    double other = s->other_rate * cut->rate;
    if (cut->rate > 0)
        snprintf(rates, sizeof rates, "at another rate, such as %.*g Hz, resampled to %g Hz",
                 other < 1000 ? 4 : 9, other < 1000 ? other : round(other), cut->rate);
    else
        snprintf(rates, sizeof rates, "at another rate, such as %.3g times the model's, resampled",
                 s->other_rate);
    note(&s->resampled, stretch, stretches, rates, ctx);
    note(&s->uneven, stretch, stretches, "with lost or uneven samples, made even", ctx);
    bool windowed = cut->length > 1;
    note(&s->gaps, "gap", "gaps",
         windowed ? "in time, which no window crosses"
                  : "in time, after which the model starts again",
         ctx);
    note(&m->missing, "missing value", "missing values", "filled from the sample before", ctx);
    note(&m->brief, stretch, stretches, "shorter than the window, and so left out", ctx);
    note(&m->blank, windowed ? "window" : "row", windowed ? "windows" : "rows",
         cut->training ? "with most samples missing, and so left out"
                       : "with most samples missing, and so with no sound answer",
         ctx);
}

/* Adds where each window lies. A recording that comes back later in its file keeps its number. */
static slimelm_status add_places(slm_cut *cut, const slm_placing *p, slimelm_table *table,
                                 size_t *recording, slm_ctx *ctx)
{
    const slm_levels *named = &cut->time.names;
    const char **names, *file, *last;
    double *starts;
    SLM_NEW(ctx, &cut->memory, names, p->count);
    bool files = cut->among_files ||
                 slm_file_of_row(cut->table, slimelm_table_rows(cut->table) - 1, &last) > 0;
    for (size_t w = 0; w < p->count; w++) {
        size_t row = p->opening[w];
        size_t number = slm_file_of_row(cut->table, row, &file);
        int32_t code = named->code ? named->code[row] : -1;
        recording[w] = number * (named->count + 1) + (size_t)(code + 1);
        if (w && row == p->opening[w - 1]) {
            names[w] = names[w - 1];
            continue;
        }
        SLM_TEXT(name);
        slm_text_printf(&name, "%s%s%s", files || !named->code ? file : "",
                        files && code >= 0 ? ": " : "", code >= 0 ? named->text[code] : "");
        if (part_of(cut, row))
            slm_text_printf(&name, " (%zu)", part_of(cut, row) + 1);
        if (name.failed || !(names[w] = slm_strdup(&cut->memory, name.data)))
            return slm_no_memory(ctx);
    }
    SLM_TRY(slm_table_add_words(table, "window.recording", names, ctx));
    SLM_TRY(slm_table_add_values(table, "window.start", &starts, ctx));
    memcpy(starts, p->number, p->count * sizeof *starts);
    return SLIMELM_OK;
}

static slimelm_status add_samples(const slm_cut *cut, const job *j, slm_arena *memory,
                                  slm_windows *made, slm_ctx *ctx)
{
    size_t count = cut->samples.count;
    double *values;
    bool *filled = NULL;
    SLM_COPY(ctx, memory, values, cut->samples.values, count * cut->channels);
    if (j->filled) {
        SLM_COPY(ctx, memory, filled, j->filled, count * cut->channels);
        SLM_NEW(ctx, memory, made->repeated, cut->channels);
    }
    for (size_t c = 0; c < cut->channels; c++) {
        made->samples[c] = values + c * count;
        if (filled)
            made->repeated[c] = filled + c * count;
    }
    return SLIMELM_OK;
}

static slimelm_status copy_name(const slimelm_table *table, size_t column, slm_arena *arena,
                                char **out, slm_ctx *ctx)
{
    *out = slm_strdup(arena, slm_column_name(table, column));
    return *out ? SLIMELM_OK : slm_no_memory(ctx);
}

/* What a model must know to cut later recordings alike. */
static slimelm_status add_source(const slm_cut *cut, slm_arena *memory, slm_windows *made,
                                 slm_ctx *ctx)
{
    const slm_timeline *time = &cut->time;
    made->hop = cut->hop;
    slm_trained_columns *source = &made->source;
    source->count = slm_table_placed_columns(cut->table);
    source->named = slm_table_is_named(cut->table);
    SLM_NEW(ctx, memory, source->timeless, source->count);
    for (size_t j = 0; j < source->count && cut->timeless; j++)
        if (cut->timeless[j])
            SLM_TRY(copy_name(cut->table, j, memory, &source->timeless[j], ctx));
    made->rate = cut->rate;
    made->ignores_clock = cut->ignores_clock;
    if (time->recording != SLM_NO_COLUMN)
        SLM_TRY(copy_name(cut->table, time->recording, memory, &made->recording_column, ctx));
    if (!time->clock.times)
        return SLIMELM_OK;
    made->clock_step = cut->step;
    return copy_name(cut->table, time->clock.column, memory, &source->clock, ctx);
}

slimelm_status slm_windows_table(slm_cut *cut, const slm_placing *p, slimelm_table **out,
                                 slm_windows **windows, slm_ctx *ctx)
{
    slm_arena *memory;
    SLM_TRY(slm_table_take(cut->table, (slm_rows){p->row, 0, p->count}, cut->rename, out, ctx));
    SLM_TRY(slm_table_add_runs(*out, cut->channels, cut->length, windows, &memory, ctx));
    slm_windows *made = *windows;
    memcpy(made->column, cut->columns, cut->channels * sizeof *made->column);
    memcpy(made->start, p->start, p->count * sizeof *made->start);
    SLM_COPY(ctx, memory, made->stretch, p->stretch, p->count);
    SLM_NEW(ctx, memory, made->recording, p->count);
    made->own.end = SIZE_MAX;
    SLM_TRY(add_source(cut, memory, made, ctx));
    return add_places(cut, p, *out, made->recording, ctx);
}

slimelm_status slm_cut_block(slm_cut *cut, slimelm_table **out, slm_windows **windows, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    job j = {.memory = &scratch};
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    if (!cut->samples.values)
        SLM_TRY(slm_cut_samples(cut, ctx));
    SLM_TRY(fill_missing(cut, &j, ctx));
    SLM_TRY(place_windows(cut, &j, ctx));
    if (!j.placed.count)
        return SLIMELM_OK;
    SLM_TRY(slm_windows_table(cut, &j.placed, &table, windows, ctx));
    SLM_TRY(add_samples(cut, &j, &table->memory, *windows, ctx));
    SLM_TRY(slm_table_summarise_runs(table, *windows, ctx));
    (*windows)->own.first = cut->samples.resume;
    (*windows)->own.end = cut->more ? cut->handed : cut->samples.count;
    (*windows)->continues = cut->from.continues && j.placed.stretch[0] == cut->samples.resumed;
    *out = table;
    table = NULL;
    return SLIMELM_OK;
}

slimelm_status slm_cut_conclude(const slm_cut *cut, slm_ctx *ctx)
{
    if (!cut->mending.windows)
        return refuse(cut, ctx);
    note_all(cut, ctx);
    return SLIMELM_OK;
}

slimelm_status slm_cut_windows(slm_cut *cut, slimelm_table **out, slm_windows **windows,
                               slm_ctx *ctx)
{
    SLM_TRY(slm_cut_block(cut, out, windows, ctx));
    return slm_cut_conclude(cut, ctx);
}
