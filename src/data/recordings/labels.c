#include "data/recordings/labels.h"

#include "base/options.h"
#include "base/platform/files.h"
#include "base/text.h"
#include "data/recordings/intervals.h"
#include "data/recordings/paths.h"
#include "data/recordings/sound_list.h"
#include "data/recordings/windows.h"
#include "data/table/columns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A time that is written with few digits may miss its sample by this share of a step. */
#define ROUNDING 0.02

/* As a recording's name: every recording that has no interval of its own. */
#define OTHERS "*"

/* An interval of a recording that is being read. */
typedef struct {
    size_t recording;
    slm_interval interval;
} span;

/* How rows are placed among the intervals: (reading or sample - origin) x scale. */
typedef struct {
    bool clocked, from_first;
    double scale; /* 0 if the rows cannot be placed so */
    double rate;  /* at which that scale makes samples a time, or 0 */
} ruler;

typedef slm_surveyed recording;

typedef struct slm_labeller {
    slm_arena memory;
    const char *path, *background;
    slm_interval_file file;
    slm_recording_survey survey;
    size_t span_count;
    span *spans;
    size_t *first_span; /* of each recording, and one past the last */
    ruler by;
} job;

void slm_labeller_free(slm_labeller *j)
{
    if (!j)
        return;
    slm_arena_free(&j->survey.memory);
    slm_arena_free(&j->memory);
    free(j);
}

static void release(job **j)
{
    slm_labeller_free(*j);
}

slimelm_status slm_labeller_open(const slimelm_options *options, slm_labeller **out, slm_ctx *ctx)
{
    SLM_SCOPED(job *, j, release);
    if (!(j = calloc(1, sizeof *j)))
        return slm_no_memory(ctx);
    j->path = options->labels;
    j->background = options->background ? options->background : SLM_BACKGROUND_LABEL;
    j->survey = (slm_recording_survey){.known = options->trained_columns,
                                       .option = options->recording,
                                       .use = options->use,
                                       .ignore = options->ignore,
                                       .rate = options->rate};
    SLM_TRY(slm_read_intervals(j->path, &j->memory, &j->file, ctx));
    *out = j;
    j = NULL;
    return SLIMELM_OK;
}

static int by_recording_and_start(const void *left, const void *right)
{
    const span *a = left, *b = right;
    if (a->recording != b->recording)
        return a->recording < b->recording ? -1 : 1;
    if (a->interval.start != b->interval.start)
        return a->interval.start < b->interval.start ? -1 : 1;
    return (a->interval.line > b->interval.line) - (a->interval.line < b->interval.line);
}

/* Every way to name one file gives the same key: its name up to the first dot. */
static slimelm_status key_number(job *j, slm_index *keys, const char *name, size_t *out,
                                 slm_ctx *ctx)
{
    char *key = slm_strdup(&j->memory, slm_file_name(name));
    if (key)
        key[strcspn(key, ".")] = '\0';
    *out = key ? slm_index_add(keys, &j->memory, key) : SIZE_MAX;
    return *out == SIZE_MAX ? slm_no_memory(ctx) : SLIMELM_OK;
}

static bool covers_others(const job *j)
{
    for (const slm_interval *it = j->file.intervals; it < j->file.intervals + j->file.count; it++)
        if (it->recording && strcmp(it->recording, OTHERS) == 0 &&
            slm_alike(it->label, j->background))
            return true;
    return false;
}

/* A recording that the file never names may hold events that were not labelled. */
static slimelm_status refuse_unnamed(const job *j, slm_ctx *ctx)
{
    size_t r = 0;
    while (r < j->survey.keys.count && j->first_span[r] < j->first_span[r + 1])
        r++;
    if (r == j->survey.keys.count || covers_others(j))
        return SLIMELM_OK;
    return slm_fail(ctx, SLIMELM_EDATA,
                    "%s has no interval in %.200s; label it or leave it out, or if all recordings "
                    "with none are '%.60s', add an interval of that class in the recording '" OTHERS
                    "'",
                    j->path, j->survey.recordings[r].name, j->background);
}

