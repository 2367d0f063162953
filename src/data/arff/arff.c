/* Weka's ARFF, dense and sparse. A sparse row's unlisted cells are 0, or an attribute's first
 * nominal value. */
#include "data/table/reader.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    slm_index values;    /* none unless it is nominal */
    const char *pattern; /* of a date, or NULL */
} attribute;

typedef struct {
    attribute *attributes;
    size_t capacity;
} reader;

typedef struct {
    const char *at;
    slm_text *word; /* the last one read, without quotes */
    bool quoted;
} scanner;

static char peek(scanner *s)
{
    s->at += strspn(s->at, " \t");
    if (*s->at == '%')
        return '\n';
    return *s->at;
}

static bool accept(scanner *s, char sign)
{
    bool found = peek(s) == sign;
    s->at += found;
    return found;
}

static bool accept_keyword(scanner *s, const char *keyword)
{
    peek(s);
    size_t length = strlen(keyword);
    bool found = strncasecmp(s->at, keyword, length) == 0 && strchr(" \t\n%'\"[(", s->at[length]);
    s->at += found ? length : 0;
    return found;
}

static slimelm_status read_quoted(scanner *s, slm_ctx *ctx)
{
    char quote = *s->at++;
    for (; *s->at != quote; s->at++) {
        char c = *s->at;
        if (c == '\n')
            return slm_fail(ctx, SLIMELM_EDATA, "a quote is never closed");
        if (c == '\\' && s->at[1] != '\n') {
            c = *++s->at;
            c = (char)(c == 'n' ? '\n' : c == 't' ? '\t' : c == 'r' ? '\r' : c);
        }
        slm_text_append(s->word, &c, 1);
    }
    s->at++;
    return SLIMELM_OK;
}

/* Reads a quoted word, or else up to one of `stops`. */
static slimelm_status read_word(scanner *s, const char *stops, slm_ctx *ctx)
{
    s->quoted = peek(s) == '\'' || peek(s) == '"';
    const char *text = s->at;
    size_t length = s->quoted ? 0 : strcspn(text, stops);
    s->at += length;
    slm_trim(&text, &length);
    s->word->length = 0;
    slm_text_append(s->word, text, length);
    if (s->quoted)
        SLM_TRY(read_quoted(s, ctx));
    if (s->word->length > SLM_MAX_CELL_BYTES)
        return slm_fail(ctx, SLIMELM_ELIMIT, "a value is past the limit of %d MiB",
                        SLM_MAX_CELL_BYTES >> 20);
    return s->word->failed ? slm_no_memory(ctx) : SLIMELM_OK;
}

/* Weka takes spaces for commas. Other programs leave values with spaces unquoted, so spaces
 * separate only on a line with too few commas. */
static size_t count_commas(const scanner *s)
{
    size_t commas = 0;
    char quote = '\0';
    for (const char *p = s->at; *p != '\n' && (quote || *p != '%'); p++) {
        if (*p == quote || (!quote && strchr("'\"", *p) && (p == s->at || strchr(", \t{", p[-1]))))
            quote = (char)(*p ^ quote);
        commas += *p == ',' && !quote;
        p += *p == '\\' && p[1] != '\n';
    }
    return commas;
}

static bool recognise(const slm_source *source, slm_ctx *ctx)
{
    (void)ctx;
    /* A few lines of other text may come first, and get a message about ARFF. */
    scanner s = {.at = source->text};
    for (size_t others = 0; *s.at && others < 20; s.at += *s.at == '\n') {
        if (accept_keyword(&s, "@relation") || accept_keyword(&s, "@attribute"))
            return true;
        others += peek(&s) != '\n';
        s.at += strcspn(s.at, "\n");
    }
    return false;
}

static slimelm_status read_nominal(slm_stream *stream, scanner *s, slm_style *style, slm_ctx *ctx)
{
    reader *r = stream->state;
    slm_index *values = &r->attributes[stream->shape->count - 1].values;
    const char *start = s->at, *stops = count_commas(s) ? ",}\n" : ", \t}\n";
    style->content = SLM_WORDS;
    style->nominal = true;
    while (!accept(s, '}')) {
        if (peek(s) == '\n')
            return slm_fail(ctx, SLIMELM_EDATA, "the list of values has no closing brace");
        SLM_TRY(read_word(s, stops, ctx));
        if (!values->count)
            style->unlisted =
                slm_cell_read(stream->shape->stores, s->word->data, s->word->length, "");
        if (slm_index_add(values, &stream->memory, s->word->data) == SIZE_MAX)
            return slm_no_memory(ctx);
        accept(s, ',');
        if (peek(s) == '}' && !strchr(stops, ' ')) { /* {a b,c} may also list three values */
            stops = ", \t}\n";
            s->at = start;
        }
    }
    return SLIMELM_OK;
}

