#include "data/recordings/intervals.h"

#include "base/options.h"
#include "base/text.h"
#include "data/split/name_words.h"
#include "data/table/columns.h"

#include <math.h>
#include <string.h>

#define UNNAMED_LABEL "event"

enum { SECONDS_IN_A_DAY = 86400 };

/* Columns, or SLM_NO_COLUMN. */
typedef struct {
    size_t start, end, label, recording;
    bool lasts; /* `end` is a duration */
} layout;

static bool has_word(const char *name, const char *list)
{
    slm_name_words words = slm_words_of(name);
    return slm_count_words(&words, list) > 0;
}

/* The seconds in the unit that a name states, or 0. */
static double unit_in_name(const char *name)
{
    return has_word(name, "ms,msec,millis,milliseconds")   ? 1e-3
           : has_word(name, "us,usec,micros,microseconds") ? 1e-6
           : has_word(name, "min,minutes")                 ? 60
           : has_word(name, "s,sec,secs,seconds")          ? 1
                                                           : 0;
}

static size_t column_called(const slimelm_table *table, const char *words, const layout *taken)
{
    for (size_t j = 0; table->named && j < table->count; j++)
        if (j != taken->start && j != taken->end && j != taken->recording &&
            has_word(slm_column_name(table, j), words))
            return j;
    return SLM_NO_COLUMN;
}

/* Whether the two columns from `first` could be starts and ends. */
static bool are_intervals(const slimelm_table *table, slm_rows rows, size_t first, slm_ctx *ctx)
{
    slm_ctx silent = {.call = ctx->call};
    for (size_t i = 0; i < rows.count; i++) {
        double start, end;
        slm_rows row = slm_rows_part(rows, i, 1);
        if (slm_column_numbers(table, first, row, &start, 1, &silent) != SLIMELM_OK ||
            slm_column_numbers(table, first + 1, row, &end, 1, &silent) != SLIMELM_OK ||
            !(start <= end))
            return false;
    }
    return true;
}

/* By the header; or else start, end and label, with any recording before or after them. */
static slimelm_status find_layout(const slimelm_table *table, slm_rows rows, layout *out,
                                  slm_ctx *ctx)
{
    *out = (layout){SLM_NO_COLUMN, SLM_NO_COLUMN, SLM_NO_COLUMN, SLM_NO_COLUMN, false};
    out->start = column_called(table, "start,begin,onset,from", out);
    out->end = column_called(table, "end,stop,offset,finish,to", out);
    out->lasts = out->end == SLM_NO_COLUMN;
    if (out->lasts)
        out->end = column_called(table, "duration,length", out);
    out->recording = column_called(table, "recording,file,filename,path", out);
    out->label = column_called(table, "label,class", out);
    if (out->label == SLM_NO_COLUMN)
        out->label = column_called(table, "event,type,activity,annotation,description,name", out);
    bool found = out->start != SLM_NO_COLUMN && out->end != SLM_NO_COLUMN;
    size_t *lacking = out->label == SLM_NO_COLUMN ? &out->label : &out->recording;
    size_t known = 2 + (out->label != SLM_NO_COLUMN) + (out->recording != SLM_NO_COLUMN);
    for (size_t j = 0; found && known < 4 && table->count == known + 1 && j <= known; j++)
        if (j != out->start && j != out->end && j != out->label && j != out->recording &&
            (lacking == &out->label ||
             !has_word(slm_column_name(table, j), "remark,remarks,comment,comments,note,notes")))
            *lacking = j;
    if (found && (out->label != SLM_NO_COLUMN || table->count == known))
        return SLIMELM_OK;
    bool four = table->count == 4, leads = four && are_intervals(table, rows, 1, ctx);
    if (found || table->count < 2 || table->count > 4 ||
        (leads && are_intervals(table, rows, 0, ctx) && slm_column_content(table, 3) != SLM_WORDS))
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s: cannot tell which columns are which; give them the names start, end "
                        "and label, and recording if there are several",
                        table->name);
    *out = (layout){leads, leads + 1U, table->count > 2 ? leads + 2U : SLM_NO_COLUMN,
                    !four   ? SLM_NO_COLUMN
                    : leads ? 0
                            : 3,
                    false};
    return SLIMELM_OK;
}

