#include "fit/solve/least_squares/sums.h"

#include "base/linalg/blas.h"
#include "base/parallel.h"

#include <string.h>

/* The stride is no power of two, so that a block's columns do not share cache sets. */
enum { BLOCK = 512, STRIDE = BLOCK + 8, MOST_LANES = 16, LANE_ROWS = 2048 };

/* The rows are cut into lanes, each with its own sums. The cut depends on sizes alone. */
typedef struct {
    const slm_sums *sums;
    const slm_layer *pool;
    const slm_data *data;
    slm_rows rows;
    const double *weight;
    size_t lanes, room;
    double *matrices[MOST_LANES];
    double *scratch; /* workers x room */
} job;

static slimelm_status add_block(const job *j, slm_rows rows, double *a, double *matrix,
                                slm_ctx *ctx)
{
    const slm_data *data = j->data;
    size_t side = slm_sums_side(j->sums), nodes = j->sums->nodes;
    double *roots = a + side * STRIDE, *x = roots + BLOCK;
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = slm_row(rows, i);
        memcpy(x + i * data->features, data->x + row * data->features, data->features * sizeof *x);
        roots[i] = j->weight ? sqrt(j->weight[row]) : 1;
        a[i] = j->sums->intercept;
        for (size_t o = 0; o < data->outputs; o++)
            a[(1 + nodes + o) * STRIDE + i] = slm_target_value(data, row, o);
    }
    SLM_TRY(slm_layer_apply(j->pool, x, rows.count, a + STRIDE, STRIDE, ctx));
    for (size_t column = 1; j->sums->origin && column < side; column++)
        for (size_t i = 0; i < rows.count; i++)
            a[column * STRIDE + i] -= j->sums->origin[column - 1];
    for (size_t column = 0; j->weight && column < side; column++)
        for (size_t i = 0; i < rows.count; i++)
            a[column * STRIDE + i] *= roots[i];
    if (j->sums->triangular)
        return slm_qr_append(rows.count, side, matrix, side, a, STRIDE, ctx);
    slm_syrk(rows.count, side, 1, a, STRIDE, 1, matrix, side);
    return SLIMELM_OK;
}

static slimelm_status add_lane(void *argument, size_t lane, size_t worker, slm_ctx *ctx)
{
    const job *j = argument;
    size_t end = j->rows.count * (lane + 1) / j->lanes;
    for (size_t first = j->rows.count * lane / j->lanes; first < end; first += BLOCK)
        SLM_TRY(add_block(j, slm_rows_part(j->rows, first, slm_min(BLOCK, end - first)),
                          j->scratch + worker * j->room, j->matrices[lane], ctx));
    return SLIMELM_OK;
}

slimelm_status slm_sums_merge(slm_sums *sums, const double *other, slm_ctx *ctx)
{
    size_t side = slm_sums_side(sums);
    if (sums->triangular) {
        SLM_ARENA(scratch);
        double *copy;
        SLM_COPY(ctx, &scratch, copy, other, side * side);
        return slm_qr_append(side, side, sums->matrix, side, copy, side, ctx);
    }
    for (size_t j = 0; j < side; j++)
        for (size_t i = 0; i <= j; i++)
            sums->matrix[i + j * side] += other[i + j * side];
    return SLIMELM_OK;
}

/* A lane must have enough rows to pay for merging it. More than two must fit in 80 MB together. */
static size_t count_lanes(const slm_sums *sums, size_t rows)
{
    size_t side = slm_sums_side(sums), lanes = 1;
    size_t least = slm_max(LANE_ROWS, sums->triangular ? 16 * side : 0);
    while (lanes < MOST_LANES && rows >= 2 * lanes * least &&
           (lanes == 1 || 2 * lanes * side * side <= 10000000))
        lanes *= 2;
    return lanes;
}

double slm_sums_bytes(size_t rows, size_t nodes, size_t outputs)
{
    slm_sums sums = {.nodes = nodes, .outputs = outputs};
    double side = (double)slm_sums_side(&sums);
    return sizeof(double) * side * (side * (double)count_lanes(&sums, rows) + STRIDE);
}

slimelm_status slm_sums_add(slm_sums *sums, const slm_layer *pool, const slm_data *data,
                            slm_rows rows, const double *weight, slm_ctx *ctx)
{
    if (rows.count == 0)
        return SLIMELM_OK;
    size_t side = slm_sums_side(sums), room = (side + 1) * STRIDE + data->features * BLOCK;
    job j = {sums, pool,           data, rows, weight, count_lanes(sums, rows.count),
             room, {sums->matrix}, NULL};
    SLM_ARENA(scratch);
    SLM_NEW(ctx, &scratch, j.scratch, slm_workers(ctx, j.lanes) * room);
    double *others;
    size_t area = (side * side + 7) / 8 * 8; /* so that every lane is aligned alike */
    SLM_NEW(ctx, &scratch, others, (j.lanes - 1) * area);
    slm_use_huge_pages(j.scratch, slm_workers(ctx, j.lanes) * room * sizeof *j.scratch);
    slm_use_huge_pages(others, (j.lanes - 1) * area * sizeof *others);
    for (size_t lane = 1; lane < j.lanes; lane++)
        j.matrices[lane] = others + (lane - 1) * area;
    SLM_TRY(slm_parallel(ctx, "summing rows", j.lanes, add_lane, &j));
    for (size_t lane = 1; lane < j.lanes; lane++)
        SLM_TRY(slm_sums_merge(sums, j.matrices[lane], ctx));
    for (size_t i = 0; i < rows.count; i++)
        sums->weight += weight ? weight[slm_row(rows, i)] : 1;
    return SLIMELM_OK;
}
