/* A dynamic model's answers against time, with a score for each recording. */
#include "stage/dynamic/dynamic.h"
#include "report/report.h"

#include <string.h>

enum { MOST_LISTED = 30, MOST_DRAWN = 3, MOST_POINTS = 500, CLOSE_UP = 200 };

/* Some neighbouring rows of the outcomes. */
typedef struct {
    size_t first, count;
    size_t worst; /* the row of greatest loss */
    double loss;  /* the mean */
} recording;

typedef struct {
    slm_report *report;
    const slm_dynamic *dynamic;
    slm_levels names; /* of the table's rows */
    double *samples;  /* each row's number in its recording */
    size_t count;
    recording *recordings;
} timeline;

static bool regresses(const slm_report *r)
{
    return r->model->encoder.task == SLM_TASK_REGRESSION;
}

/* What is drawn for a row: a class's number, or else the first output. */
static double answer_of(const slm_outcomes *o, size_t row)
{
    return o->classes ? (double)slm_predicted_class(o, row) : o->predicted[row * o->outputs];
}

/* The squared error of a regression; or whether a class or label is wrong, or an alarm raised. */
static double loss_of(const slm_report *r, size_t row)
{
    const slm_outcomes *o = &r->outcomes;
    double answer = answer_of(o, row), error = answer - o->truth[row * o->targets];
    return slm_detects(r) ? answer > 1 : regresses(r) ? error * error : fabs(error) >= 0.5;
}

static slimelm_status find_recordings(timeline *t, slm_ctx *ctx)
{
    slm_report *r = t->report;
    const slm_outcomes *o = &r->outcomes;
    slm_rows rows = {o->index, 0, o->rows};
    SLM_NEW(ctx, &r->memory, t->samples, o->rows);
    SLM_NEW(ctx, &r->memory, t->recordings, o->rows);
    SLM_TRY(slm_column_levels(r->table, slm_column_find(r->table, "window.recording"), rows,
                              &r->memory, &t->names, ctx));
    SLM_TRY(slm_column_numbers(r->table, slm_column_find(r->table, "window.start"), rows,
                               t->samples, 1, ctx));
    for (size_t i = 0; i < o->rows;) {
        recording own = {.first = i, .worst = i};
        double total = 0;
        do {
            own.worst = loss_of(r, i) > loss_of(r, own.worst) ? i : own.worst;
            own.loss += o->weight[i] * loss_of(r, i);
            total += o->weight[i++];
        } while (i < o->rows && t->names.code[i] == t->names.code[i - 1] &&
                 t->samples[i] > t->samples[i - 1]);
        own.count = i - own.first;
        own.loss /= total;
        t->recordings[t->count++] = own;
    }
    return SLIMELM_OK;
}

static const char *name_of(const timeline *t, const recording *own)
{
    int32_t code = t->names.code[own->first];
    return code < 0 ? "" : t->names.text[code];
}

static void add_table(const timeline *t, const slm_keyed *order)
{
    slm_report *r = t->report;
    slm_text *html = &r->html;
    slm_html_table(html);
    slm_text_printf(html, "<th>Recording<th>Samples<th>%s%s",
                    slm_detects(r) ? "Flagged"
                    : regresses(r) ? "RMSE"
                                   : "Wrong",
                    regresses(r) ? "<th>Worst error" : "");
    for (size_t k = 0; k < slm_min(t->count, MOST_LISTED); k++) {
        const recording *own = &t->recordings[order[k].index];
        slm_html_text(html, "\n<tr><th>", name_of(t, own), "");
        slm_text_printf(html, "<td>%zu", own->count);
        if (regresses(r)) {
            slm_html_number(html, "<td>", "%.3g", sqrt(own->loss), "");
            slm_html_number(html, "<td>", "%.3g", sqrt(loss_of(r, own->worst)), "");
        } else {
            slm_html_number(html, "<td>", "%.1f%%", 100 * own->loss, "");
        }
    }
    slm_html_table_end(html);
}

