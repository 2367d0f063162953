/* The report of a model with events: what it caught, at what price, and where in the recordings. */
#include "report/report.h"

#include "base/platform/files.h"
#include "data/recordings/files.h"
#include "device/fixed.h"
#include "stage/events/track.h"

#include <stdio.h>
#include <string.h>

enum { MOST_STRIPS = 24, MOST_CLOSE_UPS = 6, POINTS = 400, STEPS = 41, STRIP_WIDTH = 1000 };
enum { CAUGHT_SERIES = 2, FALSE_SERIES = 1, SIGNAL_SERIES = 5 };

#define LOG_ODDS_STEP 0.3 /* between the points of the curve */
#define WINDOWS_AROUND 2  /* in a close-up, on each side */

typedef struct {
    slm_report *r;
    slm_track track;
    const slm_front *front;
    slm_event_tally *tallies; /* for each class */
    double hours;             /* or NAN */
    double unit;              /* samples in a unit of time: a second, or 1 */
} section;

static void free_section(section *s)
{
    slm_track_free(&s->track);
}

static double share_caught(const slm_event_tally *t)
{
    return t->events ? (double)t->caught / (double)t->events : NAN;
}

static double mean_latency(const section *s, const slm_event_tally *t)
{
    return t->caught ? t->latency / (double)t->caught / s->unit : NAN;
}

static double false_rate(const section *s, const slm_event_tally *t)
{
    return (double)t->false_detections / (s->hours > 0 ? s->hours : 1);
}

static void add_tiles(const section *s)
{
    slm_text *html = &s->r->html;
    slm_event_tally all = slm_sum_tallies(s->tallies, s->track.classes);
    char hint[96];
    slm_text_printf(html, "<h2>Scores</h2>\n<div class=scores>");
    snprintf(hint, sizeof hint, "%zu of %zu events", all.caught, all.events);
    slm_html_score(html, "Caught", "%.1f%%", 100 * share_caught(&all), hint);
    snprintf(hint, sizeof hint, "%zu in %.3g hours", all.false_detections, s->hours);
    slm_html_score(html, s->hours > 0 ? "False an hour" : "False detections",
                   s->hours > 0 ? "%.1f" : "%.0f", false_rate(s, &all),
                   s->hours > 0 ? hint : "The model has no rate to count hours by");
    slm_html_score(html, "F1", "%.3f", slm_event_f1(&all), "Weighs both; 1 is perfect");
    slm_html_score(html, "Latency", s->hours > 0 ? "%.2f s" : "%.0f samples", mean_latency(s, &all),
                   "The mean time from an event's start to its detection");
    slm_text_printf(html,
                    "</div>\n<p>A detection catches an event of its class if it comes between "
                    "the event's start and one window after its end. Any other is false, and "
                    "so is a second one for the same event.</p>\n");
}

static void add_classes(const section *s)
{
    slm_text *html = &s->r->html;
    const slimelm_model *model = s->r->model;
    slm_html_table(html);
    slm_text_printf(html, "<th>Class<th>Events<th>Caught<th>False%s<th>F1<th>Latency, in %s",
                    s->hours > 0 ? " an hour" : "", s->hours > 0 ? "seconds" : "samples");
    for (size_t c = 0; c < s->track.classes; c++) {
        const slm_event_tally *t = &s->tallies[c];
        bool unseen = c == model->events->background;
        if (unseen && !t->events)
            continue;
        slm_html_text(html, "\n<tr><th>", unseen ? "(never seen)" : model->encoder.classes[c], "");
        slm_text_printf(html, "<td>%zu", t->events);
        slm_html_number(html, "<td>", "%.1f%%", 100 * share_caught(t), "");
        slm_html_number(html, "<td>", s->hours > 0 ? "%.1f" : "%.0f", false_rate(s, t), "");
        slm_html_number(html, "<td>", "%.3f", slm_event_f1(t), "");
        slm_html_number(html, "<td>", "%.3g", mean_latency(s, t), "");
    }
    slm_html_table_end(html);
}

