/* The sections on a guard, alone or beside a model. */
#include "report/report.h"

#include "model/faults.h"
#include "stage/guard/guard.h"

#include <stdio.h>

enum { MOST_DOTS = 1500, MOST_ROWS = 10, MOST_CAUSES = 3 };

/* The plot stops at this many thresholds, so that one wild row does not flatten the rest. */
static const double TOP = 5;

static bool has_anomalies(const slm_report *r)
{
    return slm_json_get(r->metrics, "anomalies") > 0;
}

void slm_report_anomaly_heading(slm_report *r)
{
    const slimelm_model *model = r->model;
    slm_text *html = &r->html;
    slm_html_begin(html, "A model of what is normal");
    slm_text_printf(html,
                    "<p>It flags a row that lies far from its centres, which are points that stand "
                    "for the normal rows. It learnt %zu of them from %zu normal rows, and",
                    model->guard->centre_count, model->rows);
    slm_report_source(r);
    slm_text_printf(html,
                    "<p class=notice><b>The scores are fair only if it was not trained on these "
                    "rows.</b>%s</p>\n",
                    has_anomalies(r) ? "" : " None of them is labelled as an anomaly.");
}

void slm_report_anomaly_scores(slm_report *r)
{
    slm_text *html = &r->html;
    bool labelled = has_anomalies(r);
    slm_text_printf(html, "<h2>Scores</h2>\n<div class=scores>");
    char hint[96];
    snprintf(hint, sizeof hint, "It was trained to flag %g%% of normal rows",
             100 * r->model->guard->false_alarms);
    slm_html_score(html, labelled ? "False alarms" : "Flagged", "%.1f%%",
                   100 * slm_json_get(r->metrics, "false_alarms"), hint);
    if (labelled) {
        slm_html_score(html, "Recall", "%.1f%%", 100 * slm_json_get(r->metrics, "recall"),
                       "The share of anomalies that are flagged");
        slm_html_score(html, "AUC", "%.3f", slm_json_get(r->metrics, "auc"),
                       "1 is perfect, and 0.5 is chance");
    }
    slm_text_printf(html, "</div>\n");
}

static bool is_anomaly(const slm_report *r, size_t row)
{
    return slm_detects(r) && r->outcomes.truth[row] == 1;
}

/* Where rows are too many to draw, each dot is the highest score of a run of them. */
static void add_plot(slm_report *r, const double *scores)
{
    const slm_outcomes *o = &r->outcomes;
    size_t run = (o->rows + MOST_DOTS - 1) / MOST_DOTS;
    double ends[2] = {1, (double)o->index[o->rows - 1] + 1}, threshold[2] = {1, 1};
    slm_axis across = slm_axis_named("Row"), up = {.title = "Score", .high = 1.2};
    slm_axis_hold(&across, ends, 2);
    slm_axis_hold(&up, scores, o->rows);
    bool cut = up.high > TOP, labelled = false;
    up.high = fmin(up.high, TOP);
    slm_text_printf(&r->html, "<figure class=cloud><h3>Scores over the rows</h3>");
    slm_plot plot = slm_plot_begin(&r->html, across, up);
    for (size_t first = 0; first < o->rows; first += run) {
        size_t highest = first;
        for (size_t i = first; i < slm_min(first + run, o->rows); i++)
            highest = scores[i] > scores[highest] ? i : highest;
        labelled |= is_anomaly(r, highest);
        slm_plot_dot(&plot, is_anomaly(r, highest), (double)o->index[highest] + 1,
                     fmin(scores[highest], TOP), 2);
    }
    slm_plot_line(&plot, 5, ends, threshold, 2);
    slm_plot_end(&plot);
    slm_text_printf(&r->html, "<figcaption>");
    if (labelled) {
        slm_plot_key(&r->html, 0, "Labelled normal");
        slm_plot_key(&r->html, 1, "Labelled otherwise");
    }
    slm_plot_key(&r->html, 5, "Threshold");
    if (run > 1 || cut)
        slm_text_printf(&r->html, "<br>");
    if (run > 1)
        slm_text_printf(&r->html, " Each dot is the highest of %zu rows.", run);
    if (cut)
        slm_text_printf(&r->html, " Scores above %g are drawn at %g.", TOP, TOP);
    slm_text_printf(&r->html, "</figcaption></figure>\n");
}