static slimelm_status read_attribute(slm_stream *stream, scanner *s, slm_ctx *ctx)
{
    reader *r = stream->state;
    slimelm_table *shape = stream->shape;
    if (shape->count == r->capacity) {
        attribute *values;
        r->capacity = 2 * r->capacity + 16;
        SLM_NEW(ctx, &stream->memory, values, r->capacity);
        for (size_t j = 0; j < shape->count; j++)
            values[j] = r->attributes[j];
        r->attributes = values;
    }
    SLM_TRY(read_word(s, " \t{\n", ctx));
    SLM_TRY(slm_table_add_column(shape, s->word->data, false, ctx));
    slm_style *style = &shape->columns[shape->count - 1].style;
    style->decimal = SLM_DECIMAL_POINT;
    if (accept(s, '{'))
        return read_nominal(stream, s, style, ctx);
    if (accept_keyword(s, "numeric") || accept_keyword(s, "real") || accept_keyword(s, "integer")) {
        style->content = SLM_NUMBERS;
    } else if (accept_keyword(s, "string")) {
        style->content = SLM_WORDS;
        style->unlisted = SLM_CELL_EMPTY;
    } else if (accept_keyword(s, "date")) {
        style->content = SLM_DATES;
        style->unlisted = SLM_CELL_EMPTY;
        style->date_order = SLM_MONTH_FIRST;
        SLM_TRY(read_word(s, "%\n", ctx));
        if (s->word->length)
            SLM_COPY(ctx, &stream->memory, r->attributes[shape->count - 1].pattern, s->word->data,
                     s->word->length + 1);
    } else {
        return slm_fail(ctx, SLIMELM_EDATA,
                        "attribute '%.80s' is not numeric, nominal, string or date, and no other "
                        "type is supported",
                        s->word->data);
    }
    return SLIMELM_OK;
}

static slimelm_status read_declaration(slm_stream *stream, bool *done, slm_ctx *ctx)
{
    SLM_TEXT(word);
    scanner s = {.at = stream->source.text, .word = &word};
    if (accept_keyword(&s, "@attribute"))
        return read_attribute(stream, &s, ctx);
    *done = accept_keyword(&s, "@data");
    if (*done && !stream->shape->count)
        return slm_fail(ctx, SLIMELM_EDATA, "no @attribute comes before @data");
    if (*done ? peek(&s) != '\n' : peek(&s) != '@')
        return slm_fail(ctx, SLIMELM_EDATA, "expected @attribute, or @data on a line of its own");
    return SLIMELM_OK;
}

static slimelm_status open_arff(slm_stream *stream, slm_ctx *ctx)
{
    slm_source *source = &stream->source;
    reader *r;
    SLM_NEW(ctx, &stream->memory, r, 1);
    stream->state = r;
    stream->shape->named = true;
    size_t length;
    for (bool done = false; !done; slm_source_skip(source, length, 1)) {
        SLM_TRY(slm_next_line(source, '%', &length, ctx));
        if (!length)
            return slm_fail(ctx, SLIMELM_EDATA, "%s has no @data line", source->name);
        SLM_TRY(slm_explain(ctx, read_declaration(stream, &done, ctx), "%.200s, line %zu",
                            source->name, source->line));
    }
    SLM_TRY(slm_next_line(source, '%', &length, ctx));
    bool sparse = source->text[strspn(source->text, " \t")] == '{';
    for (size_t j = 0; j < stream->shape->count; j++)
        stream->shape->columns[j].sparse = sparse;
    return slm_table_check_memory(stream->shape, 0, ctx);
}

