/* Constructive selection (Wang, Er and Han 2014; Zhao, Wang and Li 2015).
 *
 * With k columns chosen and rotated to triangular form, let r_j and Z be what lies below row k in
 * column j and on the right side. Choosing j removes |Z'r_j|^2 / |r_j|^2 from the squared error. */
#include "linalg/blas.h"
#include "methods/least_squares/system.h"
#include "simd/kernels.h"

#include <string.h>

/* Gains closer than this are a tie, which the earlier node wins whatever the rounding. */
static const double TIE = 1 + 1e-12;

/* Applies to rows k onwards of every later column the reflection that clears column k below k. */
static void reflect(const slm_equations *e, size_t k)
{
    const slm_kernel_table *kernels = slm_kernels();
    size_t length = e->rows - k;
    double *v = e->a + k * e->rows + k, pivot = -copysign(sqrt(kernels->dot(v, v, length)), v[0]);
    v[0] -= pivot;
    for (size_t j = k + 1; j < e->columns + e->outputs; j++) {
        double *column = e->a + j * e->rows + k;
        kernels->axpy(kernels->dot(v, column, length) / (pivot * v[0]), v, column, length);
    }
    v[0] = pivot;
}

static void swap_columns(const slm_equations *e, double *least, size_t a, size_t b)
{
    size_t node = e->node[a];
    e->node[a] = e->node[b];
    e->node[b] = node;
    least[b] = least[a];
    for (double *x = e->a + a * e->rows, *y = e->a + b * e->rows, *end = x + e->rows; x < end;
         x++, y++) {
        double value = *x;
        *x = *y;
        *y = value;
    }
}

/* Returns e->columns if all that are left are negligible. */
static size_t best_column(const slm_equations *e, size_t k, const double *least)
{
    const slm_kernel_table *kernels = slm_kernels();
    size_t best = e->columns, length = e->rows - k;
    double best_gain = -1;
    for (size_t j = k; j < e->columns; j++) {
        const double *r = e->a + j * e->rows + k;
        double squares = kernels->dot(r, r, length), gain = 0;
        if (!(squares > least[j]))
            continue;
        for (size_t o = 0; o < e->outputs; o++) {
            double product = kernels->dot(r, e->a + (e->columns + o) * e->rows + k, length);
            gain += product * product / squares;
        }
        if (gain > best_gain * TIE) {
            best = j;
            best_gain = gain;
        }
    }
    return best;
}

slimelm_status slm_construct(slm_equations *e, size_t most, slm_path *out, slm_ctx *ctx)
{
    most = slm_min(most, slm_min(e->rows, e->columns));
    SLM_ARENA(scratch);
    double *least;
    SLM_NEW(ctx, &scratch, least, e->columns);
    SLM_TRY(slm_path_create(most, e->outputs, true, out, ctx));
    for (size_t j = 0; j < e->columns; j++)
        least[j] = 1e-27 * slm_kernels()->dot(e->a + j * e->rows, e->a + j * e->rows, e->rows);

    size_t k = 0;
    for (size_t best; k < most && (best = best_column(e, k, least)) < e->columns; k++) {
        SLM_TRY(slm_poll(ctx));
        swap_columns(e, least, k, best);
        reflect(e, k);
        out->order[k] = e->node[k];
        memcpy(out->r + k * most, e->a + k * e->rows, (k + 1) * sizeof *out->r);
        for (size_t o = 0; o < e->outputs; o++)
            out->z[k + o * most] = e->a[(e->columns + o) * e->rows + k];
    }
    out->count = k;
    return SLIMELM_OK;
}

/* Here R is the Cholesky factor of H'H + lambda I, so this is a pivoted Cholesky factorisation with
 * the gain as its pivot rule. `left` holds each |r_j|^2, and `products` each Z'r_j. */
slimelm_status slm_construct_ridge(const slm_system *system, size_t most, slm_path *out,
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
