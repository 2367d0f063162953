/* Prediction intervals: from a Gaussian posterior, or from quantiles of out-of-sample residuals. */
#include "model/predict.h"
#include "simd/kernels.h"

#include <stdlib.h>

typedef struct {
    double size, weight;
} residual;

static int by_size(const void *a, const void *b)
{
    double x = ((const residual *)a)->size, y = ((const residual *)b)->size;
    return (x > y) - (x < y);
}

slimelm_status slm_model_set_residuals(slimelm_model *model, const double *residuals,
                                       const double *weight, size_t rows, slm_ctx *ctx)
{
    size_t targets = model->encoder.target_count;
    SLM_ARENA(scratch);
    residual *sorted;
    double *quantiles;
    SLM_NEW(ctx, &scratch, sorted, rows);
    SLM_NEW(ctx, &model->memory, quantiles, targets * SLM_QUANTILES);
    model->intervals = (slm_intervals){.quantiles = quantiles};
    for (size_t t = 0; rows && t < targets; t++) {
        double total = 0;
        for (size_t i = 0; i < rows; i++) {
            double size = fabs(residuals[i * targets + t]);
            sorted[i] = (residual){fmin(size, SLM_WEIGHT_LIMIT), weight ? weight[i] : 1};
            total += sorted[i].weight;
        }
        qsort(sorted, rows, sizeof *sorted, by_size);
        /* A new row is one more among them, as in split conformal prediction. */
        total += fmin(1, total / (double)rows);
        double below = sorted[0].weight;
        for (size_t q = 0, i = 0; q < SLM_QUANTILES; q++) {
            while (i + 1 < rows && below < total * (double)(q + 1) / SLM_QUANTILES * (1 - 1e-12))
                below += sorted[++i].weight;
            quantiles[t * SLM_QUANTILES + q] = sorted[i].size;
        }
    }
    return SLIMELM_OK;
}

static double residual_quantile(const double *quantiles, double level)
{
    double place = level * SLM_QUANTILES;
    size_t above = slm_min((size_t)place, SLM_QUANTILES - 1);
    double low = above ? quantiles[above - 1] : 0;
    return low + (place - (double)above) * (quantiles[above] - low);
}

/* The z with P(|Z| < z) = level for a standard normal Z, by bisection. */
static double normal_quantile(double level)
{
    double low = 0, high = 10;
    for (int step = 0; step < 60; step++) {
        double middle = (low + high) / 2;
        *(erfc(middle / M_SQRT2) > 1 - level ? &low : &high) = middle;
    }
    return low;
}

/* [h 1]' covariance [h 1] */
static double posterior_variance(const double *covariance, const double *h, size_t nodes)
{
    double variance = 0;
    for (size_t j = 0; j <= nodes; j++) {
        const double *row = covariance + j * (nodes + 1);
        variance += (j < nodes ? h[j] : 1) * (slm_kernels()->dot(row, h, nodes) + row[nodes]);
    }
    return fmax(variance, 0);
}

slimelm_status slm_predict_interval(const slimelm_model *model, const slimelm_table *table,
                                    slm_rows rows, double level, double *lower, double *upper,
                                    slm_ctx *ctx)
{
    const slm_intervals *intervals = &model->intervals;
    if (model->encoder.task == SLM_TASK_CLASSIFICATION)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "intervals are for regression; a classifier gives probabilities");
    if (!(level > 0 && level < 1))
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "the interval's level must lie between 0 and 1, such as 0.9, not %g",
                        level);
    if (!intervals->noise && !intervals->quantiles)
        return slm_fail(ctx, SLIMELM_EINVAL, "this model holds nothing to make intervals from");

    size_t targets = model->encoder.target_count, nodes = model->layer.nodes;
    SLM_ARENA(scratch);
    double *raw, *h, z = normal_quantile(level);
    SLM_NEW(ctx, &scratch, h, nodes);
    SLM_TRY(slm_model_inputs(model, table, rows, &scratch, &raw, ctx));
    SLM_TRY(slm_predict_raw(model, raw, rows.count, lower, ctx));
    for (size_t i = 0; i < rows.count; i++) {
        if (intervals->noise)
            SLM_TRY(slm_node_outputs(model, raw + i * model->encoder.input_count, 1, h, ctx));
        for (size_t t = 0; t < targets; t++) {
            double half;
            if (intervals->noise) {
                const double *covariance = intervals->covariance + t * (nodes + 1) * (nodes + 1);
                half = z * sqrt(intervals->noise[t] + posterior_variance(covariance, h, nodes));
            } else {
                half = residual_quantile(intervals->quantiles + t * SLM_QUANTILES, level);
            }
            half *= model->encoder.targets[t].scale;
            upper[i * targets + t] = lower[i * targets + t] + half;
            lower[i * targets + t] -= half;
        }
    }
    return SLIMELM_OK;
}
