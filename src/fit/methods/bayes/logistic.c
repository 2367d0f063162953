/* Sums over rows are cut into parts by the sizes alone and added in order, so threads change
 * nothing. */
#include "fit/methods/bayes/logistic.h"

#include "base/parallel.h"
#include "base/simd/kernels.h"

#include <string.h>

enum {
    PART_ROWS = 4096, /* at least, to pay for starting a thread */
    MOST_PARTS = 16,
    BLOCK = 512 /* rows that stay in the cache between two uses */
};

/* One sweep over the rows. */
typedef struct sweep sweep;

/* Some neighbouring rows of one class. */
typedef struct {
    slm_columns h;
    const double *weight;
    size_t at; /* in the pair's arrays */
    double sign;
} block;

struct sweep {
    slm_logistic *pair;
    void (*visit)(const sweep *s, const block *rows, double *sums);
    const size_t *index;
    size_t size, sum_count, block_rows;
    const double *vector;
    double number;
};

static size_t count_parts(size_t rows)
{
    size_t parts = 1;
    while (parts < MOST_PARTS && 2 * parts * PART_ROWS <= rows)
        parts *= 2;
    return parts;
}

/* A Hessian, and the scratch that forms it. */
static size_t room(size_t size)
{
    size_t stride = slm_dense_stride(size);
    return slm_times(stride, stride + SLM_GRAM_ROWS);
}

double slm_logistic_bytes(size_t rows, size_t size)
{
    return sizeof(double) * (4 * (double)rows + (double)count_parts(rows) * (double)room(size));
}

static slimelm_status run_part(void *job, size_t part, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    const sweep *s = job;
    const slm_logistic *pair = s->pair;
    double *sums = pair->sums + part * pair->capacity;
    memset(sums, 0, s->sum_count * sizeof *sums);
    size_t at = pair->rows * part / pair->parts, end = pair->rows * (part + 1) / pair->parts;
    while (at < end) {
        size_t side = at >= pair->count[0], start = side ? pair->count[0] : 0;
        size_t rows = slm_min(slm_min(end, start + pair->count[side]) - at, s->block_rows);
        size_t first = pair->first[side] + at - start;
        block next = {slm_design_columns(pair->design, first, rows, s->index, s->size),
                      slm_design_weight(pair->design, first), at, side ? -1 : 1};
        s->visit(s, &next, sums);
        at += rows;
        if (rows * s->sum_count > 1000000)
            SLM_TRY(slm_poll(ctx));
    }
    return SLIMELM_OK;
}

/* Leaves the totals at the start of pair->sums. */
static slimelm_status run(sweep *s, slm_ctx *ctx)
{
    slm_logistic *pair = s->pair;
    if (pair->parts == 1)
        return run_part(s, 0, 0, ctx);
    SLM_TRY(slm_parallel(ctx, NULL, pair->parts, run_part, s));
    for (size_t part = 1; part < pair->parts; part++)
        slm_kernels()->axpy(1, pair->sums + part * pair->capacity, pair->sums, s->sum_count);
    return SLIMELM_OK;
}

static void visit_gradient(const sweep *s, const block *rows, double *sums)
{
    const slm_dense_table *dense = slm_dense();
    double *z = s->pair->z + rows->at, *residual = s->pair->residual + rows->at;
    dense->combine(&rows->h, s->vector, z);
    sums[0] +=
        dense->respond(z, rows->sign, rows->weight, rows->h.rows, residual, s->pair->b + rows->at);
    for (size_t i = 0; s->pair->bound_outliers && i < rows->h.rows; i++) {
        double against = -rows->sign * z[i], *b = s->pair->b + rows->at + i;
        if (against > 0)
            *b = fmax(*b, 1 / (2 * against + 16));
    }
    dense->correlate(&rows->h, residual, sums + 1);
}

