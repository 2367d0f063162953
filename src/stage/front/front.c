#include "stage/front/front.h"

#include "base/store.h"
#include "base/text.h"

static slimelm_status copy_text(slm_arena *arena, char **text, slm_ctx *ctx)
{
    if (*text && !(*text = slm_strdup(arena, *text)))
        return slm_no_memory(ctx);
    return SLIMELM_OK;
}

slimelm_status slm_front_with(const slm_front *from, int *place, slm_arena *arena, slm_front *out,
                              slm_ctx *ctx)
{
    *out = *from;
    out->channel_count = 0;
    SLM_TRY(copy_text(arena, &out->recording, ctx));
    SLM_TRY(slm_trained_columns_own(&out->known, arena, ctx));
    SLM_NEW(ctx, arena, out->channels, from->channel_count);
    for (size_t c = 0; c < from->channel_count; c++) {
        if (!place[c] && !from->fixed)
            continue;
        place[c] = (int)out->channel_count++;
        out->channels[place[c]] = from->channels[c];
        SLM_TRY(copy_text(arena, &out->channels[place[c]].name, ctx));
    }
    return SLIMELM_OK;
}

slimelm_status slm_front_match(const slm_front *front, const slimelm_table *table, slm_arena *arena,
                               size_t **channels, slm_ctx *ctx)
{
    const slm_windows *windows = slm_table_windows(table);
    if (!windows)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "the model reads windows of %zu samples, so cut the table with "
                        "slimelm_table_windows first",
                        front->length);
    if (windows->length != front->length)
        return slm_fail(ctx, SLIMELM_EDATA, "the windows have %zu samples, and the model reads %zu",
                        windows->length, front->length);
    bool all = windows->channels == front->offered;
    if (windows->by_position && !all && windows->channels != front->channel_count)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "the windows have %zu channels, and the model was trained on %zu",
                        windows->channels, front->offered);
    SLM_NEW(ctx, arena, *channels, front->channel_count);
    for (size_t c = 0; c < front->channel_count; c++) {
        size_t column = slm_column_find(table, front->channels[c].name), k = 0;
        while (k < windows->channels && windows->column[k] != column)
            k++;
        if (windows->by_position)
            k = all ? front->channels[c].position : c;
        if (k == windows->channels)
            return slm_fail(ctx, SLIMELM_EDATA, "the windows have no channel '%.80s'",
                            front->channels[c].name);
        (*channels)[c] = k;
    }
    return SLIMELM_OK;
}

void slm_front_read(const slm_front *front, const slm_windows *windows, const size_t *channels,
                    size_t row, int16_t *out, size_t stride)
{
    for (size_t c = 0; c < front->channel_count; c++) {
        const slm_channel channel = front->channels[c];
        const double *raw = slm_window_samples(windows, row, channels[c]);
        bool wide = slm_channel_needs_double(&channel);
        int16_t last = (int16_t)channel.rest;
        for (size_t t = 0; t < front->length; t++, out += stride) {
            if (!isnan(raw[t]) && !slm_is_error_code(&channel.codes, raw[t]))
                last = slm_channel_sample(&channel, wide, raw[t]);
            *out = last;
        }
    }
}

static json_t *channel_to_json(const slm_channel *c)
{
    json_t *object =
        json_pack("{ss sI sI sf sf sf sf si}", "name", c->name, "column", (json_int_t)c->column,
                  "position", (json_int_t)c->position, "offset", c->offset, "scale", c->scale,
                  "min", c->min, "max", c->max, "rest", c->rest);
    slm_unit_save(&object, c->unit);
    slm_error_codes_to_json(&object, &c->codes);
    return object;
}

json_t *slm_front_save(const slm_front *front)
{
    json_t *channels = json_array();
    for (size_t c = 0; c < front->channel_count; c++)
        slm_json_push(&channels, channel_to_json(&front->channels[c]));
    json_t *object = json_pack("{sI sI sf sI sI sf}", "length", (json_int_t)front->length, "hop",
                               (json_int_t)front->hop, "rate", front->rate, "columns",
                               (json_int_t)front->columns, "offered", (json_int_t)front->offered,
                               "clock_step", front->clock_step);
    if (front->recording)
        slm_json_set(&object, "recording", json_string(front->recording));
    slm_trained_columns_save(&object, &front->known);
    if (front->finds_clock)
        slm_json_set(&object, "finds_clock", json_true());
    if (front->has_one_rate)
        slm_json_set(&object, "has_one_rate", json_true());
    slm_json_set(&object, "channels", channels);
    return object;
}

