/* Which inputs matter, and how. An effect is the mean prediction over a sample of the rows, with
 * one input set to the same value in all of them: the partial dependence of Friedman (2001). */
#include "report/report.h"

#include "base/random.h"

enum { MOST_SAMPLED = 400, FEWEST_SAMPLED = 20, MOST_LISTED = 40, MOST_EFFECTS = 24, STEPS = 21 };

/* Multiplications to spend, about a second's worth. */
static const double BUDGET = 4e9;

static bool has_chances(const slm_report *r)
{
    return r->model->encoder.task != SLM_TASK_REGRESSION;
}

/* Predicts the sample, with one input set to `value`. */
static slimelm_status predict_with(slm_report *r, size_t input, double value, double *out,
                                   slm_ctx *ctx)
{
    size_t inputs = r->model->encoder.input_count;
    double before[MOST_SAMPLED];
    for (size_t i = 0; i < r->sample; i++) {
        before[i] = r->raw[i * inputs + input];
        r->raw[i * inputs + input] = value;
    }
    SLM_TRY(slm_predict_raw(r->model, r->raw, r->sample, out, ctx));
    for (size_t i = 0; i < r->sample; i++)
        r->raw[i * inputs + input] = before[i];
    return slm_poll(ctx);
}

slimelm_status slm_report_rank_inputs(slm_report *r, slm_ctx *ctx)
{
    const slm_encoder *encoder = &r->model->encoder;
    size_t inputs = encoder->input_count, index[MOST_SAMPLED];
    /* A row costs its weights, and the encoding and activations, which are dearer. */
    double cost = (double)slm_model_numbers(r->model) +
                  20.0 * (double)(inputs + slimelm_model_nodes(r->model) + 1);
    double affordable = BUDGET / cost / (MOST_EFFECTS * STEPS);
    r->sample =
        slm_min((size_t)fmin(fmax(affordable, FEWEST_SAMPLED), MOST_SAMPLED), r->outcomes.rows);
    SLM_NEW(ctx, &r->memory, r->shuffled, r->outcomes.rows);
    SLM_NEW(ctx, &r->memory, r->raw, r->sample * inputs);
    SLM_NEW(ctx, &r->memory, r->ranking, inputs);
    SLM_NEW(ctx, &r->memory, r->share, inputs);
    slm_random random = slm_random_start(1, "report", 0);
    slm_random_order(&random, r->shuffled, r->outcomes.rows);
    for (size_t i = 0; i < r->sample; i++)
        index[i] = r->outcomes.index[r->shuffled[i]];
    SLM_TRY(
        slm_read_model_inputs(r->model, r->table, (slm_rows){index, 0, r->sample}, r->raw, ctx));
    for (size_t j = 0; j < inputs; j++) {
        r->share[j] = fmax(encoder->inputs[j].importance, 0); /* NAN if no input has any effect */
        r->ranking[j] = (slm_keyed){-r->share[j], j};
    }
    slm_sort_keyed(r->ranking, inputs);
    return SLIMELM_OK;
}

/* One input's effect on the outputs that it moves most. */
typedef struct {
    const slm_input *input;
    size_t steps, series;
    double x[STEPS];
    slm_keyed *output; /* of each series */
    double *y;         /* outputs x STEPS */
} effect;

/* A number goes over the sample's range but for its far tails, and a category over the commonest.
 */
