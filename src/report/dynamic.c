/* A dynamic model's answers against time, with a score for each recording. */
#include "stage/dynamic/dynamic.h"
#include "report/report.h"

#include <string.h>

enum { MOST_LISTED = 30, MOST_DRAWN = 3, MOST_POINTS = 500, CLOSE_UP = 200 };

/* Some neighbouring rows of the outcomes. */
typedef struct {
    size_t first, count;
    size_t worst;         /* the row of greatest loss */
    double loss, settled; /* the mean; and that from the settling time on, or NAN */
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
        double total = 0, settled = 0;
        do {
            bool worse = slm_detects(r) ? answer_of(o, i) > answer_of(o, own.worst)
                                        : loss_of(r, i) > loss_of(r, own.worst);
            own.worst = worse ? i : own.worst;
            own.loss += o->weight[i] * loss_of(r, i);
            if (t->samples[i] >= (double)t->dynamic->settling) {
                own.settled += o->weight[i] * loss_of(r, i);
                settled += o->weight[i];
            }
            total += o->weight[i++];
        } while (i < o->rows && t->names.code[i] == t->names.code[i - 1] &&
                 t->samples[i] > t->samples[i - 1]);
        own.count = i - own.first;
        own.loss /= total;
        own.settled = settled > 0 ? own.settled / settled : NAN;
        t->recordings[t->count++] = own;
    }
    return SLIMELM_OK;
}

static const char *name_of(const timeline *t, const recording *own)
{
    int32_t code = t->names.code[own->first];
    return code < 0 ? "" : t->names.text[code];
}

static void add_loss(slm_report *r, double loss)
{
    slm_html_number(&r->html, "<td>", regresses(r) ? "%.3g" : "%.1f%%",
                    regresses(r) ? sqrt(loss) : 100 * loss, "");
}

static void add_table(const timeline *t, const slm_keyed *order)
{
    slm_report *r = t->report;
    slm_text *html = &r->html;
    bool settles = t->dynamic->settling > 0 && !slm_detects(r);
    slm_html_table(html);
    slm_text_printf(html, "<th>Recording<th>Samples<th>%s%s%s",
                    slm_detects(r) ? "Flagged"
                    : regresses(r) ? "RMSE"
                                   : "Wrong",
                    settles ? "<th>Once settled" : "", regresses(r) ? "<th>Worst error" : "");
    for (size_t k = 0; k < slm_min(t->count, MOST_LISTED); k++) {
        const recording *own = &t->recordings[order[k].index];
        slm_html_text(html, "\n<tr><th>", name_of(t, own), "");
        slm_text_printf(html, "<td>%zu", own->count);
        add_loss(r, own->loss);
        if (settles)
            add_loss(r, own->settled);
        if (regresses(r))
            add_loss(r, loss_of(r, own->worst));
    }
    slm_html_table_end(html);
}

/* Each point's interval is a box that reaches half way to its neighbours. */
static void shade_intervals(const slm_plot *plot, const double *time, const double *lower,
                            const double *upper, size_t points)
{
    slm_plot_shade(plot);
    for (size_t k = 0; k < points; k++)
        slm_plot_box(plot, (time[k - (k > 0)] + time[k]) / 2,
                     (time[k] + time[k + (k + 1 < points)]) / 2, lower[k], upper[k]);
    slm_plot_shade_end(plot);
}

/* A long stretch is thinned. Each group of rows keeps its worst, so that no miss is hidden. */
static void add_plot(const timeline *t, const recording *own, size_t first, size_t count)
{
    slm_report *r = t->report;
    const slm_outcomes *o = &r->outcomes;
    double time[MOST_POINTS], truth[MOST_POINTS], answer[MOST_POINTS];
    double lower[MOST_POINTS], upper[MOST_POINTS], rate = t->dynamic->front.rate;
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
        lower[k] = o->lower ? o->lower[row * o->targets] : answer[k];
        upper[k] = o->lower ? o->upper[row * o->targets] : answer[k];
    }
    slm_axis x = slm_axis_named(rate == 0      ? "Sample"
                                : unit == 1    ? "Seconds"
                                : unit == 3600 ? "Hours"
                                               : "Days");
    slm_axis y = slm_axis_named(slm_detects(r) ? "Score"
                                : o->classes   ? "Class"
                                               : r->model->encoder.targets[0].name);
    slm_axis_hold(&x, time, points);
    slm_axis_hold(&y, truth, points);
    slm_axis_hold(&y, answer, points);
    slm_text_printf(&r->html, "<figure class=signal>");
    slm_plot plot = slm_plot_begin(&r->html, x, y);
    if (o->lower)
        shade_intervals(&plot, time, lower, upper, points);
    slm_plot_line(&plot, 0, time, truth, points);
    slm_plot_line(&plot, 1, time, answer, points);
    slm_plot_end(&plot);
    slm_html_text(&r->html, "<figcaption>Recording <b>", name_of(t, own),
                  count < own->count ? "</b>, around its worst sample. " : "</b>. ");
    slm_plot_key(&r->html, 0, slm_detects(r) ? "threshold" : "truth");
    slm_plot_key(&r->html, 1, slm_detects(r) ? "score" : "prediction");
    slm_text_printf(&r->html, "</figcaption></figure>\n");
}

static void add_introduction(const timeline *t)
{
    slm_report *r = t->report;
    slm_text *html = &r->html;
    size_t settling = t->dynamic->settling;
    slm_text_printf(html, "<h2>Against time</h2>\n<p>Each recording is run from its first sample, "
                          "and the worst are shown first.");
    if (t->dynamic->from_rest)
        slm_text_printf(html, " The model holds only for runs that start from rest.");
    else if (settling)
        slm_text_printf(
            html, " The model needs %zu sample%s to settle after a start, and %s until then.",
            settling, settling == 1 ? "" : "s", slm_detects(r) ? "raises no alarm" : "errs more");
    if (r->outcomes.targets > 1)
        slm_html_text(html, " This is for <b>", r->model->encoder.targets[0].name, "</b>.");
    if (r->outcomes.lower)
        slm_text_printf(html, " The shade is the %g%% interval.", 100 * r->outcomes.level);
    for (size_t k = 0; k < r->outcomes.classes; k++) {
        slm_text_printf(html, k ? ", %zu is " : " In the plots, %zu is ", k);
        slm_html_text(html, "<b>", slimelm_model_output_name(r->model, k),
                      k + 1 < r->outcomes.classes ? "</b>" : "</b>.");
    }
    slm_text_printf(html, "</p>\n");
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
    add_introduction(&t);
    slm_text_printf(&r->html, "<div class='plots pair'>\n");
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
