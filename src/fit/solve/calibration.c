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

slimelm_status slm_finish_linear_fit(slimelm_model *model, const slm_layer *pool,
                                     const size_t *index, size_t count, const double *weights,
                                     const double *bias, const slm_data *held, const double *scores,
                                     slm_ctx *ctx)
{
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
