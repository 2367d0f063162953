#include "methods/bayes/gaussian.h"

#include "core/parallel.h"
#include "simd/kernels.h"

enum { BLOCK = 3 * SLM_GRAM_ROWS, PART_ROWS = 2048, MOST_PARTS = 16 };

typedef struct {
    const slm_layer *nodes;
    const slm_data *data;
    size_t parts, size, area;
    double *sums;
} job;

/* By the sizes alone, so that threads change nothing. Each part has a matrix of its own. */
static size_t count_parts(size_t rows, size_t size)
{
    size_t parts = 1;
    while (parts < MOST_PARTS && 2 * parts * slm_max(PART_ROWS, 4 * size) <= rows)
        parts *= 2;
    return parts;
}

double slm_products_bytes(size_t rows, size_t nodes, size_t targets)
{
    size_t size = nodes + 1 + targets;
    double stride = (double)slm_dense_stride(size);
    return sizeof(double) * (double)count_parts(rows, size) * stride * (stride + 2 * BLOCK);
}

static slimelm_status sum_part(void *argument, size_t part, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    const job *j = argument;
    const slm_data *data = j->data;
    SLM_ARENA(scratch);
    double *z, *packed;
    size_t *all, end = data->rows * (part + 1) / j->parts;
    SLM_NEW(ctx, &scratch, z, BLOCK * j->size);
    SLM_NEW(ctx, &scratch, packed, SLM_GRAM_ROWS * slm_dense_stride(j->size));
    SLM_NEW(ctx, &scratch, all, j->size);
    for (size_t k = 0; k < j->size; k++)
        all[k] = k;
    double *ones = z + j->nodes->nodes * BLOCK;
    for (size_t first = data->rows * part / j->parts; first < end; first += BLOCK) {
        slm_columns block = {z, BLOCK, slm_min(BLOCK, end - first), j->size, all};
        SLM_TRY(
            slm_layer_apply(j->nodes, data->x + first * data->features, block.rows, z, BLOCK, ctx));
        for (size_t i = 0; i < block.rows; i++) {
            ones[i] = 1;
            for (size_t o = 0; o < data->outputs; o++)
                ones[(o + 1) * BLOCK + i] = data->t[(first + i) * data->outputs + o];
        }
        slm_dense()->gram(&block, ones, data->weight ? data->weight + first : NULL, 0, packed,
                          j->sums + part * j->area);
        SLM_TRY(slm_poll(ctx));
    }
    return SLIMELM_OK;
}

slimelm_status slm_products_create(const slm_layer *nodes, const slm_data *data, slm_products *out,
                                   slm_ctx *ctx)
{
    *out = (slm_products){.nodes = nodes->nodes, .targets = data->outputs};
    size_t size = out->nodes + 1 + out->targets, stride = slm_dense_stride(size);
    job j = {nodes, data, count_parts(data->rows, size), size, slm_times(stride, stride), NULL};
    SLM_NEW(ctx, &out->memory, out->z, slm_times(j.parts, j.area));
    j.sums = out->z;
    SLM_TRY(slm_parallel(ctx, "summing rows", j.parts, sum_part, &j));
    for (size_t part = 1; part < j.parts; part++)
        slm_kernels()->axpy(1, out->z + part * j.area, out->z, j.area);
    return SLIMELM_OK;
}

void slm_products_free(slm_products *products)
{
    slm_arena_free(&products->memory);
    *products = (slm_products){0};
}

slm_target_sums slm_products_load(const slm_products *products, size_t target, slm_posterior *p)
{
    const size_t ones = products->nodes, t = ones + 1 + target;
    const size_t ld = slm_dense_stride(ones + 1 + products->targets);
    const size_t stride = slm_dense_stride(p->size);
    const double *z = products->z;
    for (size_t i = 0; i < p->size; i++) {
        const double *row = z + p->index[i] * ld;
        for (size_t j = i; j < p->size; j++)
            p->gram[i * stride + j] = p->gram[j * stride + i] = row[p->index[j]];
        p->moment[i] = row[t];
    }
    return (slm_target_sums){z[ones * (ld + 1)], z[ones * ld + t], z[t * (ld + 1)]};
}

double slm_target_variance(const slm_target_sums *t)
{
    double mean = t->sum / t->total, square = t->square / t->total;
    return square > 1e-200 ? fmax(square - mean * mean, 1e-12 * square) : 1;
}

/* |t - Hw|^2, using Gw = b - Aw/beta at the mean. The difference cannot resolve less than its
 * rounding, and a smaller error would raise beta until the posterior is singular. */
static double squared_error(const slm_posterior *p, const slm_target_sums *t)
{
    double explained = slm_kernels()->dot(p->mean, p->moment, p->size);
    return fmax(t->square - explained - slm_posterior_penalty(p) / p->beta, 1e-13 * t->square);
}

double slm_next_beta(const slm_posterior *p, const slm_target_sums *t)
{
    double spare = fmax(t->total - slm_posterior_freedom(p), 1e-6 * t->total);
    return fmin(spare / squared_error(p, t), 1e10 / slm_target_variance(t));
}

double slm_gaussian_fit(const slm_posterior *p, const slm_target_sums *t)
{
    return (t->total * log(p->beta / (2 * M_PI)) - p->beta * squared_error(p, t)) / 2;
}

slimelm_status slm_fit_gaussian(slm_posterior *p, const slm_target_sums *t, slm_ctx *ctx)
{
    for (size_t round = 0; round < SLM_MOST_ROUNDS; round++) {
        SLM_TRY(slm_posterior_solve(p, ctx));
        double beta = slm_next_beta(p, t);
        double moved = fmax(slm_posterior_round(p), fabs(log(beta / p->beta)));
        p->beta = beta;
        if (moved < SLM_SETTLED)
            break;
    }
    return slm_posterior_solve(p, ctx);
}
