#include "fit/solve/calibration.h"

#include "fit/scores/held_out.h"
#include "model/predict.h"

/* The log loss of softmax(factor x scores), summed, and its first two derivatives by the factor. */
typedef struct {
    double loss, slope, curvature;
} temperature_fit;

/* `smoothing` of each label is spread over the other classes, as in Platt scaling, so that the
 * factor stays finite when every row is right. */
static temperature_fit at_factor(const slm_data *held, const double *scores, double factor,
                                 double smoothing)
{
    temperature_fit fit = {0};
    size_t classes = held->classes;
    for (size_t i = 0; i < held->rows; i++) {
        const double *s = scores + i * classes, top = s[slm_best_class(s, classes)];
        double total = 0, mean = 0, square = 0, sum = 0, own = s[held->label[i]] - top;
        for (size_t c = 0; c < classes; c++) {
            double gap = s[c] - top, e = factor * gap > -40 ? exp(factor * gap) : 0;
            total += e;
            mean += e * gap;
            square += e * gap * gap;
            sum += gap;
        }
        mean /= total;
        double wanted =
            (1 - smoothing) * own + smoothing * (sum - own) / (double)slm_max(classes - 1, 1);
        fit.loss += slm_weight(held, i) * (log(total) - factor * own);
        fit.slope += slm_weight(held, i) * (mean - wanted);
        fit.curvature += slm_weight(held, i) * (square / total - mean * mean);
    }
    return fit;
}

/* The loss is convex in the factor: Newton steps, kept inside a bracket. */
static double best_factor(const slm_data *held, const double *scores, double total)
{
    double low = 0.1, high = 1e4, factor = 4, smoothing = 1 / (fmax(total, (double)held->rows) + 2);
    for (int step = 0; step < 60 && high > low * (1 + 1e-10); step++) {
        temperature_fit fit = at_factor(held, scores, factor, smoothing);
        double change = fit.curvature > 0 ? fit.slope / fit.curvature : INFINITY;
        if (fabs(change) < 1e-10 * factor || fit.slope == 0)
            break;
        *(fit.slope > 0 ? &high : &low) = factor;
        factor -= change;
        if (!(factor > low && factor < high))
            factor = sqrt(low * high);
    }
    return factor;
}

double slm_score_linear_fit(const slm_data *held, const double *scores, slm_trial *trial)
{
    double total = slm_total_weight(held), sum = 0;
    size_t outputs = held->outputs;
    if (!held->classes) {
        for (size_t i = 0; i < held->rows * outputs; i++)
            sum +=
                slm_weight(held, i / outputs) * (held->t[i] - scores[i]) * (held->t[i] - scores[i]);
        trial->loss = sqrt(sum / total / (double)outputs);
        trial->accuracy = NAN;
        return 1;
    }
    for (size_t i = 0; i < held->rows; i++)
        if (slm_best_class(scores + i * outputs, outputs) == (size_t)held->label[i])
            sum += slm_weight(held, i);
    double factor = best_factor(held, scores, total);
    trial->loss = at_factor(held, scores, factor, 0).loss / total;
    trial->accuracy = sum / total;
    return factor;
}

void slm_scores_to_probabilities(double *scores, size_t rows, size_t classes, double factor)
{
    for (double *row = scores; row < scores + rows * classes; row += classes) {
        double top = row[slm_best_class(row, classes)], total = 0;
        for (size_t c = 0; c < classes; c++)
            total += row[c] = exp(factor * (row[c] - top));
        for (size_t c = 0; c < classes; c++)
            row[c] /= total;
    }
}

/* Platt scaling (Platt 1999) for one label: the slope and offset that turn its held-out scores into
 * log odds, by Newton's method on targets that stop short of 0 and 1. Returns the mean log loss. */
