/* The row of events in the table of stages. */
#include "base/store.h"
#include "device/fixed.h"
#include "stage/events/log.h"
#include "stage/events/lower.h"
#include "stage/events/track.h"

static json_t *settings_to_json(const slimelm_model *model)
{
    const struct slm_events *e = model->events;
    char *const *classes = model->encoder.classes;
    json_t *levels = json_object();
    for (size_t c = 0; c < model->encoder.class_count; c++)
        if (c != e->background)
            slm_json_set(&levels, classes[c], json_real((double)e->detector.level[c] / SLM_RT_ONE));
    json_t *object = json_pack("{ss si si si sI}", "background", classes[e->background],
                               "smoothing", e->detector.smoothing, "wait", e->detector.wait,
                               "pause", e->detector.pause, "delay", (json_int_t)e->delay);
    slm_json_set(&object, "levels", levels);
    if (!e->gate)
        return object;
    json_t *gate = json_array();
    for (size_t c = 0; c < slm_model_front(model)->channel_count; c++)
        slm_json_push(&gate, json_integer(e->gate[c]));
    slm_json_set(&object, "gate", gate);
    slm_json_set(&object, "awake", json_real(e->awake));
    return object;
}

static json_t *save(const slimelm_model *model)
{
    const struct slm_events *e = model->events;
    json_t *object = settings_to_json(model);
    if (!e->stated)
        return object;
    json_t *held = json_object();
    for (const slm_event_tally *t = e->stated; t < e->stated + model->encoder.class_count; t++)
        slm_json_set(&held, model->encoder.classes[t - e->stated],
                     json_pack("{sI sI sI sf}", "events", (json_int_t)t->events, "caught",
                               (json_int_t)t->caught, "false_detections",
                               (json_int_t)t->false_detections, "total_latency", t->latency));
    slm_json_set(&object, "held_out", held);
    slm_json_set(&object, "samples", json_real(e->samples));
    if (e->sources > 0)
        slm_json_set(&object, "sources", json_real(e->sources));
    return object;
}

static slimelm_status load_detector(const json_t *object, slimelm_model *model, slm_ctx *ctx)
{
    slm_detector *d = &model->events->detector;
    size_t smoothing, wait, pause;
    SLM_TRY(slm_load_count(object, "smoothing", SLM_MOST_SMOOTHING, &smoothing, ctx));
    SLM_TRY(slm_load_count(object, "pause", INT16_MAX, &pause, ctx));
    SLM_TRY(slm_load_count(object, "wait", INT16_MAX, &wait, ctx));
    if (!pause)
        return slm_damaged(ctx, "pause");
    d->smoothing = (int)smoothing;
    d->wait = (int)wait;
    d->pause = (int)pause;
    for (size_t c = 0; c < model->encoder.class_count; c++) {
        if (c == model->events->background)
            continue;
        double level = slm_json_get(json_object_get(object, "levels"), model->encoder.classes[c]);
        if (!(level > 0 && level <= 1))
            return slm_damaged(ctx, "levels");
        d->level[c] = (uint16_t)ceil(level * SLM_RT_ONE);
    }
    return SLIMELM_OK;
}

static slimelm_status load_gate(const json_t *object, slimelm_model *model, slm_ctx *ctx)
{
    struct slm_events *e = model->events;
    const slm_front *front = slm_model_front(model);
    const json_t *gate = json_object_get(object, "gate");
    SLM_TRY(slm_load_count(object, "delay", e->delay, &e->delay, ctx));
    SLM_TRY(slm_load_number(object, "awake", &e->awake, ctx));
    if (json_array_size(gate) != front->channel_count || e->awake < 0 || e->awake > 1)
        return slm_damaged(ctx, "gate");
    for (size_t c = 0; c < front->channel_count; c++) {
        const json_t *step = json_array_get(gate, c);
        if (!json_is_integer(step) || json_integer_value(step) < 0 ||
            json_integer_value(step) > UINT16_MAX)
            return slm_damaged(ctx, "gate");
        e->gate[c] = (uint16_t)json_integer_value(step);
    }
    return SLIMELM_OK;
}

