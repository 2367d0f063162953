/* Where a classifier is right and wrong. */
#include "report/report.h"

#include "model/metrics/outcomes.h"
#include "stage/decision/decision.h"

enum { MOST_CLASSES_IN_MATRIX = 40, MOST_POINTS = 200 };

/* Shaded by the share of the row: blue where right, and orange where wrong. */
static void add_confusion_row(slm_text *html, const char *label, const json_t *counts, size_t right)
{
    double total = 0;
    for (size_t c = 0; c < json_array_size(counts); c++)
        total += json_number_value(json_array_get(counts, c));
    if (total == 0 && right == SIZE_MAX)
        return;
    slm_html_text(html, "\n<tr><th>", label, "");
    for (size_t c = 0; c < json_array_size(counts); c++) {
        double count = json_number_value(json_array_get(counts, c));
        if (count == 0)
            slm_text_printf(html, "<td>·");
        else
            slm_text_printf(html, "<td style='background:rgba(%s,%.2f)'>%.9g",
                            c == right ? "40,130,220" : "230,110,20",
                            0.08 + 0.42 * sqrt(count / total), count);
    }
}

static void add_confusion(slm_report *r)
{
    slm_text *html = &r->html;
    char *const *labels = r->model->encoder.classes;
    slm_text_printf(html, "<figure%s><h3>Confusion matrix</h3>",
                    r->outcomes.classes > 12 ? " class=dense" : "");
    slm_html_table(html);
    slm_text_printf(html, "<th>True ↓ predicted →");
    for (size_t c = 0; c < r->outcomes.classes; c++)
        slm_html_text(html, "<th>", labels[c], "");
    for (size_t c = 0; c < r->outcomes.classes; c++)
        add_confusion_row(html, labels[c],
                          json_array_get(json_object_get(r->metrics, "confusion"), c), c);
    add_confusion_row(html, "(never seen)", json_object_get(r->metrics, "unseen_labels"), SIZE_MAX);
    slm_html_table_end(html);
    slm_text_printf(html, "</figure>\n");
}

static void add_by_class(slm_report *r)
{
    slm_text *html = &r->html;
    slm_text_printf(html, "<figure><h3>By class</h3>");
    slm_report_breakdown(r, false);
    slm_text_printf(html,
                    "<figcaption>Recall: how much of the class is found. Precision: how often "
                    "a prediction of it is right. Confidence: the mean probability of those "
                    "predictions, which should match it.</figcaption></figure>\n");
}

static void add_calibration(slm_report *r)
{
    slm_text_printf(&r->html, "<figure><h3>Calibration</h3>");
    slm_plot plot = slm_plot_begin(&r->html, (slm_axis){"Probability given", 0, 1, .percent = true},
                                   (slm_axis){"How often right", 0, 1, .percent = true});
    slm_plot_guide(&plot, 1);
    const json_t *bins = json_object_get(r->metrics, "calibration");
    double total = slm_outcomes_weight(&r->outcomes);
    for (size_t b = 0; b < json_array_size(bins); b++) {
        const json_t *bin = json_array_get(bins, b);
        slm_plot_dot(&plot, 0, slm_json_get(bin, "probability"), slm_json_get(bin, "accuracy"),
                     2 + 8 * sqrt(slm_json_get(bin, "rows") / total));
    }
    slm_plot_end(&plot);
    slm_text_printf(&r->html, "<figcaption>Honest probabilities lie on the line. A small dot holds "
                              "few rows, and may stray by chance.</figcaption></figure>\n");
}

/* The classes to plot: the rarest that have rows, and of two classes only the rarer. */
typedef struct {
    size_t count, index[SLM_SERIES];
    const json_t *scores[SLM_SERIES];
} rarest;

static rarest find_rarest(const slm_report *r)
{
    const slm_encoder *encoder = &r->model->encoder;
    size_t most = encoder->class_count == 2 ? 1 : SLM_SERIES;
    rarest found = {0};
    for (size_t c = 0; c < encoder->class_count; c++) {
        const json_t *one =
            json_object_get(json_object_get(r->metrics, "by_class"), encoder->classes[c]);
        double rows = slm_json_get(one, "rows");
        if (!(rows > 0) ||
            (found.count == most && rows >= slm_json_get(found.scores[most - 1], "rows")))
            continue;
        size_t k = found.count < most ? found.count++ : most - 1;
        for (; k && slm_json_get(found.scores[k - 1], "rows") > rows; k--) {
            found.index[k] = found.index[k - 1];
            found.scores[k] = found.scores[k - 1];
        }
        found.index[k] = c;
        found.scores[k] = one;
    }
    return found;
}

