/* The rows that the model gets most wrong, which are often wrong in the data. The page says where
 * they are and not what their inputs hold, since it is passed around more freely than the data. */
#include "report/report.h"

#include "base/platform/files.h"
#include "data/recordings/files.h"

#include <string.h>

enum { MOST_ROWS = 10 };

typedef struct {
    size_t row, target; /* the target with the largest error */
    double badness;
} miss;

static miss measure(const slm_report *r, size_t row)
{
    const slm_outcomes *o = &r->outcomes;
    if (slm_detects(r))
        return (miss){row, 0, o->predicted[row]};
    if (o->classes)
        return (miss){row, 0, 1 - slm_true_probability(o, row)};
    miss worst = {row, 0, 0};
    for (size_t t = 0, at = row * o->targets; t < o->targets; t++, at++) {
        double error = fabs((o->truth[at] - o->predicted[at]) / r->model->encoder.targets[t].scale);
        if (error > worst.badness)
            worst = (miss){row, t, error};
    }
    return worst;
}

void slm_report_rank_rows(const slm_report *r, slm_keyed *out)
{
    for (size_t i = 0; i < r->outcomes.rows; i++)
        out[i] = (slm_keyed){-measure(r, i).badness, i};
    slm_sort_keyed(out, r->outcomes.rows);
}

static void add_outcome(slm_report *r, miss m)
{
    const slm_outcomes *o = &r->outcomes;
    const slm_encoder *encoder = &r->model->encoder;
    size_t at = m.row * o->targets + m.target;
    if (o->classes) {
        size_t best = slm_predicted_class(o, m.row);
        slm_html_text(&r->html, "<td>",
                      o->truth[at] < 0 ? "(never seen)" : encoder->classes[(size_t)o->truth[at]],
                      "");
        slm_html_text(&r->html, "<td>", encoder->classes[best], "");
        slm_html_number(&r->html, "<td>", "%.1f%%", 100 * o->predicted[m.row * o->classes + best],
                        "");
        return;
    }
    if (o->targets > 1)
        slm_html_text(&r->html, "<td>", encoder->targets[m.target].name, "");
    slm_html_number(&r->html, "<td>", "%.7g", o->truth[at], "");
    slm_html_number(&r->html, "<td>", "%.6g", o->predicted[at], "");
}

void slm_report_row_heading(slm_report *r, size_t row)
{
    char where[256];
    const char *file, *comma = strrchr(slm_table_where(r->table, row, where), ',');
    bool joined = slm_file_of_row(r->table, slimelm_table_rows(r->table) - 1, &file) > 0;
    slm_file_of_row(r->table, row, &file);
    slm_html_text(&r->html, "\n<tr><th>", joined ? slm_file_name(file) : "", joined ? "," : "");
    slm_html_text(&r->html, "", comma ? comma + 1 : where, "");
}

slimelm_status slm_report_worst_rows(slm_report *r, slm_ctx *ctx)
{
    const slm_encoder *encoder = &r->model->encoder;
    slm_keyed *worst;
    SLM_NEW(ctx, &r->memory, worst, r->outcomes.rows);
    slm_report_rank_rows(r, worst);
    slm_text_printf(&r->html,
                    "<h2>The worst rows</h2>\n<p>The %s. Look them up: such "
                    "rows are often wrong in the data.</p>\n",
                    encoder->task == SLM_TASK_CLASSIFICATION
                        ? "rows whose true class got the least probability"
                        : "largest errors");
    slm_html_table(&r->html);
    slm_text_printf(&r->html, "<th>Where%s<th>True<th>Predicted%s",
                    encoder->target_count > 1 ? "<th>Target" : "",
                    encoder->task == SLM_TASK_CLASSIFICATION ? "<th>Confidence" : "");
    for (size_t i = 0; i < slm_min(MOST_ROWS, r->outcomes.rows); i++) {
        slm_report_row_heading(r, r->outcomes.index[worst[i].index]);
        add_outcome(r, measure(r, worst[i].index));
    }
    slm_html_table_end(&r->html);
    return SLIMELM_OK;
}