/* The page holds no row's values. */
static const char *in_words(const slm_input *input, double raw)
{
    if (isnan(raw))
        return " (missing)";
    if (input->kind != SLM_INPUT_NUMBER)
        return raw < 0 ? " (never seen)" : "";
    return raw > input->mean ? " (high)" : " (low)";
}

static slimelm_status add_row(slm_report *r, size_t row, slm_ctx *ctx)
{
    const slm_encoder *encoder = &r->model->encoder;
    SLM_ARENA(scratch);
    slm_rows one = {NULL, row, 1};
    double score, *shares, *raw, *failed, named = 0;
    SLM_NEW(ctx, &scratch, shares, encoder->input_count);
    SLM_TRY(slm_guard_rows(r->model, r->table, one, &score, shares, ctx));
    SLM_TRY(slm_model_inputs(r->model, r->table, one, &scratch, &raw, ctx));
    slm_report_row_heading(r, row);
    slm_html_number(&r->html, "<td>", "%.3g", score, "<td style='white-space:normal'>");
    const slm_front *front = slm_model_front(r->model);
    SLM_TRY(slm_find_faults(r->model, r->table, one, raw, &scratch, &failed, ctx));
    for (size_t c = 0; front && c < front->channel_count; c++)
        if (failed[c] != 0) { /* that alone sets the score, whatever the features are */
            slm_html_text(&r->html, named > 0 ? ", " : "", front->channels[c].name, " (failed)");
            named = 1;
        }
    for (size_t k = 0; k < slm_min(MOST_CAUSES, encoder->input_count) && named < 0.5; k++) {
        size_t j = slm_best_class(shares, encoder->input_count);
        const slm_input *input = &encoder->inputs[j];
        named += shares[j];
        shares[j] = -1;
        slm_html_text(&r->html, k ? ", " : "", input->name, in_words(input, raw[j]));
    }
    return SLIMELM_OK;
}

slimelm_status slm_report_strangeness(slm_report *r, slm_ctx *ctx)
{
    const slm_outcomes *o = &r->outcomes;
    double *scores;
    size_t flagged = 0;
    SLM_NEW(ctx, &r->memory, scores, o->rows);
    SLM_TRY(
        slm_guard_rows(r->model, r->table, (slm_rows){o->index, 0, o->rows}, scores, NULL, ctx));
    for (size_t i = 0; i < o->rows; i++)
        flagged += scores[i] > 1;
    slm_text_printf(&r->html,
                    "<h2>Unfamiliar rows</h2>\n<p>A row that scores above 1 is unlike the training "
                    "rows. Here that is %zu of %zu, or %.1f%%. If all were like the training rows, "
                    "it would be about %g%%.</p>\n"
                    "<div class='plots pair'>",
                    flagged, o->rows, 100 * (double)flagged / (double)o->rows,
                    100 * r->model->guard->false_alarms);
    add_plot(r, scores);
    slm_text_printf(&r->html, "<figure><h3>The strangest rows</h3>");
    slm_html_table(&r->html);
    slm_text_printf(&r->html, "<th>Where<th>Score<th>Mostly because of");
    for (size_t k = 0; k < slm_min(MOST_ROWS, o->rows); k++) {
        size_t strangest = slm_best_class(scores, o->rows);
        scores[strangest] = -1;
        SLM_TRY(add_row(r, o->index[strangest], ctx));
    }
    slm_html_table_end(&r->html);
    slm_text_printf(&r->html, "</figure></div>\n");
    return SLIMELM_OK;
}
