/* What a smaller model, or a lower precision, would cost. */
#include "report/report.h"

#include "base/options.h"
#include "model/budget.h"

#include <slimelm/export.h>
#include <stdlib.h>
#include <string.h>

static bool has_labels(const slm_report *r)
{
    return r->model->encoder.task == SLM_TASK_MULTILABEL;
}

/* Whether the rows that an export changes are all that there is to say of it. */
static bool only_changes(const slm_report *r)
{
    return has_labels(r) || slm_detects(r);
}

static double score_of(const slm_report *r, const slm_trial *trial)
{
    return r->outcomes.classes ? trial->accuracy : trial->loss;
}

static slimelm_status add_path(slm_report *r, slm_ctx *ctx)
{
    const slimelm_model *model = r->model;
    size_t count = model->trial_count;
    slm_text_printf(&r->html, "<figure><h3>%s against size</h3>",
                    r->outcomes.classes ? "Accuracy" : "Error");
    if (count < 2) {
        slm_text_printf(
            &r->html,
            "<p>Training recorded only this size. For a smaller model, train with a budget such as "
            "<code>--max-flash</code>.</p></figure>\n");
        return SLIMELM_OK;
    }
    double *x, *y;
    SLM_NEW(ctx, &r->memory, x, count + 1);
    SLM_NEW(ctx, &r->memory, y, count + 1);
    for (size_t i = 0; i <= count; i++) {
        const slm_trial *trial = i < count ? &model->trials[i] : &model->validation;
        x[i] = fmax((double)trial->numbers, 1);
        y[i] = score_of(r, trial);
    }
    slm_axis across = slm_axis_named("Numbers in the model");
    slm_axis up = slm_axis_named(r->outcomes.classes ? "Accuracy"
                                 : has_labels(r)     ? "Log loss"
                                                     : "Relative RMSE");
    across.log = true;
    up.percent = r->outcomes.classes > 0;
    slm_axis_hold(&across, x, count + model->validated);
    slm_axis_hold(&up, y, count + model->validated);
    slm_plot plot = slm_plot_begin(&r->html, across, up);
    slm_plot_line(&plot, 0, x, y, count);
    for (size_t i = 0; i < count && count <= 30; i++)
        slm_plot_dot(&plot, 0, x[i], y[i], 2.5);
    if (model->validated)
        slm_plot_dot(&plot, 1, x[count], y[count], 5);
    slm_plot_end(&plot);
    slm_text_printf(
        &r->html,
        "<figcaption>The sizes tried in training, and the scores it expected on new rows.%s"
        "</figcaption></figure>\n",
        model->validated ? " The large dot is this model." : "");
    return SLIMELM_OK;
}

static void add_export(slm_report *r, const json_t *facts)
{
    slm_text *html = &r->html;
    static const char *const sizes[] = {"bytes", "flash_bytes", "ram_bytes", "instructions"};
    for (size_t k = 0; k < SLM_LENGTH(sizes); k++)
        slm_html_number(html, "<td>", "%.0f", slm_json_get(facts, sizes[k]), "");
    if (only_changes(r)) {
        slm_html_number(html, "<td>", "%.0f", slm_json_get(facts, "labels_changed"), "");
    } else if (r->outcomes.classes) {
        slm_html_number(html, "<td>", "%.1f%%", 100 * slm_json_get(facts, "exported_accuracy"), "");
        slm_html_number(html, "<td>", "%.0f", slm_json_get(facts, "labels_changed"), "");
    } else {
        slm_html_number(html, "<td>", "%.5g", slm_json_get(facts, "exported_rmse"), "");
        slm_html_number(html, "<td>", "%.2g", slm_json_get(facts, "max_error"), "");
    }
}

static slimelm_status add_precision(slm_report *r, int precision, slm_ctx *ctx)
{
    slimelm_options options = *ctx->call->options;
    SLM_TRY(slimelm_options_set(&options, "precision", slm_precision_names[precision], ctx->err));
    options.on_note = NULL;
    char *text;
    slimelm_error err;
    slimelm_status status =
        slimelm_export_describe(r->model, NULL, r->table, &options, &text, &err);
    if (status == SLIMELM_ENOMEM || status == SLIMELM_ECANCELLED)
        return slm_fail(ctx, status, "%s", err.message);
    json_auto_t *facts = status == SLIMELM_OK ? slm_json_parse(text, strlen(text), NULL) : NULL;
    free(text);
    if (status == SLIMELM_OK && !facts)
        return slm_no_memory(ctx);
    const char *refusal =
        facts ? json_string_value(json_object_get(facts, "refusal")) : err.message;
    slm_text_printf(&r->html, "\n<tr><th>%s", slm_precision_names[precision]);
    if (refusal)
        slm_html_text(&r->html, "<td colspan=6 style='white-space:normal'>", refusal, "");
    else
        add_export(r, facts);
    return SLIMELM_OK;
}

slimelm_status slm_report_sizes(slm_report *r, slm_ctx *ctx)
{
    slm_text *html = &r->html;
    slm_text_printf(html, "<h2>Size</h2>\n<div class='plots pair'>");
    if (!slm_detects(r))
        SLM_TRY(add_path(r, ctx));
    slm_text_printf(html, "<figure class=wide><h3>Exported as C</h3>");
    slm_html_table(html);
    slm_text_printf(html, "<th>Precision<th>Constants<th>Flash<th>RAM<th>Instructions%s",
                    only_changes(r)       ? "<th>Changed"
                    : r->outcomes.classes ? "<th>Accuracy<th>Changed"
                                          : "<th>RMSE<th>Change");
    for (int precision = SLM_DOUBLE; precision <= SLM_INT8; precision++)
        SLM_TRY(add_precision(r, precision, ctx));
    slm_html_table_end(html);
    slm_text_printf(
        html,
        "<figcaption>Sizes are in bytes. Flash, which includes the code, and instructions are "
        "estimates for %s. The rows, unweighted, went through each export's own arithmetic. %s"
        "</figcaption></figure></div>\n",
        slm_board_names[r->model->budget ? r->model->budget->board : 0],
        r->outcomes.classes || only_changes(r) ? "Changed counts the rows that get another label."
        : r->outcomes.targets > 1
            ? "RMSE is the first target's. Change is the most that any prediction moves."
            : "Change is the most that any prediction moves.");
    return SLIMELM_OK;
}
