/* Generalised cross-validation, |e|^2 / (N - 1 - df)^2. A node counts for more than one degree of
 * freedom because it was selected (Friedman 1991). */
#include "fit/solve/least_squares/system.h"

#include "base/linalg/blas.h"
#include "base/simd/kernels.h"

#include <string.h>

static const double FREEDOM_OF_NODE = 1.5;
static const double LEAST_GAIN = 1.005; /* by which a larger size must win */

/* Node k adds z times a vector of weights, which is column k of the inverse of the path's R. Gives
 * that vector over the whole pool, and its product with the system's matrix. */
static void find_step(const slm_system *system, const slm_path *path, size_t k, double *column,
                      double *step, double *product)
{
    size_t n = system->nodes;
    memset(column, 0, k * sizeof *column);
    memset(product, 0, n * sizeof *product);
    column[k] = 1;
    slm_triangular_solve(SLM_AS_IS, k + 1, 1, path->r, path->ld, column, k + 1);
    for (size_t j = 0; j <= k; j++) {
        step[path->order[j]] = column[j];
        slm_kernels()->axpy(column[j], system->a + path->order[j] * n, product, n);
    }
}

slimelm_status slm_choose_size_by_gcv(const slm_system *system, bool ridge, const slm_path *path,
                                      size_t *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t n = system->nodes;
    double *column, *step, *product, *left; /* what the weights so far leave of the right side */
    SLM_NEW(ctx, &scratch, column, path->count);
    SLM_NEW(ctx, &scratch, step, n);
    SLM_NEW(ctx, &scratch, product, n);
    SLM_COPY(ctx, &scratch, left, system->b, n * system->outputs);
    const double *along = ridge ? step : product;
    double error = system->total, least = error / pow(system->rows - 1, 2);
    *out = 0;
    for (size_t k = 0; k < path->count; k++) {
        SLM_TRY(slm_poll(ctx));
        find_step(system, path, k, column, step, product);
        double length = slm_kernels()->dot(along, product, n);
        for (size_t o = 0; o < system->outputs; o++) {
            double z = path->z[k + o * path->ld];
            error += z * (z * length - 2 * slm_kernels()->dot(along, left + o * n, n));
            slm_kernels()->axpy(-z, product, left + o * n, n);
        }
        double spare = system->rows - 1 - FREEDOM_OF_NODE * (double)(k + 1);
        double score = fmax(error, 1e-12 * system->total) / (spare * spare);
        if (spare > 0 && LEAST_GAIN * score < least) {
            least = score;
            *out = k + 1;
        }
    }
    return SLIMELM_OK;
}
