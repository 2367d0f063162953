/* Householder QR with the columns taken in any order. Notation is in factor.h. */
#include "fit/solve/least_squares/factor.h"

#include "base/simd/kernels.h"

#include <math.h>
#include <string.h>

void slm_factor_free(slm_factor *factor)
{
    slm_arena_free(&factor->memory);
    *factor = (slm_factor){0};
}

static double square_below(const slm_factor *factor, size_t column, size_t row)
{
    const double *rest = slm_factor_column(factor, column) + row;
    return slm_kernels()->dot(rest, rest, factor->height - row);
}

static bool admits(slm_factor *factor, size_t node)
{
    if (!factor->closed[node])
        factor->closed[node] =
            !(square_below(factor, node, factor->size) > factor->negligible[node]);
    return !factor->closed[node];
}

size_t slm_factor_least(slm_factor *factor, const double *cost)
{
    size_t best;
    do {
        double least = INFINITY;
        best = factor->nodes;
        for (size_t j = 0; j < factor->nodes; j++)
            if (!factor->closed[j] && cost[j] < least) {
                least = cost[j];
                best = j;
            }
    } while (best < factor->nodes && !admits(factor, best));
    return best;
}

bool slm_factor_append(slm_factor *factor, size_t node)
{
    if (!admits(factor, node))
        return false;
    const slm_kernel_table *kernels = slm_kernels();
    size_t k = factor->size++, below = factor->height - k, outputs = factor->outputs;
    factor->order[k] = node;
    factor->closed[node] = true;

    double *v = slm_factor_column(factor, node) + k;
    double diagonal = -copysign(sqrt(kernels->dot(v, v, below)), v[0]);
    v[0] -= diagonal;
    for (size_t j = 0; j < factor->nodes + outputs; j++) {
        if (j < factor->nodes && factor->closed[j])
            continue;
        double *column = slm_factor_column(factor, j) + k;
        kernels->axpy(kernels->dot(v, column, below) / diagonal / v[0], v, column, below);
    }
    memset(v, 0, below * sizeof *v);
    v[0] = diagonal;

    for (size_t o = 0; o < outputs; o++) {
        double z = slm_factor_column(factor, factor->nodes + o)[k];
        for (size_t j = 0; j < factor->nodes; j++)
            factor->correlation[j * outputs + o] -= slm_factor_column(factor, j)[k] * z;
    }
    return true;
}

slimelm_status slm_factor_extend(slm_factor *factor, const size_t *index, size_t count,
                                 size_t limit, slm_ctx *ctx)
{
    for (size_t i = 0; i < count && factor->size < limit; i++) {
        if (slm_factor_exact(factor, factor->size))
            break;
        SLM_TRY(slm_poll(ctx));
        slm_factor_append(factor, index ? index[i] : i);
    }
    return SLIMELM_OK;
}

double slm_factor_output_error(const slm_factor *factor, size_t size, size_t output)
{
    return square_below(factor, factor->nodes + output, size);
}

double slm_factor_error(const slm_factor *factor, size_t size)
{
    double error = 0;
    for (size_t o = 0; o < factor->outputs; o++)
        error += slm_factor_output_error(factor, size, o);
    return error;
}

bool slm_factor_exact(const slm_factor *factor, size_t size)
{
    for (size_t o = 0; o < factor->outputs; o++)
        if (slm_factor_output_error(factor, size, o) > factor->negligible[factor->nodes + o])
            return false;
    return true;
}

void slm_factor_solve(const slm_factor *factor, size_t size, double *weights, double *bias)
{
    const slm_kernel_table *kernels = slm_kernels();
    for (size_t o = 0; o < factor->outputs; o++) {
        double *w = weights + o * size;
        memcpy(w, slm_factor_column(factor, factor->nodes + o), size * sizeof *w);
        bias[o] = factor->mean[factor->nodes + o];
        for (size_t k = size; k-- > 0;) {
            const double *r = slm_factor_column(factor, factor->order[k]);
            w[k] /= r[k];
            kernels->axpy(-w[k], r, w, k);
            bias[o] -= w[k] * factor->mean[factor->order[k]];
        }
    }
}

void slm_factor_triangle(const slm_factor *factor, size_t size, double *r, double *z)
{
    for (size_t k = 0; k < size; k++)
        memcpy(r + k * size, slm_factor_column(factor, factor->order[k]), size * sizeof *r);
    for (size_t o = 0; o < factor->outputs; o++)
        memcpy(z + o * size, slm_factor_column(factor, factor->nodes + o), size * sizeof *z);
}