static void end_figure(slm_report *r, const rarest *shown, const char *caption)
{
    slm_text_printf(&r->html, "<figcaption>");
    for (size_t k = 0; k < shown->count; k++)
        slm_plot_key(&r->html, k, r->model->encoder.classes[shown->index[k]]);
    slm_text_printf(&r->html, "<br>%s%s</figcaption></figure>\n",
                    r->outcomes.classes > SLM_SERIES ? "The rarest classes. " : "", caption);
}

static slimelm_status add_curve(const slm_report *r, const slm_plot *plot, size_t series, size_t c,
                                slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_ranked *points;
    double *recall, *precision;
    SLM_NEW(ctx, &scratch, points, r->outcomes.rows);
    size_t all = slm_rank(&r->outcomes, c, 0, (double)c, points).points, count = 0;
    SLM_NEW(ctx, &scratch, recall, all);
    SLM_NEW(ctx, &scratch, precision, all);
    for (const slm_ranked *p = points; p < points + all; p++) {
        recall[count] = p->inside / points[all - 1].inside;
        precision[count] = p->inside / (p->inside + p->outside);
        count += !count || recall[count] - recall[count - 1] > 1.0 / MOST_POINTS ||
                 fabs(precision[count] - precision[count - 1]) > 4.0 / MOST_POINTS;
    }
    slm_plot_line(plot, series, recall, precision, count);
    return SLIMELM_OK;
}

static slimelm_status add_precision_recall(slm_report *r, const rarest *shown, slm_ctx *ctx)
{
    slm_text_printf(&r->html, "<figure><h3>Precision and recall</h3>");
    slm_plot plot = slm_plot_begin(&r->html, (slm_axis){"Recall", 0, 1, .percent = true},
                                   (slm_axis){"Precision", 0, 1, .percent = true});
    for (size_t k = 0; k < shown->count; k++) {
        SLM_TRY(add_curve(r, &plot, k, shown->index[k], ctx));
        if (!isnan(slm_json_get(shown->scores[k], "precision")))
            slm_plot_dot(&plot, k, slm_json_get(shown->scores[k], "recall"),
                         slm_json_get(shown->scores[k], "precision"), 4.5);
    }
    slm_plot_end(&plot);
    end_figure(r, shown,
               "Catching more of a class costs false alarms. The dot is what the model does now; "
               "training with <code>--recall</code> or <code>--cost</code> moves it.");
    return SLIMELM_OK;
}

static void add_class_calibration(slm_report *r, const rarest *shown)
{
    slm_text_printf(&r->html, "<figure class=bubbles><h3>Calibration by class</h3>");
    slm_plot plot = slm_plot_begin(&r->html, (slm_axis){"Probability given", 0, 1, .percent = true},
                                   (slm_axis){"How often that class", 0, 1, .percent = true});
    slm_plot_guide(&plot, 1);
    for (size_t k = 0; k < shown->count; k++) {
        const json_t *bins = json_object_get(shown->scores[k], "calibration");
        for (size_t b = 0; b < json_array_size(bins); b++) {
            const json_t *bin = json_array_get(bins, b);
            double share = slm_json_get(bin, "rows") / slm_json_get(shown->scores[k], "rows");
            slm_plot_dot(&plot, k, slm_json_get(bin, "probability"), slm_json_get(bin, "frequency"),
                         1.5 + 6 * sqrt(fmin(share, 1)));
        }
    }
    slm_plot_end(&plot);
    end_figure(r, shown, "Above the line, the class comes more often than the model says.");
}

static void add_rule(slm_report *r)
{
    const double *factors = slm_decision_factors(r->model);
    if (!factors)
        return;
    slm_text_printf(&r->html,
                    "<p>A decision rule weighs the probabilities before it picks a class");
    for (size_t c = 0, shown = 0; c < r->outcomes.classes; c++) {
        if (factors[c] == 1)
            continue;
        slm_html_text(&r->html, shown++ ? ", <b>" : ": <b>", r->model->encoder.classes[c], "</b>");
        slm_html_number(&r->html, " counts ", "%.3g", factors[c], " times");
    }
    slm_text_printf(&r->html, ".</p>\n");
}

slimelm_status slm_report_classes(slm_report *r, slm_ctx *ctx)
{
    slm_text_printf(&r->html, "<h2>Where it is right and wrong</h2>\n");
    add_rule(r);
    if (r->outcomes.classes <= MOST_CLASSES_IN_MATRIX)
        add_confusion(r);
    else
        slm_text_printf(&r->html, "<p>The confusion matrix is too large to show; "
                                  "<code>slimelm eval --json</code> gives it.</p>");
    rarest shown = find_rarest(r);
    slm_text_printf(&r->html, "<div class='plots pair'>");
    add_by_class(r);
    SLM_TRY(add_precision_recall(r, &shown, ctx));
    add_calibration(r);
    add_class_calibration(r, &shown);
    slm_text_printf(&r->html, "</div>\n");
    return SLIMELM_OK;
}
