/* With row weights W, let W^1/2 K W^1/2 = V diag(s) V' and M = V diag(1 / (s + lambda)) V'. Leaving
 * out row i gives the error (M W^1/2 T)_i / (w_i^1/2 M_ii), so one decomposition serves every
 * lambda. Gamma walks downhill from its start. */
#include "methods/kernel/tune.h"

#include "linalg/blas.h"
#include "methods/kernel/pool.h"
#include "solve/calibration.h"

#include <math.h>

enum { LAMBDAS = 19, LONGEST_WALK = 6 };
static const double STRIDE = 3; /* between gammas */

typedef struct {
    double gamma, lambda, loss;
} setting;

typedef struct {
    const slm_data *data;
    const slimelm_options *options;
    slm_layer *pool;
    double *root; /* of each weight */
    double *v, *s;
    double *t, *vt, *scaled, *scores; /* rows x outputs, row by row: W^1/2 T, V' times that, ... */
    double *diagonal;
} tuner;

static double leave_one_out(const tuner *u, double lambda)
{
    size_t n = u->data->rows, m = u->data->outputs;
    for (size_t i = 0; i < n; i++)
        u->diagonal[i] = 0;
    for (size_t k = 0; k < n; k++) {
        double f = 1 / fmax(u->s[k] + lambda, 1e-14 * u->s[n - 1]);
        for (size_t o = 0; o < m; o++)
            u->scaled[k * m + o] = f * u->vt[k * m + o];
        for (size_t i = 0; i < n; i++)
            u->diagonal[i] += f * u->v[k * n + i] * u->v[k * n + i];
    }
    slm_gemm(SLM_AS_IS, SLM_TRANSPOSED, m, n, n, 1, u->scaled, m, u->v, n, 0, u->scores, m);
    for (size_t i = 0; i < n; i++)
        for (size_t o = 0; o < m; o++)
            u->scores[i * m + o] =
                (u->t[i * m + o] - u->scores[i * m + o] / u->diagonal[i]) / u->root[i];
    slm_trial trial;
    slm_score_linear_fit(u->data, u->scores, &trial);
    return trial.loss;
}

/* Replaces `best` if this gamma does better. */
static slimelm_status try_gamma(const tuner *u, double gamma, setting *best, slm_ctx *ctx)
{
    size_t n = u->data->rows, m = u->data->outputs;
    SLM_TRY(slm_poll(ctx));
    slm_kernel_set_gamma(u->pool, gamma);
    SLM_TRY(slm_layer_apply(u->pool, u->data->x, n, u->v, n, ctx));
    for (size_t j = 0; j < n; j++)
        for (size_t i = 0; i < n; i++)
            u->v[j * n + i] *= u->root[i] * u->root[j];
    SLM_TRY(slm_eigen(n, u->v, n, u->s, ctx));
    slm_gemm(SLM_AS_IS, SLM_AS_IS, m, n, n, 1, u->t, m, u->v, n, 0, u->vt, m);
    bool given = SLM_GIVEN(u->options, lambda);
    double mean_weight = slm_total_weight(u->data) / (double)n;
    for (int g = 0; g < (given ? 1 : LAMBDAS); g++) {
        double lambda = given ? u->options->lambda : mean_weight * pow(10, 3 - g / 2.0);
        double loss = leave_one_out(u, lambda);
        if (loss < best->loss * (1 - 1e-4))
            *best = (setting){gamma, lambda, loss};
    }
    return SLIMELM_OK;
}

static slimelm_status walk(const tuner *u, double factor, setting *best, slm_ctx *ctx)
{
    for (int step = 0; step < LONGEST_WALK; step++) {
        double before = best->gamma;
        SLM_TRY(try_gamma(u, before * factor, best, ctx));
        if (best->gamma == before)
            break;
    }
    return SLIMELM_OK;
}

slimelm_status slm_kernel_tune(const slm_data *sample, slimelm_options *options, slm_ctx *ctx)
{
    bool fixed = SLM_GIVEN(options, gamma);
    if (fixed && SLM_GIVEN(options, lambda))
        return SLIMELM_OK;
    size_t n = sample->rows, m = sample->outputs;
    double start = fixed ? options->gamma : slm_kernel_start_gamma(sample);
    SLM_SCOPED(slm_layer, pool, slm_layer_free);
    SLM_TRY(slm_kernel_pool(sample, start, &pool, ctx));
    SLM_ARENA(memory);
    tuner u = {.data = sample, .options = options, .pool = &pool};
    SLM_NEW(ctx, &memory, u.root, n);
    SLM_NEW(ctx, &memory, u.v, n * n);
    SLM_NEW(ctx, &memory, u.s, n);
    SLM_NEW(ctx, &memory, u.t, n * m);
    SLM_NEW(ctx, &memory, u.vt, n * m);
    SLM_NEW(ctx, &memory, u.scaled, n * m);
    SLM_NEW(ctx, &memory, u.scores, n * m);
    SLM_NEW(ctx, &memory, u.diagonal, n);
    for (size_t i = 0; i < n; i++) {
        u.root[i] = sqrt(slm_weight(sample, i));
        for (size_t o = 0; o < m; o++)
            u.t[i * m + o] = u.root[i] * slm_target_value(sample, i, o);
    }
    setting best = {start, options->lambda, INFINITY};
    SLM_TRY(try_gamma(&u, start, &best, ctx));
    if (!fixed)
        SLM_TRY(walk(&u, STRIDE, &best, ctx));
    if (!fixed && best.gamma == start)
        SLM_TRY(walk(&u, 1 / STRIDE, &best, ctx));
    options->gamma = best.gamma;
    options->lambda = best.lambda;
    return SLIMELM_OK;
}
