#include "data/table/stream.h"

#include "base/text.h"
#include "data/table/columns.h"
#include "data/table/reader.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { START_BYTES = 1 << 18, MOST_THREADS = 16 };

extern const slm_format slm_format_delimited, slm_format_libsvm, slm_format_arff, slm_format_xlsx,
    slm_format_sound, slm_format_edge_impulse;

#ifdef SLM_WITHOUT_XLSX
const slm_format slm_format_xlsx = {.name = "xlsx"};
#endif
#ifdef SLM_WITHOUT_SOUND
const slm_format slm_format_sound = {.name = SLM_SOUND_FORMAT};
#endif

/* In the order of --input-format, and then those that no other resembles. The last one that
 * recognises a file reads it. */
static const slm_format *const formats[] = {&slm_format_delimited, &slm_format_libsvm,
                                            &slm_format_arff,      &slm_format_xlsx,
                                            &slm_format_sound,     &slm_format_edge_impulse};

/* The format of a source that is not text, or NULL. */
static const slm_format *binary_format(const slm_source *source)
{
    return source->zip ? &slm_format_xlsx : source->sound ? &slm_format_sound : NULL;
}

/* A .ts file has lines of settings, and a colon before each class, which would read as a cell. */
static slimelm_status refuse_series(const slm_source *source, slm_ctx *ctx)
{
    for (const char *p = source->text; p && *p && strchr("#%@\n", *p);) {
        if (strncasecmp(p, "@problemName", 12) == 0 || strncasecmp(p, "@classLabel", 11) == 0 ||
            strncasecmp(p, "@targetLabel", 12) == 0)
            return slm_fail(ctx, SLIMELM_EDATA,
                            "%s is in the .ts format of aeon and sktime; in Python, give fit the X "
                            "and y from aeon.datasets.load_from_ts_file, or use the same set's "
                            ".tsv file with --window",
                            source->name);
        p = strchr(p, '\n');
        p = p ? p + 1 : NULL;
    }
    return SLIMELM_OK;
}

static slimelm_status choose_format(slm_stream *stream, slm_ctx *ctx)
{
    const slimelm_options *options = ctx->call->options;
    const slm_format *binary = binary_format(&stream->source);
    stream->format = binary ? binary : &slm_format_delimited;
    for (size_t i = 0; i < SLM_LENGTH(formats); i++) {
        bool fits = options->input_format == SLM_GUESS && !binary && formats[i]->recognise &&
                    formats[i]->recognise(&stream->source, ctx);
        if (fits || options->input_format == (int)i)
            stream->format = formats[i];
    }
    if (stream->source.zip != (stream->format == &slm_format_xlsx) ||
        stream->source.sound != (stream->format == &slm_format_sound))
        return slm_fail(ctx, SLIMELM_EDATA, "%s is not in the format %s (see --input-format)",
                        stream->source.name, stream->format->name);
    if (!stream->format->open)
        return slm_fail(ctx, SLIMELM_EDATA, "%s is %s", stream->source.name,
                        stream->source.zip
                            ? "a zip archive or workbook, and this slimelm was built without "
                              "SLIMELM_XLSX; save the sheet as CSV"
                            : "a sound file, and this slimelm was built without SLIMELM_SOUND; "
                              "save its samples as CSV, and give --rate and --front spectrum");
    /* LIBSVM is only ever guessed, so --delimiter or --quote overrides that guess. */
    if (options->input_format == SLM_GUESS && stream->format == &slm_format_libsvm &&
        (SLM_GIVEN(options, delimiter) || SLM_GIVEN(options, quote)))
        stream->format = &slm_format_delimited;
    if (options->missing && !slm_is_utf8(options->missing))
        return slm_fail(ctx, SLIMELM_EINVAL, "--missing takes UTF-8 text");
    const char *unused = slm_option_outside(options, "reading", stream->format->options);
    if (unused)
        return slm_fail(ctx, SLIMELM_EINVAL, "--%s does not apply to %s, whose format is %s",
                        unused, stream->source.name, stream->format->name);
    return SLIMELM_OK;
}

