/* Constructive selection (Wang, Er and Han 2014; Zhao, Wang and Li 2015).
 *
 * With k columns chosen and rotated to triangular form, let r_j and Z be what lies below row k in
 * column j and on the right side. Choosing j removes |Z'r_j|^2 / |r_j|^2 from the squared error. */
#include "base/linalg/blas.h"
#include "base/simd/kernels.h"
#include "fit/solve/least_squares/factor.h"
#include "fit/solve/least_squares/system.h"

#include <string.h>

/* Gains closer than this are a tie, which the earlier node wins whatever the rounding. */
static const double TIE = 1 + 1e-12;

/* Returns f->nodes if all that are left are negligible. The products are taken afresh, since the
 * factor's running ones lose the small gains of an ill-conditioned system. */
static size_t best_column(const slm_factor *f)
{
    const slm_kernel_table *kernels = slm_kernels();
    size_t best = f->nodes, length = f->height - f->size;
    double best_gain = -1;
    for (size_t j = 0; j < f->nodes; j++) {
        const double *r = slm_factor_column(f, j) + f->size;
        double squares = f->closed[j] ? 0 : kernels->dot(r, r, length), gain = 0;
        if (!(squares > f->negligible[j]))
            continue;
        for (size_t o = 0; o < f->outputs; o++) {
            double product = kernels->dot(r, slm_factor_column(f, f->nodes + o) + f->size, length);
            gain += product * product / squares;
        }
        if (gain > best_gain * TIE) {
            best = j;
            best_gain = gain;
        }
    }
    return best;
}

slimelm_status slm_select_forward(const slm_equations *e, size_t most, slm_path *out, slm_ctx *ctx)
{
    SLM_SCOPED(slm_factor, f, slm_factor_free);
    SLM_TRY(slm_factor_of_matrix(e->a, e->rows, e->columns, e->outputs, 1e-27, &f, ctx));
    for (size_t best; f.size < slm_min(most, f.height) && (best = best_column(&f)) < f.nodes;) {
        SLM_TRY(slm_poll(ctx));
        slm_factor_append(&f, best);
    }
    SLM_TRY(slm_path_create(f.size, f.outputs, true, out, ctx));
    slm_factor_triangle(&f, f.size, out->r, out->z);
    for (size_t k = 0; k < f.size; k++)
        out->order[k] = e->node[f.order[k]];
    return SLIMELM_OK;
}

/* Here R is the Cholesky factor of H'H + lambda I, so this is a pivoted Cholesky factorisation that
 * pivots on the gain. `left` holds each |r_j|^2, and `products` each Z'r_j. */
slimelm_status slm_select_forward_ridge(const slm_system *system, size_t most, slm_path *out,
                                        slm_ctx *ctx)
{
    size_t n = system->nodes, outputs = system->outputs, k = 0;
    most = slm_min(most, n);
    SLM_ARENA(scratch);
    double *rows, *left, *products; /* `rows` is n x most: R's rows, in the nodes' own order */
    SLM_NEW(ctx, &scratch, rows, n * most);
    SLM_NEW(ctx, &scratch, left, n);
    SLM_COPY(ctx, &scratch, products, system->b, n * outputs);
    SLM_TRY(slm_path_create(most, outputs, true, out, ctx));
    for (size_t j = 0; j < n; j++)
        left[j] = system->a[j * (n + 1)] + system->lambda;

    for (; k < most; k++) {
        SLM_TRY(slm_poll(ctx));
        size_t best = n;
        double best_gain = -1;
        for (size_t j = 0; j < n; j++) {
            double gain = 0;
            for (size_t o = 0; o < outputs; o++)
                gain += products[j + o * n] * products[j + o * n];
            if (left[j] > 1e-13 * system->size[j] * system->size[j] &&
                gain / left[j] > best_gain * TIE) {
                best = j;
                best_gain = gain / left[j];
            }
        }
        if (best == n)
            break;
        double *column = out->r + k * most, *row = rows + k * n, pivot = sqrt(left[best]);
        for (size_t i = 0; i < k; i++)
            column[i] = rows[best + i * n];
        column[k] = pivot;
        memcpy(row, system->a + best * n, n * sizeof *row);
        slm_gemv(SLM_AS_IS, n, k, -1 / pivot, rows, n, column, 1 / pivot, row);
        for (size_t o = 0; o < outputs; o++) {
            out->z[k + o * most] = products[best + o * n] / pivot;
            slm_kernels()->axpy(-out->z[k + o * most], row, products + o * n, n);
        }
        for (size_t j = 0; j < n; j++)
            left[j] -= row[j] * row[j];
        left[best] = 0;
        out->order[k] = best;
    }
    out->count = k;
    return SLIMELM_OK;
}
