/* One page that shows what a model does on a table. */
#include "report/report.h"

#include "base/linalg/blas.h"
#include "base/options.h"
#include "model/faults.h"
#include "stage/encode/promises.h"

#include <slimelm/evaluate.h>
#include <stdio.h>
#include <string.h>

static const double LEVEL = 0.9;

/* The stages that have a section. A front's follows the scores, and the others end the page. */
static const struct {
    const slm_stage *stage;
    slimelm_status (*add)(slm_report *report, slm_ctx *ctx);
} sections[] = {
    {&slm_stage_window, slm_report_windows},
    {&slm_stage_dynamic, slm_report_dynamic},
    {&slm_stage_spectrum, slm_report_spectrograms},
    {&slm_stage_guard, slm_report_strangeness},
};

static void free_report(slm_report *report)
{
    slm_arena_free(&report->memory);
    slm_text_free(&report->html);
    slm_outcomes_free(&report->outcomes);
    json_decref(report->metrics);
}

/* Whether the rows are as many as those trained on, and every numeric input has the same range. */
static slimelm_status looks_like_training(const slm_report *r, bool *same, slm_ctx *ctx)
{
    const slm_encoder *encoder = &r->model->encoder;
    size_t inputs = encoder->input_count, block = 1 + 65536 / (inputs + 1);
    if (r->model->dynamic) /* each call runs through the whole table */
        block = slm_max(r->outcomes.rows, 1);
    slm_rows rows = {r->outcomes.index, 0, r->outcomes.rows};
    *same = false;
    if (rows.count != r->model->rows)
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    double *raw, *low, *high;
    SLM_NEW(ctx, &scratch, raw, block * inputs);
    SLM_NEW(ctx, &scratch, low, inputs);
    SLM_NEW(ctx, &scratch, high, inputs);
    for (size_t j = 0; j < inputs; j++)
        low[j] = high[j] = NAN;
    for (size_t first = 0; first < rows.count; first += block) {
        slm_rows part = slm_rows_part(rows, first, slm_min(block, rows.count - first));
        SLM_TRY(slm_read_model_inputs(r->model, r->table, part, raw, ctx));
        for (size_t i = 0; i < part.count; i++)
            for (size_t j = 0; j < inputs; j++) {
                low[j] = fmin(low[j], raw[i * inputs + j]);
                high[j] = fmax(high[j], raw[i * inputs + j]);
            }
    }
    *same = true;
    for (size_t j = 0; j < inputs; j++)
        *same &= encoder->inputs[j].kind != SLM_INPUT_NUMBER ||
                 (low[j] == encoder->inputs[j].min && high[j] == encoder->inputs[j].max);
    return SLIMELM_OK;
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void add_heading(slm_report *r)
{
    const slimelm_model *model = r->model;
    const slm_encoder *encoder = &model->encoder;
    char title[256];
    snprintf(title, sizeof title, "A model that predicts “%.200s”%s", encoder->targets[0].name,
             encoder->target_count > 1 ? " and more" : "");
    slm_html_begin(&r->html, title);
    if (model->events)
        slm_text_printf(&r->html, "<p>It detects %zu kind%s of event", encoder->class_count - 1,
                        plural(encoder->class_count - 1));
    else if (encoder->task == SLM_TASK_CLASSIFICATION)
        slm_text_printf(&r->html, "<p>It tells %zu classes apart", encoder->class_count);
    else
        slm_text_printf(&r->html, "<p>It predicts %zu target%s", encoder->target_count,
                        plural(encoder->target_count));
    size_t nodes = slimelm_model_nodes(model), numbers = slm_model_numbers(model);
    slm_text_printf(&r->html, " from %zu input%s", encoder->input_count,
                    plural(encoder->input_count));
    if (model->dynamic)
        slm_text_printf(&r->html, ", each a feature of the samples so far");
    else if (slm_model_front(model))
        slm_text_printf(&r->html, ", each a feature of a window of %zu samples",
                        slm_model_front(model)->length);
    slm_text_printf(&r->html, ", with %zu node%s and %zu number%s. ", nodes, plural(nodes), numbers,
                    plural(numbers));
    slm_html_text(&r->html, "It was trained by the method <code>", model->method, "</code> on ");
    slm_text_printf(&r->html, "%zu rows, and", model->rows);
    slm_report_source(r);
}

static void add_split(slm_report *r)
{
    static const char *const phrases[SLM_SCORED_KINDS] = {
        [SLM_SCORED_ON_ROWS] = "rows held out at random",
        [SLM_SCORED_ON_GROUPS] = "held-out groups",
        [SLM_SCORED_ON_RECORDINGS] = "held-out recordings",
        [SLM_SCORED_ON_BLOCKS] = "held-out blocks of neighbouring rows",
        [SLM_SCORED_ON_LATER_ROWS] = "rows later than those trained on",
        [SLM_SCORED_ON_TABLE] = "separate rows"};
    const slm_scoring *scoring = &r->model->scoring;
    if (!r->model->validated || scoring->on == SLM_SCORED_UNKNOWN)
        return;
    slm_text_printf(&r->html, " That was measured on %s", phrases[scoring->on]);
    if (scoring->name)
        slm_html_text(&r->html, " of <b>", scoring->name, "</b>");
    slm_text_printf(&r->html, ", and holds for %s.", slm_score_holds_for(scoring->on));
}

static void add_notice(slm_report *r, bool same)
{
    slm_text_printf(&r->html, "<p class=notice>%s",
                    same ? "<b>These look like the training rows:</b> their number and ranges are "
                           "the same. If so, the scores below are too good."
                         : "<b>This page cannot tell whether the model has seen these rows.</b> "
                           "The scores are fair only if it was not trained on them.");
    const slm_trial *held = &r->model->validation;
    if (r->model->validated && r->model->events)
        slm_report_expected_events(r);
    else if (r->model->validated && r->outcomes.classes)
        slm_html_number(&r->html, " On new rows, training expected an accuracy of ", "%.1f%%",
                        100 * held->accuracy, ".");
    else if (r->model->validated && r->model->encoder.task == SLM_TASK_REGRESSION)
        slm_html_number(&r->html, " On new rows, training expected an RMSE of ", "%.3g", held->loss,
                        " times the target's standard deviation.");
    else if (r->model->validated && r->model->encoder.task == SLM_TASK_ANOMALY)
        slm_html_number(&r->html, " Of new normal rows, training expected to flag ", "%.1f%%",
                        100 * r->model->scoring.false_alarms, ".");
    else if (r->model->validated)
        slm_html_number(&r->html, " On new rows, training expected a log loss of ", "%.3f",
                        held->loss, ".");
    add_split(r);
    slm_text_printf(&r->html, "</p>\n");
}

/* Without this, a reader would take a failed sensor's errors for the model's. */
static slimelm_status add_failed_channels(slm_report *r, slm_ctx *ctx)
{
    const slm_front *front = slm_model_front(r->model);
    if (!front)
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    slm_rows rows = {r->outcomes.index, 0, r->outcomes.rows};
    double *failed;
    SLM_TRY(slm_find_faults(r->model, r->table, rows, NULL, &scratch, &failed, ctx));
    for (size_t c = 0; c < front->channel_count; c++) {
        size_t count = 0;
        for (size_t i = 0; i < rows.count; i++)
            count += failed[i * front->channel_count + c] != 0;
        if (count == 0)
            continue;
        slm_html_text(&r->html, "<p class=notice><b>The channel “", front->channels[c].name, "”");
        slm_text_printf(&r->html,
                        " had failed in %zu row%s.</b> It was missing, stuck or saturated as it "
                        "never was in training. The scores include such rows.</p>\n",
                        count, plural(count));
    }
    return SLIMELM_OK;
}

static slimelm_status add_promises(slm_report *r, slm_ctx *ctx)
{
    json_auto_t *promises = slm_promises_in_words(&r->model->encoder);
    for (size_t k = 0; k < json_array_size(promises); k++)
        slm_html_text(&r->html, k ? "<li>" : "<h2>Promises</h2>\n<ul><li>",
                      json_string_value(json_array_get(promises, k)),
                      k + 1 < json_array_size(promises) ? ".\n" : ".</ul>\n");
    return promises ? SLIMELM_OK : slm_no_memory(ctx);
}

static slimelm_status add_sections(slm_report *r, bool of_front, slm_ctx *ctx)
{
    const slm_stage *front = slm_model_front(r->model) ? slm_front_stage(r->model) : NULL;
    SLM_FOR_STAGES(stage, r->model)
        for (size_t k = 0; k < SLM_LENGTH(sections); k++)
            if (sections[k].stage == stage && (stage == front) == of_front)
                SLM_TRY(sections[k].add(r, ctx));
    return SLIMELM_OK;
}

static slimelm_status add_predictions(slm_report *r, slm_ctx *ctx)
{
    bool same;
    SLM_TRY(looks_like_training(r, &same, ctx));
    SLM_TRY(slm_report_rank_inputs(r, ctx));
    add_heading(r);
    add_notice(r, same);
    SLM_TRY(add_failed_channels(r, ctx));
    SLM_TRY(add_promises(r, ctx));
    if (r->model->events) { /* the accuracy of its windows would only flatter it */
        SLM_TRY(slm_report_events(r, ctx));
        return slm_report_inputs(r, ctx);
    }
    slm_task task = r->model->encoder.task;
    (task == SLM_TASK_MULTILABEL ? slm_report_labels : slm_report_scores)(r);
    if (task == SLM_TASK_CLASSIFICATION)
        SLM_TRY(slm_report_classes(r, ctx));
    else if (task == SLM_TASK_REGRESSION)
        SLM_TRY(slm_report_residuals(r, ctx));
    SLM_TRY(add_sections(r, true, ctx));
    SLM_TRY(slm_report_sizes(r, ctx));
    SLM_TRY(slm_report_inputs(r, ctx));
    /* A front's section has drawn the worst. */
    return slm_model_front(r->model) ? SLIMELM_OK : slm_report_worst_rows(r, ctx);
}

static slimelm_status add_alarms(slm_report *r, slm_ctx *ctx)
{
    slm_report_anomaly_heading(r);
    SLM_TRY(add_failed_channels(r, ctx));
    slm_report_anomaly_scores(r);
    SLM_TRY(add_sections(r, true, ctx));
    SLM_TRY(add_sections(r, false, ctx));
    return slm_report_sizes(r, ctx);
}

static slimelm_status write_page(slm_report *r, slm_ctx *ctx)
{
    if (slm_detects(r)) {
        SLM_TRY(add_alarms(r, ctx));
    } else {
        SLM_TRY(add_predictions(r, ctx));
        SLM_TRY(add_sections(r, false, ctx));
    }
    slm_text_printf(&r->html, "<footer>Made by slimelm %s</footer>\n</html>\n", slimelm_version());
    return SLIMELM_OK;
}

/* Such as the scores of persistence, beside a forecast's. */
static slimelm_status add_front_metrics(slm_report *r, slm_ctx *ctx)
{
    const slm_stage *front = slm_model_front(r->model) ? slm_front_stage(r->model) : NULL;
    void *sums = NULL;
    if (!front || !front->evaluate)
        return SLIMELM_OK;
    SLM_TRY(front->gather(r->model, r->table, &r->outcomes, &r->memory, &sums, ctx));
    SLM_TRY(front->evaluate(r->model, sums, slm_outcomes_weight(&r->outcomes), &r->metrics, ctx));
    return r->metrics ? SLIMELM_OK : slm_no_memory(ctx);
}

slimelm_status slimelm_report(const slimelm_model *model, const slimelm_table *table,
                              const slimelm_options *options, char **html, slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (html)
        *html = NULL;
    if (!model || !table || !html)
        return slm_fail(ctx, SLIMELM_EINVAL, "the model, the table and html must not be NULL");
    SLM_HOLD_BLAS();
    SLM_SCOPED(slm_report, report, free_report);
    report.model = model;
    report.table = table;
    SLM_TRY(slm_outcomes_of_table(model, table, LEVEL, &report.outcomes, ctx));
    report.metrics = slm_metrics(&report.outcomes, &model->encoder);
    if (!report.metrics)
        return slm_no_memory(ctx);
    ctx->quiet = true; /* the same rows are read again, and their notes would repeat */
    SLM_TRY(add_front_metrics(&report, ctx));
    SLM_TRY(write_page(&report, ctx));
    return slm_text_take(&report.html, html, ctx);
}
