/* With row weights W, let W^1/2 K W^1/2 = V diag(s) V' and M = V diag(1 / (s + lambda)) V'. Leaving
 * out row i gives the error (M W^1/2 T)_i / (w_i^1/2 M_ii), so one decomposition serves every
 * lambda. Rows that are tied are left out a fold at a time: for the set D that a fold does not
 * train on, the errors are M_DD^-1 (M W^1/2 T)_D. Gamma walks downhill from its start. */
#include "base/linalg/blas.h"
#include "fit/folds.h"
#include "fit/methods/kernel/pool.h"
#include "fit/solve/calibration.h"

#include <math.h>
#include <string.h>

enum { FOLDS = 4, LAMBDAS = 19, LONGEST_WALK = 6 };
static const double STRIDE = 3; /* between gammas */

typedef struct {
    double gamma, lambda, loss;
} setting;

/* The rows that a fold does not train on, starting with those that it tests. */
typedef struct {
    size_t *index, count, tested;
} left_out;

typedef struct {
    const slm_data *data;
    size_t folds; /* 0 to leave out one row at a time */
    left_out fold[FOLDS];
    slm_data *held;
    double *best_scores; /* of those rows */
    const slimelm_options *options;
    slm_layer *pool;
    double *root; /* of each weight */
    double *v, *s;
    double *t, *vt, *scaled, *scores; /* rows x outputs, row by row: W^1/2 T, V' times that, ... */
    double *diagonal;
    double *rows, *block,
        *errors; /* of a fold: V_D diag(1 / (s + lambda))^1/2, M_DD, and its errors */
    double *held_scores;
} tuner;

static double shrinkage(const tuner *u, size_t k, double lambda)
{
    return 1 / fmax(u->s[k] + lambda, 1e-14 * u->s[u->data->rows - 1]);
}

/* These turn u->scores, which holds M W^1/2 T, into u->held_scores. */
static void leave_rows_out(const tuner *u, double lambda)
{
    size_t n = u->data->rows, m = u->data->outputs;
    memset(u->diagonal, 0, n * sizeof *u->diagonal);
    for (size_t k = 0; k < n; k++) {
        double f = shrinkage(u, k, lambda);
        for (size_t i = 0; i < n; i++)
            u->diagonal[i] += f * u->v[k * n + i] * u->v[k * n + i];
    }
    for (size_t i = 0; i < n * m; i++)
        u->held_scores[i] = (u->t[i] - u->scores[i] / u->diagonal[i / m]) / u->root[i / m];
}

static bool leave_fold_out(const tuner *u, const left_out *d, double lambda, double *out)
{
    size_t n = u->data->rows, m = u->data->outputs;
    for (size_t k = 0; k < n; k++) {
        double f = sqrt(shrinkage(u, k, lambda));
        for (size_t i = 0; i < d->count; i++)
            u->rows[i * n + k] = f * u->v[k * n + d->index[i]];
    }
    for (size_t i = 0; i < d->count * m; i++)
        u->errors[i] = u->scores[d->index[i % d->count] * m + i / d->count];
    slm_syrk(n, d->count, 1, u->rows, n, 0, u->block, d->count);
    if (!slm_cholesky(d->count, u->block, d->count))
        return false;
    slm_cholesky_solve(d->count, m, u->block, d->count, u->errors, d->count);
    for (size_t i = 0; i < d->tested; i++)
        for (size_t o = 0, row = d->index[i]; o < m; o++)
            out[i * m + o] = (u->t[row * m + o] - u->errors[o * d->count + i]) / u->root[row];
    return true;
}

static double held_out_loss(const tuner *u, double lambda)
{
    size_t n = u->data->rows, m = u->data->outputs;
    for (size_t i = 0; i < n * m; i++)
        u->scaled[i] = shrinkage(u, i / m, lambda) * u->vt[i];
    slm_gemm(SLM_AS_IS, SLM_TRANSPOSED, m, n, n, 1, u->scaled, m, u->v, n, 0, u->scores, m);
    if (!u->folds)
        leave_rows_out(u, lambda);
    for (size_t f = 0, first = 0; f < u->folds; first += u->fold[f++].tested)
        if (!leave_fold_out(u, &u->fold[f], lambda, u->held_scores + first * m))
            return INFINITY;
    slm_trial trial;
    slm_score_linear_fit(u->folds ? u->held : u->data, u->held_scores, &trial);
    return trial.loss;
}

static slimelm_status make_folds(tuner *u, slm_arena *memory, slm_ctx *ctx)
{
    size_t n = u->data->rows;
    SLM_SCOPED(slm_folds, folds, slm_folds_free);
    SLM_TRY(
        slm_folds_create(u->data, (slm_split_plan){FOLDS, .seed = u->options->seed}, &folds, ctx));
    for (left_out *d = u->fold; u->folds < folds.count; d++, u->folds++) {
        slm_rows train = folds.fold[u->folds].train, test = folds.fold[u->folds].test;
        bool *listed;
        SLM_NEW(ctx, memory, listed, n);
        SLM_NEW(ctx, memory, d->index, n);
        for (size_t i = 0; i < train.count; i++)
            listed[slm_row(train, i)] = true;
        for (; d->tested < test.count; d->tested++) {
            size_t row = d->index[d->count++] = slm_row(test, d->tested);
            listed[row] = true;
        }
        for (size_t i = 0; i < n; i++)
            if (!listed[i])
                d->index[d->count++] = i;
    }
    SLM_NEW(ctx, memory, u->rows, n * n);
    SLM_NEW(ctx, memory, u->block, n * n);
    SLM_NEW(ctx, memory, u->errors, n * u->data->outputs);
    return slm_data_subset(u->data, folds.held, u->held, ctx);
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
        double loss = held_out_loss(u, lambda);
        if (!(loss < best->loss * (1 - 1e-4)))
            continue;
        *best = (setting){gamma, lambda, loss};
        if (u->folds)
            memcpy(u->best_scores, u->held_scores, u->held->rows * m * sizeof *u->held_scores);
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

slimelm_status slm_kernel_tune(const slm_data *sample, const slimelm_options *options,
                               slm_data *held, double *scores, double *gamma, double *lambda,
                               slm_ctx *ctx)
{
    *gamma = options->gamma;
    *lambda = options->lambda;
    bool fixed = SLM_GIVEN(options, gamma);
    if (fixed && SLM_GIVEN(options, lambda) && !held)
        return SLIMELM_OK;
    size_t n = sample->rows, m = sample->outputs;
    double start = fixed ? options->gamma : slm_kernel_start_gamma(sample);
    SLM_SCOPED(slm_layer, pool, slm_layer_free);
    SLM_TRY(slm_kernel_pool(sample, start, &pool, ctx));
    SLM_ARENA(memory);
    tuner u = {
        .data = sample, .options = options, .pool = &pool, .held = held, .best_scores = scores};
    if (held)
        SLM_TRY(make_folds(&u, &memory, ctx));
    SLM_NEW(ctx, &memory, u.held_scores, n * m);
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
    *gamma = best.gamma;
    *lambda = best.lambda;
    return SLIMELM_OK;
}
