/* ELM (Huang, Zhu and Siew 2006): the minimum-norm least-squares fit on every node.
 * RELM: the ridge fit, (H'H + lambda I) W = H'T.
 * OS-ELM (Liang et al. 2006) and ReOS-ELM (Huynh and Won 2011) are their recursive forms. They
 * update the triangular factor with each batch, which gives the papers' answers more stably than
 * updating the inverse, and needs no first batch as large as the pool. */
#include "base/linalg/blas.h"
#include "base/simd/kernels.h"
#include "fit/methods/least_squares/least_squares.h"

#include <float.h>
#include <string.h>

static double norm(const double *values, size_t count)
{
    return sqrt(slm_kernels()->dot(values, values, count));
}

/* W = V D^+ U'Z, without the singular values that are only rounding. */
static slimelm_status pseudo_inverse(const slm_system *system, double tolerance, double *w,
                                     slm_ctx *ctx)
{
    size_t n = system->nodes, outputs = system->outputs;
    SLM_ARENA(scratch);
    double *u, *vt, *values, *c;
    SLM_NEW(ctx, &scratch, u, n * n);
    SLM_NEW(ctx, &scratch, vt, n * n);
    SLM_NEW(ctx, &scratch, values, n);
    SLM_NEW(ctx, &scratch, c, n * outputs);
    SLM_TRY(slm_svd(n, system->a, u, values, vt, ctx));
    slm_gemm(SLM_TRANSPOSED, SLM_AS_IS, n, outputs, n, 1, u, n, system->b, n, 0, c, n);
    for (size_t i = 0; i < n * outputs; i++)
        c[i] = values[i % n] > tolerance ? c[i] / values[i % n] : 0;
    slm_gemm(SLM_TRANSPOSED, SLM_AS_IS, n, outputs, n, 1, vt, n, c, n, 0, w, n);
    return SLIMELM_OK;
}

static slimelm_status minimum_norm(const slm_system *system, size_t most, slm_path *out,
                                   slm_ctx *ctx)
{
    (void)most;
    size_t n = system->nodes;
    SLM_ARENA(scratch);
    double *a,
        tolerance = DBL_EPSILON * fmin(fmax(system->rows, (double)n), 1e4) * norm(system->size, n);
    SLM_COPY(ctx, &scratch, a, system->a, n * n);
    SLM_TRY(slm_path_create(n, system->outputs, false, out, ctx));
    /* 1 / |R^-1| bounds the least singular value, which usually spares the SVD. */
    if (slm_triangular_invert(n, a, n) && norm(a, n * n) * tolerance < 1) {
        memcpy(out->z, system->b, n * system->outputs * sizeof *out->z);
        slm_triangular_solve(SLM_AS_IS, n, system->outputs, system->a, n, out->z, n);
        return SLIMELM_OK;
    }
    return pseudo_inverse(system, tolerance, out->z, ctx);
}

static slimelm_status ridge(const slm_system *system, size_t most, slm_path *out, slm_ctx *ctx)
{
    (void)most;
    size_t n = system->nodes;
    SLM_ARENA(scratch);
    double *r;
    SLM_NEW(ctx, &scratch, r, n * n);
    SLM_TRY(slm_path_create(n, system->outputs, false, out, ctx));
    SLM_TRY(slm_ridge_factor(system, r, out->z, ctx));
    slm_triangular_solve(SLM_AS_IS, n, system->outputs, r, n, out->z, n);
    return SLIMELM_OK;
}

#define WHOLE_POOL(id, method_name, text, size, has_ridge, ...)                                    \
    const slm_method slm_method_##id = {                                                           \
        .name = (method_name),                                                                     \
        .family = "least-squares",                                                                 \
        .summary = (text),                                                                         \
        .tasks = SLM_CLASSIFIES | SLM_REGRESSES,                                                   \
        .options = {SLM_LEAST_SQUARES_OPTIONS, [SLM_OPTION_lambda] = (has_ridge)},                 \
        .defaults.pool = {size},                                                                   \
        .needs = SLM_NEEDS_SUMS,                                                                   \
        .fit = slm_fit_least_squares,                                                              \
        .least_squares = &(const slm_least_squares){.ridge = (has_ridge), __VA_ARGS__}}

WHOLE_POOL(elm, "elm", "Least squares on every node", SLM_SMALL_POOL, false, .triangular = true,
           .solve = minimum_norm);
WHOLE_POOL(relm, "relm", "Ridge regression on every node", SLM_LARGE_POOL, true, .solve = ridge);
WHOLE_POOL(os_elm, "os-elm", "ELM that learns from more rows with 'slimelm update'", SLM_SMALL_POOL,
           false, .triangular = true, .online = true, .solve = minimum_norm);
WHOLE_POOL(reos_elm, "reos-elm", "RELM that learns from more rows with 'slimelm update'",
           SLM_LARGE_POOL, true, .triangular = true, .online = true, .solve = ridge);
