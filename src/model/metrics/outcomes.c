#include "model/metrics/outcomes.h"

#include "base/options.h"
#include "data/roles/rows.h"
#include "model/predict.h"
#include "stage/decision/decision.h"
#include "stage/interval/predict.h"

#include <string.h>

void slm_outcomes_free(slm_outcomes *outcomes)
{
    slm_arena_free(&outcomes->memory);
    *outcomes = (slm_outcomes){0};
}

slimelm_status slm_find_labels(const slm_encoder *encoder, const slimelm_table *table,
                               slm_target *target, slm_encoder *out, slm_ctx *ctx)
{
    const slimelm_options *options = ctx->call->options;
    *out = *encoder;
    if (!slm_task_kind(encoder->task)->detects)
        return SLIMELM_OK;
    if (options->normal)
        out->normal = (char *)options->normal;
    if (options->target) {
        *target = (slm_target){.scale = 1};
        SLM_TRY(slm_column_lookup(table, "target", options->target, &target->column, ctx));
        target->name = (char *)slm_column_name(table, target->column);
        out->targets = target;
        out->target_count = 1;
        out->columns = slm_table_columns(table);
    } else if (encoder->normal) {
        out->target_count = encoder->named && slm_table_is_named(table)
                                ? slm_column_find(table, encoder->targets[0].name) != SLM_NO_COLUMN
                                : slm_table_columns(table) >= encoder->columns;
    }
    if ((options->target || options->normal) && !(out->target_count && out->normal))
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "give both --target, the column of labels, and --normal, the label of "
                        "normal rows");
    if (!out->target_count)
        out->normal = NULL;
    return SLIMELM_OK;
}

slimelm_status slm_outcomes_gather(const slimelm_model *model, const slimelm_table *table,
                                   slm_rows rows, size_t weights, slm_outcomes *out, slm_ctx *ctx)
{
    slm_target labels;
    slm_encoder labelled, *encoder = &labelled;
    SLM_TRY(slm_find_labels(&model->encoder, table, &labels, encoder, ctx));
    /* Without labels, an anomaly model's rows are all taken as normal. */
    size_t targets = out->targets = slm_max(encoder->target_count, 1);
    out->classes = encoder->class_count;
    out->decision = slm_decision_factors(model);
    out->outputs = slm_encoder_outputs(encoder);
    SLM_TRY(slm_usable_rows(encoder, table, rows, weights, &out->memory, &rows, ctx));
    out->rows = rows.count;
    SLM_NEW(ctx, &out->memory, out->index, rows.count);
    SLM_NEW(ctx, &out->memory, out->truth, slm_times(rows.count, targets));
    SLM_TRY(slm_read_targets(encoder, table, rows, out->truth, ctx));
    SLM_TRY(slm_read_weights(table, rows, weights, &out->memory, &out->weight, ctx));
    for (size_t i = 0; i < rows.count; i++)
        out->index[i] = slm_row(rows, i);
    if (out->rows == 0 && encoder->target_count == 0)
        return slm_fail(ctx, SLIMELM_EDATA, "%s has no row to score", slm_table_name(table));
    if (out->rows == 0)
        return slm_fail(ctx, SLIMELM_EDATA, "%s has no row to score: none has a value for '%s'%s",
                        slm_table_name(table), encoder->targets[0].name,
                        weights == SLM_NO_COLUMN ? "" : " and a weight above 0");
    SLM_NEW(ctx, &out->memory, out->predicted, slm_times(out->rows, out->outputs));
    return slm_predict_rows(model, table, rows, out->predicted, ctx);
}

slimelm_status slm_outcomes_join(const slm_outcomes *parts, size_t count, slm_outcomes *out,
                                 slm_ctx *ctx)
{
    size_t rows = 0, targets = parts->targets, outputs = parts->outputs;
    *out = (slm_outcomes){.classes = parts->classes, .targets = targets, .outputs = outputs};
    for (size_t p = 0; p < count; p++)
        rows += parts[p].rows;
    SLM_NEW(ctx, &out->memory, out->index, rows);
    SLM_NEW(ctx, &out->memory, out->part, rows);
    SLM_NEW(ctx, &out->memory, out->weight, rows);
    SLM_NEW(ctx, &out->memory, out->truth, slm_times(rows, targets));
    SLM_NEW(ctx, &out->memory, out->predicted, slm_times(rows, outputs));
    for (const slm_outcomes *p = parts; p < parts + count; out->rows += p->rows, p++) {
        memcpy(out->index + out->rows, p->index, p->rows * sizeof *p->index);
        for (size_t i = 0; i < p->rows; i++)
            out->part[out->rows + i] = (size_t)(p - parts);
        memcpy(out->weight + out->rows, p->weight, p->rows * sizeof *p->weight);
        memcpy(out->truth + out->rows * targets, p->truth, p->rows * targets * sizeof *p->truth);
        memcpy(out->predicted + out->rows * outputs, p->predicted,
               p->rows * outputs * sizeof *p->predicted);
    }
    return SLIMELM_OK;
}

