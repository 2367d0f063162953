/* From rows to the short system of factor.h, a block of rows at a time.
 *
 * The means are not known until the end, so the matrix reduced is [1 H T] less the first block's
 * means. The first row of its triangular factor then corrects them, and the rest is centred. */
#include "methods/stepwise/factor.h"

#include "linalg/blas.h"
#include "methods/stepwise/centre.h"
#include "simd/kernels.h"

#include <math.h>
#include <string.h>

enum { BLOCK = 512 };

static slimelm_status allocate(slm_factor *f, size_t height, size_t nodes, size_t outputs,
                               slm_ctx *ctx)
{
    slm_factor_free(f);
    *f = (slm_factor){.height = height, .nodes = nodes, .outputs = outputs};
    SLM_NEW(ctx, &f->memory, f->a, slm_times(height, nodes + outputs));
    SLM_NEW(ctx, &f->memory, f->mean, nodes + outputs);
    SLM_NEW(ctx, &f->memory, f->square, nodes + outputs);
    SLM_NEW(ctx, &f->memory, f->negligible, nodes + outputs);
    SLM_NEW(ctx, &f->memory, f->correlation, slm_times(nodes, outputs));
    SLM_NEW(ctx, &f->memory, f->order, nodes);
    SLM_NEW(ctx, &f->memory, f->closed, nodes);
    return SLIMELM_OK;
}

static void correlate(slm_factor *f)
{
    slm_gemm(SLM_TRANSPOSED, SLM_AS_IS, f->outputs, f->nodes, f->height, 1,
             slm_factor_column(f, f->nodes), f->height, f->a, f->height, 0, f->correlation,
             f->outputs);
}

/* Writes some rows of [H T] less `mean`, which the first block sets. */
static slimelm_status read_block(const slm_problem *problem, size_t first, size_t rows,
                                 double *mean, double *out, size_t ld, slm_ctx *ctx)
{
    const slm_data *data = problem->data;
    size_t nodes = problem->pool->nodes;
    SLM_TRY(slm_layer_apply(problem->pool, data->x + first * data->features, rows, out, ld, ctx));
    for (size_t o = 0; o < data->outputs; o++)
        for (size_t i = 0; i < rows; i++)
            out[(nodes + o) * ld + i] = slm_target_value(data, first + i, o);
    for (size_t j = 0; j < nodes + data->outputs; j++) {
        double *column = out + j * ld;
        if (first == 0 && !problem->options->no_intercept)
            mean[j] = slm_weighted_mean(column, data->weight, rows);
        slm_centre(column, mean[j], data->weight ? data->weight + first : NULL, rows);
    }
    return slm_poll(ctx);
}

/* R'R = G, which may be singular. Its diagonal is raised by about its own rounding error. */
static slimelm_status factorise(size_t n, const double *gram, double *r, slm_ctx *ctx)
{
    for (int power = -14; power <= -10; power++) {
        memcpy(r, gram, n * n * sizeof *r);
        for (size_t j = 0; j < n; j++)
            r[j * n + j] += pow(10, power) * gram[j * n + j] + 1e-280;
        if (slm_cholesky(n, r, n))
            return SLIMELM_OK;
    }
    return slm_fail(ctx, SLIMELM_ENUMERIC, "the nodes' outputs overflow; scale the inputs");
}

