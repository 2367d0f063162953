#include "window/teacher.h"

#include "core/parallel.h"
#include "linalg/blas.h"
#include "window/lanes.h"

/* Added to every product: an intercept, whose penalty is next to none. */
#define INTERCEPT 10.0

enum { TILE = 64 }; /* examples that stay in the cache while the others pass */

static double product_scale(const slm_responses *r)
{
    return 1 / (r->variance * (double)r->width + 1);
}

/* One tile's rows of the upper half. */
static slimelm_status multiply(void *argument, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    const slm_teacher *teacher = argument;
    const slm_responses *r = teacher->responses;
    size_t first = task * TILE, count = slm_min(TILE, r->real - first),
           length = r->by_example.length;
    SLM_ARENA(scratch);
    int16_t *v;
    int32_t sums[TILE];
    SLM_NEW(ctx, &scratch, v, length);
    for (size_t i = first; i < r->real; i++) {
        const int8_t *z = slm_vector(r->by_example, i);
        for (size_t f = 0; f < length; f++)
            v[f] = (int16_t)z[f];
        slm_lanes()->dots(slm_vector(r->by_example, first), count, length, v, false, sums);
        for (size_t k = 0; k < count; k++)
            teacher->gram[i * r->real + first + k] = sums[k] * product_scale(r);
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
    size_t outputs = teacher->outputs;
    slm_bytes made_up = slm_vectors(r->by_example, r->real, r->rows - r->real);
    double *weights, *sums;
    SLM_NEW(ctx, &scratch, weights, r->width);
    SLM_NEW(ctx, &scratch, sums, made_up.count);
    for (size_t k = 0; k < outputs; k++) {
        SLM_TRY(slm_project(r->by_feature, dual + k * r->real, r->real, false, weights, ctx));
        SLM_TRY(slm_project(made_up, weights, r->width, false, sums, ctx));
        for (size_t i = 0; i < made_up.count; i++)
            scores[(r->real + i) * outputs + k] += sums[i] * product_scale(r);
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
