/* Plots of the samples that a front reads, which serve any front whose rows are windows. */
#include "report/report.h"

#include "base/platform/files.h"
#include "data/recordings/files.h"

#include <stdio.h>
#include <string.h>

enum { MOST_CLASSES = 12, MOST_WORST = 6, MOST_OF_A_STRETCH = 2, MOST_POINTS = 512 };

typedef struct {
    slm_report *r;
    const slm_painter *painter; /* or NULL */
    const slm_front *front;
    const slm_windows *windows;
    size_t *channels; /* the table's, for each of the front's */
    size_t shown, order[SLM_SERIES];
    bool relative; /* the channels' units differ too much for one axis */
} gallery;

/* Shows the channels that the important features read most, in their own order. */
static slimelm_status choose_channels(gallery *g, slm_ctx *ctx)
{
    const slm_front *front = g->front;
    double *use, low = INFINITY, high = -INFINITY, narrowest = INFINITY;
    SLM_NEW(ctx, &g->r->memory, use, front->channel_count);
    const slimelm_model *model = g->r->model;
    for (size_t i = 0; i < model->encoder.input_count; i++)
        slm_front_stage(model)->credit(model, i, g->r->share ? g->r->share[i] : 1, use);
    for (size_t c = 0; c < front->channel_count && g->shown < SLM_SERIES; c++) {
        size_t better = 0;
        for (size_t other = 0; other < front->channel_count; other++)
            better += use[other] > use[c];
        if (better >= SLM_SERIES)
            continue;
        g->order[g->shown++] = c;
        low = fmin(low, front->channels[c].min);
        high = fmax(high, front->channels[c].max);
        narrowest = fmin(narrowest, front->channels[c].max - front->channels[c].min);
    }
    g->relative = high - low > 8 * narrowest;
    return SLIMELM_OK;
}

/* A long window is drawn as its highest and lowest samples in turn, so that no spike is lost. */
static size_t trace(const gallery *g, size_t row, size_t c, double *x, double *y)
{
    const slm_front *front = g->front;
    const slm_channel *channel = &front->channels[c];
    const double *samples =
        slm_window_samples(g->windows, g->r->outcomes.index[row], g->channels[c]);
    size_t every = (front->length + MOST_POINTS - 1) / MOST_POINTS, count = 0;
    for (size_t t = 0; t < front->length; t += every) {
        double value = NAN;
        for (size_t k = t; k < slm_min(t + (every > 1 ? 2 * every : 1), front->length); k++)
            value = count % 2 ? fmin(value, samples[k]) : fmax(value, samples[k]);
        if (g->relative)
            value = (value - channel->min) / fmax(channel->max - channel->min, 1e-300);
        x[count] = (double)t / (front->rate > 0 ? front->rate : 1);
        y[count] = value;
        count += !isnan(value);
    }
    return count;
}

static void add_answer(const gallery *g, size_t row)
{
    slm_text *html = &g->r->html;
    const slm_outcomes *o = &g->r->outcomes;
    const slm_encoder *encoder = &g->r->model->encoder;
    const double *predicted = o->predicted + row * o->outputs, *truth = o->truth + row * o->targets;
    if (slm_detects(g->r)) {
        slm_html_number(html, "Score ", "%.3g", predicted[0], "");
    } else if (o->classes) {
        size_t best = slm_predicted_class(o, row);
        slm_html_text(html, "<b>", *truth < 0 ? "(never seen)" : encoder->classes[(size_t)*truth],
                      "</b>");
        if (*truth != (double)best)
            slm_html_text(html, ", taken for <b>", encoder->classes[best], "</b>");
        slm_html_number(html, " (", "%.0f%%", 100 * predicted[best], ")");
    } else {
        for (size_t t = 0; t < slm_min(o->targets, 4); t++) {
            slm_html_text(html, t ? "; " : "", encoder->targets[t].name, " ");
            slm_html_number(html, "<b>", "%.5g", truth[t], "</b>");
            slm_html_number(html, ", predicted ", "%.3g", predicted[t], "");
        }
    }
}

static void add_place(const gallery *g, size_t row)
{
    const slimelm_table *table = g->r->table;
    size_t at = g->r->outcomes.index[row], columns = slm_table_columns(table);
    char room[32];
    if (!g->windows->hop) {
        slm_text_printf(&g->r->html, "Window %zu", at + 1);
        return;
    }
    const char *path, *name = slm_column_text(table, columns - 2, at, room);
    slm_file_of_row(table, at, &path);
    if (strncmp(name, path, strlen(path)) == 0) /* a page does not name its user's folders */
        name += slm_file_name(path) - path;
    slm_html_text(&g->r->html, "Recording ", name, "");
    slm_html_text(&g->r->html, ", from sample ", slm_column_text(table, columns - 1, at, room), "");
}

