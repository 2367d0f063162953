#include "fit/methods/bayes/gaussian.h"

#include "base/simd/kernels.h"
#include "fit/solve/least_squares/sums.h"

slimelm_status slm_products_create(const slm_layer *nodes, const slm_data *data, slm_arena *arena,
                                   slm_products *out, slm_ctx *ctx)
{
    *out = (slm_products){.nodes = nodes->nodes, .targets = data->outputs};
    slm_sums sums = {.nodes = nodes->nodes, .outputs = data->outputs, .intercept = true};
    size_t size = slm_sums_side(&sums), stride = slm_dense_stride(size), ones = out->nodes;
    SLM_ARENA(scratch);
    SLM_NEW(ctx, &scratch, sums.matrix, slm_times(size, size));
    SLM_TRY(slm_sums_add(&sums, nodes, data, (slm_rows){.count = data->rows}, data->weight, ctx));
    SLM_NEW(ctx, arena, out->z, slm_times(stride, stride));
    for (size_t i = 0; i < size; i++)
        for (size_t j = i; j < size; j++) { /* the sums have the ones first */
            size_t a = i == ones ? 0 : i + (i < ones), b = j == ones ? 0 : j + (j < ones);
            out->z[i * stride + j] = sums.matrix[slm_min(a, b) + slm_max(a, b) * size];
        }
    return SLIMELM_OK;
}

slm_target_sums slm_products_load(const slm_products *products, size_t target, slm_posterior *p)
{
    const size_t ones = products->nodes, t = ones + 1 + target;
    const size_t ld = slm_dense_stride(ones + 1 + products->targets);
    const size_t stride = slm_dense_stride(p->size);
    const double *z = products->z;
    for (size_t i = 0; i < p->size; i++) {
        const double *row = z + p->index[i] * ld;
        for (size_t j = i; j < p->size; j++)
            p->gram[i * stride + j] = p->gram[j * stride + i] = row[p->index[j]];
        p->moment[i] = row[t];
    }
    return (slm_target_sums){z[ones * (ld + 1)], z[ones * ld + t], z[t * (ld + 1)]};
}

double slm_target_variance(const slm_target_sums *t)
{
    double mean = t->sum / t->total, square = t->square / t->total;
    return square > 1e-200 ? fmax(square - mean * mean, 1e-12 * square) : 1;
}

/* |t - Hw|^2, using Gw = b - Aw/beta at the mean. The difference cannot resolve less than its
 * rounding, and a smaller error would raise beta until the posterior is singular. */
static double squared_error(const slm_posterior *p, const slm_target_sums *t)
{
    double explained = slm_kernels()->dot(p->mean, p->moment, p->size);
    return fmax(t->square - explained - slm_posterior_penalty(p) / p->beta, 1e-13 * t->square);
}

double slm_next_beta(const slm_posterior *p, const slm_target_sums *t)
{
    double spare = fmax(t->total - slm_posterior_freedom(p), 1e-6 * t->total);
    return fmin(spare / squared_error(p, t), 1e10 / slm_target_variance(t));
}

double slm_gaussian_fit(const slm_posterior *p, const slm_target_sums *t)
{
    return (t->total * log(p->beta / (2 * M_PI)) - p->beta * squared_error(p, t)) / 2;
}

slimelm_status slm_fit_gaussian(slm_posterior *p, const slm_target_sums *t, slm_ctx *ctx)
{
    for (size_t round = 0; round < SLM_MOST_ROUNDS; round++) {
        SLM_TRY(slm_posterior_solve(p, ctx));
        double beta = slm_next_beta(p, t);
        double moved = fmax(slm_posterior_round(p), fabs(log(beta / p->beta)));
        p->beta = beta;
        if (moved < SLM_SETTLED)
            break;
    }
    return slm_posterior_solve(p, ctx);
}