static slimelm_status choose_steps(const slm_report *r, size_t j, slm_arena *arena, effect *e,
                                   slm_ctx *ctx)
{
    size_t inputs = r->model->encoder.input_count, count = 0;
    double seen[MOST_SAMPLED];
    for (size_t i = 0; i < r->sample; i++)
        if (!isnan(r->raw[i * inputs + j]))
            seen[count++] = r->raw[i * inputs + j];
    if (e->input->kind == SLM_INPUT_NUMBER) {
        slm_sort(seen, count);
        bool varies = count >= FEWEST_SAMPLED && seen[count / 100] < seen[count - 1 - count / 100];
        double low = varies ? seen[count / 100] : e->input->min;
        double high = varies ? seen[count - 1 - count / 100] : e->input->max;
        for (; e->steps < STEPS; e->steps++)
            e->x[e->steps] = low + (high / (STEPS - 1) - low / (STEPS - 1)) * (double)e->steps;
        return SLIMELM_OK;
    }
    slm_keyed *order;
    size_t categories = e->input->category_count;
    SLM_NEW(ctx, arena, order, categories);
    for (size_t k = 0; k < categories; k++)
        order[k].index = k;
    for (size_t i = 0; i < count; i++)
        if (seen[i] >= 0)
            order[(size_t)seen[i]].key--;
    slm_sort_keyed(order, categories);
    for (; e->steps < slm_min(categories, 8); e->steps++)
        e->x[e->steps] = (double)order[e->steps].index;
    slm_sort(e->x, e->steps);
    return SLIMELM_OK;
}

static slimelm_status measure_effect(slm_report *r, size_t j, slm_arena *arena, effect *e,
                                     slm_ctx *ctx)
{
    size_t outputs = r->outcomes.outputs;
    double *predicted;
    *e = (effect){.input = &r->model->encoder.inputs[j]};
    SLM_NEW(ctx, arena, predicted, r->sample * outputs);
    SLM_NEW(ctx, arena, e->y, outputs * STEPS);
    SLM_NEW(ctx, arena, e->output, outputs);
    SLM_TRY(choose_steps(r, j, arena, e, ctx));
    for (size_t s = 0; s < e->steps; s++) {
        SLM_TRY(predict_with(r, j, e->x[s], predicted, ctx));
        for (size_t i = 0; i < r->sample * outputs; i++)
            e->y[i % outputs * STEPS + s] += predicted[i] / (double)r->sample;
    }
    for (size_t k = 0; k < outputs; k++) {
        double mean = 0,
               variance = r->outcomes.targets > 1 ? slm_truth_variance(&r->outcomes, k, &mean) : 0;
        for (size_t s = 0; s < e->steps && r->outcomes.targets > 1 && !has_chances(r); s++)
            e->y[k * STEPS + s] =
                (e->y[k * STEPS + s] - mean) / (variance > 0 ? sqrt(variance) : 1);
        slm_axis span = slm_axis_named("");
        slm_axis_hold(&span, e->y + k * STEPS, e->steps);
        /* With few enough outputs, each keeps its colour from plot to plot. */
        e->output[k] = (slm_keyed){outputs > SLM_SERIES ? span.low - span.high : 0, k};
    }
    slm_sort_keyed(e->output, outputs);
    e->series = slm_min(outputs, SLM_SERIES);
    if (r->outcomes.classes == 2) {
        e->series = 1;
        e->output[0].index = 1;
    }
    return SLIMELM_OK;
}

static void add_categories(slm_report *r, const effect *e)
{
    slm_html_table(&r->html);
    slm_text_printf(&r->html, "<th>Category");
    for (size_t k = 0; k < e->series; k++)
        slm_html_text(&r->html, r->outcomes.classes == 2 ? "<th>Probability of " : "<th>",
                      slimelm_model_output_name(r->model, e->output[k].index), "");
    for (size_t s = 0; s < e->steps; s++) {
        slm_html_text(&r->html, "\n<tr><th>", e->input->categories[(size_t)e->x[s]], "");
        for (size_t k = 0; k < e->series; k++)
            slm_html_number(&r->html, "<td>", has_chances(r) ? "%.0f%%" : "%.5g",
                            e->y[e->output[k].index * STEPS + s] * (has_chances(r) ? 100 : 1), "");
    }
    slm_html_table_end(&r->html);
    if (e->steps < e->input->category_count)
        slm_text_printf(&r->html, "<figcaption>The commonest of %zu categories.</figcaption>",
                        e->input->category_count);
}