/* The plots of a set share their axes, so that sizes can be compared. */
static slimelm_status add_plots(const gallery *g, const size_t *rows, size_t count, slm_ctx *ctx)
{
    slm_text *html = &g->r->html;
    const slm_front *front = g->front;
    double x[MOST_POINTS + 1], y[MOST_POINTS + 1];
    slm_axis time = slm_axis_named(front->rate > 0 ? "Seconds" : "Sample");
    slm_axis value = slm_axis_named(g->relative     ? "Share of its range"
                                    : g->shown == 1 ? front->channels[g->order[0]].name
                                                    : "Value");
    value.percent = g->relative;
    for (size_t k = 0; k < count * g->shown; k++) {
        size_t points = trace(g, rows[k / g->shown], g->order[k % g->shown], x, y);
        slm_axis_hold(&time, x, points);
        slm_axis_hold(&value, y, points);
    }
    slm_text_printf(html, "<p>");
    for (size_t k = 0; k < g->shown && g->shown > 1; k++)
        slm_plot_key(html, k, front->channels[g->order[k]].name);
    slm_text_printf(html, "</p>\n<div class=plots>\n");
    for (size_t i = 0; i < count; i++) {
        slm_text_printf(html, "<figure class=signal><figcaption>");
        add_answer(g, rows[i]);
        slm_text_printf(html, "<br>");
        add_place(g, rows[i]);
        slm_text_printf(html, "</figcaption>\n");
        if (g->painter) {
            SLM_TRY(g->painter->paint(g->r, g->r->outcomes.index[rows[i]], g->channels, ctx));
        } else {
            slm_plot plot = slm_plot_begin(html, time, value);
            for (size_t k = 0; k < g->shown; k++)
                slm_plot_line(&plot, k, x, y, trace(g, rows[i], g->order[k], x, y));
            slm_plot_end(&plot);
        }
        slm_text_printf(html, "</figure>\n");
    }
    slm_text_printf(html, "</div>\n");
    return SLIMELM_OK;
}

/* For each class, the window of middling badness. Otherwise low, middling and high predictions. */
static size_t find_typical(const slm_report *r, slm_keyed *all, size_t *rows)
{
    const slm_outcomes *o = &r->outcomes;
    size_t count = 0;
    for (size_t c = 0; c < o->classes && count < MOST_CLASSES; c++) {
        size_t members = 0;
        for (size_t i = 0; i < o->rows; i++)
            if (o->truth[i] == (double)c)
                all[members++] = (slm_keyed){1 - slm_true_probability(o, i), i};
        slm_sort_keyed(all, members);
        if (members)
            rows[count++] = all[members / 2].index;
    }
    if (o->classes)
        return count;
    for (size_t i = 0; i < o->rows; i++)
        all[i] = (slm_keyed){o->predicted[i * o->outputs], i};
    slm_sort_keyed(all, o->rows);
    size_t span = slm_detects(r) ? (o->rows + 1) / 2 : o->rows;
    for (; count < slm_min(3, span); count++)
        rows[count] = all[span * (1 + 4 * count) / 10].index;
    return count;
}

/* Windows that overlap a worse one would only show it again, and so would many of one stretch. */
static size_t find_worst(const gallery *g, slm_keyed *all, size_t *rows)
{
    const slm_outcomes *o = &g->r->outcomes;
    const size_t *start = g->windows->start, *stretch = g->windows->stretch;
    size_t count = 0;
    slm_report_rank_rows(g->r, all);
    for (size_t i = 0; i < o->rows && count < MOST_WORST; i++) {
        size_t row = all[i].index, own = start[o->index[row]];
        bool shown = o->classes && o->truth[row] == (double)slm_predicted_class(o, row);
        for (size_t k = 0, alike = 0; k < count; k++) {
            alike += stretch && stretch[o->index[row]] == stretch[o->index[rows[k]]];
            shown |= stretch && alike == MOST_OF_A_STRETCH &&
                     stretch[0] != stretch[o->index[o->rows - 1]];
            size_t other = start[o->index[rows[k]]];
            shown |= slm_max(own, other) - slm_min(own, other) < g->front->length;
        }
        if (!shown)
            rows[count++] = row;
    }
    return count;
}

slimelm_status slm_report_gallery(slm_report *r, const slm_painter *painter, slm_ctx *ctx)
{
    gallery g = {.r = r,
                 .painter = painter,
                 .front = slm_model_front(r->model),
                 .windows = slm_table_windows(r->table)};
    bool anomalies = slm_detects(r);
    size_t rows[MOST_CLASSES];
    slm_keyed *all;
    SLM_TRY(slm_front_match(g.front, r->table, &r->memory, &g.channels, ctx));
    if (!painter)
        SLM_TRY(choose_channels(&g, ctx));
    SLM_NEW(ctx, &r->memory, all, r->outcomes.rows);
    slm_text_printf(&r->html, "<h2>Typical windows</h2>\n<p>%s%s</p>\n",
                    r->outcomes.classes ? "For each class, one of middling difficulty."
                    : anomalies         ? "Some with ordinary scores."
                                        : "With a low, a middling and a high prediction.",
                    painter                            ? painter->explanation
                    : g.shown < g.front->channel_count ? " Only the main channels are drawn."
                                                       : "");
    SLM_TRY(add_plots(&g, rows, find_typical(r, all, rows), ctx));
    size_t count = find_worst(&g, all, rows);
    slm_text_printf(&r->html, "<h2>The %s</h2>\n<p>%s</p>\n",
                    anomalies ? "strangest windows" : "worst mistakes",
                    !count      ? "There are none to show."
                    : anomalies ? "Those with the highest scores."
                                : "Check them: such windows often have a wrong label, or a change "
                                  "in the middle.");
    return count ? add_plots(&g, rows, count, ctx) : SLIMELM_OK;
}

slimelm_status slm_report_windows(slm_report *r, slm_ctx *ctx)
{
    return slm_report_gallery(r, NULL, ctx);
}