slimelm_status slm_stream_open_live(const char *path, size_t lines, slm_stream **out, slm_ctx *ctx)
{
    SLM_SCOPED(slm_stream *, stream, slm_stream_release);
    stream = calloc(1, sizeof *stream);
    path = stream ? slm_strdup(&stream->memory, path) : NULL;
    if (!path)
        return slm_no_memory(ctx);
    slm_source *source = &stream->source;
    SLM_TRY(slm_source_open(source, path, lines, ctx));
    SLM_TRY(slm_source_fill(source, START_BYTES, ctx));
    SLM_TRY(refuse_series(source, ctx));
    SLM_TRY(choose_format(stream, ctx));
    source->live &= stream->format == &slm_format_delimited;
    SLM_TRY(slm_table_new(source->name, 1, &stream->shape, ctx));
    stream->shape->origin = (slm_file_origin){.format = stream->format->name, .gzip = source->gzip};
    SLM_TRY(stream->format->open(stream, ctx));
    *out = stream;
    stream = NULL;
    return SLIMELM_OK;
}

slimelm_status slm_stream_open(const char *path, slm_stream **out, slm_ctx *ctx)
{
    return slm_stream_open_live(path, 0, out, ctx);
}

/* Keeps what this batch has settled for the next ones. */
static slimelm_status remember(slimelm_table *shape, const slimelm_table *batch, slm_ctx *ctx)
{
    for (size_t j = 0; j < shape->count; j++) {
        slm_cell unlisted = shape->columns[j].style.unlisted;
        shape->columns[j].style = batch->columns[j].style;
        shape->columns[j].style.unlisted = unlisted;
    }
    shape->origin.index_base = batch->origin.index_base;
    return slm_table_copy_columns(batch, shape, ctx);
}

static slimelm_status record_conventions(slimelm_table *table, slm_ctx *ctx)
{
    const slimelm_options *options = ctx->call->options;
    slm_conventions *said = &table->conventions;
    said->decimal = options->decimal;
    said->date_order = options->date_order;
    if (options->missing)
        SLM_COPY(ctx, &table->memory, said->missing, options->missing,
                 strlen(options->missing) + 1);
    return SLIMELM_OK;
}

/* Rows with words where numbers belong, such as a garbled line or another run's header. */
static void drop_rows_of_words(slm_stream *stream, slimelm_table *table)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->rows; i++) {
        bool bad = false;
        for (slm_column *c = table->columns; c < table->columns + table->count; c++) {
            c->cells[kept] = c->cells[i];
            bad |= c->style.has_numbers && slm_cell_kind_of(c->cells[i]) == SLM_CELL_TEXT;
        }
        table->lines[kept] = table->lines[i];
        kept += !bad;
        if (bad)
            slm_count_skipped(stream, SLM_BAD_ROWS, table->lines[i]);
    }
    table->rows = kept;
}

/* Counts the separators above each row. Several together are one. */
static slimelm_status number_parts(slm_stream *stream, slimelm_table *table, slm_ctx *ctx)
{
    slm_text *list = &stream->separators;
    if (list->failed)
        return slm_no_memory(ctx);
    if (list->length || stream->part)
        SLM_NEW(ctx, &table->memory, table->part, table->rows);
    const size_t *lines = (const void *)list->data;
    size_t count = list->length / sizeof *lines, passed = 0;
    for (size_t i = 0; table->part && i < table->rows; i++) {
        size_t before = passed;
        while (passed < count && lines[passed] < table->lines[i])
            passed++;
        stream->part += passed > before && (i || stream->has_rows);
        table->part[i] = stream->part;
    }
    stream->has_rows |= table->rows > 0;
    list->length = passed < count ? sizeof *lines : 0;
    if (list->length)
        memmove(list->data, lines + passed, sizeof *lines);
    return SLIMELM_OK;
}