/* Finds each interval's recording. Those of recordings that are not being read are passed over. */
static slimelm_status find_spans(job *j, slm_ctx *ctx)
{
    const slm_interval *intervals = j->file.intervals;
    if (!intervals->recording && j->survey.keys.count > 1)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s does not say which of the %zu recordings each interval is in; add a "
                        "column with names such as '%.80s'",
                        j->path, j->survey.keys.count, j->survey.recordings->name);
    slm_index keys = {0};
    size_t *alike, *next_alike, key; /* the last and the next recording with a key, from 1 */
    SLM_NEW(ctx, &j->memory, alike, j->survey.keys.count + j->file.count);
    SLM_NEW(ctx, &j->memory, next_alike, j->survey.keys.count);
    SLM_NEW(ctx, &j->memory, j->spans, j->file.count);
    for (size_t r = 0; r < j->survey.keys.count; r++) {
        SLM_TRY(key_number(j, &keys, j->survey.recordings[r].name, &key, ctx));
        next_alike[r] = alike[key];
        alike[key] = r + 1;
    }
    for (const slm_interval *it = intervals; it < intervals + j->file.count; it++) {
        size_t found = it->recording ? 0 : 1;
        if (it->recording)
            SLM_TRY(key_number(j, &keys, it->recording, &key, ctx));
        for (size_t r = found ? 0 : alike[key]; r; r = next_alike[r - 1]) {
            const char *name = j->survey.recordings[r - 1].name;
            if (j->survey.by_column ? strcmp(it->recording, name) != 0
                                    : !slm_names_file(it->recording, name))
                continue;
            if (found)
                return slm_fail(ctx, SLIMELM_EDATA,
                                "%s, line %zu: more than one recording is called '%.80s'; %s",
                                j->path, it->line, it->recording,
                                j->survey.by_column ? "rename them" : "give more of the path");
            found = r;
        }
        if (found)
            j->spans[j->span_count++] = (span){found - 1, *it};
    }
    if (!j->span_count && !covers_others(j))
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s names none of these recordings: it has '%.80s', and they have names "
                        "such as '%.80s' (see --recording)",
                        j->path, intervals->recording, j->survey.recordings->name);
    qsort(j->spans, j->span_count, sizeof *j->spans, by_recording_and_start);
    SLM_NEW(ctx, &j->memory, j->first_span, j->survey.keys.count + 1);
    for (size_t r = 0, s = 0; r < j->survey.keys.count; r++) {
        while (s < j->span_count && j->spans[s].recording == r)
            s++;
        j->first_span[r + 1] = s;
    }
    return refuse_unnamed(j, ctx);
}

static ruler ruler_for(const job *j, slm_interval_basis basis)
{
    double unit = j->file.unit;
    if (basis == SLM_BY_SAMPLES)
        return (ruler){.scale = 1};
    if (basis == SLM_BY_CLOCK)
        return (ruler){true, false,
                       !j->survey.clock ? 0
                       : unit > 0       ? j->survey.seconds / unit
                                        : 1,
                       0};
    double seconds = j->survey.clock      ? j->survey.seconds
                     : j->survey.rate > 0 ? 1 / j->survey.rate
                                          : 0;
    return (ruler){j->survey.clock != NULL, true, seconds / (unit > 0 ? unit : 1),
                   j->survey.clock ? 0 : j->survey.rate};
}

/* A file may declare another rate than most have. */
static double scale_of(ruler by, const recording *r)
{
    return by.rate > 0 && r->rate > 0 ? by.scale * (by.rate / r->rate) : by.scale;
}

static double measure(ruler by, const recording *r, double reading, size_t sample)
{
    return scale_of(by, r) *
           (by.clocked ? reading - (by.from_first ? r->first : 0) : (double)sample);
}

static double step_of(const job *j, ruler by, const recording *r)
{
    return scale_of(by, r) * (by.clocked ? j->survey.step : 1);
}

/* The first interval that lies wholly outside its recording, or NULL. */
static const slm_interval *first_outside(const job *j, ruler by)
{
    for (const span *s = j->spans; s < j->spans + j->span_count; s++) {
        const recording *r = &j->survey.recordings[s->recording];
        if (by.scale == 0 || s->interval.end < measure(by, r, r->first, 0) - step_of(j, by, r) ||
            s->interval.start > measure(by, r, r->last, r->samples - 1) + step_of(j, by, r))
            return &s->interval;
    }
    return NULL;
}

/* Whether two rulers place some interval differently by more than a tenth of it. */
static bool disagree(const job *j, ruler a, ruler b)
{
    for (const span *s = j->spans; s < j->spans + j->span_count; s++) {
        const recording *r = &j->survey.recordings[s->recording];
        double slack = fmax(step_of(j, a, r), (s->interval.end - s->interval.start) / 10);
        if (fabs(measure(a, r, r->last, r->samples - 1) - measure(b, r, r->last, r->samples - 1)) >
            slack)
            return true;
    }
    return false;
}

