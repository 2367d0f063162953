#include "window/teacher.h"

#include "core/parallel.h"
#include "linalg/blas.h"
#include "window/lanes.h"

/* Added to every product: an intercept, whose penalty is next to none. */
#define INTERCEPT 10.0

enum { TILE = 256 }; /* examples, or features, turned into doubles at a time */

static void widen(const slm_responses *r, size_t row, size_t rows, size_t feature, size_t features,
                  double *out)
{
    for (size_t i = 0; i < rows; i++)
        for (size_t f = 0; f < features; f++)
            out[i * features + f] = r->z[(row + i) * r->width + feature + f];
}

/* One tile's columns of the upper half. */
static slimelm_status multiply(void *argument, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    const slm_teacher *teacher = argument;
    const slm_responses *r = teacher->responses;
    size_t first = ((r->real - 1) / TILE - task) * TILE, end = slm_min(first + TILE, r->real);
    double *x, scale = 1 / (r->variance * (double)r->width + 1);
    SLM_ARENA(scratch);
    SLM_NEW(ctx, &scratch, x, end * TILE);
    for (size_t f = 0; f < r->width; f += TILE) {
        size_t count = slm_min(TILE, r->width - f);
        widen(r, 0, end, f, count, x);
        slm_gemm(SLM_TRANSPOSED, SLM_AS_IS, end, end - first, count, scale, x, count,
                 x + first * count, count, 1, teacher->gram + first * r->real, r->real);
    }
    return SLIMELM_OK;
}

slimelm_status slm_teacher_start(slm_teacher *teacher, slm_arena *arena, slm_ctx *ctx)
{
    size_t real = teacher->responses->real;
    SLM_NEW(ctx, arena, teacher->gram, real * real);
    SLM_TRY(slm_parallel(ctx, NULL, (real + TILE - 1) / TILE, multiply, teacher));
    slm_mirror(real, teacher->gram, real);
    return SLIMELM_OK;
}

/* `dual` is real x outputs, column by column, and 0 outside `train`. */
static slimelm_status solve(const slm_teacher *teacher, slm_rows train, double ridge, double *dual,
                            slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t n = train.count, real = teacher->responses->real, outputs = teacher->outputs;
    double *system, *side;
    SLM_NEW(ctx, &scratch, system, n * n);
    SLM_NEW(ctx, &scratch, side, n * outputs);
    for (size_t a = 0; a < n; a++) {
        size_t row = slm_row(train, a);
        for (size_t b = 0; b <= a; b++)
            system[a * n + b] = teacher->gram[row * real + slm_row(train, b)] + INTERCEPT;
        system[a * n + a] += ridge / fmax(teacher->weight[row], 1e-100);
        for (size_t k = 0; k < outputs; k++)
            side[k * n + a] = teacher->targets[row * outputs + k];
    }
    if (!slm_cholesky(n, system, n))
        return slm_fail(ctx, SLIMELM_ENUMERIC, "the windows' weights are too uneven to learn from");
    slm_cholesky_solve(n, outputs, system, n, side, n);
    for (size_t k = 0; k < outputs; k++)
        for (size_t a = 0; a < n; a++)
            dual[k * real + slm_row(train, a)] = side[k * n + a];
    return SLIMELM_OK;
}

static slimelm_status score_made_up(const slm_teacher *teacher, const double *dual, double *scores,
                                    slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_responses *r = teacher->responses;
    size_t outputs = teacher->outputs, tile = TILE / 16;
    float *factor, *sums;
    double *weights, *x, scale = 1 / (r->variance * (double)r->width + 1);
    SLM_NEW(ctx, &scratch, factor, r->real);
    SLM_NEW(ctx, &scratch, sums, r->width);
    SLM_NEW(ctx, &scratch, weights, outputs * r->width);
    SLM_NEW(ctx, &scratch, x, tile * r->width);
    for (size_t k = 0; k < outputs; k++) {
        for (size_t i = 0; i < r->real; i++)
            factor[i] = (float)dual[k * r->real + i];
        slm_lanes()->combine(r->z, r->real, r->width, factor, false, sums);
        for (size_t f = 0; f < r->width; f++)
            weights[k * r->width + f] = sums[f];
    }
    for (size_t first = r->real; first < r->rows; first += tile) {
        size_t count = slm_min(tile, r->rows - first);
        widen(r, first, count, 0, r->width, x);
        slm_gemm(SLM_TRANSPOSED, SLM_AS_IS, outputs, count, r->width, scale, weights, r->width, x,
                 r->width, 1, scores + first * outputs, outputs);
    }
    return SLIMELM_OK;
}

slimelm_status slm_teach(const slm_teacher *teacher, slm_rows train, double ridge, bool made_up,
                         double *scores, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_responses *r = teacher->responses;
    size_t outputs = teacher->outputs;
    double *dual;
    SLM_NEW(ctx, &scratch, dual, r->real * outputs);
    SLM_TRY(solve(teacher, train, ridge, dual, ctx));
    for (size_t k = 0; k < outputs; k++) {
        double sum = 0;
        for (size_t i = 0; i < r->real; i++)
            sum += dual[k * r->real + i];
        for (size_t i = 0; i < (made_up ? r->rows : r->real); i++)
            scores[i * outputs + k] = INTERCEPT * sum;
    }
    slm_gemm(SLM_TRANSPOSED, SLM_AS_IS, outputs, r->real, r->real, 1, dual, r->real, teacher->gram,
             r->real, 1, scores, outputs);
    return made_up ? score_made_up(teacher, dual, scores, ctx) : SLIMELM_OK;
}
