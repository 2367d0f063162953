#include "data/recordings/cut.h"

#include "base/text.h"
#include "data/recordings/files.h"

#include <math.h>
#include <string.h>

void slm_cut_free(slm_cut *cut)
{
    slm_arena_free(&cut->memory);
}

slimelm_status slm_cut_start(const slimelm_table *table, size_t recording, slm_cut *out,
                             slm_ctx *ctx)
{
    size_t rows = slimelm_table_rows(table);
    *out = (slm_cut){.table = table, .recording = recording};
    SLM_NEW(ctx, &out->memory, out->opens, rows);
    SLM_NEW(ctx, &out->memory, out->fresh, rows);
    SLM_NEW(ctx, &out->memory, out->skip, rows);
    SLM_NEW(ctx, &out->memory, out->rename, slm_table_columns(table));
    if (recording != SIZE_MAX)
        SLM_TRY(slm_column_levels(table, recording, slm_all_rows(table), &out->memory, &out->names,
                                  ctx));
    const int32_t *code = out->names.code;
    const char *name;
    for (size_t i = 0; i < rows; i++)
        out->opens[i] = out->fresh[i] =
            !i || (code && code[i] != code[i - 1]) ||
            slm_part_of_row(table, i) != slm_part_of_row(table, i - 1) ||
            slm_file_of_row(table, i, &name) != slm_file_of_row(table, i - 1, &name);
    return SLIMELM_OK;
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

/* How often something happened, and the row where it first did. */
typedef struct {
    size_t count, first;
} tally;

static void count(tally *t, size_t row)
{
    if (!t->count++ || row < t->first)
        t->first = row;
}

typedef struct {
    slm_arena *memory;
    double *samples; /* channels x rows */
    size_t *blanks;  /* for each row, how many before it have no value at all */
    size_t *fills;   /* and how many before it lack some value */
    size_t windows, *start, *stretch, *opening;
    size_t longest;
    tally gaps, missing, brief, blank;
} job;

/* A missing sample repeats the one before it, as in a device's stream, which a new recording or a
 * gap in time resets. */
static slimelm_status read_samples(slm_cut *cut, job *j, slm_ctx *ctx)
{
    size_t rows = slimelm_table_rows(cut->table);
    bool *resets;
    SLM_COPY(ctx, &cut->memory, resets, cut->opens, rows);
    for (size_t i = 1; i < rows && cut->clock.times; i++)
        if (!cut->opens[i] && slm_clock_jumps(&cut->clock, i, cut->length)) {
            if (!cut->fresh[i])
                count(&j->gaps, i);
            resets[i] = cut->fresh[i] = true;
        }
    size_t cells = slm_times(rows, cut->channels);
    SLM_TRY(slm_require_memory(ctx, 16.0 * (double)cells, "cutting windows", "use fewer rows"));
    SLM_NEW(ctx, j->memory, j->samples, cells);
    SLM_NEW(ctx, &cut->memory, j->blanks, rows + 1);
    for (size_t c = 0; c < cut->channels; c++) {
        double *x = j->samples + c * rows;
        SLM_TRY(
            slm_column_numbers(cut->table, cut->columns[c], slm_all_rows(cut->table), x, 1, ctx));
        slm_blank_error_codes(&cut->codes[c], x, rows, 1);
        for (size_t i = 0; i < rows; i++)
            if (isnan(x[i])) {
                if (!cut->skip[i])
                    count(&j->missing, i);
                j->blanks[i + 1]++;
                x[i] = resets[i] ? NAN : x[i - 1];
            }
    }
    SLM_NEW(ctx, j->memory, j->fills, rows + 1);
    for (size_t i = 0; i < rows; i++) {
        j->fills[i + 1] = j->fills[i] + (j->blanks[i + 1] > 0);
        j->blanks[i + 1] = j->blanks[i] + (cut->channels && j->blanks[i + 1] == cut->channels);
    }
    return SLIMELM_OK;
}

static slimelm_status place_windows(slm_cut *cut, job *j, slm_ctx *ctx)
{
    size_t rows = slimelm_table_rows(cut->table), length = cut->length, opening = 0;
    size_t most = rows / slm_min(cut->hop, length) + 1;
    SLM_NEW(ctx, &cut->memory, j->start, most);
    SLM_NEW(ctx, &cut->memory, j->opening, most);
    SLM_NEW(ctx, j->memory, j->stretch, most);
    for (size_t first = 0, end; first < rows; first = end) {
        opening = cut->opens[first] ? first : opening;
        end = first + 1;
        if (cut->skip[first])
            continue;
        while (end < rows && !cut->fresh[end] && !cut->skip[end])
            end++;
        j->longest = slm_max(j->longest, end - first);
        if (end - first < length)
            count(&j->brief, first);
        for (size_t start = first; start + length <= end; start += cut->hop) {
            if (2 * (j->blanks[start + length] - j->blanks[start]) > length) {
                count(&j->blank, start);
                if (cut->training)
                    continue;
            }
            j->start[j->windows] = start;
            j->opening[j->windows] = opening;
            j->stretch[j->windows++] = first;
        }
    }
    return SLIMELM_OK;
}

static slimelm_status refuse(const slm_cut *cut, const job *j, slm_ctx *ctx)
{
    const char *name = slm_table_name(cut->table);
    if (j->blank.count)
        return slm_fail(ctx, SLIMELM_EDATA, "%s: in every window most samples are missing", name);
    if (j->gaps.count)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s has no whole window of %zu samples: the time in '%.80s' jumps %zu "
                        "times, and the longest stretch has %zu%s",
                        name, cut->length, slm_column_name(cut->table, cut->clock.column),
                        j->gaps.count, j->longest,
                        cut->training ? "; to cut across its gaps, leave that column out (--ignore)"
                                      : "");
    return slm_fail(
        ctx, SLIMELM_EDATA,
        "%s has no whole window of %zu samples: the longest recording%s has %zu%s", name,
        cut->length, cut->training && !cut->at_end ? " of one class" : "", j->longest,
        cut->training ? " (rows must be in time order; see --window and --target)" : "");
}

