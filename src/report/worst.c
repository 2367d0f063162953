/* The rows that the model gets most wrong, which are often wrong in the data. */
#include "report/report.h"

#include <string.h>

enum { MOST_ROWS = 10, MOST_INPUTS = 5 };

typedef struct {
    size_t row, target; /* the target with the largest error */
    double badness;
} miss;

static miss measure(const slm_report *r, size_t row)
{
    const slm_outcomes *o = &r->outcomes;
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

static size_t find_worst(const slm_report *r, miss worst[static MOST_ROWS + 1])
{
    size_t count = 0;
    for (size_t i = 0; i < r->outcomes.rows; i++) {
        miss next = measure(r, i);
        size_t place = count;
        for (; place > 0 && worst[place - 1].badness < next.badness; place--)
            worst[place] = worst[place - 1];
        worst[place] = next;
        count = slm_min(count + 1, MOST_ROWS);
    }
    return count;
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

static void add_input(slm_text *html, const slm_input *input, double value)
{
    if (input->kind == SLM_INPUT_NUMBER || isnan(value))
        slm_html_number(html, "<td>", "%.7g", value, "");
    else
        slm_html_text(html, "<td>", value < 0 ? "(never seen)" : input->categories[(size_t)value],
                      "");
}

slimelm_status slm_report_worst_rows(slm_report *r, slm_ctx *ctx)
{
    const slm_encoder *encoder = &r->model->encoder;
    miss worst[MOST_ROWS + 1];
    size_t count = find_worst(r, worst), shown = slm_min(encoder->input_count, MOST_INPUTS);
    double *raw;
    SLM_NEW(ctx, &r->memory, raw, encoder->input_count);
    slm_text_printf(&r->html,
                    "<h2>The worst rows</h2>\n<p>The %s, with the main inputs. Check them: such "
                    "rows are often wrong in the data.</p>\n",
                    encoder->task == SLM_TASK_CLASSIFICATION
                        ? "rows whose true class got the least probability"
                        : "largest errors");
    slm_html_table(&r->html);
    slm_text_printf(&r->html, "<th>Where%s<th>True<th>Predicted%s",
                    encoder->target_count > 1 ? "<th>Target" : "",
                    encoder->task == SLM_TASK_CLASSIFICATION ? "<th>Confidence" : "");
    for (size_t j = 0; j < shown; j++)
        slm_html_text(&r->html, "<th>", encoder->inputs[r->ranking[j]].name, "");
    for (size_t i = 0; i < count; i++) {
        size_t row = r->outcomes.index[worst[i].row];
        char where[256];
        const char *comma = strrchr(slm_table_where(r->table, row, where), ',');
        slm_html_text(&r->html, "\n<tr><th>", comma ? comma + 1 : where, "");
        add_outcome(r, worst[i]);
        SLM_TRY(slm_read_model_inputs(r->model, r->table, (slm_rows){NULL, row, 1}, raw, ctx));
        for (size_t j = 0; j < shown; j++)
            add_input(&r->html, &encoder->inputs[r->ranking[j]], raw[r->ranking[j]]);
    }
    slm_html_table_end(&r->html);
    return SLIMELM_OK;
}
