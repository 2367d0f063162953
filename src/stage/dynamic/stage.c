/* The dynamic front's row in the table of stages.
 *
 * Its file adds these to what every front has: "units", with the numbers of device/recurrent.h;
 * "features", the positions of the encoder's inputs among the values; "settling", which is null for
 * a model that starts from rest; a forecast's "horizons"; and any "widening". */

#include "base/store.h"
#include "model/metrics/outcomes.h"
#include "stage/dynamic/dynamic.h"
#include "stage/front/keep.h"

#include <string.h>

static const char *const kind_names[SLM_UNIT_KINDS] = {
    [SLM_RT_LINEAR] = "linear",  [SLM_RT_CURVE] = "curve", [SLM_RT_PRODUCT] = "product",
    [SLM_RT_WAVE] = "wave",      [SLM_RT_DELAY] = "delay", [SLM_RT_STATE] = "state",
    [SLM_RT_AVERAGE] = "average"};

static json_t *terms_to_json(const int16_t *term, const int16_t *end)
{
    json_t *list = json_array();
    while (term < end)
        slm_json_push(&list, json_integer(*term++));
    return list;
}

static json_t *horizons_to_json(const slm_dynamic *d)
{
    const slm_forecast *forecast = &d->front.forecast;
    json_t *list = json_array();
    for (size_t k = 0; k < forecast->count; k++) {
        json_t *one = json_pack("{ss sI}", "name", forecast->names[k], "samples",
                                (json_int_t)forecast->ahead[k]);
        if (d->has_errors) {
            slm_json_set(&one, "rmse", slm_json_number(d->errors[k]));
            slm_json_set(&one, "persistence_rmse", slm_json_number(d->persistence[k]));
        }
        slm_json_push(&list, one);
    }
    return list;
}

static json_t *settling_to_json(const slm_dynamic *d)
{
    return d->from_rest ? json_null() : slm_json_count(d->settling);
}

static json_t *save(const slimelm_model *model)
{
    const slm_dynamic *d = model->dynamic;
    json_t *object = slm_front_save(&d->front), *units = json_array(), *features = json_array();
    for (const int16_t *plan = d->plan; plan < d->plan + d->plan_length;) {
        slm_planned_unit unit = slm_next_unit(&plan);
        json_t *one = json_pack("{ss si si}", "kind", kind_names[unit.kind], "pace", unit.pace,
                                "shift", unit.shift);
        slm_json_set(&one, "starts", terms_to_json(unit.starts, unit.terms));
        slm_json_set(&one, "terms", terms_to_json(unit.terms, unit.end));
        slm_json_push(&units, one);
    }
    for (size_t f = 0; f < d->feature_count; f++)
        slm_json_push(&features, slm_json_count(d->features[f]));
    slm_json_set(&object, "units", units);
    slm_json_set(&object, "features", features);
    slm_json_set(&object, "settling", settling_to_json(d));
    slm_json_set(&object, "horizons", horizons_to_json(d));
    if (d->widening.knots)
        slm_json_set(&object, "widening", slm_widening_to_json(model));
    return object;
}

static bool is_whole(const json_t *value, double least, double most)
{
    return json_is_integer(value) && json_number_value(value) >= least &&
           json_number_value(value) <= most;
}

static slimelm_status load_terms(const json_t *object, bool starts, size_t values, slm_dynamic *d,
                                 int16_t *unit, slm_ctx *ctx)
{
    const char *key = starts ? "starts" : "terms";
    const json_t *list;
    size_t count;
    double total = 0;
    SLM_TRY(slm_load_list(object, key, 2 * (size_t)(starts ? SLM_MAX_STARTS : SLM_MAX_TERMS), &list,
                          &count, ctx));
    if (count % 2 || (!count && !starts) || d->plan_length + count + 2 > SLM_MAX_PLAN)
        return slm_damaged(ctx, key);
    for (size_t k = 0; k < count; k += 2) {
        const json_t *position = json_array_get(list, k), *weight = json_array_get(list, k + 1);
        total += fabs(json_number_value(weight));
        if (!is_whole(position, 0, (double)values - 1) ||
            !is_whole(weight, -INT16_MAX, INT16_MAX) || total > SLM_MAX_WEIGHT_SUM)
            return slm_damaged(ctx, key);
        slm_plan_term(d, unit, starts, (size_t)json_integer_value(position),
                      (int)json_integer_value(weight));
    }
    return SLIMELM_OK;
}

