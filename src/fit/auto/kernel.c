/* Kernel ridge regression as a network: with K_ij = exp(-gamma |x_i - x_j|^2), row weights W and
 * centred targets T, the head is (K + decay W^-1)^-1 T. It is hard to beat on few rows of many
 * features. Class scores come out as differences of probabilities, and need a temperature. */
#include "fit/auto/kernel.h"

#include "base/linalg/blas.h"
#include "base/simd/kernels.h"

enum { LEAST_EXPONENT = -40 }; /* keeps slow subnormal numbers out of the factor */

static slimelm_status factor(const slm_data *data, double gamma, double decay, slm_arena *memory,
                             double **out, bool *factored, slm_ctx *ctx)
{
    size_t n = data->rows;
    double *k, *size;
    SLM_NEW(ctx, memory, k, n * n);
    SLM_NEW(ctx, memory, size, n);
    slm_syrk(data->features, n, gamma, data->x, data->features, 0, k, n);
    for (size_t j = 0; j < n; j++) {
        double *column = k + j * n;
        size[j] = column[j];
        for (size_t i = 0; i <= j; i++)
            column[i] = fmax(2 * column[i] - size[i] - size[j], LEAST_EXPONENT);
        slm_kernels()->exp(column, j + 1);
        column[j] += decay / slm_weight(data, j);
    }
    *factored = slm_cholesky(n, k, n);
    *out = k;
    return slm_poll(ctx);
}

slimelm_status slm_fit_kernel(const slm_data *data, double gamma, double decay, bool sigmoids,
                              slm_net *out, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    size_t n = data->rows, d = data->features, scores = slm_scores_for(data);
    double *r, *a, total = slm_total_weight(data);
    bool factored;
    SLM_TRY(slm_net_create(n, d, scores, false, out, ctx));
    SLM_NEW(ctx, &memory, a, n);
    SLM_TRY(factor(data, gamma, decay, &memory, &r, &factored, ctx));
    for (size_t j = 0; j < n; j++) {
        float *p = out->p + slm_node_at(out, j);
        out->kind[j] = SLM_NODE_GAUSSIAN;
        for (size_t f = 0; f < d; f++)
            p[f + 1] = (float)data->x[j * d + f];
        p[d + 1] = (float)sqrt(gamma);
    }
    for (size_t k = 0; k < scores; k++) {
        float *head = out->p + slm_head_at(out, k);
        double mean = 0;
        for (size_t j = 0; j < n; j++) {
            a[j] = slm_target_value(data, j, k + data->outputs - scores) - (sigmoids ? 0.5 : 0);
            mean += slm_weight(data, j) * a[j] / total;
        }
        head[n] = (float)mean;
        if (!factored) /* the member stays a constant */
            continue;
        for (size_t j = 0; j < n; j++)
            a[j] -= mean;
        slm_cholesky_solve(n, 1, r, n, a, n);
        for (size_t j = 0; j < n; j++)
            head[j] = (float)a[j];
    }
    return SLIMELM_OK;
}
