#include "stage/events/events.h"

#include "device/events.h"

#include <stdlib.h>

slimelm_status slm_model_add_events(slimelm_model *model, size_t background, slm_ctx *ctx)
{
    const slm_front *front = slm_model_front(model);
    size_t classes = model->encoder.class_count;
    struct slm_events events = {.background = background, .detector.pause = 1, .awake = 1};
    SLM_NEW(ctx, &model->memory, events.detector.level, classes);
    for (size_t c = 0; c < classes; c++)
        events.detector.level[c] = SLM_RT_NEVER;
    if (slm_front_stage(model)->delay) {
        events.delay = slm_front_stage(model)->delay(model);
        SLM_NEW(ctx, &model->memory, events.gate, front->channel_count);
    }
    SLM_COPY(ctx, &model->memory, model->events, &events, 1);
    return SLIMELM_OK;
}

slimelm_status slm_largest_steps(const slimelm_model *model, const slimelm_table *table,
                                 slm_rows rows, slm_arena *arena, uint16_t **steps, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_front *front = slm_model_front(model);
    size_t *channels, count = front->channel_count;
    int16_t *samples;
    SLM_TRY(slm_front_match(front, table, &scratch, &channels, ctx));
    SLM_NEW(ctx, &scratch, samples, count * front->length);
    SLM_NEW(ctx, arena, *steps, slm_times(rows.count, count));
    for (size_t i = 0; i < rows.count; i++) {
        if (i % 1024 == 0)
            SLM_TRY(slm_poll(ctx));
        slm_front_read(front, slm_table_windows(table), channels, slm_row(rows, i), samples, 1);
        for (size_t c = 0; c < count; c++) {
            const int16_t *x = samples + c * front->length;
            int largest = 0;
            for (size_t t = 1; t < front->length; t++)
                largest = abs(x[t] - x[t - 1]) > largest ? abs(x[t] - x[t - 1]) : largest;
            (*steps)[i * count + c] = (uint16_t)largest;
        }
    }
    return SLIMELM_OK;
}

slimelm_status slm_find_still(const slimelm_model *model, const slimelm_table *table, slm_rows rows,
                              bool *still, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const uint16_t *gate = model->events->gate;
    size_t channels = slm_model_front(model)->channel_count;
    uint16_t *steps = NULL;
    if (gate)
        SLM_TRY(slm_largest_steps(model, table, rows, &scratch, &steps, ctx));
    for (size_t i = 0; i < rows.count; i++)
        still[i] = gate && !slm_passes_gate(gate, steps + i * channels, channels);
    return SLIMELM_OK;
}

int slm_detect(const slm_detector *detector, size_t classes, const int32_t *p, int32_t *state)
{
    if (p)
        return slm_rt_detect_q(state, p, detector->level, (int)classes, detector->smoothing,
                               detector->wait, detector->pause);
    slm_rt_clear_q((int)classes + 1, state);
    return SLM_NO_DETECTION;
}

void slm_add_tally(slm_event_tally *sum, const slm_event_tally *more)
{
    sum->events += more->events;
    sum->caught += more->caught;
    sum->false_detections += more->false_detections;
    sum->latency += more->latency;
}

slm_event_tally slm_sum_tallies(const slm_event_tally *tallies, size_t count)
{
    slm_event_tally sum = {0};
    for (size_t k = 0; k < count; k++)
        slm_add_tally(&sum, &tallies[k]);
    return sum;
}

double slm_event_f1(const slm_event_tally *t)
{
    size_t all = t->caught + t->false_detections + t->events;
    return all ? 2 * (double)t->caught / (double)all : NAN;
}

/* Wilson's interval, with a trial for each source. That the sources at hand agree does not show
 * that all do: one in ten may be of a kind whose events are missed together, and not be among them.
 */
void slm_caught_range(const slimelm_model *model, double range[2])
{
    const double z = 1.645;
    slm_event_tally all = slm_sum_tallies(model->events->stated, model->encoder.class_count);
    double share = (double)all.caught / (double)slm_max(all.events, 1);
    double pull = z * z / model->events->sources;
    double half = sqrt(pull * (share * (1 - share) + pull / 4));
    range[0] = fmax((share + pull / 2 - half) / (1 + pull), 0);
    range[1] = fmin((share + pull / 2 + half) / (1 + pull), 1);
}

void slm_tally_to_json(json_t **object, const slm_event_tally *t, double hours)
{
    slm_json_set(object, "events", slm_json_count(t->events));
    slm_json_set(object, "caught", slm_json_count(t->caught));
    slm_json_set(object, "false_detections", slm_json_count(t->false_detections));
    slm_json_set(object, "f1", slm_json_number(slm_event_f1(t)));
    slm_json_set(object, "latency",
                 slm_json_number(t->caught ? t->latency / (double)t->caught : NAN));
    if (hours > 0)
        slm_json_set(object, "false_per_hour", json_real((double)t->false_detections / hours));
}

/* A new reference to an object's member, or else a new object. */
static json_t *member_or_new(const json_t *object, const char *key)
{
    json_t *member = json_object_get(object, key);
    return member ? json_incref(member) : json_object();
}

void slm_tallies_to_json(json_t **object, const slimelm_model *model,
                         const slm_event_tally *tallies, double samples)
{
    const slm_encoder *encoder = &model->encoder;
    slm_event_tally all = slm_sum_tallies(tallies, encoder->class_count);
    double hours = slm_hours(slm_model_front(model), samples);
    slm_tally_to_json(object, &all, hours);
    if (hours > 0)
        slm_json_set(object, "hours", json_real(hours));
    json_t *by_class = member_or_new(*object, "by_class");
    for (size_t c = 0; c < encoder->class_count; c++) {
        if (c == model->events->background)
            continue;
        json_t *one = member_or_new(by_class, encoder->classes[c]);
        slm_tally_to_json(&one, &tallies[c], hours);
        slm_json_set(&by_class, encoder->classes[c], one);
    }
    slm_json_set(object, "by_class", by_class);
}