/* Moves every level by the same log odds. The model's own is the middle step. */
static slimelm_status add_curve(section *s, slm_ctx *ctx)
{
    const struct slm_events *e = s->r->model->events;
    slm_track *t = &s->track;
    slm_detector moved = e->detector;
    double x[STEPS], y[STEPS], ends[] = {0, 1};
    size_t middle = STEPS / 2, first = 0;
    SLM_COPY(ctx, &t->memory, moved.level, e->detector.level, t->classes);
    for (size_t k = 0; k < STEPS; k++) {
        SLM_TRY(slm_poll(ctx));
        for (size_t c = 0; c < t->classes; c++) {
            double p = (double)e->detector.level[c] / SLM_RT_ONE;
            double raised = p * exp(LOG_ODDS_STEP * ((double)k - (double)middle));
            if (c != e->background)
                moved.level[c] = (uint16_t)fmax(round(SLM_RT_ONE * raised / (raised + 1 - p)), 1);
        }
        slm_track_detect(t, &moved);
        slm_track_score(t, s->tallies);
        slm_event_tally all = slm_sum_tallies(s->tallies, t->classes);
        x[k] = false_rate(s, &all);
        y[k] = share_caught(&all);
        if (k <= middle && y[k] >= y[first]) /* lower levels only run events together */
            first = k;
    }
    if (isnan(y[middle]))
        return SLIMELM_OK;
    slm_axis across =
        slm_axis_named(s->hours > 0 ? "False detections an hour" : "False detections");
    slm_axis up = slm_axis_named("Events caught");
    up.percent = true;
    slm_axis_hold(&across, ends, 2);
    slm_axis_hold(&across, x + first, STEPS - first);
    slm_axis_hold(&up, ends, 2);
    slm_text *html = &s->r->html;
    slm_text_printf(html, "<h2>Caught against false</h2>\n<p>What other levels would give on these "
                          "recordings. The dot is the model's own. To move it, train with "
                          "<code>--recall</code> or <code>--false-per-hour</code>.</p>\n");
    slm_plot plot = slm_plot_begin(html, across, up);
    slm_plot_line(&plot, 0, x + first, y + first, STEPS - first);
    slm_plot_dot(&plot, FALSE_SERIES, x[middle], y[middle], 4.5);
    slm_plot_end(&plot);
    return SLIMELM_OK;
}

/* An unbroken stretch of a recording. */
typedef struct {
    size_t row;        /* its first in the table */
    size_t first, end; /* its samples */
    double start;      /* of its first, counted in its recording */
    size_t events, mistakes;
} stretch;

static size_t find_stretches(const section *s, stretch *all)
{
    const slm_track *t = &s->track;
    const slm_windows *w = t->windows;
    size_t count = 0, e = 0, d = 0, rows = slimelm_table_rows(s->r->table);
    for (size_t row = 0, last = 0; row < rows; row = ++last) {
        while (last + 1 < rows && w->stretch[last + 1] == w->stretch[row])
            last++;
        stretch *own = &all[count++];
        *own = (stretch){row, w->start[row],
                         .end = w->start[last] + w->length + t->model->events->delay};
        for (; e < t->event_count && t->events[e].span.stretch <= w->stretch[row]; e++) {
            bool here = t->events[e].span.stretch == w->stretch[row];
            own->events += here;
            own->mistakes += here && !t->events[e].caught;
        }
        for (; d < t->detection_count && t->detections[d].stretch == w->stretch[row]; d++)
            own->mistakes += t->detections[d].event == SIZE_MAX;
    }
    return count;
}

