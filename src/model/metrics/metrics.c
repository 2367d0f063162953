/* Every score is a mean over rows, weighted so that a row of weight w counts as w rows.
 *
 * Brier score: the sum over classes of (p - y)^2, halved for two classes, as is usual.
 * AUC: the chance that a row of a class outranks a row of another, ties counting half; the mean
 *   over the classes present, each against the rest.
 * Average precision: the mean, over a class's rows, of the precision at the threshold that just
 *   catches each.
 * Calibration error: rows fall in ten equal bins by the probability of their predicted class; the
 *   mean gap between a bin's mean probability and its accuracy. By class, they fall in bins by
 *   that class's probability. */
#include "model/metrics/metrics.h"

#include "base/linalg/blas.h"
#include "model/predict.h"

#include <slimelm/evaluate.h>
#include <stdio.h>

enum { BINS = 10 };

static double brier_score(const slm_outcomes *o)
{
    double sum = 0;
    for (size_t i = 0; i < o->rows; i++) {
        double row = o->truth[i] < 0;
        for (size_t c = 0; c < o->classes; c++) {
            double gap = o->predicted[i * o->classes + c] - (o->truth[i] == (double)c);
            row += gap * gap;
        }
        sum += o->weight[i] * row;
    }
    return sum / slm_outcomes_weight(o) / (o->classes == 2 ? 2 : 1);
}

/* A total weight, which is a whole number unless rows are weighted. */
static json_t *row_count(double weight)
{
    return weight == floor(weight) && weight < 0x1p53 ? json_integer((json_int_t)weight)
                                                      : slm_json_number(weight);
}

static json_t *row_counts(const double *weights, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        slm_json_push(&array, row_count(weights[i]));
    return array;
}

/* Of one class, or of each row's most probable one if `only` is SIZE_MAX. */
static void add_calibration(json_t **root, const slm_outcomes *o, size_t only)
{
    double weight[BINS] = {0}, claimed[BINS] = {0}, right[BINS] = {0}, error = 0;
    for (size_t i = 0; i < o->rows; i++) {
        size_t best =
            only == SIZE_MAX ? slm_best_class(o->predicted + i * o->classes, o->classes) : only;
        double p = o->predicted[i * o->classes + best];
        size_t bin = (size_t)fmin(p * BINS, BINS - 1);
        weight[bin] += o->weight[i];
        claimed[bin] += o->weight[i] * p;
        right[bin] += o->truth[i] == (double)best ? o->weight[i] : 0;
    }
    json_t *bins = json_array();
    for (size_t b = 0; b < BINS; b++) {
        if (weight[b] == 0)
            continue;
        error += fabs(claimed[b] - right[b]);
        json_t *bin = json_object();
        slm_json_set(&bin, "rows", row_count(weight[b]));
        slm_json_set(&bin, "probability", slm_json_number(claimed[b] / weight[b]));
        slm_json_set(&bin, only == SIZE_MAX ? "accuracy" : "frequency",
                     slm_json_number(right[b] / weight[b]));
        slm_json_push(&bins, bin);
    }
    slm_json_set(root, "calibration_error", slm_json_number(error / slm_outcomes_weight(o)));
    slm_json_set(root, "calibration", bins);
}

/* `confusion` has a row for each true class, and a last one for labels that the model never saw. */
static void add_classes(json_t **root, const slm_outcomes *o, const slm_encoder *encoder,
                        const double *confusion, slm_ranked *scratch, const slm_class_score *scores)
{
    size_t k = o->classes;
    json_t *by_class = json_object(), *matrix = json_array();
    double auc_sum = 0, auc_count = 0, commonest = 0;
    for (size_t c = 0; c < k; c++) {
        slm_curve curve = slm_rank(o, c, 0, (double)c, scratch);
        json_t *one = json_object();
        auc_sum += isnan(curve.auc) ? 0 : curve.auc;
        auc_count += !isnan(curve.auc);
        commonest = fmax(commonest, scores[c].rows);
        slm_json_set(&one, "rows", row_count(scores[c].rows));
        slm_json_set(&one, "precision", slm_json_number(scores[c].precision));
        slm_json_set(&one, "recall", slm_json_number(scores[c].recall));
        slm_json_set(&one, "confidence", slm_json_number(scores[c].confidence));
        slm_json_set(&one, "auc", slm_json_number(curve.auc));
        slm_json_set(&one, "average_precision", slm_json_number(curve.average_precision));
        add_calibration(&one, o, c);
        slm_json_set(&by_class, encoder->classes[c], one);
        slm_json_push(&matrix, row_counts(confusion + c * k, k));
    }
    slm_json_set(root, "baseline_accuracy", slm_json_number(commonest / slm_outcomes_weight(o)));
    slm_json_set(root, "auc", slm_json_number(auc_sum / auc_count));
    slm_json_set(root, "classes", slm_json_strings(encoder->classes, k));
    slm_json_set(root, "by_class", by_class);
    slm_json_set(root, "confusion", matrix);
    slm_json_set(root, "unseen_labels", row_counts(confusion + k * k, k));
}