static slimelm_status load_stated(const json_t *object, slimelm_model *model, slm_ctx *ctx)
{
    struct slm_events *e = model->events;
    SLM_TRY(slm_load_number(object, "samples", &e->samples, ctx));
    if (!(e->samples >= 1))
        return slm_damaged(ctx, "samples");
    if (json_object_get(object, "sources") &&
        !((e->sources = slm_json_get(object, "sources")) >= 1))
        return slm_damaged(ctx, "sources");
    SLM_NEW(ctx, &model->memory, e->stated, model->encoder.class_count);
    for (slm_event_tally *t = e->stated; t < e->stated + model->encoder.class_count; t++) {
        const json_t *one = json_object_get(json_object_get(object, "held_out"),
                                            model->encoder.classes[t - e->stated]);
        SLM_TRY(slm_load_count(one, "events", INT32_MAX, &t->events, ctx));
        SLM_TRY(slm_load_count(one, "caught", t->events, &t->caught, ctx));
        SLM_TRY(slm_load_count(one, "false_detections", INT32_MAX, &t->false_detections, ctx));
        SLM_TRY(slm_load_number(one, "total_latency", &t->latency, ctx));
    }
    return SLIMELM_OK;
}

static slimelm_status load(const json_t *object, slimelm_model *model, slm_ctx *ctx)
{
    const slm_encoder *encoder = &model->encoder;
    const slm_front *front = slm_model_front(model);
    size_t background = slm_word_index(json_object_get(object, "background"),
                                       (const char *const *)encoder->classes, encoder->class_count);
    if (encoder->task != SLM_TASK_CLASSIFICATION || !front || front->hop > front->length ||
        model->decision || encoder->class_count < 2 || background == encoder->class_count)
        return slm_damaged(ctx, "events");
    SLM_TRY(slm_model_add_events(model, background, ctx));
    SLM_TRY(load_detector(object, model, ctx));
    if (model->events->gate)
        SLM_TRY(load_gate(object, model, ctx));
    return json_object_get(object, "held_out") ? load_stated(object, model, ctx) : SLIMELM_OK;
}

static void describe(const slimelm_model *model, json_t **summary)
{
    const struct slm_events *e = model->events;
    slm_json_set(summary, "events", settings_to_json(model));
    if (!e->stated || !model->validated)
        return;
    json_t *validation = json_incref(json_object_get(*summary, "validation"));
    slm_tallies_to_json(&validation, model, e->stated, e->samples);
    if (e->sources > 0) {
        double range[2];
        slm_caught_range(model, range);
        slm_json_set(&validation, "sources", json_real(e->sources));
        slm_json_set(&validation, "caught_range", slm_json_numbers(range, 2));
    }
    slm_json_set(summary, "validation", validation);
}

static slimelm_status restate(slimelm_model *model, const slimelm_table *table,
                              const slm_outcomes *outcomes, slm_ctx *ctx)
{
    struct slm_events *e = model->events;
    e->sources = 0; /* the table does not say who is in it */
    return slm_tally_events(model, table, outcomes, &model->memory, &e->stated, &e->samples, ctx);
}

static size_t state_size(const slimelm_model *model)
{
    return (model->encoder.class_count + 1) * sizeof(int32_t);
}

/* A row's one value is the class that is detected there, or SLM_NO_DETECTION. */
static slimelm_status run(const slimelm_model *model, const slm_flow *flow, void *state,
                          slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t classes = model->encoder.class_count;
    bool *still;
    int32_t *p;
    SLM_NEW(ctx, &scratch, still, flow->rows.count);
    SLM_NEW(ctx, &scratch, p, classes);
    SLM_TRY(slm_find_still(model, flow->table, flow->rows, still, ctx));
    for (size_t i = 0; i < flow->rows.count; i++) {
        for (size_t c = 0; c < classes; c++)
            p[c] = slm_fixed_probability(flow->in[slm_row(flow->rows, i) * classes + c]);
        flow->out[i] = slm_detect(&model->events->detector, classes, still[i] ? NULL : p, state);
    }
    return SLIMELM_OK;
}

const slm_stage slm_stage_events = {.name = "events",
                                    .save = save,
                                    .load = load,
                                    .describe = describe,
                                    .gather = slm_log_events,
                                    .evaluate = slm_evaluate_events,
                                    .restate = restate,
                                    .state_size = state_size,
                                    .run = run,
                                    .lower = slm_lower_events,
                                    .check = slm_check_events};