static void add_name(const section *s, size_t row)
{
    const slimelm_table *table = s->r->table;
    char room[32];
    const char *path, *name = slm_column_text(table, slm_table_columns(table) - 2, row, room);
    slm_file_of_row(table, row, &path);
    if (strncmp(name, path, strlen(path)) == 0) /* a page does not name its user's folders */
        name += slm_file_name(path) - path;
    slm_html_text(&s->r->html, "Recording ", name, "");
}

static double time_in(const section *s, const stretch *in, size_t sample)
{
    return (in->start + (double)sample - (double)in->first) / s->unit;
}

static double along(const stretch *in, size_t sample)
{
    double share = ((double)sample - (double)in->first) / (double)(in->end - in->first);
    return STRIP_WIDTH * fmin(fmax(share, 0), 1);
}

static void add_strip(const section *s, const stretch *in)
{
    const slm_track *t = &s->track;
    size_t number = t->windows->stretch[in->row];
    slm_text *html = &s->r->html;
    slm_text_printf(html, "<figure><figcaption>");
    add_name(s, in->row);
    slm_text_printf(html,
                    ", %s %.0f to %.0f</figcaption><svg class=strip viewBox='0 0 %d 20' "
                    "preserveAspectRatio=none role=img aria-label='%zu events, %zu mistakes'>",
                    s->hours > 0 ? "seconds" : "samples", time_in(s, in, in->first),
                    time_in(s, in, in->end), STRIP_WIDTH, in->events, in->mistakes);
    for (const slm_expected_event *e = t->events; e < t->events + t->event_count; e++)
        if (e->span.stretch == number)
            slm_text_printf(html, "<rect class=s%d x=%.1f y=0 width=%.1f height='10'/>",
                            e->caught ? 0 : 3, along(in, e->span.start),
                            fmax(along(in, e->span.end) - along(in, e->span.start), 2));
    for (const slm_detection *d = t->detections; d < t->detections + t->detection_count; d++)
        if (d->stretch == number)
            slm_text_printf(html, "<rect class=s%d x=%.1f y=10 width=3 height='10'/>",
                            d->event == SIZE_MAX ? FALSE_SERIES : CAUGHT_SERIES,
                            fmin(along(in, d->at), STRIP_WIDTH - 3));
    slm_text_printf(html, "</svg></figure>\n");
}

static void add_keys(slm_text *html)
{
    slm_text_printf(html, "<p>");
    slm_plot_key(html, 0, "Event, caught");
    slm_plot_key(html, 3, "Event, missed");
    slm_plot_key(html, CAUGHT_SERIES, "Detection");
    slm_plot_key(html, FALSE_SERIES, "False detection");
    slm_text_printf(html, "</p>\n");
}

static slimelm_status add_strips(const section *s, const stretch *all, size_t count, slm_ctx *ctx)
{
    slm_keyed *order;
    SLM_NEW(ctx, &s->r->memory, order, count);
    for (size_t k = 0; k < count; k++)
        order[k] = (slm_keyed){-(double)all[k].mistakes - (all[k].events ? 0.5 : 0), k};
    slm_sort_keyed(order, count);
    slm_text_printf(&s->r->html,
                    "<h2>The recordings</h2>\n<p>Each runs from left to right, with its labels "
                    "above and its detections below. Those with most mistakes come first");
    if (count > MOST_STRIPS)
        slm_text_printf(&s->r->html, ", and %zu more are not drawn", count - MOST_STRIPS);
    slm_text_printf(&s->r->html, ".</p>\n");
    add_keys(&s->r->html);
    for (size_t k = 0; k < slm_min(count, MOST_STRIPS); k++)
        add_strip(s, &all[order[k].index]);
    return SLIMELM_OK;
}