static slimelm_status reduce_rows(const slm_problem *problem, slm_reduction reduction,
                                  slm_factor *f, slm_ctx *ctx)
{
    const slm_data *data = problem->data;
    size_t columns = f->nodes + f->outputs, ones = !problem->options->no_intercept;
    size_t n = ones + columns;
    SLM_ARENA(memory);
    double *block, *sum, *r;
    SLM_NEW(ctx, &memory, block, slm_times(slm_min(BLOCK, data->rows), n));
    SLM_NEW(ctx, &memory, sum, slm_times(n, n));
    for (size_t first = 0; first < data->rows; first += BLOCK) {
        size_t rows = slm_min(BLOCK, data->rows - first);
        for (size_t i = 0; i < ones * rows; i++)
            block[i] = sqrt(slm_weight(data, first + i));
        SLM_TRY(read_block(problem, first, rows, f->mean, block + ones * rows, rows, ctx));
        if (reduction == SLM_BY_GRAM)
            slm_syrk(rows, n, 1, block, rows, 1, sum, n);
        else
            SLM_TRY(slm_qr_append(rows, n, sum, n, block, rows, ctx));
    }
    r = sum;
    if (reduction == SLM_BY_GRAM) {
        SLM_NEW(ctx, &memory, r, n * n);
        SLM_TRY(factorise(n, sum, r, ctx));
    }
    for (size_t j = 0; j < columns; j++) {
        const double *column = r + (ones + j) * n;
        f->mean[j] += ones ? column[0] / r[0] : 0;
        memcpy(slm_factor_column(f, j), column + ones, (j + 1) * sizeof *column);
    }
    return SLIMELM_OK;
}

/* Finds each column's length, and how little of it counts as nothing. */
static void measure(const slm_layer *pool, slm_reduction reduction, slm_factor *f)
{
    for (size_t j = 0; j < f->nodes + f->outputs; j++) {
        const double *column = slm_factor_column(f, j);
        double square = slm_kernels()->dot(column, column, f->height);
        slm_node_kind kind = j < f->nodes ? pool->kind[j] : SLM_NODE_INPUT;
        double constant = slm_constant_below(kind, f->mean[j], f->total);
        double share = reduction == SLM_BY_QR ? 1e-20 : j < f->nodes ? 1e-10 : 1e-13;
        f->square[j] = square;
        f->negligible[j] = fmax(fmax(share * square, constant), 1e-270);
    }
}

slimelm_status slm_factor_create(const slm_problem *problem, slm_reduction reduction,
                                 slm_factor *out, slm_ctx *ctx)
{
    const slm_data *data = problem->data;
    size_t nodes = problem->pool->nodes, columns = nodes + data->outputs;
    size_t height = slm_min(data->rows, columns);
    SLM_TRY(slm_require_memory(ctx, 24.0 * (double)height * (double)columns, "a pool of this size",
                               "use fewer --nodes"));
    SLM_TRY(allocate(out, height, nodes, data->outputs, ctx));
    out->total = slm_total_weight(data);
    if (data->rows > columns)
        SLM_TRY(reduce_rows(problem, reduction, out, ctx));
    else
        SLM_TRY(read_block(problem, 0, data->rows, out->mean, out->a, height, ctx));
    measure(problem->pool, reduction, out);
    correlate(out);
    return SLIMELM_OK;
}

slimelm_status slm_factor_select(const slm_factor *from, const size_t *index, size_t count,
                                 double lambda, slm_factor *out, slm_ctx *ctx)
{
    size_t height = from->height + (lambda > 0 ? count : 0);
    if (lambda > 0)
        SLM_TRY(slm_require_memory(ctx, 8.0 * (double)height * (double)count, "a pool of this size",
                                   "use fewer --nodes"));
    SLM_TRY(allocate(out, height, count, from->outputs, ctx));
    out->total = from->total;
    for (size_t j = 0; j < count + from->outputs; j++) {
        size_t source = j >= count ? from->nodes + j - count : index ? index[j] : j;
        memcpy(slm_factor_column(out, j), slm_factor_column(from, source),
               from->height * sizeof *from->a);
        out->mean[j] = from->mean[source];
        out->square[j] = from->square[source];
        out->negligible[j] = from->negligible[source];
        if (j < count && lambda > 0 && out->square[j] > out->negligible[j]) {
            slm_factor_column(out, j)[from->height + j] = sqrt(lambda);
            out->square[j] += lambda;
        }
    }
    correlate(out);
    return SLIMELM_OK;
}
