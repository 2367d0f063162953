#include "fit/methods/kernel/pool.h"

#include <math.h>
#include <string.h>

slimelm_status slm_kernel_pool(const slm_data *data, double gamma, slm_layer *out, slm_ctx *ctx)
{
    SLM_TRY(slm_layer_create(data->rows, data->features, out, ctx));
    memset(out->kind, SLM_NODE_GAUSSIAN, data->rows);
    memcpy(out->weights, data->x, data->rows * data->features * sizeof *data->x);
    slm_kernel_set_gamma(out, gamma);
    return SLIMELM_OK;
}

void slm_kernel_set_gamma(slm_layer *pool, double gamma)
{
    for (size_t j = 0; j < pool->nodes; j++)
        pool->bias[j] = gamma;
}

/* The mean squared distance is twice the sum of the features' variances. */
double slm_kernel_start_gamma(const slm_data *data)
{
    double variance = 0;
    for (size_t f = 0; f < data->features; f++) {
        double total = 0, mean = 0, squares = 0;
        for (size_t i = 0; i < data->rows; i++) {
            double w = slm_weight(data, i), x = data->x[i * data->features + f], step = x - mean;
            total += w;
            mean += step * (w / total);
            squares += w * step * (x - mean);
        }
        variance += squares / total;
    }
    return variance > 0 ? fmin(fmax(0.5 / variance, 1e-100), 1e100) : 1;
}
