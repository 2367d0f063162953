/* Whether PREFIX_push detects what the model does, when it is given whole recordings. */
#include "model/predict.h"
#include "stage/events/lower.h"
#include "stage/events/track.h"

/* An export is refused if its F1 is lower by this much, and by more than a few detections give. */
#define MOST_F1_LOST 0.05
enum { FEW_DETECTIONS = 3 };

/* Replaces the track's detections by the program's. */
static slimelm_status push_recordings(const slm_checked *c, slm_track *t, slm_ctx *ctx)
{
    SLM_SCOPED(slm_machine, m, slm_machine_free);
    const slm_windows *w = t->windows;
    SLM_TRY(slm_machine_create(c->program, &m, ctx));
    t->detection_count = 0;
    for (size_t row = 0, at = 0; row < c->rows; row++) {
        SLM_TRY(slm_poll(ctx));
        if (t->opens[row]) {
            slm_machine_run(&m, c->program->stream.reset);
            at = w->start[row];
        }
        for (; at < w->start[row] + w->length + t->model->events->delay; at++) {
            for (size_t k = 0; k < c->program->port_count; k++)
                c->samples[k] = slm_window_reading(w, row, c->channels[k], at - w->start[row]);
            int label = slm_machine_push(&m, c->samples);
            if (label != SLM_NO_DETECTION && t->detection_count < c->rows)
                t->detections[t->detection_count++] =
                    (slm_detection){at, w->stretch[row], .label = (size_t)label};
        }
    }
    return SLIMELM_OK;
}

/* The detections of either list that the other lacks. Rounding may move one by a hop or two. */
static size_t count_changed(const slm_detection *own, size_t count, const slm_track *t)
{
    size_t near = slm_max(t->windows->length / 2, t->windows->hop), matched = 0;
    const slm_detection *other = t->detections, *end = other + t->detection_count;
    for (const slm_detection *d = own; d < own + count; d++) {
        while (other < end && other->at + near < d->at)
            other++;
        if (other < end && other->at <= d->at + near && other->label == d->label) {
            matched++;
            other++;
        }
    }
    return count + t->detection_count - 2 * matched;
}

static slimelm_status answer_rows(const slm_checked *c, slm_outcomes *o, slm_ctx *ctx)
{
    slm_ctx quiet = *ctx;
    quiet.quiet = true;
    *o = (slm_outcomes){.rows = c->rows, .classes = c->program->outputs};
    SLM_NEW(ctx, &o->memory, o->index, o->rows);
    SLM_NEW(ctx, &o->memory, o->predicted, slm_times(o->rows, o->classes));
    for (size_t i = 0; i < o->rows; i++)
        o->index[i] = i;
    return slm_predict_rows(c->program->model, c->table, slm_all_rows(c->table), o->predicted,
                            &quiet);
}

slimelm_status slm_check_events(const slm_checked *c, json_t **summary, slm_ctx *ctx)
{
    const slimelm_model *model = c->program->model;
    SLM_SCOPED(slm_outcomes, outcomes, slm_outcomes_free);
    SLM_SCOPED(slm_track, t, slm_track_free);
    slm_event_tally *tallies;
    slm_detection *own;
    SLM_TRY(answer_rows(c, &outcomes, ctx));
    SLM_TRY(slm_track_create(model, c->table, &outcomes, &t, ctx));
    SLM_NEW(ctx, &t.memory, tallies, t.classes);
    slm_track_detect(&t, &model->events->detector);
    slm_track_score(&t, tallies);
    slm_event_tally before = slm_sum_tallies(tallies, t.classes);
    size_t count = t.detection_count;
    SLM_COPY(ctx, &t.memory, own, t.detections, count);

    SLM_TRY(push_recordings(c, &t, ctx));
    slm_track_score(&t, tallies);
    slm_event_tally after = slm_sum_tallies(tallies, t.classes);
    size_t changed = count_changed(own, count, &t);
    slm_json_set(summary, "detections", slm_json_count(count));
    slm_json_set(summary, "detections_changed", slm_json_count(changed));
    if (!c->truth || !before.events)
        return SLIMELM_OK;
    slm_json_set(summary, "f1", slm_json_number(slm_event_f1(&before)));
    slm_json_set(summary, "exported_f1", slm_json_number(slm_event_f1(&after)));
    if (changed > FEW_DETECTIONS && slm_event_f1(&after) < slm_event_f1(&before) - MOST_F1_LOST)
        return slm_fail(ctx, SLIMELM_ELIMIT,
                        "in %s the F1 of the detections falls from %.3f to %.3f; use a wider "
                        "--precision",
                        slm_precision_names[c->program->precision], slm_event_f1(&before),
                        slm_event_f1(&after));
    return SLIMELM_OK;
}
