/* LIBSVM text: "label index:value index:value ...". Index I is the column xI whatever the base, so
 * that a model, which finds its columns by name, cannot read a file shifted by one. */
#include "data/table/reader.h"

#include <stdio.h>
#include <string.h>

enum { SAMPLE_LINES = 20 };

/* Moves to the next word of a line and returns its length, or 0 at the end or at a comment. */
static size_t next_word(const char **at)
{
    while (**at == ' ' || **at == '\t')
        ++*at;
    const char *end = *at;
    while (*end && *end != ' ' && *end != '\t' && *end != '\n' && *end != '#')
        end++;
    return (size_t)(end - *at);
}

/* Reads "index:" and returns what follows, or NULL. A huge index comes out as merely too large. */
static const char *read_index(const char *word, size_t *index)
{
    const char *p = word;
    for (*index = 0; slm_is_digit(*p); p++)
        *index = slm_min(*index * 10 + (size_t)(*p - '0'), SLM_MAX_COLUMNS);
    return p > word && *p == ':' ? p + 1 : NULL;
}

static bool is_pair(const char *word, size_t length)
{
    size_t index;
    double value;
    const char *text = read_index(word, &index);
    if (!text || (*word == '0' && word[1] != ':'))
        return false;
    length -= (size_t)(text - word);
    return !memchr(text, ',', length) && slm_parse_number(text, length, &value) != SLM_CELL_TEXT;
}

static bool recognise(const slm_source *source, slm_ctx *ctx)
{
    size_t pairs = 0, times = 0, firsts = 0, others = 0, lines = 0;
    double days;
    for (const char *p = source->text; *p && lines < SAMPLE_LINES;) {
        size_t length = next_word(&p);
        lines += length > 0;

        if (length && !is_pair(p, length)) {
            bool listed = strcspn(p, ",;|:\"\n") < length && strspn(p, "0123456789,") < length;
            if (listed || slm_parse_date(p, length, true, &days) != SLM_CELL_TEXT)
                return false;
            p += length;
        }
        for (; (length = next_word(&p)) > 0; p += length) {
            pairs += is_pair(p, length);
            times += slm_parse_date(p, length, true, &days) != SLM_CELL_TEXT;
            firsts += strncmp(p, "1:", 2) == 0 && p[2] != '0';
            others += !is_pair(p, length) && strncmp(p, "qid:", 4) != 0;
        }
        p += strcspn(p, "\n");
        p += *p == '\n';
    }
    bool paired = pairs > 2 * others || (pairs > others && lines == 1);
    if (!paired || times < pairs || times != lines || SLM_GIVEN(ctx->call->options, delimiter))
        return paired;
    /* Times of day would hardly all lie between 1:10 and 1:59. */
    paired = firsts == lines;
    slm_note(ctx,
             "%s: its cells could be times or index:value pairs, and were read as %s "
             "(--input-format %s reads them the other way)",
             source->name, paired ? "pairs" : "times", paired ? "delimited" : "libsvm");
    return paired;
}

static slimelm_status open_libsvm(slm_stream *stream, slm_ctx *ctx)
{
    slimelm_table *shape = stream->shape;
    shape->named = shape->origin.indexed = true;
    shape->origin.index_base = ctx->call->options->index_base != 0;
    SLM_TRY(slm_table_add_column(shape, "label", false, ctx));
    shape->columns[0].style.decimal = SLM_DECIMAL_POINT;
    return SLIMELM_OK;
}

static slimelm_status widen(slimelm_table *table, size_t columns, slm_ctx *ctx)
{
    while (table->count < columns) {
        char name[32];
        snprintf(name, sizeof name, "x%zu", table->count - 1 + table->origin.index_base);
        SLM_TRY(slm_table_add_column(table, name, true, ctx));
        slm_style *style = &table->columns[table->count - 1].style;
        style->content = SLM_NUMBERS;
        style->decimal = SLM_DECIMAL_POINT;
    }
    return SLIMELM_OK;
}