static slimelm_status load_unit(const json_t *object, size_t values, slm_dynamic *d, slm_ctx *ctx)
{
    size_t kind = slm_word_index(json_object_get(object, "kind"), kind_names, SLM_UNIT_KINDS);
    size_t pace, shift;
    if (kind == SLM_UNIT_KINDS)
        return slm_damaged(ctx, "kind");
    SLM_TRY(slm_load_count(object, "pace", SLM_MAX_PACE, &pace, ctx));
    SLM_TRY(slm_load_count(object, "shift", SLM_MAX_SHIFT, &shift, ctx));
    int16_t *own = slm_plan_unit(d, (int)kind, (int)pace, (int)shift);
    SLM_TRY(load_terms(object, true, values, d, own, ctx));
    SLM_TRY(load_terms(object, false, values, d, own, ctx));
    slm_planned_unit unit = slm_next_unit(&(const int16_t *){own});
    if ((kind == SLM_RT_PRODUCT && unit.end != unit.terms + 4) ||
        (kind == SLM_RT_DELAY && (unit.terms[1] < 1 || unit.terms[1] > SLM_MAX_DELAY)))
        return slm_damaged(ctx, "terms");
    return SLIMELM_OK;
}

static slimelm_status load_horizons(const json_t *object, const slimelm_model *model,
                                    slm_dynamic *d, slm_ctx *ctx)
{
    slm_forecast *forecast = &d->front.forecast;
    const json_t *list;
    SLM_TRY(slm_load_list(object, "horizons", SLM_MAX_HORIZONS, &list, &forecast->count, ctx));
    slm_count_calendar_channels(&d->front);
    if (forecast->count && (forecast->count != model->encoder.target_count ||
                            model->encoder.task != SLM_TASK_REGRESSION ||
                            forecast->calendar == d->front.channel_count))
        return slm_damaged(ctx, "horizons");
    d->has_errors = forecast->count > 0;
    for (size_t k = 0; k < forecast->count; k++) {
        const json_t *one = json_array_get(list, k);
        const char *name = json_string_value(json_object_get(one, "name"));
        SLM_TRY(slm_load_count(one, "samples", SLM_MAX_HORIZON, &forecast->ahead[k], ctx));
        if (!name || strlen(name) >= SLM_HORIZON_NAME_BYTES || !forecast->ahead[k])
            return slm_damaged(ctx, "horizons");
        memcpy(forecast->names[k], name, strlen(name) + 1);
        d->errors[k] = slm_json_get(one, "rmse");
        d->persistence[k] = slm_json_get(one, "persistence_rmse");
        d->has_errors &= json_object_get(one, "rmse") != NULL;
    }
    return SLIMELM_OK;
}

static slimelm_status load(const json_t *object, slimelm_model *model, slm_ctx *ctx)
{
    const json_t *units, *features;
    size_t count;
    SLM_NEW(ctx, &model->memory, model->dynamic, 1);
    slm_dynamic *d = model->dynamic;
    SLM_TRY(slm_front_load(object, &d->memory, &d->front, ctx));
    SLM_TRY(slm_load_list(object, "units", SLM_MAX_UNITS, &units, &count, ctx));
    size_t values = 1 + d->front.channel_count + count;
    SLM_TRY(slm_load_list(object, "features", values, &features, &d->feature_count, ctx));
    if (d->front.length != 1 || d->front.hop != 1 || slm_model_front(model) != &d->front ||
        d->front.channel_count > SLM_MAX_DYNAMIC_CHANNELS ||
        d->feature_count != model->encoder.input_count)
        return slm_damaged(ctx, "dynamic");
    SLM_NEW(ctx, &d->memory, d->plan, SLM_MAX_PLAN);
    SLM_NEW(ctx, &d->memory, d->features, d->feature_count);
    for (size_t u = 0; u < count; u++)
        SLM_TRY(load_unit(json_array_get(units, u), values, d, ctx));
    if (slm_memory_count(d) > SLM_MAX_PLAN)
        return slm_damaged(ctx, "units");
    for (size_t f = 0; f < d->feature_count; f++) {
        if (!is_whole(json_array_get(features, f), 1, (double)values - 1) ||
            model->encoder.inputs[f].kind != SLM_INPUT_NUMBER)
            return slm_damaged(ctx, "features");
        d->features[f] = (size_t)json_integer_value(json_array_get(features, f));
    }
    d->from_rest = json_is_null(json_object_get(object, "settling"));
    if (!d->from_rest)
        SLM_TRY(slm_load_count(object, "settling", INT32_MAX, &d->settling, ctx));
    if (json_object_get(object, "widening"))
        SLM_TRY(slm_load_widening(json_object_get(object, "widening"), model, ctx));
    return load_horizons(object, model, d, ctx);
}

static void describe(const slimelm_model *model, json_t **summary)
{
    const slm_dynamic *d = model->dynamic;
    slm_front_describe(&d->front, summary);
    slm_json_set(summary, "features", slm_json_count(d->feature_count));
    slm_json_set(summary, "dynamic", json_true());
    slm_json_set(summary, "units", slm_json_count(d->unit_count));
    slm_json_set(summary, "state_bytes", slm_json_count(slm_stream_count(d) * sizeof(int16_t)));
    slm_json_set(summary, "settling", settling_to_json(d));
    slm_json_set(summary, "horizons", horizons_to_json(d));
    if (model->validated && model->head.kind == SLM_HEAD_LINEAR && model->encoder.target_count == 1)
        slm_json_set(summary, "rmse",
                     slm_json_number(model->validation.loss * model->encoder.targets[0].scale));
}