/* The channel that the important features read most. */
static slimelm_status main_channel(const section *s, size_t *channel, const double **samples,
                                   slm_ctx *ctx)
{
    const slimelm_model *model = s->r->model;
    double *use;
    size_t *channels;
    SLM_NEW(ctx, &s->r->memory, use, s->front->channel_count);
    SLM_TRY(slm_front_match(s->front, s->r->table, &s->r->memory, &channels, ctx));
    for (size_t i = 0; i < model->encoder.input_count; i++)
        slm_front_stage(model)->credit(model, i, s->r->share ? s->r->share[i] : 1, use);
    *channel = slm_best_class(use, s->front->channel_count);
    *samples = s->track.windows->samples[channels[*channel]];
    return SLIMELM_OK;
}

/* A long signal is drawn as its highest and lowest samples in turn, so that no spike is lost. */
static size_t trace(const section *s, const stretch *in, const double *samples, size_t first,
                    size_t end, double *x, double *y)
{
    size_t every = (end - first + POINTS - 1) / POINTS, count = 0;
    for (size_t at = first; at < end; at += every) {
        y[count] = NAN;
        for (size_t k = at; k < slm_min(at + (every > 1 ? 2 * every : 1), end); k++)
            y[count] = count % 2 ? fmin(y[count], samples[k]) : fmax(y[count], samples[k]);
        x[count] = time_in(s, in, at);
        count += !isnan(y[count]);
    }
    return count;
}

typedef struct {
    const stretch *all;
    size_t count, channel;
    const double *samples;
} drawn_signal;

static void add_close_up(const section *s, const drawn_signal *g, size_t number, size_t middle,
                         const char *what, size_t label)
{
    const slm_track *t = &s->track;
    const stretch *in = g->all;
    while (in < g->all + g->count && t->windows->stretch[in->row] != number)
        in++;
    if (in == g->all + g->count || middle >= in->end) /* no window holds it */
        return;
    size_t reach = WINDOWS_AROUND * s->front->length, end = slm_min(middle + reach, in->end);
    size_t first = slm_max(middle, in->first + reach) - reach;
    double x[POINTS + 1], y[POINTS + 1];
    size_t points = trace(s, in, g->samples, first, end, x, y);
    slm_axis time = slm_axis_named(s->hours > 0 ? "Seconds" : "Sample");
    slm_axis value = slm_axis_named(s->front->channels[g->channel].name);
    slm_axis_hold(&time, x, points);
    slm_axis_hold(&value, y, points);
    slm_text *html = &s->r->html;
    slm_text_printf(html, "<figure class=signal><figcaption>%s", what);
    slm_html_text(html, " <b>",
                  label == t->model->events->background ? "(never seen)"
                                                        : t->model->encoder.classes[label],
                  "</b><br>");
    add_name(s, in->row);
    for (const slm_detection *d = t->detections; d < t->detections + t->detection_count; d++)
        if (d->event == SIZE_MAX && d->label != label && d->stretch == number && d->at >= middle &&
            d->at <= middle + s->front->length) {
            slm_html_text(html, "; taken for ", t->model->encoder.classes[d->label], "");
            break;
        }
    slm_text_printf(html, "</figcaption>\n");
    slm_plot plot = slm_plot_begin(html, time, value);
    for (const slm_expected_event *e = t->events; e < t->events + t->event_count; e++)
        if (e->span.start < end && e->span.end > first)
            slm_plot_band(&plot, e->caught ? 0 : 3, time_in(s, in, e->span.start),
                          time_in(s, in, e->span.end));
    slm_plot_line(&plot, SIGNAL_SERIES, x, y, points);
    for (const slm_detection *d = t->detections; d < t->detections + t->detection_count; d++)
        if (d->at >= first && d->at < end)
            slm_plot_dot(&plot, d->event == SIZE_MAX ? FALSE_SERIES : CAUGHT_SERIES,
                         time_in(s, in, d->at), value.high, 5);
    slm_plot_end(&plot);
    slm_text_printf(html, "</figure>\n");
}

/* Whether the next of `all` things is among a few that are spread evenly through them. */
static bool is_shown(size_t *seen, size_t all, size_t few)
{
    return (*seen)++ * few % all < few;
}