static bool add_classification(json_t **root, const slm_outcomes *o, const slm_encoder *encoder)
{
    SLM_ARENA(scratch);
    size_t k = o->classes;
    double *confusion = slm_alloc(&scratch, (k + 1) * k, sizeof *confusion);
    slm_ranked *rows = slm_alloc(&scratch, o->rows, sizeof *rows);
    slm_class_score *scores = slm_alloc(&scratch, k, sizeof *scores);
    if (!confusion || !rows || !scores)
        return false;
    slm_class_scores(o, scores);
    for (size_t i = 0; i < o->rows; i++)
        confusion[(o->truth[i] < 0 ? k : (size_t)o->truth[i]) * k + slm_predicted_class(o, i)] +=
            o->weight[i];
    slm_json_set(root, "accuracy", slm_json_number(slm_accuracy(o)));
    slm_json_set(root, "log_loss", slm_json_number(slm_log_loss(o)));
    slm_json_set(root, "brier", slm_json_number(brier_score(o)));
    add_classes(root, o, encoder, confusion, rows, scores);
    add_calibration(root, o, SIZE_MAX);
    return true;
}

/* Sets KEY to the first target's value, and KEY_by_target to all of them by name. */
static void set_by_target(json_t **object, const char *key, const slm_encoder *encoder,
                          const double *values)
{
    char long_key[64];
    snprintf(long_key, sizeof long_key, "%s_by_target", key);
    json_t *all = json_object();
    for (size_t t = 0; t < encoder->target_count; t++)
        slm_json_set(&all, encoder->targets[t].name, slm_json_number(values[t]));
    slm_json_set(object, key, slm_json_number(values[0]));
    slm_json_set(object, long_key, all);
}

static bool add_regression(json_t **root, const slm_outcomes *o, const slm_encoder *encoder)
{
    SLM_ARENA(scratch);
    size_t n = o->targets;
    double *rmse = slm_alloc(&scratch, 5 * n, sizeof *rmse), total = slm_outcomes_weight(o), mean;
    if (!rmse)
        return false;
    double *mae = rmse + n, *r2 = mae + n, *coverage = r2 + n, *width = coverage + n;
    for (size_t t = 0; t < n; t++) {
        for (size_t i = 0, at = t; i < o->rows; i++, at += n) {
            mae[t] += o->weight[i] * fabs(o->predicted[at] - o->truth[at]);
            if (o->lower && o->truth[at] >= o->lower[at] && o->truth[at] <= o->upper[at])
                coverage[t] += o->weight[i];
            width[t] += o->lower ? o->weight[i] * (o->upper[at] - o->lower[at]) : 0;
        }
        mae[t] /= total;
        coverage[t] /= total;
        width[t] /= total;
        double error = slm_squared_error(o, t);
        rmse[t] = sqrt(error);
        r2[t] = 1 - error / slm_truth_variance(o, t, &mean);
    }
    set_by_target(root, "rmse", encoder, rmse);
    set_by_target(root, "mae", encoder, mae);
    set_by_target(root, "r2", encoder, r2);
    if (o->lower) {
        slm_json_set(root, "interval", slm_json_number(o->level));
        set_by_target(root, "coverage", encoder, coverage);
        set_by_target(root, "width", encoder, width);
    }
    return true;
}

static bool add_anomalies(json_t **root, const slm_outcomes *o, const slm_encoder *encoder)
{
    (void)encoder;
    SLM_ARENA(scratch);
    slm_ranked *rows = slm_alloc(&scratch, o->rows, sizeof *rows);
    double weight[2] = {0}, flagged[2] = {0};
    size_t anomalies = 0;
    if (!rows)
        return false;
    for (size_t i = 0; i < o->rows; i++) {
        bool anomaly = o->truth[i] == 1;
        anomalies += anomaly;
        weight[anomaly] += o->weight[i];
        flagged[anomaly] += o->predicted[i] > 1 ? o->weight[i] : 0;
    }
    slm_json_set(root, "anomalies", slm_json_count(anomalies));
    slm_json_set(root, "false_alarms", slm_json_number(flagged[0] / weight[0]));
    slm_json_set(root, "recall", slm_json_number(flagged[1] / weight[1]));
    slm_json_set(root, "auc", slm_json_number(slm_rank(o, 0, 0, 1, rows).auc));
    return true;
}

json_t *slm_metrics(const slm_outcomes *o, const slm_encoder *encoder)
{
    static bool (*const add[SLM_TASKS])(json_t **, const slm_outcomes *, const slm_encoder *) = {
        [SLM_TASK_CLASSIFICATION] = add_classification,
        [SLM_TASK_REGRESSION] = add_regression,
        [SLM_TASK_MULTILABEL] = slm_add_multilabel_metrics,
        [SLM_TASK_ANOMALY] = add_anomalies,
    };
    json_t *root = json_object();
    slm_json_set(&root, "task", json_string(slm_task_names[encoder->task]));
    slm_json_set(&root, "rows", slm_json_count(o->rows));
    if (add[encoder->task](&root, o, encoder))
        return root;
    json_decref(root);
    return NULL;
}

slimelm_status slimelm_evaluate(const slimelm_model *model, const slimelm_table *table,
                                double level, const slimelm_options *options, char **json,
                                slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (json)
        *json = NULL;
    if (!model || !table || !json)
        return slm_fail(ctx, SLIMELM_EINVAL, "the model, the table and json must not be NULL");
    if (!(level >= 0 && level < 1))
        return slm_fail(ctx, SLIMELM_EINVAL, "an interval's level must lie between 0 and 1");
    SLM_HOLD_BLAS();
    SLM_SCOPED(slm_outcomes, outcomes, slm_outcomes_free);
    SLM_TRY(slm_outcomes_of_table(model, table, level, &outcomes, ctx));
    json_auto_t *root = slm_metrics(&outcomes, &model->encoder);
    ctx->quiet = true; /* the same rows are read again, and their notes would repeat */
    SLM_FOR_STAGES(stage, model)
        if (stage->evaluate)
            SLM_TRY(stage->evaluate(model, table, &outcomes, &root, ctx));
    return slm_json_finish(json_incref(root), json, ctx);
}
