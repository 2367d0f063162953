/* A recording in Edge Impulse's data acquisition format, as JSON. Its payload has `interval_ms`,
 * `sensors` with a name and units each, and `values`: a list for each sample, or a number if there
 * is one sensor. The signature is not checked. */
#include "data/table/reader.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { TREE_BYTES_PER_BYTE = 24 }; /* what Jansson takes for a list of short numbers */

typedef struct {
    json_t *root;
    const json_t *values;
    size_t next;
} reader;

static bool recognise(const slm_source *source, slm_ctx *ctx)
{
    (void)ctx;
    const char *text = source->text + strspn(source->text, " \t\n");
    return *text == '{' && text[1 + strspn(text + 1, " \t\n")] == '"';
}

static slimelm_status refuse(const slm_source *source, const char *lacking, slm_ctx *ctx)
{
    return slm_fail(ctx, SLIMELM_EDATA,
                    "%s is JSON, not a table, and lacks the '%s' of an Edge Impulse recording; "
                    "save it as CSV",
                    source->name, lacking);
}

static slimelm_status add_sensor(slm_stream *stream, const json_t *sensor, slm_ctx *ctx)
{
    const char *name = json_string_value(json_object_get(sensor, "name"));
    const char *units = json_string_value(json_object_get(sensor, "units"));
    if (!name)
        return refuse(&stream->source, "sensors", ctx);
    SLM_TRY(slm_table_add_column(stream->shape, name, false, ctx));
    slm_style *style = &stream->shape->columns[stream->shape->count - 1].style;
    style->decimal = SLM_DECIMAL_POINT;
    style->unit = slm_unit_of(units && strcmp(units, "N/A") != 0 ? units : "");
    return SLIMELM_OK;
}

static slimelm_status open_json(slm_stream *stream, slm_ctx *ctx)
{
    slm_source *source = &stream->source;
    if (!strstr(source->text, "\"payload\"") && !strstr(source->text, "\"interval_ms\""))
        return refuse(source, "payload", ctx);
    reader *r;
    SLM_NEW(ctx, &stream->memory, r, 1);
    stream->state = r;
    SLM_TRY(slm_source_fill(source, SIZE_MAX, ctx));
    SLM_TRY(slm_require_memory(ctx, TREE_BYTES_PER_BYTE * (double)source->length, source->name,
                               "save it as CSV, or raise --memory"));
    json_error_t error;
    errno = 0;
    if (!(r->root = slm_json_parse(source->text, source->length, &error)))
        return errno == ENOMEM ? slm_no_memory(ctx)
                               : slm_fail(ctx, SLIMELM_EDATA, "%s, line %d: the JSON is damaged",
                                          source->name, error.line);
    const json_t *payload = json_object_get(r->root, "payload");
    payload = payload ? payload : r->root;
    const json_t *sensors = json_object_get(payload, "sensors");
    r->values = json_object_get(payload, "values");
    if (!json_array_size(sensors) || !json_is_array(r->values))
        return refuse(source, json_array_size(sensors) ? "values" : "sensors", ctx);
    for (size_t j = 0; j < json_array_size(sensors); j++)
        SLM_TRY(add_sensor(stream, json_array_get(sensors, j), ctx));
    double rate = 1000 / slm_json_get(payload, "interval_ms");
    stream->shape->origin.rate = slm_is_rate(rate) ? rate : 0;
    stream->shape->origin.counts_rows = stream->shape->named = true;
    return SLIMELM_OK;
}

static slimelm_status read_sample(const json_t *sample, size_t number, slimelm_table *table,
                                  slm_ctx *ctx)
{
    size_t count = json_is_array(sample) ? json_array_size(sample) : 1;
    if (count != table->count)
        return slm_fail(ctx, SLIMELM_EDATA, "%s, row %zu: there are %zu values for %zu sensors",
                        table->name, number, count, table->count);
    for (size_t j = 0; j < count; j++) {
        const json_t *value = json_is_array(sample) ? json_array_get(sample, j) : sample;
        if (!json_is_number(value) && !json_is_null(value))
            return slm_fail(ctx, SLIMELM_EDATA, "%s, row %zu: the value of '%.80s' is not a number",
                            table->name, number, slm_column_name(table, j));
        char room[32];
        const char *text =
            json_is_null(value) ? "" : slm_format_number(json_number_value(value), room);
        table->columns[j].cells[table->rows] =
            slm_cell_read(table->stores, text, strlen(text), ctx->call->options->missing);
    }
    table->lines[table->rows++] = number;
    return SLIMELM_OK;
}

static slimelm_status read_json(slm_stream *stream, slimelm_table *table, size_t rows, slm_ctx *ctx)
{
    reader *r = stream->state;
    size_t count = slm_min(rows, json_array_size(r->values) - r->next);
    SLM_TRY(slm_table_reserve(table, count, 0, ctx));
    for (; count--; r->next++)
        SLM_TRY(read_sample(json_array_get(r->values, r->next), r->next + 1, table, ctx));
    return slm_table_check_memory(table, 0, ctx);
}

static void close_json(slm_stream *stream)
{
    json_decref(((reader *)stream->state)->root);
}

const slm_format slm_format_edge_impulse = {
    .name = "edge-impulse",
    .options = {SLM_OPT(encoding), SLM_OPT(missing)},
    .recognise = recognise,
    .open = open_json,
    .read = read_json,
    .close = close_json,
};
