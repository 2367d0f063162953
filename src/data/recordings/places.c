#include "data/recordings/places.h"

#include "base/text.h"
#include "data/recordings/provenance.h"
#include "data/recordings/sound_list.h"
#include "data/recordings/timeline.h"

#include <math.h>
#include <string.h>

/* Finds a row's recording, or adds it. `cell` is that of --recording, or NULL. */
static slimelm_status find_recording(slm_recording_survey *s, slm_new_rows rows, size_t row,
                                     const char *cell, size_t *out, slm_ctx *ctx)
{
    SLM_TEXT(key);
    const char *file;
    size_t count = s->keys.count;
    slm_text_printf(&key, "%zu %s", rows.file + slm_file_of_row(rows.table, row, &file),
                    cell ? cell : "");
    if (key.failed || (*out = slm_index_add(&s->keys, &s->memory, key.data)) == SIZE_MAX)
        return slm_no_memory(ctx);
    if (*out < count)
        return SLIMELM_OK;
    if (count == s->room) {
        const slm_surveyed *earlier = s->recordings;
        SLM_NEW(ctx, &s->memory, s->recordings, s->room = 2 * count + 1);
        for (size_t r = 0; r < count; r++)
            s->recordings[r] = earlier[r];
    }
    s->recordings[count] = (slm_surveyed){slm_strdup(&s->memory, cell ? cell : file),
                                          .rate = slm_rate_of_row(rows.table, row),
                                          .first = INFINITY, .last = -INFINITY};
    return s->recordings[count].name ? SLIMELM_OK : slm_no_memory(ctx);
}

static slimelm_status find_recordings(slm_recording_survey *s, slm_new_rows rows, size_t column,
                                      size_t *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_rows all = slm_all_rows(rows.table);
    slm_levels names = {0};
    struct {
        size_t file, recording; /* the first counts from 1 */
    } * latest;
    if (s->by_column)
        SLM_TRY(slm_column_levels(rows.table, column, all, &scratch, &names, ctx));
    SLM_NEW(ctx, &scratch, latest, names.count + 1);
    for (size_t i = 0; i < all.count; i++) {
        const char *name;
        int32_t code = names.code ? names.code[i] : -1;
        size_t file = slm_file_of_row(rows.table, i, &name) + 1;
        if (latest[code + 1].file != file)
            SLM_TRY(find_recording(s, rows, i, code >= 0 ? names.text[code] : NULL,
                                   &latest[code + 1].recording, ctx));
        latest[code + 1].file = file;
        out[i] = latest[code + 1].recording;
    }
    return SLIMELM_OK;
}

/* The first table gives the clock, which any others must share. */
static slimelm_status keep_clock(slm_recording_survey *s, const slm_timeline *time, bool first,
                                 slm_ctx *ctx)
{
    const char *name = time->clock.times ? slm_column_name(time->table, time->clock.column) : NULL;
    s->disordered |= time->copy != NULL;
    if (!first) {
        s->disordered |= name && s->clock
                             ? strcmp(name, s->clock) != 0 || time->clock.unit != s->unit
                             : name || s->clock;
        return SLIMELM_OK;
    }
    s->rate = time->rate;
    s->step = time->step;
    s->seconds = time->unit;
    s->unit = time->clock.unit;
    if (name)
        SLM_COPY(ctx, &s->memory, s->clock, name, strlen(name) + 1);
    return SLIMELM_OK;
}

/* A clock that has wrapped reads less in a later block, by as much as the row that they share
 * shows.
 */
static void add_readings(slm_recording_survey *s, slm_new_rows rows, const slm_timeline *time,
                         slm_row_places *out)
{
    const double *times = time->clock.times;
    size_t count = time->order.count;
    double shift = rows.first ? s->latest - times[rows.first - 1] : 0;
    for (size_t i = rows.first; i < count; i++) {
        size_t row = slm_row(time->order, i);
        slm_surveyed *r = &s->recordings[out->recording[row]];
        bool goes_on = i && out->recording[slm_row(time->order, i - 1)] == out->recording[row];
        shift = goes_on && (!time->opens[i] || times[i] >= times[i - 1]) ? shift : 0;
        s->latest = out->reading[row] = times[i] + shift;
        if (s->latest < r->last && !r->restart && !(time->interleaved && !s->by_column))
            r->restart = slm_line_of_row(rows.table, row);
        r->first = fmin(r->first, s->latest);
        r->last = fmax(r->last, s->latest);
    }
}

slimelm_status slm_place_rows(slm_recording_survey *s, slm_new_rows rows, slm_arena *arena,
                              slm_row_places *out, slm_ctx *ctx)
{
    SLM_SCOPED(slm_timeline, time, slm_timeline_free);
    const slimelm_table *table = rows.table;
    size_t count = slimelm_table_rows(table);
    bool first = !s->keys.count;
    slm_ctx silent = {.call = ctx->call};
    slm_column_use *uses;
    SLM_NEW(ctx, arena, uses, slm_table_columns(table));
    for (size_t c = 0; c < slm_table_columns(table); c++)
        if (c >= rows.columns || slm_column_is_listed(table, c, s->use) ||
            slm_column_is_listed(table, c, s->ignore))
            uses[c] = SLM_COLUMN_SETTLED;
    slm_timing timing = {.clock = SLM_NO_COLUMN, .uses = uses, .known = s->known, .rate = s->rate};
    s->by_column = s->option && slm_column_lookup(table, "recording", s->option, &timing.recording,
                                                  &silent) == SLIMELM_OK;
    if (!s->by_column)
        timing.recording = SLM_NO_COLUMN;
    *out = (slm_row_places){0};
    SLM_NEW(ctx, arena, out->recording, count);
    SLM_NEW(ctx, arena, out->sample, count);
    SLM_TRY(find_recordings(s, rows, timing.recording, out->recording, ctx));
    SLM_TRY(slm_find_timeline(table, &timing, &time, ctx));
    SLM_TRY(keep_clock(s, &time, first, ctx));
    for (size_t i = rows.first; i < count; i++) {
        size_t row = slm_row(time.order, i);
        slm_surveyed *r = &s->recordings[out->recording[row]];
        out->sample[row] = r->passed;
        r->passed += slm_is_sound_list(table) ? slm_listed_length(table, row) : 1;
        r->samples = slm_max(r->samples, r->passed);
    }
    if (!time.clock.times)
        return SLIMELM_OK;
    SLM_NEW(ctx, arena, out->reading, count);
    add_readings(s, rows, &time, out);
    return SLIMELM_OK;
}
