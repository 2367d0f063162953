/* Events as a side stage of the driver: the gate, and then the detector, from held-out answers. */
#include "base/sort.h"
#include "fit/decision/decision.h"
#include "fit/events/detector.h"
#include "fit/events/lessons.h"
#include "fit/fitter.h"

#include <string.h>

/* The gate opens at this share of the motion of the gentlest event. If that costs a held-out event,
 * it is halved, a few times at most, and then left open. */
#define GATE_SHARE 0.5
enum { GATES_TRIED = 3 };

enum { FEW_EVENTS = 10 }; /* below this, a share caught is rougher than 15 points */

static bool wanted(const slm_problem *problem)
{
    return slm_has_events(problem);
}

static slimelm_status read_recalls(const slimelm_options *options, const slm_roles *roles,
                                   slm_arena *arena, double **recall, slm_ctx *ctx)
{
    *recall = NULL;
    if (options->recall)
        SLM_TRY(slm_read_recalls(options, roles, arena, recall, ctx));
    if (*recall && (*recall)[slm_background_of(roles)] > 0)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "--recall is for events, and '%.60s' is the background; to have fewer "
                        "false detections, give --false-per-hour",
                        roles->background);
    return SLIMELM_OK;
}

/* Hours with no false detection show only that there is about one in so many hours, or fewer. */
static slimelm_status require_hours(const slimelm_options *options, double hours, slm_ctx *ctx)
{
    if (!SLM_GIVEN(options, false_per_hour) || options->false_per_hour * hours >= 1)
        return SLIMELM_OK;
    return slm_fail(ctx, SLIMELM_EDATA,
                    "--false-per-hour %g cannot be shown by %.3g hours of held-out recordings; "
                    "allow at least %.3g an hour, or record more background",
                    options->false_per_hour, hours, 1.005 / hours);
}

static slimelm_status check(const slimelm_options *options, const slm_roles *roles, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    if (options->cost)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "--cost is not for events; set their trade-off with --recall or "
                        "--false-per-hour");
    if (options->updatable)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "a model with events cannot be updatable, since its levels would not "
                        "follow what it learnt; use a method and options that keep no sums");
    const slm_windows *windows = slm_table_windows(roles->windows);
    if (SLM_GIVEN(options, false_per_hour) && !(windows->rate > 0))
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "--false-per-hour needs --rate, the samples in a second");
    SLM_TRY(require_hours(options, (double)windows->recorded / windows->rate / 3600, ctx));
    return read_recalls(options, roles, &scratch, &(double *){0}, ctx);
}

static slimelm_status reserve(const slm_problem *problem, size_t size, slimelm_model *model,
                              slm_ctx *ctx)
{
    (void)size;
    if (!slm_model_front(model)) /* a method is measured before it has one */
        return SLIMELM_OK;
    return slm_model_add_events(model, slm_background_of(problem->examples->roles), ctx);
}

/* Gives each channel the step that it has in the gentlest event of the track. Channels are
 * compared by their mean over the events. `steps` has a row for each of the track's. */
static slimelm_status find_gentlest(const slm_track *t, const uint16_t *steps, size_t channels,
                                    double *gentlest, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    double *own, least = INFINITY; /* each event's steps */
    size_t count = 0;
    SLM_NEW(ctx, &scratch, own, slm_times(t->event_count, channels));
    for (size_t e = 0, i = 0; e < t->event_count; e++) {
        const slm_labelled_event *span = &t->events[e].span;
        if (t->events[e].part == SIZE_MAX)
            continue;
        while (slm_row(t->rows, i) < span->window)
            i++;
        if (t->windows->stretch[span->window] != span->stretch) /* it is too short for a window */
            continue;
        for (size_t c = 0; c < channels; c++)
            gentlest[c] += own[count * channels + c] = steps[i * channels + c];
        count++;
    }
    for (size_t e = 0; e < count; e++) {
        double motion = 0;
        for (size_t c = 0; c < channels; c++)
            motion = fmax(motion, gentlest[c] > 0 ? own[e * channels + c] / gentlest[c] : 0);
        least = fmin(least, motion);
    }
    for (size_t c = 0; c < channels; c++) /* a channel that no event moves opens it by any step */
        gentlest[c] = !count || least == 0 ? 0 : fmax(gentlest[c] * least, 1);
    return SLIMELM_OK;
}

static void set_gate(slm_track *t, const uint16_t *steps, const double *gentlest, double share)
{
    struct slm_events *e = t->model->events;
    size_t channels = slm_model_front(t->model)->channel_count, open = 0;
    for (size_t c = 0; c < channels; c++)
        e->gate[c] = (uint16_t)fmin(ceil(share * gentlest[c]), UINT16_MAX);
    for (size_t i = 0; i < t->rows.count; i++) {
        t->still[i] = !slm_passes_gate(e->gate, steps + i * channels, channels);
        open += !t->still[i];
    }
    e->awake = (double)open / (double)t->rows.count;
}