/* A date is in seconds since 1970, and a time such as 00:01:30.5 in seconds. */
static slimelm_status read_time(const slimelm_table *table, size_t column, size_t row, double *out,
                                slm_ctx *ctx)
{
    SLM_TRY(slm_column_numbers_or_advise(table, column, (slm_rows){NULL, row, 1}, out, 1,
                                         "; --labels takes a start, an end and a label", ctx));
    *out *= slm_column_content(table, column) == SLM_DATES ? SECONDS_IN_A_DAY : 1;
    return SLIMELM_OK;
}

static slimelm_status read_interval(const slimelm_table *table, layout columns, size_t row,
                                    slm_arena *arena, slm_interval *out, slm_ctx *ctx)
{
    char room[32], where[256];
    out->line = table->lines[row];
    SLM_TRY(read_time(table, columns.start, row, &out->start, ctx));
    SLM_TRY(read_time(table, columns.end, row, &out->end, ctx));
    out->end += columns.lasts ? out->start : 0;
    if (!(out->start <= out->end))
        return slm_fail(
            ctx, SLIMELM_EDATA, "%s: the interval %s", slm_table_where(table, row, where),
            isnan(out->start - out->end) ? "lacks its start or its end" : "ends before it starts");
    const char *text =
        columns.label == SLM_NO_COLUMN ? "" : slm_column_text(table, columns.label, row, room);
    out->label = slm_strdup(arena, *text ? text : UNNAMED_LABEL);
    if (columns.recording != SLM_NO_COLUMN &&
        !(out->recording = slm_strdup(arena, slm_column_text(table, columns.recording, row, room))))
        return slm_no_memory(ctx);
    return out->label ? SLIMELM_OK : slm_no_memory(ctx);
}

/* The options that say how the recordings are written do not describe this file. */
static slimelm_status read_plainly(const char *path, int header, slimelm_table **out, slm_ctx *ctx)
{
    const slimelm_options *given = ctx->call->options;
    slimelm_options plain = slm_default_options;
    plain.header = header;
    SLM_GIVEN(&plain, header) = header != SLM_GUESS;
    plain.memory = given->memory;
    plain.date_order = given->date_order;
    ctx->call->options = &plain;
    slimelm_status status = slm_table_read(path, out, ctx);
    ctx->call->options = given;
    return status;
}

/* A first line with a number in it is an interval, whatever lies below. */
static slimelm_status has_header(const char *path, bool *out, slm_ctx *ctx)
{
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    slm_ctx quiet = *ctx;
    quiet.quiet = true;
    SLM_TRY(read_plainly(path, SLM_GUESS, &table, &quiet));
    *out = table->named;
    for (size_t j = 0; j < table->count; j++)
        *out &= !slm_is_digit(*slm_column_name(table, j));
    return SLIMELM_OK;
}

slimelm_status slm_read_intervals(const char *path, slm_arena *arena, slm_interval_file *out,
                                  slm_ctx *ctx)
{
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    bool header = false;
    if (strcmp(path, "-") != 0)
        SLM_TRY(has_header(path, &header, ctx));
    SLM_TRY(read_plainly(path, strcmp(path, "-") != 0 ? header : SLM_GUESS, &table, ctx));
    size_t *index, count = 0;
    char room[32];
    SLM_NEW(ctx, arena, index, table->rows);
    for (size_t i = 0; i < table->rows; i++) /* Audacity puts a label's frequencies after a \ */
        if (strcmp(slm_column_text(table, 0, i, room), "\\") != 0)
            index[count++] = i;
    if (!count)
        return slm_fail(ctx, SLIMELM_EDATA, "%s holds no interval", table->name);
    layout columns;
    SLM_TRY(find_layout(table, (slm_rows){index, 0, count}, &columns, ctx));
    const char *name = slm_column_name(table, columns.start);
    *out = (slm_interval_file){.count = count, .unit = unit_in_name(name)};
    out->basis = has_word(name, "sample,samples,index,row") ? SLM_BY_SAMPLES
                 : has_word(name, "clock")                  ? SLM_BY_CLOCK
                 : has_word(name, "elapsed")                ? SLM_BY_ELAPSED
                                                            : SLM_BY_GUESS;
    if (slm_column_content(table, columns.start) == SLM_DATES)
        out->unit = 1;
    SLM_NEW(ctx, arena, out->intervals, count);
    for (size_t k = 0; k < count; k++)
        SLM_TRY(read_interval(table, columns, index[k], arena, &out->intervals[k], ctx));
    return SLIMELM_OK;
}