static slimelm_status store(const reader *r, const scanner *s, slimelm_table *table, size_t column,
                            slm_ctx *ctx)
{
    const slm_style *style = &table->columns[column].style;
    const char *missing = ctx->call->options->missing, *text = s->word->data;
    if (!missing && style->content == SLM_WORDS)
        missing = "";
    slm_cell cell = !s->quoted && strcmp(text, "?") == 0
                        ? SLM_CELL_EMPTY
                        : slm_cell_read(table->stores, text, s->word->length, missing);
    const char *pattern = r->attributes[column].pattern;
    if (pattern && slm_cell_kind_of(cell) > SLM_CELL_NOTHING) {
        double days = 0;
        slm_cell_kind kind = slm_parse_date_as(pattern, text, &days);
        /* Files that declare ISO 8601 often leave out the time. */
        if (kind != SLM_CELL_TEXT || strncmp(pattern, "yyyy-MM-dd", 10) != 0)
            cell = slm_cell_make(table->stores, text, s->word->length, kind, days);
    }
    if (style->nominal && slm_cell_kind_of(cell) != SLM_CELL_MISSING &&
        slm_index_find(&r->attributes[column].values, text) == SIZE_MAX)
        return slm_fail(ctx, SLIMELM_EDATA, "'%.60s' is not a declared value of attribute '%.80s'",
                        text, slm_column_name(table, column));
    if (table->columns[column].sparse)
        return slm_column_append(table, column, cell, ctx);
    table->columns[column].cells[table->rows] = cell;
    return SLIMELM_OK;
}

static slimelm_status read_sparse(const reader *r, scanner *s, slimelm_table *table, slm_ctx *ctx)
{
    for (size_t j = 0; !table->columns[0].sparse && j < table->count; j++)
        table->columns[j].cells[table->rows] = table->columns[j].style.unlisted;
    bool commas = count_commas(s) > 0;
    for (size_t least = 0; !accept(s, '}'); accept(s, ',')) {
        if (!slm_is_digit(peek(s)))
            return slm_fail(ctx, SLIMELM_EDATA, "expected an index or a closing brace");
        char *end;
        size_t column = strtoul(s->at, &end, 10);
        s->at = end;
        if (column < least || column >= table->count)
            return slm_fail(ctx, SLIMELM_EDATA,
                            "index %zu is out of place: indices rise from 0 to %zu", column,
                            table->count - 1);
        if (*s->at != ' ' && *s->at != '\t')
            return slm_fail(ctx, SLIMELM_EDATA, "index %zu has no value", column);
        bool number = table->columns[column].style.content == SLM_NUMBERS;
        SLM_TRY(read_word(s, commas && !number ? ",}\n" : ", \t}\n", ctx));
        SLM_TRY(store(r, s, table, column, ctx));
        least = column + 1;
    }
    return SLIMELM_OK;
}

static slimelm_status read_dense(const reader *r, scanner *s, slimelm_table *table, slm_ctx *ctx)
{
    bool commas = count_commas(s) + 1 >= table->count;
    for (size_t j = 0; j < table->count; j++) {
        bool separated = j && accept(s, ',');
        if (peek(s) == '\n' && !separated)
            return slm_fail(ctx, SLIMELM_EDATA,
                            "the row has %zu value%s, but there are %zu attributes", j,
                            j == 1 ? "" : "s", table->count);
        SLM_TRY(read_word(s, commas ? ",%\n" : ", \t%\n", ctx));
        SLM_TRY(store(r, s, table, j, ctx));
    }
    return SLIMELM_OK;
}

static slimelm_status read_row(slm_stream *stream, slimelm_table *table, slm_ctx *ctx)
{
    SLM_TEXT(word);
    scanner s = {.at = stream->source.text, .word = &word};
    SLM_TRY((accept(&s, '{') ? read_sparse : read_dense)(stream->state, &s, table, ctx));
    accept(&s, ',');
    if (peek(&s) == '{')
        return slm_fail(ctx, SLIMELM_EDATA,
                        "weights in braces are not supported; put them in an "
                        "attribute, and name it with --weights");
    if (peek(&s) != '\n')
        return slm_fail(ctx, SLIMELM_EDATA, "the row has more values than the %zu attributes",
                        table->count);
    return SLIMELM_OK;
}

const slm_format slm_format_arff = {
    .name = "arff",
    .options = {SLM_OPT(input_format), SLM_OPT(encoding), SLM_OPT(missing), SLM_OPT(date_order),
                SLM_OPT(bad_rows)},
    .recognise = recognise,
    .open = open_arff,
    .read = slm_read_lines,
    .read_row = read_row,
    .comment = '%',
};