/* Times are seconds from the first sample, unless only the clock's readings or counts of samples
 * fit the recordings. */
static slimelm_status choose_ruler(const job *j, ruler *out, slm_ctx *ctx)
{
    ruler elapsed = ruler_for(j, SLM_BY_ELAPSED), clock = ruler_for(j, SLM_BY_CLOCK),
          samples = ruler_for(j, SLM_BY_SAMPLES);
    *out = ruler_for(j, j->file.basis);
    if (j->file.basis == SLM_BY_GUESS) {
        bool by_samples = j->file.unit == 0 && !first_outside(j, samples);
        const slm_interval *intervals = j->file.intervals;
        for (const slm_interval *it = intervals; it < intervals + j->file.count; it++)
            by_samples &= it->start == floor(it->start) && it->end == floor(it->end);
        bool by_elapsed = !first_outside(j, elapsed), by_clock = !first_outside(j, clock);
        if (by_clock && (by_elapsed ? clock.scale == elapsed.scale && disagree(j, clock, elapsed)
                                    : by_samples && disagree(j, clock, samples)))
            return slm_fail(ctx, SLIMELM_EDATA,
                            "%s could hold readings of the recording's clock, or %s; say which by "
                            "a header, with start_clock,end_clock or start_%s,end_%s",
                            j->path, by_elapsed ? "times from its first sample" : "samples",
                            by_elapsed ? "elapsed" : "sample", by_elapsed ? "elapsed" : "sample");
        *out = by_elapsed ? elapsed : by_clock ? clock : by_samples ? samples : elapsed;
        if (!by_elapsed && (by_clock || by_samples))
            slm_note(ctx, "%s: its starts and ends were read as %s", j->path,
                     by_clock ? "the recording's clock tells the time" : "samples, from 0");
    }
    if (out->scale == 0)
        return slm_fail(ctx, SLIMELM_EDATA, "%s holds times, and %s", j->path,
                        out->from_first ? "the recordings' rate is unknown; give --rate"
                                        : "the recordings have no clock in a known unit");
    const slm_interval *outside = first_outside(j, *out);
    if (outside)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s, line %zu: the interval lies outside its recording; times are seconds "
                        "from the first sample, unless a header such as start_ms,end_ms or "
                        "start_sample,end_sample says otherwise",
                        j->path, outside->line);
    return SLIMELM_OK;
}

/* A span that lies within an earlier one takes that one's interval, so that only the last to start
 * can hold a sample. */
static slimelm_status settle_spans(job *j, ruler by, slm_ctx *ctx)
{
    for (span *s = j->spans; s < j->spans + j->span_count; s++) {
        const slm_interval *it = &s->interval;
        const slm_interval *before =
            s > j->spans && s[-1].recording == s->recording ? &s[-1].interval : NULL;
        if (before &&
            before->end > it->start + step_of(j, by, &j->survey.recordings[s->recording]) &&
            strcmp(before->label, it->label) != 0)
            return slm_fail(ctx, SLIMELM_EDATA,
                            "%s: '%.60s' on line %zu overlaps '%.60s' on line %zu, and a sample "
                            "can have only one class",
                            j->path, it->label, it->line, before->label, before->line);
        if (before && before->end > it->end && strcmp(before->label, it->label) == 0)
            s->interval = *before;
        const recording *r = &j->survey.recordings[s->recording];
        if (by.clocked && r->restart && !slm_alike(it->label, j->background))
            return slm_fail(
                ctx, SLIMELM_EDATA,
                "%s holds times, but the clock of %.200s starts again at line %zu; split "
                "it there, or count samples, with the header start_sample,end_sample",
                j->path, r->name, r->restart);
    }
    return SLIMELM_OK;
}

slimelm_status slm_labeller_survey(slm_labeller *j, slm_new_rows rows, bool *disordered,
                                   slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_row_places places;
    SLM_TRY(slm_place_rows(&j->survey, rows, &scratch, &places, ctx));
    *disordered = j->survey.disordered;
    return SLIMELM_OK;
}