static void visit_hessian(const sweep *s, const block *rows, double *sums)
{
    slm_dense()->gram(&rows->h, s->pair->b + rows->at, rows->weight, s->number, sums + s->sum_count,
                      sums);
}

static void visit_direction(const sweep *s, const block *rows, double *sums)
{
    (void)sums;
    slm_dense()->combine(&rows->h, s->vector, s->pair->along + rows->at);
}

static void visit_slope(const sweep *s, const block *rows, double *sums)
{
    slm_dense()->slope(s->pair->z + rows->at, s->pair->along + rows->at, s->number, rows->sign,
                       rows->weight, rows->h.rows, sums);
}

static slimelm_status expand(slm_likelihood *self, slm_posterior *p, double neglect, slm_ctx *ctx)
{
    slm_logistic *pair = (slm_logistic *)self;
    if (pair->capacity < room(p->size)) {
        pair->capacity = slm_max(room(p->size), 2 * pair->capacity);
        SLM_NEW(ctx, pair->arena, pair->sums, slm_times(pair->parts, pair->capacity));
    }
    sweep gradient = {pair, visit_gradient, p->index, p->size, p->size + 1, BLOCK, p->mean, 0};
    SLM_TRY(run(&gradient, ctx));
    double mass = pair->sums[0], least = neglect * mass / pair->total;
    memcpy(p->moment, pair->sums + 1, p->size * sizeof *p->moment);

    size_t stride = slm_dense_stride(p->size);
    sweep hessian = {pair,      visit_hessian, p->index, p->size, stride * stride,
                     PART_ROWS, NULL,          least};
    SLM_TRY(run(&hessian, ctx));
    memcpy(p->gram, pair->sums, p->size * stride * sizeof *p->gram);
    slm_posterior_anchor(p, mass);
    return slm_poll(ctx);
}

static slimelm_status aim(slm_likelihood *self, const slm_posterior *p, const double *step,
                          slm_ctx *ctx)
{
    sweep s = {(slm_logistic *)self, visit_direction, p->index, p->size, 0, BLOCK, step, 0};
    return run(&s, ctx);
}

static slimelm_status slope(slm_likelihood *self, double length, double out[2], slm_ctx *ctx)
{
    sweep s = {(slm_logistic *)self, visit_slope, NULL, 0, 2, PART_ROWS, NULL, length};
    SLM_TRY(run(&s, ctx));
    memcpy(out, s.pair->sums, 2 * sizeof *out);
    return SLIMELM_OK;
}

slimelm_status slm_logistic_create(const slm_design *design, const size_t pair[2], slm_arena *arena,
                                   slm_logistic *out, slm_ctx *ctx)
{
    *out = (slm_logistic){.likelihood = {expand, aim, slope}, .arena = arena, .design = design};
    for (size_t side = 0; side < 2; side++) {
        out->first[side] = design->start[pair[side]];
        out->count[side] = design->start[pair[side] + 1] - out->first[side];
        out->rows += out->count[side];
        out->total += slm_design_total(design, out->first[side], out->count[side]);
    }
    out->parts = count_parts(out->rows);
    SLM_NEW(ctx, arena, out->z, out->rows);
    SLM_NEW(ctx, arena, out->residual, out->rows);
    SLM_NEW(ctx, arena, out->b, out->rows);
    SLM_NEW(ctx, arena, out->along, out->rows);
    return SLIMELM_OK;
}

double slm_logistic_loss(const slm_logistic *logistic, double length)
{
    const double *z = logistic->z, *along = logistic->along;
    double loss = 0;
    for (size_t side = 0; side < 2; side++) {
        const double *weight = slm_design_weight(logistic->design, logistic->first[side]);
        for (size_t i = 0; i < logistic->count[side]; i++) {
            double against = (side ? 1 : -1) * (*z++ + length * *along++);
            loss += (weight ? weight[i] : 1) * (fmax(against, 0) + log1p(exp(-fabs(against))));
        }
    }
    return loss;
}