/* Persistence is the forecast that the latest value will hold. */
/* Of one horizon: the weighted squared errors of the model, and of repeating the latest value. */
typedef struct {
    double own, plain;
} forecast_errors;

static slimelm_status gather(const slimelm_model *model, const slimelm_table *table,
                             const slm_outcomes *o, slm_arena *arena, void **sums, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_front *front = &model->dynamic->front;
    forecast_errors *errors = *sums;
    size_t *channels;
    if (!errors)
        SLM_NEW(ctx, arena, errors, front->forecast.count);
    *sums = errors;
    SLM_TRY(slm_front_match(front, table, &scratch, &channels, ctx));
    for (size_t k = 0; k < front->forecast.count; k++)
        for (size_t i = 0, at = k; i < o->rows; i++, at += o->targets) {
            double latest = *slm_window_samples(slm_table_windows(table), o->index[i], channels[0]);
            double guess = isnan(latest) ? model->encoder.targets[k].offset : latest;
            errors[k].own += o->weight[i] * pow(o->truth[at] - o->predicted[at], 2);
            errors[k].plain += o->weight[i] * pow(o->truth[at] - guess, 2);
        }
    return SLIMELM_OK;
}

static slimelm_status evaluate(const slimelm_model *model, void *sums, double weight,
                               json_t **metrics, slm_ctx *ctx)
{
    (void)ctx;
    const slm_forecast *forecast = &model->dynamic->front.forecast;
    const forecast_errors *errors = sums;
    slm_json_set(metrics, "settling", settling_to_json(model->dynamic));
    if (!forecast->count)
        return SLIMELM_OK;
    json_t *own = json_object(), *plain = json_object();
    for (size_t k = 0; k < forecast->count; k++) {
        slm_json_set(&own, forecast->names[k], slm_json_number(sqrt(errors[k].own / weight)));
        slm_json_set(&plain, forecast->names[k], slm_json_number(sqrt(errors[k].plain / weight)));
    }
    slm_json_set(metrics, "rmse_by_horizon", own);
    slm_json_set(metrics, "persistence_rmse_by_horizon", plain);
    return SLIMELM_OK;
}

static size_t numbers(const slimelm_model *model)
{
    return model->dynamic->plan_length / 2 - model->dynamic->unit_count;
}

static size_t state_size(const slimelm_model *model)
{
    return slm_stream_count(model->dynamic) * sizeof(int16_t);
}

static slimelm_status run(const slimelm_model *model, const slm_flow *flow, void *state,
                          slm_ctx *ctx)
{
    return slm_dynamic_run(model->dynamic, flow->table, flow->rows, state, flow->out, ctx);
}

/* A departure from a prediction is that of the channel which it reads itself. */
static void credit(const slimelm_model *model, size_t input, double share, double *channels)
{
    const slm_dynamic *d = model->dynamic;
    bool reads[1 + SLM_MAX_DYNAMIC_CHANNELS + SLM_MAX_UNITS] = {false};
    size_t count = 0, departing = slm_departing_channel(d, d->features[input]);
    reads[departing ? departing : d->features[input]] = true;
    slm_mark_sources(d, reads);
    for (size_t c = 0; c < d->front.channel_count; c++)
        count += reads[1 + c];
    for (size_t c = 0; c < d->front.channel_count; c++)
        channels[c] += reads[1 + c] ? share / (double)count : 0;
}

static void keep_features(slimelm_model *model, const bool *keep)
{
    slm_dynamic *d = model->dynamic;
    d->feature_count =
        slm_keep_front_items(&model->encoder, keep, d->features, sizeof *d->features);
}

static void release(slimelm_model *model)
{
    slm_dynamic_free(model->dynamic);
}

static int32_t recovery(const slimelm_model *model)
{
    return model->dynamic->from_rest ? INT32_MAX : (int32_t)model->dynamic->settling;
}

const slm_stage slm_stage_dynamic = {.name = "dynamic",
                                     .save = save,
                                     .load = load,
                                     .free = release,
                                     .describe = describe,
                                     .gather = gather,
                                     .evaluate = evaluate,
                                     .numbers = numbers,
                                     .state_size = state_size,
                                     .run = run,
                                     .credit = credit,
                                     .widen = slm_widen_by_age,
                                     .lower_widening = slm_lower_widening,
                                     .recovery = recovery,
                                     .lower_front = slm_lower_dynamic,
                                     .lower = slm_lower_dynamic_calls,
                                     .keep_features = keep_features};
