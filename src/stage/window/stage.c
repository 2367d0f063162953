/* The window stage as a part of the model.
 *
 * In the file, "length" and "hop" count samples, and "rate" is in hertz, or 0. "columns", "offered"
 * and "named" describe the training table: its columns, how many were channels, and whether they
 * had names. "recording" and "clock" may name two of them, and "clock_step" is the latter's mean
 * step. Each of "channels" has the fields of an slm_channel. Each of "features" is one of the
 * encoder's inputs, in order, with the numbers of device/window.h; a tap is [channel, sample]. */
#include "stage/window/stage.h"

#include "base/store.h"
#include "stage/window/words.h"

#include <string.h>

static const char *const statistic_names[SLM_STATISTICS] = {
    [SLM_RT_ABOVE] = "above",     [SLM_RT_LEVEL] = "level",   [SLM_RT_SUM] = "sum",
    [SLM_RT_HIGHEST] = "highest", [SLM_RT_LOWEST] = "lowest", [SLM_RT_BAND] = "band"};

slimelm_status slm_read_model_inputs(const slimelm_model *model, const slimelm_table *table,
                                     slm_rows rows, double *raw, slm_ctx *ctx)
{
    if (model->window)
        return slm_window_inputs(model->window, table, rows, raw, ctx);
    if (slm_table_windows(table))
        return slm_fail(ctx, SLIMELM_EINVAL, "the table holds windows, and the model reads none");
    return slm_read_inputs(&model->encoder, table, rows, raw, ctx);
}

slimelm_status slm_window_table(const slm_window *window, const slm_input *inputs,
                                const slimelm_table *table, slm_rows rows, slimelm_table **out,
                                slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    SLM_SCOPED(slimelm_table *, taken, slm_table_release);
    size_t count = window->feature_count;
    double *raw, *column;
    SLM_NEW(ctx, &scratch, raw, slm_times(rows.count, count));
    SLM_TRY(slm_window_inputs(window, table, rows, raw, ctx));
    SLM_TRY(slm_table_take(table, rows, NULL, &taken, ctx));
    for (size_t f = 0; f < count; f++) {
        SLM_TEXT(name);
        slm_text_printf(&name, "f%zu: ", f + 1);
        slm_describe_feature(window, &window->features[f], &name);
        if (name.failed)
            return slm_no_memory(ctx);
        SLM_TRY(slm_table_add_values(taken, inputs ? inputs[f].name : name.data, &column, ctx));
        for (size_t i = 0; i < rows.count; i++)
            column[i] = raw[i * count + f];
    }
    *out = taken;
    taken = NULL;
    return SLIMELM_OK;
}

slimelm_status slm_model_set_window(slimelm_model *model, const slm_window *window, size_t first,
                                    slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_encoder *encoder = &model->encoder;
    slm_feature *read;
    SLM_NEW(ctx, &scratch, read, encoder->input_count);
    for (size_t i = 0; i < encoder->input_count; i++)
        read[i] = window->features[encoder->inputs[i].column - first];
    SLM_NEW(ctx, &model->memory, model->window, 1);
    return slm_window_with(window, read, encoder->input_count, model->window, ctx);
}

