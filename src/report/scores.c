/* The report's scores, and where a regression's errors lie. */
#include "report/report.h"

#include "base/platform/files.h"
#include "stage/interval/predict.h"

#include <stdio.h>

enum { MOST_TARGETS_PLOTTED = 6, MOST_DOTS = 1500 };

static void add_class_scores(slm_report *r)
{
    char hint[96];
    snprintf(hint, sizeof hint, "Always naming the commonest class gives %.1f%%",
             100 * slm_json_get(r->metrics, "baseline_accuracy"));
    slm_text *html = &r->html;
    slm_text_printf(html, "<div class=scores>");
    slm_html_score(html, "Accuracy", "%.1f%%", 100 * slm_json_get(r->metrics, "accuracy"), hint);
    slm_html_score(html, "Log loss", "%.3f", slm_json_get(r->metrics, "log_loss"),
                   "Punishes confident mistakes; 0 is perfect");
    slm_html_score(html, "Brier score", "%.3f", slm_json_get(r->metrics, "brier"),
                   "Squared error of the probabilities; 0 is perfect");
    slm_html_score(html, "AUC", "%.3f", slm_json_get(r->metrics, "auc"),
                   "1 is perfect, and 0.5 is chance");
    slm_html_score(html, "Calibration error", "%.1f%%",
                   100 * slm_json_get(r->metrics, "calibration_error"),
                   "The mean gap between confidence and accuracy");
    slm_text_printf(html, "</div>\n");
}

static double of_target(const slm_report *r, const char *key, size_t target)
{
    return slm_json_get(json_object_get(r->metrics, key), r->model->encoder.targets[target].name);
}

void slm_report_scores(slm_report *r)
{
    slm_text *html = &r->html;
    slm_text_printf(html, "<h2>Scores</h2>\n");
    if (r->outcomes.classes) {
        add_class_scores(r);
        return;
    }
    json_t *persistence = json_object_get(r->metrics, "persistence_rmse_by_horizon");
    void *horizon = json_object_iter(persistence);
    for (size_t t = 0; t < r->outcomes.targets; t++) {
        if (r->outcomes.targets > 1)
            slm_html_text(html, "<h3>", r->model->encoder.targets[t].name, "</h3>");
        char hint[96];
        double mean, rmse = of_target(r, "rmse_by_target", t);
        const char *format = rmse >= 1e3 && rmse < 1e9 ? "%.0f" : "%.4g";
        snprintf(hint, sizeof hint, "Always guessing the mean gives %.5g",
                 sqrt(slm_truth_variance(&r->outcomes, t, &mean)));
        if (horizon) {
            snprintf(hint, sizeof hint, "Repeating the latest value gives %.5g",
                     json_number_value(json_object_iter_value(horizon)));
            horizon = json_object_iter_next(persistence, horizon);
        }
        slm_text_printf(html, "<div class=scores>");
        slm_html_score(html, "RMSE", format, rmse, hint);
        slm_html_score(html, "MAE", format, of_target(r, "mae_by_target", t),
                       "The mean error, in the target's own units");
        slm_html_score(html, "Worst error", format, of_target(r, "worst_error_by_target", t),
                       "The largest error on any of these rows");
        slm_html_score(html, "R²", "%.3f", of_target(r, "r2_by_target", t),
                       "The share of the variance that is explained");
        if (r->outcomes.lower) {
            snprintf(hint, sizeof hint, "Rows inside their %g%% interval, of mean width %.5g",
                     100 * r->outcomes.level, of_target(r, "width_by_target", t));
            slm_html_score(html, "Coverage", "%.1f%%", 100 * of_target(r, "coverage_by_target", t),
                           hint);
        }
        slm_text_printf(html, "</div>\n");
    }
}

/* Against the prediction: the true value (slope 1), or its excess over the prediction (slope 0). */
static void add_cloud(slm_report *r, size_t target, double slope)
{
    const slm_outcomes *o = &r->outcomes;
    size_t count = slm_min(o->rows, MOST_DOTS);
    double x[MOST_DOTS], y[MOST_DOTS], zero = 0;
    for (size_t i = 0; i < count; i++) {
        x[i] = o->predicted[r->shuffled[i] * o->targets + target];
        y[i] = o->truth[r->shuffled[i] * o->targets + target] - (1 - slope) * x[i];
    }
    slm_axis across = slm_axis_named("Predicted");
    slm_axis up = slm_axis_named(slope ? "True" : "True − predicted");
    slm_axis_hold(&across, x, count);
    slm_axis_hold(&up, y, count);
    slm_axis_hold(&up, slope ? x : &zero, slope ? count : 1);
    slm_axis_hold(&across, y, slope ? count : 0);
    slm_html_text(&r->html,
                  slope ? "<figure class=cloud><h3>" : "<figure class=cloud><h3>Residuals of ",
                  r->model->encoder.targets[target].name, "</h3>");
    slm_plot plot = slm_plot_begin(&r->html, across, up);
    for (size_t i = 0; i < count; i++)
        slm_plot_dot(&plot, 0, x[i], y[i], count > 300 ? 1.6 : 2.6);
    slm_plot_guide(&plot, slope);
    slm_plot_end(&plot);
    slm_text_printf(&r->html, "<figcaption>%s%s</figcaption></figure>\n",
                    slope ? "Perfect predictions lie on the line."
                          : "A curve or a funnel shows what the model misses.",
                    count < o->rows ? " A random sample of the rows." : "");
}