static slimelm_status add_close_ups(const section *s, drawn_signal g, slm_ctx *ctx)
{
    const slm_track *t = &s->track;
    slm_event_tally all = slm_sum_tallies(s->tallies, t->classes);
    size_t seen[3] = {0}, sizes[2] = {all.events - all.caught, all.caught};
    SLM_TRY(main_channel(s, &g.channel, &g.samples, ctx));
    slm_text_printf(&s->r->html,
                    "<h2>Close up</h2>\n<p>Some events and some mistakes, on the channel that the "
                    "model reads most. Check the mistakes: a label is often at fault.</p>\n");
    add_keys(&s->r->html);
    slm_text_printf(&s->r->html, "<div class=plots>\n");
    for (int caught = 1; caught >= 0; caught--)
        for (const slm_expected_event *e = t->events; e < t->events + t->event_count; e++)
            if (e->part != SIZE_MAX && e->caught == caught &&
                is_shown(&seen[caught], sizes[caught], MOST_CLOSE_UPS >> caught))
                add_close_up(s, &g, e->span.stretch, (e->span.start + e->span.end) / 2,
                             caught ? "Caught" : "Missed", e->label);
    for (const slm_detection *d = t->detections; d < t->detections + t->detection_count; d++)
        if (d->event == SIZE_MAX && is_shown(&seen[2], all.false_detections, MOST_CLOSE_UPS))
            add_close_up(s, &g, d->stretch, d->at - s->front->length / 2, "False", d->label);
    slm_text_printf(&s->r->html, "</div>\n");
    return SLIMELM_OK;
}

static void score(section *s)
{
    slm_track_detect(&s->track, &s->r->model->events->detector);
    slm_track_score(&s->track, s->tallies);
}

void slm_report_expected_events(slm_report *r)
{
    const struct slm_events *e = r->model->events;
    if (!e->stated)
        return;
    slm_event_tally all = slm_sum_tallies(e->stated, r->model->encoder.class_count);
    double hours = slm_hours(slm_model_front(r->model), e->samples);
    slm_html_number(&r->html, " On new recordings, training expected to catch ", "%.1f%%",
                    100 * share_caught(&all), " of the events");
    if (e->sources > 0) {
        double range[2];
        slm_caught_range(r->model, range);
        slm_html_number(&r->html, " (the true share may be from ", "%.0f%%", 100 * range[0], "");
        slm_html_number(&r->html, " to ", "%.0f%%", 100 * range[1], ")");
    }
    if (hours > 0)
        slm_html_number(&r->html, ", with ", "%.1f", (double)all.false_detections / hours,
                        " false detections an hour");
    slm_text_printf(&r->html, ".");
}

slimelm_status slm_report_events(slm_report *r, slm_ctx *ctx)
{
    SLM_SCOPED(section, s, free_section);
    s = (section){.r = r, .front = slm_model_front(r->model)};
    stretch *all;
    SLM_TRY(slm_track_create(r->model, r->table, &r->outcomes, &s.track, ctx));
    SLM_NEW(ctx, &r->memory, s.tallies, s.track.classes);
    SLM_NEW(ctx, &r->memory, all, slimelm_table_rows(r->table));
    s.hours = slm_hours(s.front, s.track.samples);
    s.unit = s.front->rate > 0 ? s.front->rate : 1;
    score(&s);
    add_tiles(&s);
    add_classes(&s);
    SLM_TRY(add_curve(&s, ctx));
    score(&s);
    size_t count = find_stretches(&s, all);
    for (stretch *in = all; in < all + count; in++)
        SLM_TRY(slm_column_numbers(r->table, slm_table_columns(r->table) - 1,
                                   (slm_rows){NULL, in->row, 1}, &in->start, 1, ctx));
    SLM_TRY(add_strips(&s, all, count, ctx));
    return add_close_ups(&s, (drawn_signal){all, .count = count}, ctx);
}