/* Index 0 has turned up: puts x0 before the other inputs. */
static slimelm_status rebase(slimelm_table *table, slm_ctx *ctx)
{
    SLM_TRY(widen(table, table->count + 1, ctx));
    slm_column empty = table->columns[table->count - 1];
    memmove(table->columns + 2, table->columns + 1, (table->count - 2) * sizeof empty);
    table->columns[1] = empty;
    table->origin.index_base = 0;
    slm_index old = table->names;
    table->names = (slm_index){0};
    for (size_t j = 0; j < table->count; j++)
        if (slm_index_add(&table->names, &table->memory, j == 1 ? "x0" : old.text[j ? j - 1 : 0]) ==
            SIZE_MAX)
            return slm_no_memory(ctx);
    return SLIMELM_OK;
}

static slimelm_status add_entry(slm_stream *stream, slimelm_table *table, size_t index,
                                const char *text, size_t length, slm_ctx *ctx)
{
    const slimelm_options *options = ctx->call->options;
    if (index + 2 > SLM_MAX_COLUMNS)
        return slm_fail(ctx, SLIMELM_ELIMIT, "an index is past the limit of %d columns",
                        SLM_MAX_COLUMNS);
    if (index < table->origin.index_base) {
        stream->advised = stream->batches || SLM_GIVEN(options, index_base);
        if (stream->advised)
            return slm_fail(ctx, SLIMELM_EDATA,
                            "there is an index 0, but indices were taken to "
                            "start at 1; give --index-base 0");
        SLM_TRY(rebase(table, ctx));
    }
    slm_cell cell = slm_cell_read(table->stores, text, length, options->missing);
    slm_cell_kind kind = slm_cell_kind_of(cell);
    if (!length || (kind != SLM_CELL_MISSING && !slm_kind_is_number(kind)) ||
        memchr(text, ',', length))
        return slm_fail(ctx, SLIMELM_EDATA, "the value '%.*s' of index %zu is not a number",
                        (int)slm_min(length, 60), text, index);
    size_t column = index + 1 - table->origin.index_base;
    SLM_TRY(widen(table, column + 1, ctx));
    return slm_column_append(table, column, cell, ctx);
}

static slimelm_status read_row(slm_stream *stream, slimelm_table *table, slm_ctx *ctx)
{
    const char *p = stream->source.text;
    size_t length = next_word(&p), index, least = 0;
    if (memchr(p, ':', length))
        length = 0;
    if (memchr(p, ',', length))
        return slm_fail(ctx, SLIMELM_EDATA,
                        "the row has several labels ('%.*s'), and only one is supported",
                        (int)slm_min(length, 60), p);
    table->columns[0].cells[table->rows] =
        slm_cell_read(table->stores, p, length, ctx->call->options->missing);
    for (p += length; (length = next_word(&p)) > 0; p += length) {
        const char *value = read_index(p, &index);
        if (!value && !least && strncmp(p, "qid:", 4) == 0)
            continue;
        if (!value)
            return slm_fail(ctx, SLIMELM_EDATA, "'%.*s' is not INDEX:VALUE",
                            (int)slm_min(length, 60), p);
        if (index < least)
            return slm_fail(ctx, SLIMELM_EDATA,
                            "index %zu follows index %zu, but indices must rise", index, least - 1);
        SLM_TRY(add_entry(stream, table, index, value, length - (size_t)(value - p), ctx));
        least = index + 1;
    }
    return SLIMELM_OK;
}

const slm_format slm_format_libsvm = {
    .name = "libsvm",
    .options = {SLM_OPT(input_format), SLM_OPT(encoding), SLM_OPT(missing), SLM_OPT(index_base),
                SLM_OPT(bad_rows)},
    .recognise = recognise,
    .open = open_libsvm,
    .read = slm_read_lines,
    .read_row = read_row,
    .comment = '#',
};