static slimelm_status add_coverage(slm_report *r, size_t targets, slm_ctx *ctx)
{
    static const double levels[] = {0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99};
    const slm_outcomes *o = &r->outcomes;
    double covered[MOST_TARGETS_PLOTTED][SLM_LENGTH(levels)] = {{0}}, *lower, *upper;
    double total = slm_outcomes_weight(o);
    SLM_ARENA(scratch);
    SLM_NEW(ctx, &scratch, lower, o->rows * o->targets);
    SLM_NEW(ctx, &scratch, upper, o->rows * o->targets);
    for (size_t l = 0; l < SLM_LENGTH(levels); l++) {
        SLM_TRY(slm_predict_interval(r->model, r->table, (slm_rows){o->index, 0, o->rows},
                                     levels[l], lower, upper, ctx));
        for (size_t t = 0; t < targets; t++)
            for (size_t i = 0, at = t; i < o->rows; i++, at += o->targets)
                if (o->truth[at] >= lower[at] && o->truth[at] <= upper[at])
                    covered[t][l] += o->weight[i] / total;
    }
    slm_axis up = {"Rows inside", 0.5, 1, .percent = true};
    for (size_t t = 0; t < targets; t++)
        slm_axis_hold(&up, covered[t], SLM_LENGTH(levels));
    slm_text_printf(&r->html, "<figure><h3>Interval coverage</h3>");
    slm_plot plot = slm_plot_begin(
        &r->html, (slm_axis){"Level asked for", up.low, up.high, .percent = true}, up);
    slm_plot_guide(&plot, 1);
    for (size_t t = 0; t < targets; t++) {
        slm_plot_line(&plot, t, levels, covered[t], SLM_LENGTH(levels));
        for (size_t l = 0; l < SLM_LENGTH(levels); l++)
            slm_plot_dot(&plot, t, levels[l], covered[t][l], 3);
    }
    slm_plot_end(&plot);
    slm_text_printf(&r->html, "<figcaption>");
    for (size_t t = 0; t < targets && targets > 1; t++)
        slm_plot_key(&r->html, t, r->model->encoder.targets[t].name);
    slm_text_printf(&r->html, "Below the line, intervals are too narrow.</figcaption></figure>\n");
    return SLIMELM_OK;
}

slimelm_status slm_report_residuals(slm_report *r, slm_ctx *ctx)
{
    size_t targets = slm_min(r->outcomes.targets, MOST_TARGETS_PLOTTED);
    slm_text_printf(&r->html, "<h2>Where it is right and wrong</h2>\n");
    if (targets < r->outcomes.targets)
        slm_text_printf(&r->html, "<p>The first %zu targets.</p>", targets);
    slm_text_printf(&r->html, "<div class=plots>");
    for (size_t t = 0; t < targets; t++) {
        add_cloud(r, t, 1);
        add_cloud(r, t, 0);
    }
    if (r->outcomes.lower)
        SLM_TRY(add_coverage(r, targets, ctx));
    slm_text_printf(&r->html, "</div>\n");
    return SLIMELM_OK;
}

void slm_report_breakdown(slm_report *r, bool labels)
{
    slm_text *html = &r->html;
    slm_html_table(html);
    slm_text_printf(html, "<th>%s<th>Rows<th>Recall<th>Precision<th>%s", labels ? "Label" : "Class",
                    labels ? "AUC<th>Log loss" : "Confidence");
    const char *name;
    json_t *one;
    json_object_foreach(json_object_get(r->metrics, labels ? "by_target" : "by_class"), name, one)
    {
        slm_html_text(html, "\n<tr><th>", name, "");
        slm_html_number(html, "<td>", "%.9g", slm_json_get(one, "rows"), "");
        slm_html_number(html, "<td>", "%.1f%%", 100 * slm_json_get(one, "recall"), "");
        slm_html_number(html, "<td>", "%.1f%%", 100 * slm_json_get(one, "precision"), "");
        if (labels) {
            slm_html_number(html, "<td>", "%.3f", slm_json_get(one, "auc"), "");
            slm_html_number(html, "<td>", "%.3f", slm_json_get(one, "log_loss"), "");
        } else {
            slm_html_number(html, "<td>", "%.1f%%", 100 * slm_json_get(one, "confidence"), "");
        }
    }
    slm_html_table_end(html);
}

void slm_report_labels(slm_report *r)
{
    slm_text *html = &r->html;
    slm_text_printf(html, "<h2>Scores</h2>\n<div class=scores>");
    slm_html_score(html, "F1", "%.3f", slm_json_get(r->metrics, "f1"),
                   "Of all the labels together; 1 is perfect");
    slm_html_score(html, "Log loss", "%.3f", slm_json_get(r->metrics, "log_loss"),
                   "The mean over labels; 0 is perfect");
    slm_html_score(html, "Every label right", "%.1f%%",
                   100 * slm_json_get(r->metrics, "exact_match"),
                   "A label is predicted if its probability is above a half");
    slm_text_printf(html, "</div>\n");
    slm_report_breakdown(r, true);
}

void slm_report_source(slm_report *r)
{
    slm_text_printf(&r->html, " is scored here on %zu row%s of ", r->outcomes.rows,
                    r->outcomes.rows == 1 ? "" : "s");
    slm_html_text(&r->html, "<b>", slm_file_name(slm_table_name(r->table)), "</b>.");
    if (slm_model_front(r->model))
        slm_text_printf(&r->html, " On this page, a row is one %s.",
                        r->model->dynamic ? "sample" : "window");
    slm_text_printf(&r->html, "</p>\n");
}