slimelm_status slm_labeller_settle(slm_labeller *j, slm_ctx *ctx)
{
    if (!j->survey.keys.count)
        return SLIMELM_OK;
    for (size_t r = 0; r < j->survey.keys.count; r++)
        j->survey.recordings[r].passed = 0;
    SLM_TRY(find_spans(j, ctx));
    if (j->span_count)
        SLM_TRY(choose_ruler(j, &j->by, ctx));
    return settle_spans(j, j->by, ctx);
}

/* An interval holds its start but not its end, and at least one sample. */
static const char *label_at(const job *j, size_t number, double reading, size_t sample)
{
    const recording *r = &j->survey.recordings[number];
    size_t low = j->first_span[number];
    double step = step_of(j, j->by, r), at = measure(j->by, r, reading, sample) + ROUNDING * step;
    for (size_t high = j->first_span[number + 1]; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (j->spans[middle].interval.start <= at)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == j->first_span[number])
        return j->background;
    const slm_interval *it = &j->spans[low - 1].interval;
    return at < fmax(it->end, it->start + step) ? it->label : j->background;
}

static slm_cell cell_of(slimelm_table *table, const char *label)
{
    return slm_cell_make(table->stores, label, strlen(label), SLM_CELL_TEXT, 0);
}

static slimelm_status label_rows(const job *j, slm_new_rows rows, const slm_row_places *places,
                                 slm_ctx *ctx)
{
    slm_cell *cells = rows.table->columns[rows.columns].cells;
    const char *last = NULL;
    for (size_t i = rows.first; i < rows.table->rows; i++) {
        const char *label = label_at(j, places->recording[i],
                                     places->reading ? places->reading[i] : 0, places->sample[i]);
        cells[i] = label == last ? cells[i - 1] : cell_of(rows.table, label);
        last = label;
    }
    return slm_table_check_memory(rows.table, 0, ctx);
}

slimelm_status slm_labeller_label(slm_labeller *j, slm_new_rows rows, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_row_places places;
    size_t recordings = j->survey.keys.count;
    SLM_TRY(slm_place_rows(&j->survey, rows, &scratch, &places, ctx));
    if (j->survey.keys.count > recordings || (j->by.clocked && !places.reading))
        return slm_fail(ctx, SLIMELM_EDATA, "%s changed while it was being read", rows.table->name);
    return label_rows(j, rows, &places, ctx);
}

/* Gives a list a further row wherever the class changes within a file. */
static slimelm_status label_list(job *j, const slimelm_table *list, size_t column,
                                 const size_t *recordings, slimelm_table **out, slm_ctx *ctx)
{
    size_t most = list->rows + 2 * j->span_count, count = 0, *rows, *lines;
    const char **labels;
    SLM_NEW(ctx, &j->memory, rows, most);
    SLM_NEW(ctx, &j->memory, lines, most);
    SLM_NEW(ctx, &j->memory, labels, most);
    for (size_t i = 0; i < list->rows; i++)
        for (size_t t = 0; t < j->survey.recordings[recordings[i]].samples; t++) {
            const char *label = label_at(j, recordings[i], 0, t);
            if (t && (label == labels[count - 1] || strcmp(label, labels[count - 1]) == 0))
                continue;
            rows[count] = i;
            lines[count] = t;
            labels[count++] = label;
        }
    SLM_TRY(slm_table_reorder(list, (slm_rows){rows, 0, count}, out, ctx));
    slimelm_table *parts = *out;
    SLM_COPY(ctx, &parts->memory, parts->file_lengths, list->file_lengths, list->file_count);
    for (size_t k = 0; k < count; k++) {
        parts->lines[k] = lines[k];
        parts->columns[column].cells[k] = cell_of(parts, labels[k]);
    }
    return slm_table_check_memory(parts, 0, ctx);
}

slimelm_status slm_label_samples(slimelm_table **table, size_t column, slm_ctx *ctx)
{
    SLM_SCOPED(job *, j, release);
    slm_new_rows rows = {*table, .columns = column};
    slm_row_places places;
    SLM_TRY(slm_labeller_open(ctx->call->options, &j, ctx));
    if (!rows.table->rows)
        return SLIMELM_OK;
    SLM_TRY(slm_place_rows(&j->survey, rows, &j->memory, &places, ctx));
    SLM_TRY(slm_labeller_settle(j, ctx));
    if (!slm_is_sound_list(rows.table))
        return label_rows(j, rows, &places, ctx);
    SLM_SCOPED(slimelm_table *, list, slm_table_release);
    list = *table;
    *table = NULL;
    return label_list(j, list, column, places.recording, table, ctx);
}