void slm_note_unscored(const slm_unscored *u, slm_ctx *ctx)
{
    slm_note_skipped(u->skipped, ctx->call->options->weights != NULL, ctx);
    if (u->unseen)
        slm_note(ctx, "%zu row%s a label that the model never saw, counted as wrong (first: %s)",
                 u->unseen, u->unseen == 1 ? " has" : "s have", u->where);
}

slimelm_status slm_outcomes_of_table(const slimelm_model *model, const slimelm_table *table,
                                     double level, slm_outcomes *out, slm_ctx *ctx)
{
    slm_unscored unscored = {0};
    SLM_TRY(slm_outcomes_of_block(model, table, level, &unscored, out, ctx));
    slm_note_unscored(&unscored, ctx);
    return SLIMELM_OK;
}

slimelm_status slm_outcomes_of_block(const slimelm_model *model, const slimelm_table *table,
                                     double level, slm_unscored *unscored, slm_outcomes *out,
                                     slm_ctx *ctx)
{
    size_t weights = SLM_NO_COLUMN;
    if (ctx->call->options->weights)
        SLM_TRY(slm_column_lookup(table, "weights", ctx->call->options->weights, &weights, ctx));
    slimelm_status status =
        slm_outcomes_gather(model, table, slm_all_rows(table), weights, out, ctx);
    const slm_front *front = slm_model_front(model);
    if (!front || !front->forecast.count) /* a forecast's last rows never have a target */
        unscored->skipped += slimelm_table_rows(table) - out->rows;
    SLM_TRY(status);
    for (size_t i = 0; i < out->rows && out->classes; i++)
        if (out->truth[i] < 0 && unscored->unseen++ == 0)
            slm_table_where(table, out->index[i], unscored->where);
    if (out->classes || level == 0 || !slm_has_intervals(&model->intervals))
        return SLIMELM_OK;
    out->level = level;
    SLM_NEW(ctx, &out->memory, out->lower, out->rows * out->targets);
    SLM_NEW(ctx, &out->memory, out->upper, out->rows * out->targets);
    slm_ctx quiet = *ctx;
    quiet.quiet = true;
    return slm_predict_interval(model, table, (slm_rows){out->index, 0, out->rows}, level,
                                out->lower, out->upper, &quiet);
}

size_t slm_predicted_class(const slm_outcomes *o, size_t row)
{
    return slm_weighted_best(o->decision, o->predicted + row * o->classes, o->classes);
}

double slm_true_probability(const slm_outcomes *o, size_t row)
{
    return o->truth[row] < 0 ? 0 : o->predicted[row * o->classes + (size_t)o->truth[row]];
}

double slm_outcomes_weight(const slm_outcomes *o)
{
    double sum = 0;
    for (size_t i = 0; i < o->rows; i++)
        sum += o->weight[i];
    return sum;
}

double slm_accuracy(const slm_outcomes *o)
{
    double sum = 0;
    for (size_t i = 0; i < o->rows; i++)
        sum += (double)slm_predicted_class(o, i) == o->truth[i] ? o->weight[i] : 0;
    return sum / slm_outcomes_weight(o);
}

void slm_class_scores(const slm_outcomes *o, slm_class_score *scores)
{
    for (size_t c = 0; c < o->classes; c++)
        scores[c] = (slm_class_score){0};
    /* At first `recall` sums the rows that are right, and `precision` all that are predicted. */
    for (size_t i = 0; i < o->rows; i++) {
        size_t c = slm_predicted_class(o, i);
        if (o->truth[i] >= 0)
            scores[(size_t)o->truth[i]].rows += o->weight[i];
        scores[c].recall += o->truth[i] == (double)c ? o->weight[i] : 0;
        scores[c].precision += o->weight[i];
        scores[c].confidence += o->weight[i] * o->predicted[i * o->classes + c];
    }
    for (slm_class_score *s = scores; s < scores + o->classes; s++)
        *s = (slm_class_score){s->rows, s->recall / s->rows, s->recall / s->precision,
                               s->confidence / s->precision};
}

double slm_log_loss(const slm_outcomes *o)
{
    double sum = 0;
    for (size_t i = 0; i < o->rows; i++)
        sum -= o->weight[i] * log(fmax(slm_true_probability(o, i), SLM_PROBABILITY_FLOOR));
    return sum / slm_outcomes_weight(o);
}

double slm_squared_error(const slm_outcomes *o, size_t target)
{
    double sum = 0;
    for (size_t i = 0; i < o->rows; i++) {
        double error = o->predicted[i * o->targets + target] - o->truth[i * o->targets + target];
        sum += o->weight[i] * error * error;
    }
    return sum / slm_outcomes_weight(o);
}

double slm_truth_variance(const slm_outcomes *o, size_t target, double *mean)
{
    /* Measured from the first value, so that a constant target's variance is exactly 0. */
    const double *y = o->truth + target;
    double total = slm_outcomes_weight(o), shift = 0, sum = 0;
    for (size_t i = 0; i < o->rows; i++)
        shift += o->weight[i] / total * (y[i * o->targets] - y[0]);
    *mean = y[0] + shift;
    for (size_t i = 0; i < o->rows; i++)
        sum += o->weight[i] * (y[i * o->targets] - *mean) * (y[i * o->targets] - *mean);
    return sum / total;
}
