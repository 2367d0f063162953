#include "stage/events/track.h"

#include "data/roles/labels.h"

#include <string.h>

void slm_track_free(slm_track *track)
{
    slm_arena_free(&track->memory);
    *track = (slm_track){0};
}

/* `place` has the outcomes' row for each of the table's, or SIZE_MAX. */
static slimelm_status add_rows(slm_track *t, const slm_outcomes *o, const size_t *place, size_t all,
                               slm_ctx *ctx)
{
    size_t *index, count = 0;
    SLM_NEW(ctx, &t->memory, index, o->rows);
    SLM_NEW(ctx, &t->memory, t->part, o->rows);
    SLM_NEW(ctx, &t->memory, t->opens, o->rows);
    SLM_NEW(ctx, &t->memory, t->p, slm_times(o->rows, t->classes));
    for (size_t row = 0; row < all; row++) {
        if (place[row] == SIZE_MAX)
            continue;
        t->opens[count] = !count || index[count - 1] + 1 != row ||
                          t->windows->stretch[row - 1] != t->windows->stretch[row];
        t->part[count] = o->part ? o->part[place[row]] : 0;
        t->parts = slm_max(t->parts, t->part[count] + 1);
        for (size_t c = 0; c < t->classes; c++)
            t->p[count * t->classes + c] =
                slm_fixed_probability(o->predicted[place[row] * t->classes + c]);
        index[count++] = row;
    }
    t->rows = (slm_rows){index, 0, count};
    return SLIMELM_OK;
}

static slimelm_status add_events(slm_track *t, const slm_outcomes *o, const size_t *place,
                                 slm_ctx *ctx)
{
    const slm_encoder *encoder = &t->model->encoder;
    t->event_count = t->windows->event_count;
    SLM_NEW(ctx, &t->memory, t->events, t->event_count);
    for (size_t e = 0; e < t->event_count; e++) {
        slm_labelled_event span = t->windows->events[e];
        double label = slm_find_label(span.label, encoder->classes, encoder->class_count);
        size_t own = place[span.window];
        t->events[e] =
            (slm_expected_event){.span = span,
                                 .label = label < 0 ? t->model->events->background : (size_t)label,
                                 .part = own == SIZE_MAX ? SIZE_MAX
                                         : o->part       ? o->part[own]
                                                         : 0};
    }
    return SLIMELM_OK;
}

slimelm_status slm_track_create(const slimelm_model *model, const slimelm_table *table,
                                const slm_outcomes *outcomes, slm_track *t, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_windows *windows = slm_table_windows(table);
    size_t all = slimelm_table_rows(table), *place;
    if (!windows || !windows->stretch)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "events are found in whole recordings, and these windows were cut by hand");
    *t = (slm_track){.model = model,
                     .windows = windows,
                     .classes = outcomes->classes,
                     .parts = 1,
                     .samples = (double)windows->recorded * (double)outcomes->rows / (double)all};
    SLM_NEW(ctx, &scratch, place, all);
    memset(place, 0xff, all * sizeof *place);
    for (size_t i = 0; i < outcomes->rows; i++)
        place[outcomes->index[i]] = i;
    SLM_TRY(add_rows(t, outcomes, place, all, ctx));
    SLM_TRY(add_events(t, outcomes, place, ctx));
    SLM_NEW(ctx, &t->memory, t->still, t->rows.count);
    SLM_NEW(ctx, &t->memory, t->detections, t->rows.count);
    SLM_NEW(ctx, &t->memory, t->state, t->classes + 1);
    return slm_find_still(model, table, t->rows, t->still, ctx);
}

void slm_track_detect(slm_track *t, const slm_detector *detector)
{
    size_t lag = t->windows->length - 1 + t->model->events->delay;
    t->detection_count = 0;
    for (size_t i = 0; i < t->rows.count; i++) {
        if (t->opens[i])
            slm_detect(detector, t->classes, NULL, t->state);
        int label =
            slm_detect(detector, t->classes, t->still[i] ? NULL : t->p + i * t->classes, t->state);
        size_t row = slm_row(t->rows, i);
        if (label != SLM_NO_DETECTION)
            t->detections[t->detection_count++] =
                (slm_detection){t->windows->start[row] + lag, t->windows->stretch[row], t->part[i],
                                .label = (size_t)label};
    }
}

void slm_track_score(slm_track *t, slm_event_tally *tallies)
{
    slm_expected_event *first = t->events, *end = first + t->event_count;
    memset(tallies, 0, t->parts * t->classes * sizeof *tallies);
    for (slm_expected_event *e = first; e < end; e++) {
        e->caught = false;
        if (e->part != SIZE_MAX)
            tallies[e->part * t->classes + e->label].events++;
    }
    for (slm_detection *d = t->detections; d < t->detections + t->detection_count; d++) {
        while (first < end && first->span.end + t->windows->length <= d->at)
            first++;
        slm_expected_event *e = first;
        while (e < end && e->span.start <= d->at &&
               (e->caught || e->label != d->label || e->span.stretch != d->stretch))
            e++;
        d->event = e < end && e->span.start <= d->at ? (size_t)(e - t->events) : SIZE_MAX;
        if (d->event == SIZE_MAX) {
            tallies[d->part * t->classes + d->label].false_detections++;
            continue;
        }
        e->caught = true;
        if (e->part != SIZE_MAX)
            slm_add_tally(
                &tallies[e->part * t->classes + e->label],
                &(slm_event_tally){.caught = 1, .latency = (double)(d->at - e->span.start)});
    }
}

slimelm_status slm_tally_events(const slimelm_model *model, const slimelm_table *table,
                                const slm_outcomes *outcomes, slm_arena *arena,
                                slm_event_tally **tallies, double *samples, slm_ctx *ctx)
{
    SLM_SCOPED(slm_track, track, slm_track_free);
    SLM_TRY(slm_track_create(model, table, outcomes, &track, ctx));
    SLM_ASSERT(track.parts == 1);
    SLM_NEW(ctx, arena, *tallies, track.classes);
    slm_track_detect(&track, &model->events->detector);
    slm_track_score(&track, *tallies);
    *samples = track.samples;
    return SLIMELM_OK;
}