static slimelm_status load_channel(const json_t *object, const slm_front *front, slm_arena *arena,
                                   slm_channel *c, slm_ctx *ctx)
{
    int exponent;
    SLM_TRY(slm_load_string(object, "name", arena, &c->name, ctx));
    SLM_TRY(slm_load_count(object, "column", front->columns - 1, &c->column, ctx));
    SLM_TRY(slm_load_count(object, "position", front->offered - 1, &c->position, ctx));
    SLM_TRY(slm_load_number(object, "offset", &c->offset, ctx));
    SLM_TRY(slm_load_number(object, "scale", &c->scale, ctx));
    SLM_TRY(slm_load_number(object, "min", &c->min, ctx));
    SLM_TRY(slm_load_number(object, "max", &c->max, ctx));
    SLM_TRY(slm_unit_load(object, &c->unit, ctx));
    SLM_TRY(slm_error_codes_from_json(object, &c->codes, ctx));
    const json_t *rest = json_object_get(object, "rest");
    if (frexp(c->scale, &exponent) != 0.5 || !json_is_integer(rest) ||
        fabs(json_number_value(rest)) > INT16_MAX)
        return slm_damaged(ctx, "channels");
    c->rest = (int)json_integer_value(rest);
    return SLIMELM_OK;
}

slimelm_status slm_front_load(const json_t *object, slm_arena *arena, slm_front *out, slm_ctx *ctx)
{
    SLM_TRY(slm_load_count(object, "length", SLM_MAX_WINDOW, &out->length, ctx));
    SLM_TRY(slm_load_count(object, "hop", SLM_MAX_HOP, &out->hop, ctx));
    SLM_TRY(slm_load_number(object, "rate", &out->rate, ctx));
    SLM_TRY(slm_load_count(object, "columns", SLM_MAX_COLUMNS, &out->columns, ctx));
    SLM_TRY(slm_load_count(object, "offered", SLM_MAX_CHANNELS, &out->offered, ctx));
    SLM_TRY(slm_load_number(object, "clock_step", &out->clock_step, ctx));
    out->finds_clock = json_is_true(json_object_get(object, "finds_clock"));
    out->has_one_rate = json_is_true(json_object_get(object, "has_one_rate"));
    if (json_object_get(object, "recording"))
        SLM_TRY(slm_load_string(object, "recording", arena, &out->recording, ctx));
    SLM_TRY(slm_trained_columns_load(object, out->columns, arena, &out->known, ctx));
    const json_t *channels;
    SLM_TRY(slm_load_list(object, "channels", out->offered, &channels, &out->channel_count, ctx));
    if (!out->length || !out->hop || out->rate < 0 || !out->channel_count ||
        out->offered > out->columns)
        return slm_damaged(ctx, "window");
    SLM_NEW(ctx, arena, out->channels, out->channel_count);
    for (size_t c = 0; c < out->channel_count; c++)
        SLM_TRY(load_channel(json_array_get(channels, c), out, arena, &out->channels[c], ctx));
    return SLIMELM_OK;
}

/* What a user must supply is the channels, so they are the `inputs`. */
void slm_front_describe(const slm_front *front, json_t **summary)
{
    json_t *names = json_array();
    for (size_t c = 0; c < front->channel_count; c++)
        slm_json_push(&names, json_string(front->channels[c].name));
    slm_json_set(summary, "inputs", json_incref(names));
    slm_json_set(summary, "window", slm_json_count(front->length));
    slm_json_set(summary, "hop", slm_json_count(front->hop));
    slm_json_set(summary, "rate", slm_json_number(front->rate > 0 ? front->rate : NAN));
    slm_json_set(summary, "channels", names);
    slm_json_set(summary, "channels_offered", slm_json_count(front->offered));
}