static void note_skipped(const slm_stream *stream, slm_ctx *ctx)
{
    static const char *const what[] = {"rows of empty cells", "comments among the rows",
                                       "repeats of the header", "bad rows"};
    for (slm_skip why = 0; why < SLM_CUT_ROW; why++)
        if (stream->skipped[why].count)
            slm_note(ctx, "%s: %s were skipped, from line %zu (%zu in all)", stream->source.name,
                     what[why], stream->skipped[why].line, stream->skipped[why].count);
    if (stream->skipped[SLM_CUT_ROW].count)
        slm_note(ctx, "%s: the last line, %zu, is half written, and was skipped",
                 stream->source.name, stream->skipped[SLM_CUT_ROW].line);
}

slimelm_status slm_stream_next(slm_stream *stream, size_t rows, slimelm_table **out, slm_ctx *ctx)
{
    *out = NULL;
    if (stream->ended)
        return SLIMELM_OK;
    slm_ctx local = *ctx;
    local.threads = slm_min(ctx->threads, MOST_THREADS);
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    SLM_TRY(slm_table_new(stream->source.name, local.threads, &table, ctx));
    SLM_TRY(slm_table_copy_columns(stream->shape, table, ctx));
    table->origin = stream->shape->origin;
    table->named = stream->shape->named;
    const char *sheet = table->origin.sheet;
    if (sheet)
        SLM_COPY(ctx, &table->memory, table->origin.sheet, sheet, strlen(sheet) + 1);
    SLM_TRY(record_conventions(table, ctx));
    SLM_TRY(stream->format->read(stream, table, rows, &local));
    stream->ended = table->rows < rows &&
                    (!stream->source.live || (stream->source.ended && !stream->source.length));
    const char *encoding = slm_source_encoding(&stream->source);
    if (!binary_format(&stream->source))
        SLM_COPY(ctx, &table->memory, table->origin.encoding, encoding, strlen(encoding) + 1);
    if (!stream->source.sound) /* its cells are all whole numbers */
        SLM_TRY(slm_table_settle(table, ctx));
    if (ctx->call->options->bad_rows && stream->format == &slm_format_delimited)
        drop_rows_of_words(stream, table);
    SLM_TRY(number_parts(stream, table, ctx));
    if (stream->ended)
        note_skipped(stream, ctx);
    if (stream->batches++ && !table->rows && stream->ended)
        return SLIMELM_OK;
    if (!stream->ended)
        SLM_TRY(remember(stream->shape, table, ctx));
    *out = table;
    table = NULL;
    return SLIMELM_OK;
}

size_t slm_stream_columns(const slm_stream *stream)
{
    return stream->shape->count;
}

bool slm_stream_ended(const slm_stream *stream)
{
    return stream->ended;
}

double slm_stream_fraction(const slm_stream *stream)
{
    return slm_source_fraction(&stream->source);
}

bool slm_stream_is_rereadable(const slm_stream *stream)
{
    return stream->source.rereadable;
}

void slm_stream_close(slm_stream *stream)
{
    if (!stream)
        return;
    if (stream->state && stream->format->close)
        stream->format->close(stream);
    slm_source_close(&stream->source);
    slimelm_table_free(stream->shape);
    slm_text_free(&stream->separators);
    slm_arena_free(&stream->memory);
    free(stream);
}

slimelm_status slm_table_read(const char *path, slimelm_table **out, slm_ctx *ctx)
{
    SLM_SCOPED(slm_stream *, stream, slm_stream_release);
    SLM_TRY(slm_stream_open(path, &stream, ctx));
    return slm_stream_next(stream, SIZE_MAX, out, ctx);
}

slimelm_status slimelm_table_read(const char *path, const slimelm_options *options,
                                  slimelm_table **out, slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (out)
        *out = NULL;
    if (!path || !out)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "the path and the place for the table must not be NULL");
    return slm_table_read(path, out, ctx);
}