static double fit_odds(const slm_data *held, const double *scores, size_t label, double line[2])
{
    double yes = 0, total = slm_total_weight(held), loss = 0;
    for (size_t i = 0; i < held->rows; i++)
        yes += slm_weight(held, i) * slm_target_value(held, i, label);
    line[0] = held->rows ? 0 : 4; /* with nothing held out, the slope of a sigmoid's middle */
    line[1] = held->rows ? log((yes + 1) / (total - yes + 1)) : -2;
    for (int step = 0; held->rows && step < 40; step++) {
        double g[2] = {0}, h[3] = {1e-3, 0, 1e-3};
        loss = 0;
        for (size_t i = 0; i < held->rows; i++) {
            double s = scores[i * held->outputs + label], w = slm_weight(held, i);
            double p = 1 / (1 + exp(-line[0] * s - line[1])), curve = w * p * (1 - p);
            bool on = slm_target_value(held, i, label) > 0;
            double error = w * (p - (on ? (yes + 1) / (yes + 2) : 1 / (total - yes + 2)));
            loss -= w * log(fmax(on ? p : 1 - p, 1e-6)) / total;
            g[0] += error * s;
            g[1] += error;
            h[0] += curve * s * s;
            h[1] += curve * s;
            h[2] += curve;
        }
        double determinant = h[0] * h[2] - h[1] * h[1];
        double move[2] = {(h[2] * g[0] - h[1] * g[1]) / determinant,
                          (h[0] * g[1] - h[1] * g[0]) / determinant};
        double damping = fmax(1, (fabs(move[0]) + fabs(move[1])) / 2);
        line[0] -= move[0] / damping;
        line[1] -= move[1] / damping;
    }
    return loss;
}

void slm_score_task_fit(slm_task task, const slm_data *held, const double *scores, slm_trial *trial)
{
    trial->loss = 0;
    trial->accuracy = NAN;
    if (task != SLM_TASK_MULTILABEL)
        slm_score_linear_fit(held, scores, trial);
    for (size_t k = 0; k < held->outputs && task == SLM_TASK_MULTILABEL; k++)
        trial->loss += fit_odds(held, scores, k, (double[2]){0}) / (double)held->outputs;
}

static void finish_labels(slimelm_model *model, const double *weights, const double *bias,
                          const slm_data *held, const double *scores)
{
    size_t count = model->layer.nodes;
    model->validated = held->rows > 0;
    model->validation = (slm_trial){.accuracy = NAN};
    for (size_t k = 0; k < held->outputs; k++) {
        double line[2];
        model->validation.loss += fit_odds(held, scores, k, line) / (double)held->outputs;
        model->head.bias[k] = line[0] * bias[k] + line[1];
        for (size_t j = k * count; j < (k + 1) * count; j++)
            model->head.weights[j] = line[0] * weights[j];
    }
}

slimelm_status slm_finish_linear_fit(slimelm_model *model, const slm_layer *pool,
                                     const size_t *index, size_t count, const double *weights,
                                     const double *bias, const slm_data *held, const double *scores,
                                     slm_ctx *ctx)
{
    if (model->encoder.task == SLM_TASK_MULTILABEL) {
        SLM_TRY(slm_model_set_nodes(model, pool, index, count, SLM_HEAD_SIGMOIDS, ctx));
        finish_labels(model, weights, bias, held, scores);
        return SLIMELM_OK;
    }
    bool classifies = held->classes > 0;
    SLM_TRY(slm_model_set_nodes(model, pool, index, count,
                                classifies ? SLM_HEAD_SOFTMAX : SLM_HEAD_LINEAR, ctx));
    double factor = slm_score_linear_fit(held, scores, &model->validation);
    slm_head *head = &model->head;
    for (size_t s = 0; s < head->scores; s++) {
        size_t output = s + classifies;
        head->bias[s] = factor * (bias[output] - (classifies ? bias[0] : 0));
        for (size_t j = 0; j < count; j++)
            head->weights[s * count + j] =
                factor * (weights[output * count + j] - (classifies ? weights[j] : 0));
    }
    model->validated = held->rows > 0;
    if (!classifies)
        return slm_model_set_held_out(model, held, scores, ctx);

    SLM_ARENA(scratch);
    size_t classes = held->classes;
    double *p;
    SLM_COPY(ctx, &scratch, p, scores, held->rows * classes);
    slm_scores_to_probabilities(p, held->rows, classes, factor);
    return slm_model_set_held_out(model, held, p, ctx);
}