static void add_curves(slm_report *r, const effect *e, slm_axis up)
{
    slm_axis across = slm_axis_named(e->input->name);
    slm_axis_hold(&across, e->x, e->steps);
    slm_plot plot = slm_plot_begin(&r->html, across, up);
    for (size_t k = 0; k < e->series; k++)
        slm_plot_line(&plot, k, e->x, e->y + e->output[k].index * STEPS, e->steps);
    slm_plot_end(&plot);
    slm_text_printf(&r->html, "<figcaption>");
    for (size_t k = 0; k < e->series && r->outcomes.outputs > 1; k++)
        slm_plot_key(&r->html, k, slimelm_model_output_name(r->model, e->output[k].index));
    slm_text_printf(&r->html, "</figcaption>");
}

static slimelm_status add_effects(slm_report *r, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    effect effects[MOST_EFFECTS];
    size_t count = slm_min(r->model->encoder.input_count, MOST_EFFECTS);
    /* One scale for all, so that a weak effect looks weak. */
    slm_axis up = slm_axis_named(has_chances(r)            ? "Mean probability"
                                 : r->outcomes.targets > 1 ? "Standard deviations"
                                                           : "Mean prediction");
    up.percent = has_chances(r);
    for (effect *e = effects; e < effects + count; e++) {
        SLM_TRY(measure_effect(r, r->ranking[e - effects].index, &scratch, e, ctx));
        for (size_t k = 0; k < e->series; k++)
            slm_axis_hold(&up, e->y + e->output[k].index * STEPS, e->steps);
    }
    slm_text_printf(&r->html,
                    "<h2>What %s does</h2>\n<p>The mean prediction as one input is "
                    "changed and the others stay as they are. This shows what the model does, not "
                    "what causes what; inputs that really move together can look stronger here "
                    "than they are.</p>\n<div class=plots>",
                    count < r->model->encoder.input_count ? "each of the main inputs"
                                                          : "each input");
    for (const effect *e = effects; e < effects + count; e++) {
        slm_html_text(&r->html, "<figure><h3>", e->input->name, "</h3>");
        if (e->input->kind == SLM_INPUT_CATEGORY)
            add_categories(r, e);
        else
            add_curves(r, e, up);
        slm_text_printf(&r->html, "</figure>\n");
    }
    slm_text_printf(&r->html, "</div>\n");
    return SLIMELM_OK;
}

slimelm_status slm_report_inputs(slm_report *r, slm_ctx *ctx)
{
    const slm_encoder *encoder = &r->model->encoder;
    slm_text *html = &r->html;
    slm_text_printf(html, "<h2>Which inputs matter</h2>\n<p>%s",
                    encoder->input_count
                        ? "Each input's share of the model's use of them, as found in training."
                        : "None: the model predicts the same for every row.");
    if (encoder->input_count > MOST_LISTED)
        slm_text_printf(html, " These are the %d most important.", MOST_LISTED);
    slm_text_printf(html, "</p>\n");
    const slm_error_codes *codes;
    const char *column;
    for (size_t c = 0; (codes = slm_model_codes(r->model, c, &column)); c++)
        for (size_t k = 0; k < codes->count; k++) {
            slm_html_text(html, "<p>In ", column, ", ");
            slm_html_number(html, "", "%.10g", codes->value[k],
                            " is an error code, and is read as missing.</p>\n");
        }
    bool front = slm_model_front(r->model) != NULL;
    if (encoder->input_count == 0)
        return SLIMELM_OK;
    slm_html_table(html);
    slm_text_printf(html, "<th>Input<th>Share<td>");
    for (size_t i = 0; i < slm_min(encoder->input_count, MOST_LISTED); i++) {
        size_t j = r->ranking[i].index;
        slm_html_text(html, front ? "\n<tr><th class=words>" : "\n<tr><th>",
                      encoder->inputs[j].name, "");
        slm_html_number(html, "<td>", "%.1f%%", 100 * r->share[j], "");
        slm_html_bar(html, r->share[j] / r->share[r->ranking[0].index]);
    }
    slm_html_table_end(html);
    return front ? SLIMELM_OK : add_effects(r, ctx); /* no feature moves by itself */
}
