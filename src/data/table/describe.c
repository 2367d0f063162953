/* How a table was understood, as JSON. */
#include "base/json.h"
#include "base/text.h"
#include "data/table/columns.h"

#include <math.h>

enum { EXAMPLES = 5, BLOCK = 256 };

static json_t *text_or_null(const char *text)
{
    return text && *text ? json_string(text) : json_null();
}

static json_t *sign_or_null(char sign)
{
    return text_or_null((char[]){sign == '\n' ? '\0' : sign, '\0'});
}

static json_t *bound(slm_content content, double value)
{
    char room[SLM_DATE_ROOM];
    return content == SLM_DATES && fabs(value) < 3e6 ? json_string(slm_format_date(value, room))
                                                     : slm_json_number(value);
}

static void describe_numbers(const slimelm_table *table, size_t column, json_t **out, slm_ctx *ctx)
{
    slm_rows rows;
    double least = INFINITY, most = -INFINITY;
    if (!slm_column_is_sparse(table, column, &rows))
        rows = slm_all_rows(table);
    if (rows.count < table->rows)
        least = most = 0;
    slimelm_error first = {0};
    size_t missing = 0, unreadable = 0;
    /* After the first cell that is no number, rows are taken one at a time to count the others. */
    for (size_t at = 0, step = BLOCK; at < rows.count;) {
        slm_ctx local = {.call = ctx->call, .err = unreadable ? NULL : &first};
        slm_rows part = slm_rows_part(rows, at, slm_min(step, rows.count - at));
        double values[BLOCK];
        if (slm_column_numbers(table, column, part, values, 1, &local) != SLIMELM_OK) {
            unreadable += step == 1;
            at += step == 1;
            step = 1;
            continue;
        }
        for (size_t i = 0; i < part.count; i++) {
            missing += isnan(values[i]) != 0;
            least = values[i] < least ? values[i] : least;
            most = values[i] > most ? values[i] : most;
        }
        at += part.count;
    }
    slm_content content = slm_column_content(table, column);
    slm_json_set(out, "missing", slm_json_count(missing));
    slm_json_set(out, "min", bound(content, least));
    slm_json_set(out, "max", bound(content, most));
    slm_json_set(out, "unreadable", slm_json_count(unreadable));
    if (unreadable)
        slm_json_set(out, "problem", json_string(first.message));
}

static slimelm_status describe_words(const slimelm_table *table, size_t column, json_t **out,
                                     slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_levels levels;
    SLM_TRY(slm_column_levels(table, column, slm_all_rows(table), &scratch, &levels, ctx));
    size_t missing = 0;
    for (size_t i = 0; i < table->rows; i++)
        missing += levels.code[i] < 0;
    slm_json_set(out, "missing", slm_json_count(missing));
    slm_json_set(out, "distinct", slm_json_count(levels.count));
    slm_json_set(out, "examples", slm_json_strings(levels.text, slm_min(levels.count, EXAMPLES)));
    return SLIMELM_OK;
}

static json_t *describe_origin(const slimelm_table *table)
{
    const slm_file_origin *o = &table->origin;
    bool comma = false;
    for (size_t j = 0; j < table->count; j++)
        comma |= table->columns[j].style.content == SLM_NUMBERS &&
                 table->columns[j].style.decimal == SLM_DECIMAL_COMMA;
    json_t *out = json_object();
    slm_json_set(&out, "format", text_or_null(o->format));
    slm_json_set(&out, "gzip", json_boolean(o->gzip));
    slm_json_set(&out, "encoding", text_or_null(o->encoding));
    slm_json_set(&out, "delimiter", sign_or_null(o->delimiter));
    slm_json_set(&out, "quote", sign_or_null(o->quote));
    slm_json_set(&out, "decimal", json_string(comma ? "comma" : "point"));
    slm_json_set(&out, "header", json_boolean(o->indexed ? false : table->named));
    slm_json_set(&out, "skipped_lines", slm_json_count(o->skipped_lines));
    slm_json_set(&out, "sheet", text_or_null(o->sheet));
    slm_json_set(&out, "index_base", o->indexed ? slm_json_count(o->index_base) : json_null());
    slm_json_set(&out, "rows", slm_json_count(table->rows));
    return out;
}

slimelm_status slimelm_table_describe(const slimelm_table *table, char **json, slimelm_error *err)
{
    static const char *const types[] = {"empty", "number", "boolean", "date", "text"};
    SLM_ENTER(ctx, NULL, err);
    if (json)
        *json = NULL;
    if (!table || !json)
        return slm_fail(ctx, SLIMELM_EINVAL, "the table and the result must not be NULL");
    json_t *columns = json_array();
    for (size_t j = 0; j < table->count && columns; j++) {
        slm_content content = slm_column_content(table, j);
        json_t *column = json_object();
        slm_json_set(&column, "name", json_string(slm_column_name(table, j)));
        slm_json_set(&column, "type", json_string(types[content]));
        if (content != SLM_WORDS) {
            describe_numbers(table, j, &column, ctx);
        } else if (describe_words(table, j, &column, ctx) != SLIMELM_OK) {
            json_decref(column);
            column = NULL;
        }
        slm_json_push(&columns, column);
    }
    json_t *root = describe_origin(table);
    slm_json_set(&root, "columns", columns);
    return slm_json_finish(root, json, ctx);
}