/* Whether the gate loses an event that the detector would catch without it. */
static slimelm_status gate_loses(slm_track *t, bool *loses, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_event_tally *tallies;
    slm_expected_event *gated;
    SLM_NEW(ctx, &scratch, tallies, t->parts * t->classes);
    slm_track_detect(t, &t->model->events->detector);
    slm_track_score(t, tallies);
    SLM_COPY(ctx, &scratch, gated, t->events, t->event_count);
    memset(t->still, false, t->rows.count);
    slm_track_detect(t, &t->model->events->detector);
    slm_track_score(t, tallies);
    *loses = false;
    for (size_t e = 0; e < t->event_count; e++)
        *loses |= t->events[e].caught && !gated[e].caught;
    return SLIMELM_OK;
}

static slimelm_status choose_with_gate(const slimelm_table *table, slm_track *t,
                                       slm_detector_request request, slm_ctx *ctx)
{
    struct slm_events *e = t->model->events;
    size_t channels = slm_model_front(t->model)->channel_count;
    uint16_t *steps;
    double *gentlest;
    SLM_NEW(ctx, &t->memory, gentlest, channels);
    SLM_TRY(slm_largest_steps(t->model, table, t->rows, &t->memory, &steps, ctx));
    SLM_TRY(find_gentlest(t, steps, channels, gentlest, ctx));
    bool loses = true;
    for (int tries = 0; loses; tries++) {
        set_gate(t, steps, gentlest, tries < GATES_TRIED ? ldexp(GATE_SHARE, -tries) : 0);
        SLM_TRY(slm_choose_detector(t, request, &e->detector, e->stated, ctx));
        SLM_TRY(gate_loses(t, &loses, ctx));
    }
    return SLIMELM_OK;
}

static slimelm_status check_counts(const slm_track *t, const slimelm_table *table,
                                   const double *recall, slm_ctx *ctx)
{
    const slimelm_model *model = t->model;
    size_t all = 0;
    for (size_t c = 0; c < t->classes; c++) {
        size_t count = 0;
        for (size_t e = 0; e < t->event_count; e++)
            count += t->events[e].label == c && t->events[e].part != SIZE_MAX;
        all += count;
        if (!count && recall && recall[c] > 0)
            return slm_fail(ctx, SLIMELM_EDATA,
                            "--recall needs events of class '%.60s' both to train on and to hold "
                            "out; record more",
                            model->encoder.classes[c]);
        if (count < FEW_EVENTS && c != model->events->background)
            slm_note(ctx, "class '%.60s' has only %zu held-out event%s, so its scores are rough",
                     model->encoder.classes[c], count, count == 1 ? "" : "s");
    }
    return all ? SLIMELM_OK
               : slm_fail(ctx, SLIMELM_EDATA,
                          "%s has too few events to hold any out, which setting a level needs; "
                          "record more",
                          slm_table_name(table));
}

/* How many sources of equal size the held-out events are worth (Kish 1965). A source is a group, or
 * else a recording. If one recording has them all, the score is for that one, and each is a source.
 */
static slimelm_status count_sources(const slm_track *t, const slm_examples *examples, double *out,
                                    slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t group = examples->roles->group, count = 0;
    slm_levels groups = {0};
    double *sources, squares = 0;
    SLM_NEW(ctx, &scratch, sources, t->event_count);
    if (group != SLM_NO_COLUMN)
        SLM_TRY(slm_column_levels(examples->table, group, slm_all_rows(examples->table), &scratch,
                                  &groups, ctx));
    for (const slm_expected_event *e = t->events; e < t->events + t->event_count; e++)
        if (e->part != SIZE_MAX)
            sources[count++] = groups.code ? groups.code[e->span.window]
                                           : (double)t->windows->recording[e->span.window];
    slm_sort(sources, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sources[end] == sources[first])
            end++;
        squares += pow((double)(end - first), 2);
    }
    *out = pow((double)count, 2) / squares;
    if (*out == 1 && !groups.code)
        *out = (double)count;
    return SLIMELM_OK;
}

static slimelm_status settle(const slimelm_options *options, const slm_examples *examples,
                             slm_outcomes *held, slimelm_model *model, slm_ctx *ctx)
{
    SLM_SCOPED(slm_track, t, slm_track_free);
    double *recall;
    held->classes = model->encoder.class_count; /* there may be no rows */
    SLM_TRY(slm_model_add_events(model, slm_background_of(examples->roles), ctx));
    SLM_TRY(slm_track_create(model, examples->table, held, &t, ctx));
    SLM_TRY(read_recalls(options, examples->roles, &t.memory, &recall, ctx));
    SLM_TRY(check_counts(&t, examples->table, recall, ctx));
    double hours = slm_hours(slm_model_front(model), t.samples);
    slm_detector_request request = {
        recall, SLM_GIVEN(options, false_per_hour) ? options->false_per_hour * hours : INFINITY};
    SLM_TRY(require_hours(options, hours, ctx));
    struct slm_events *e = model->events;
    e->samples = t.samples;
    SLM_TRY(count_sources(&t, examples, &e->sources, ctx));
    model->trial_count = 0; /* they were scored on the search's few windows */
    SLM_NEW(ctx, &model->memory, e->stated, t.classes);
    return e->gate ? choose_with_gate(examples->table, &t, request, ctx)
                   : slm_choose_detector(&t, request, &e->detector, e->stated, ctx);
}

const slm_side_fitter slm_events_fitter = {.wanted = wanted,
                                           .check = check,
                                           .reserve = reserve,
                                           .choose_rows = slm_choose_event_rows,
                                           .settle = settle};