static void note(const slm_cut *cut, tally t, const char *one, const char *many, const char *what,
                 slm_ctx *ctx)
{
    char where[256];
    if (t.count)
        slm_note(ctx, "%zu %s %s (%s%s)", t.count, t.count == 1 ? one : many, what,
                 t.count == 1 ? "" : "first: ", slm_table_where(cut->table, t.first, where));
}

static void note_all(const slm_cut *cut, const job *j, slm_ctx *ctx)
{
    note(cut, j->gaps, "gap", "gaps", "in time, which no window crosses", ctx);
    note(cut, j->missing, "missing value", "missing values", "filled from the sample before", ctx);
    note(cut, j->brief, "recording or stretch", "recordings or stretches",
         "shorter than the window, and so left out", ctx);
    note(cut, j->blank, "window", "windows",
         cut->training ? "with most samples missing, and so left out"
                       : "with most samples missing, and so with no sound answer",
         ctx);
}

/* Adds where each window lies. A recording that comes back later in its file keeps its number. */
static slimelm_status add_places(slm_cut *cut, const job *j, slimelm_table *table,
                                 size_t *recording, slm_ctx *ctx)
{
    const char **names, *file, *last;
    double *starts;
    SLM_NEW(ctx, &cut->memory, names, j->windows);
    bool files = slm_file_of_row(cut->table, slimelm_table_rows(cut->table) - 1, &last) > 0;
    for (size_t w = 0; w < j->windows; w++) {
        size_t row = j->opening[w], number = slm_file_of_row(cut->table, row, &file);
        int32_t code = cut->names.code ? cut->names.code[row] : -1;
        recording[w] = number * (cut->names.count + 1) + (size_t)(code + 1);
        if (w && row == j->opening[w - 1]) {
            names[w] = names[w - 1];
            continue;
        }
        SLM_TEXT(name);
        slm_text_printf(&name, "%s%s%s", files || !cut->names.code ? file : "",
                        files && code >= 0 ? ": " : "", code >= 0 ? cut->names.text[code] : "");
        if (slm_part_of_row(cut->table, row))
            slm_text_printf(&name, " (%zu)", slm_part_of_row(cut->table, row) + 1);
        if (name.failed || !(names[w] = slm_strdup(&cut->memory, name.data)))
            return slm_no_memory(ctx);
    }
    SLM_TRY(slm_table_add_words(table, "window.recording", names, ctx));
    SLM_TRY(slm_table_add_values(table, "window.start", &starts, ctx));
    for (size_t w = 0; w < j->windows; w++)
        starts[w] = (double)(j->start[w] - j->opening[w]);
    return SLIMELM_OK;
}

static slimelm_status copy_name(const slimelm_table *table, size_t column, slm_arena *arena,
                                char **out, slm_ctx *ctx)
{
    *out = slm_strdup(arena, slm_column_name(table, column));
    return *out ? SLIMELM_OK : slm_no_memory(ctx);
}

slimelm_status slm_cut_windows(slm_cut *cut, slimelm_table **out, slm_windows **windows,
                               slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    job j = {.memory = &scratch};
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    SLM_TRY(read_samples(cut, &j, ctx));
    SLM_TRY(place_windows(cut, &j, ctx));
    if (!j.windows)
        return refuse(cut, &j, ctx);
    note_all(cut, &j, ctx);

    size_t rows = slimelm_table_rows(cut->table), *cells;
    SLM_NEW(ctx, &cut->memory, cells, j.windows);
    for (size_t w = 0; w < j.windows; w++)
        cells[w] = slm_cut_row(cut, j.start[w]);
    SLM_TRY(slm_table_take(cut->table, (slm_rows){cells, 0, j.windows}, cut->rename, &table, ctx));
    slm_windows *made;
    slm_arena *memory;
    SLM_TRY(slm_table_add_runs(table, cut->channels, cut->length, &made, &memory, ctx));
    memcpy(made->start, j.start, j.windows * sizeof *j.start);
    double *samples;
    SLM_COPY(ctx, memory, samples, j.samples, rows * cut->channels);
    for (size_t c = 0; c < cut->channels; c++) {
        made->column[c] = cut->columns[c];
        made->samples[c] = samples + c * rows;
    }
    SLM_TRY(slm_table_summarise_runs(table, made, ctx));
    made->hop = cut->hop;
    made->source_columns = slm_table_placed_columns(cut->table);
    made->source_named = slm_table_is_named(cut->table);
    made->rate = cut->clock.rate;
    made->clock_step = cut->clock.step;
    SLM_COPY(ctx, memory, made->stretch, j.stretch, j.windows);
    SLM_NEW(ctx, memory, made->filled, j.windows);
    for (size_t w = 0; w < j.windows; w++)
        made->filled[w] = j.fills[j.start[w] + cut->length] > j.fills[j.start[w]];
    SLM_NEW(ctx, memory, made->recording, j.windows);
    SLM_TRY(add_places(cut, &j, table, made->recording, ctx));
    if (cut->recording != SIZE_MAX)
        SLM_TRY(copy_name(cut->table, cut->recording, memory, &made->recording_column, ctx));
    if (cut->clock.times)
        SLM_TRY(copy_name(cut->table, cut->clock.column, memory, &made->clock_column, ctx));
    *windows = made;
    *out = table;
    table = NULL;
    return SLIMELM_OK;
}
