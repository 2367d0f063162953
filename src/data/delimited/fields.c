#include "data/delimited/fields.h"

#include "data/table/cell.h"

static const char *skip_padding(slm_dialect d, const char *p)
{
    while (*p == ' ' || (*p == '\t' && d.delimiter != '\t'))
        p++;
    return p;
}

static bool ends_field(slm_dialect d, const char *p)
{
    if (d.delimiter == ' ' && (*p == ' ' || *p == '\t'))
        return true;
    p = skip_padding(d, p);
    return *p == d.delimiter || *p == '\n' || !*p;
}

/* A doubled quote, or a backslash before a quote that does not close the field. */
static bool is_escape(slm_dialect d, const char *p)
{
    if (p[1] != d.quote || *p != '\\')
        return p[1] == d.quote && *p == d.quote;
    return p[2] == d.quote ? ends_field(d, p + 3) : !ends_field(d, p + 2);
}

/* From after an opening quote to the closing one, or to the NUL. NULL if the quote is unclosed. A
 * quote that ends no field is taken as part of the text, but only within one line: across lines
 * that would join rows without a word. */
static const char *find_closing(slm_dialect d, const char *p, slm_field *out)
{
    for (bool loose = false; *p; p++) {
        if (*p == '\n') {
            out->breaks++;
        } else if (is_escape(d, p)) {
            out->escaped = true;
            p++;
        } else if (*p == d.quote) {
            if (ends_field(d, p + 1))
                return p;
            loose = true;
        }
        if (loose && out->breaks)
            return NULL;
    }
    return p;
}

/* A field such as `"6" pipe`, whose quotes are closed within it and so are only text. */
static bool has_inner_quotes(slm_dialect d, const char *p)
{
    size_t quotes = 0;
    const char *last = p;
    for (; *p && *p != '\n' && *p != d.delimiter; p++) {
        quotes += *p == d.quote;
        if (*p == '\\' || (*p == d.quote && p[1] == d.quote))
            return false;
        if (*p != ' ' && *p != '\t')
            last = p;
    }
    return quotes % 2 == 0 && *last != d.quote && d.delimiter != ' ';
}

slm_field_end slm_next_field(slm_dialect dialect, const char **at, slm_field *out)
{
    const char *p = skip_padding(dialect, *at);
    p += dialect.opener && *p == dialect.opener;
    /* ="007" is how text is kept from a spreadsheet's guesses. */
    p += *p == '=' && p[1] == '"' && dialect.quote == '"';
    *out = (slm_field){.text = p};
    out->quoted = *p == dialect.quote && *p != '\n' && !has_inner_quotes(dialect, p);
    if (out->quoted) {
        p = find_closing(dialect, ++out->text, out);
        if (!p || !*p)
            return p ? SLM_FIELD_CUT : SLM_FIELD_UNCLOSED;
        out->length = (size_t)(p++ - out->text);
    } else {
        char other = dialect.delimiter == ' ' ? '\t' : '\n';
        while (*p != dialect.delimiter && *p != '\n' && *p != other && *p)
            p++;
        out->length = (size_t)(p - out->text);
    }
    slm_trim(&out->text, &out->length);
    p = skip_padding(dialect, p);
    if (dialect.closer && *p == '\n' && !out->quoted && out->length &&
        out->text[out->length - 1] == dialect.closer) {
        out->length--;
        slm_trim(&out->text, &out->length);
    }
    if (!*p)
        return SLM_FIELD_CUT;
    *at = p + (*p == '\n' || dialect.delimiter != ' ');
    return *p == '\n' ? SLM_FIELD_LAST : SLM_FIELD_MORE;
}

void slm_field_unescape(slm_dialect dialect, slm_field *field, slm_text *scratch)
{
    scratch->length = 0;
    slm_text_append(scratch, field->text, field->length);
    if (scratch->failed)
        return;
    char *out = scratch->data;
    for (const char *p = out; *p; p++) {
        bool backslashed = *p == '\\' && p[1] == dialect.quote && p[2] != dialect.quote;
        p += backslashed || (*p == dialect.quote && p[1] == dialect.quote);
        *out++ = *p;
    }
    *out = '\0';
    field->text = scratch->data;
    field->length = (size_t)(out - scratch->data);
}

slm_row_shape slm_pass_row(slm_dialect dialect, const char **at)
{
    slm_row_shape row = {.end = SLM_FIELD_MORE};
    while (row.end == SLM_FIELD_MORE) {
        slm_field field;
        row.end = slm_next_field(dialect, at, &field);
        row.fields++;
        row.filled = field.length ? row.fields : row.filled;
        row.breaks += field.breaks;
    }
    return row;
}