static json_t *feature_to_json(const slm_feature *f)
{
    json_t *taps = json_array();
    for (int k = 0; k < slm_feature_taps(f); k++)
        slm_json_push(&taps, json_pack("[ii]", f->taps[k].channel, f->taps[k].sample));
    json_t *object = json_pack("{ss si si si si si si}", "statistic", statistic_names[f->statistic],
                               "size", f->size, "count", f->count, "stride", f->stride, "threshold",
                               f->threshold, "low", f->low, "high", f->high);
    slm_json_set(&object, "taps", taps);
    return object;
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

static json_t *save(const slimelm_model *model)
{
    const slm_window *w = model->window;
    json_t *channels = json_array(), *features = json_array();
    for (size_t c = 0; c < w->channel_count; c++)
        slm_json_push(&channels, channel_to_json(&w->channels[c]));
    for (size_t f = 0; f < w->feature_count; f++)
        slm_json_push(&features, feature_to_json(&w->features[f]));
    json_t *object =
        json_pack("{sI sI sf sI sI sb sf}", "length", (json_int_t)w->length, "hop",
                  (json_int_t)w->hop, "rate", w->rate, "columns", (json_int_t)w->columns, "offered",
                  (json_int_t)w->offered, "named", w->named, "clock_step", w->clock_step);
    if (w->recording)
        slm_json_set(&object, "recording", json_string(w->recording));
    if (w->clock)
        slm_json_set(&object, "clock", json_string(w->clock));
    slm_json_set(&object, "channels", channels);
    slm_json_set(&object, "features", features);
    return object;
}

/* A number that fits a plan, or else one that no check lets pass. */
static int small_integer(const json_t *value)
{
    json_int_t number = json_is_integer(value) ? json_integer_value(value) : INT32_MAX;
    return number >= INT16_MIN && number <= INT16_MAX ? (int)number : INT16_MAX + 1;
}

static slimelm_status load_feature(const json_t *object, const slm_window *w, slm_feature *f,
                                   slm_ctx *ctx)
{
    const json_t *taps = json_object_get(object, "taps");
    f->statistic =
        (int)slm_word_index(json_object_get(object, "statistic"), statistic_names, SLM_STATISTICS);
    f->size = small_integer(json_object_get(object, "size"));
    f->count = small_integer(json_object_get(object, "count"));
    f->stride = small_integer(json_object_get(object, "stride"));
    f->threshold = small_integer(json_object_get(object, "threshold"));
    f->low = small_integer(json_object_get(object, "low"));
    f->high = small_integer(json_object_get(object, "high"));
    for (size_t k = 0; k < SLM_MAX_TAPS && k < json_array_size(taps); k++)
        f->taps[k] = (slm_tap){small_integer(json_array_get(json_array_get(taps, k), 0)),
                               small_integer(json_array_get(json_array_get(taps, k), 1))};
    if (!slm_feature_is_sound(f, w->channel_count, w->length) ||
        json_array_size(taps) != (size_t)slm_feature_taps(f))
        return slm_damaged(ctx, "features");
    return SLIMELM_OK;
}

static slimelm_status load_channel(const json_t *object, slm_window *w, slm_channel *c,
                                   slm_ctx *ctx)
{
    int exponent;
    SLM_TRY(slm_load_string(object, "name", &w->memory, &c->name, ctx));
    SLM_TRY(slm_load_count(object, "column", w->columns - 1, &c->column, ctx));
    SLM_TRY(slm_load_count(object, "position", w->offered - 1, &c->position, ctx));
    SLM_TRY(slm_load_number(object, "offset", &c->offset, ctx));
    SLM_TRY(slm_load_number(object, "scale", &c->scale, ctx));
    SLM_TRY(slm_load_number(object, "min", &c->min, ctx));
    SLM_TRY(slm_load_number(object, "max", &c->max, ctx));
    SLM_TRY(slm_unit_load(object, &c->unit, ctx));
    SLM_TRY(slm_error_codes_from_json(object, &c->codes, ctx));
    c->rest = small_integer(json_object_get(object, "rest"));
    if (frexp(c->scale, &exponent) != 0.5 || c->rest <= INT16_MIN || c->rest > INT16_MAX)
        return slm_damaged(ctx, "channels");
    return SLIMELM_OK;
}

static slimelm_status load_cutting(const json_t *object, slm_window *w, slm_ctx *ctx)
{
    SLM_TRY(slm_load_count(object, "length", SLM_MAX_WINDOW, &w->length, ctx));
    SLM_TRY(slm_load_count(object, "hop", SLM_MAX_HOP, &w->hop, ctx));
    SLM_TRY(slm_load_number(object, "rate", &w->rate, ctx));
    SLM_TRY(slm_load_count(object, "columns", SLM_MAX_COLUMNS, &w->columns, ctx));
    SLM_TRY(slm_load_count(object, "offered", SLM_MAX_CHANNELS, &w->offered, ctx));
    SLM_TRY(slm_load_number(object, "clock_step", &w->clock_step, ctx));
    w->named = json_is_true(json_object_get(object, "named"));
    if (json_object_get(object, "recording"))
        SLM_TRY(slm_load_string(object, "recording", &w->memory, &w->recording, ctx));
    if (json_object_get(object, "clock"))
        SLM_TRY(slm_load_string(object, "clock", &w->memory, &w->clock, ctx));
    if (w->length < 2 || !w->hop || w->rate < 0 || !w->offered || w->offered > w->columns)
        return slm_damaged(ctx, "window");
    return SLIMELM_OK;
}

static slimelm_status load(const json_t *object, slimelm_model *model, slm_ctx *ctx)
{
    const json_t *channels, *features;
    SLM_NEW(ctx, &model->memory, model->window, 1);
    slm_window *w = model->window;
    SLM_TRY(load_cutting(object, w, ctx));
    SLM_TRY(slm_load_list(object, "channels", w->offered, &channels, &w->channel_count, ctx));
    SLM_TRY(slm_load_list(object, "features", SLM_MAX_FEATURES, &features, &w->feature_count, ctx));
    if (!w->channel_count || w->feature_count != model->encoder.input_count)
        return slm_damaged(ctx, "window");
    SLM_NEW(ctx, &w->memory, w->channels, w->channel_count);
    SLM_NEW(ctx, &w->memory, w->features, w->feature_count);
    for (size_t c = 0; c < w->channel_count; c++)
        SLM_TRY(load_channel(json_array_get(channels, c), w, &w->channels[c], ctx));
    for (size_t f = 0; f < w->feature_count; f++) {
        if (model->encoder.inputs[f].kind != SLM_INPUT_NUMBER)
            return slm_damaged(ctx, "features");
        SLM_TRY(load_feature(json_array_get(features, f), w, &w->features[f], ctx));
    }
    return SLIMELM_OK;
}

/* What a user must supply is the channels, so they are the `inputs`. */
static void describe(const slimelm_model *model, json_t **summary)
{
    const slm_window *w = model->window;
    json_t *names = json_array();
    for (size_t c = 0; c < w->channel_count; c++)
        slm_json_push(&names, json_string(w->channels[c].name));
    slm_json_set(summary, "inputs", json_incref(names));
    slm_json_set(summary, "window", slm_json_count(w->length));
    slm_json_set(summary, "hop", slm_json_count(w->hop));
    slm_json_set(summary, "features", slm_json_count(w->feature_count));
    slm_json_set(summary, "rate", slm_json_number(w->rate > 0 ? w->rate : NAN));
    slm_json_set(summary, "channels", names);
    slm_json_set(summary, "channels_offered", slm_json_count(w->offered));
}

static void keep_features(slimelm_model *model, const bool *keep)
{
    slm_window *w = model->window;
    w->feature_count = 0;
    for (size_t i = 0; i < model->encoder.input_count; i++) {
        const slm_input *input = &model->encoder.inputs[i];
        bool kept = false;
        for (size_t k = 0; k < input->width; k++)
            kept |= keep[input->feature + k];
        if (kept)
            w->features[w->feature_count++] = w->features[i];
    }
}

static void release(slimelm_model *model)
{
    slm_window_free(model->window);
}

const slm_part slm_part_window = {.save = save,
                                  .load = load,
                                  .describe = describe,
                                  .keep_features = keep_features,
                                  .free = release};