/* A long stretch is thinned. Of each group of rows it keeps the worst, so that no miss is hidden.
 */
static void add_plot(const timeline *t, const recording *own, size_t first, size_t count)
{
    slm_report *r = t->report;
    const slm_outcomes *o = &r->outcomes;
    double time[MOST_POINTS], truth[MOST_POINTS], answer[MOST_POINTS],
        rate = t->dynamic->front.rate;
    size_t points = slm_min(count, MOST_POINTS);
    double span = rate > 0 ? t->samples[first + count - 1] / rate : 0;
    double unit = span > 3 * 86400 ? 86400 : span > 3 * 3600 ? 3600 : 1;
    for (size_t k = 0; k < points; k++) {
        size_t row = first + k * count / points;
        for (size_t i = row; i < first + (k + 1) * count / points; i++)
            row = loss_of(r, i) > loss_of(r, row) ? i : row;
        time[k] = rate > 0 ? t->samples[row] / rate / unit : t->samples[row];
        truth[k] = slm_detects(r) ? 1 : o->truth[row * o->targets];
        answer[k] = answer_of(o, row);
    }
    slm_axis x = slm_axis_named(rate == 0      ? "Sample"
                                : unit == 1    ? "Seconds"
                                : unit == 3600 ? "Hours"
                                               : "Days");
    slm_axis y = slm_axis_named(slm_detects(r) ? "Score"
                                : o->classes   ? "Class, from 0"
                                               : r->model->encoder.targets[0].name);
    slm_axis_hold(&x, time, points);
    slm_axis_hold(&y, truth, points);
    slm_axis_hold(&y, answer, points);
    slm_text_printf(&r->html, "<figure>");
    slm_plot plot = slm_plot_begin(&r->html, x, y);
    slm_plot_line(&plot, 0, time, truth, points);
    slm_plot_line(&plot, 1, time, answer, points);
    slm_plot_end(&plot);
    slm_html_text(&r->html, "<figcaption><b>", name_of(t, own),
                  count < own->count ? "</b>, around its worst sample. " : "</b>. ");
    slm_plot_key(&r->html, 0, slm_detects(r) ? "threshold" : "truth");
    slm_plot_key(&r->html, 1, slm_detects(r) ? "score" : "prediction");
    slm_text_printf(&r->html, "</figcaption></figure>\n");
}

slimelm_status slm_report_dynamic(slm_report *r, slm_ctx *ctx)
{
    timeline t = {.report = r, .dynamic = r->model->dynamic};
    slm_keyed *order;
    SLM_TRY(find_recordings(&t, ctx));
    SLM_NEW(ctx, &r->memory, order, t.count);
    for (size_t k = 0; k < t.count; k++)
        order[k] = (slm_keyed){-t.recordings[k].loss, k};
    slm_sort_keyed(order, t.count);
    slm_text_printf(&r->html,
                    "<h2>Against time</h2>\n<p>Each recording is run from its first sample, "
                    "and the worst are shown first. ");
    if (t.dynamic->from_rest)
        slm_text_printf(&r->html, "The model holds only for runs that start from rest.");
    else
        slm_text_printf(&r->html, "The model settles within %zu samples of a start.",
                        t.dynamic->settling);
    if (r->outcomes.targets > 1)
        slm_html_text(&r->html, " This is for <b>", r->model->encoder.targets[0].name, "</b>.");
    slm_text_printf(&r->html, "</p>\n<div class=plots>\n");
    for (size_t k = 0; k < slm_min(t.count, MOST_DRAWN); k++) {
        const recording *own = &t.recordings[order[k].index];
        size_t first = slm_max(own->worst, own->first + CLOSE_UP / 2) - CLOSE_UP / 2;
        add_plot(&t, own, own->first, own->count);
        if (k == 0 && own->count > MOST_POINTS)
            add_plot(&t, own, slm_min(first, own->first + own->count - CLOSE_UP), CLOSE_UP);
    }
    slm_text_printf(&r->html, "</div>\n");
    add_table(&t, order);
    return SLIMELM_OK;
}
