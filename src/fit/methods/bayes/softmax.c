/* Class c's gradient is H'(t_c - p_c). Block (c, d) of the negated Hessian is -H' diag(p_c p_d) H,
 * and block (c, c) is minus the sum of the others in its row. Most rows are far from most
 * boundaries, so each such block needs few of them. */
#include "fit/methods/bayes/softmax.h"

#include "base/parallel.h"
#include "base/simd/kernels.h"

#include <string.h>

double slm_softmax_bytes(size_t rows, size_t columns, size_t classes)
{
    return sizeof(double) * (double)rows * (double)(3 * classes + 8) +
           slm_posterior_bytes(slm_times(columns, classes));
}

static slm_columns active_columns(const slm_softmax *s, const slm_posterior *p)
{
    return slm_design_columns(s->design, 0, s->design->rows, s->columns, p->size / s->classes);
}

/* scores = H W, class by class */
static void combine(slm_softmax *s, const slm_posterior *p, const double *w, double *scores)
{
    slm_columns h = active_columns(s, p);
    for (size_t c = 0; c < s->classes; c++) {
        for (size_t k = 0; k < h.count; k++)
            s->column_work[k] = w[k * s->classes + c];
        slm_dense()->combine(&h, s->column_work, scores + c * h.rows);
    }
}

/* Sets s->p for the scores z + length along. */
static void find_probabilities(slm_softmax *s, double length)
{
    const size_t rows = s->design->rows, all = rows * s->classes;
    double *p = s->p, *work = s->row_work;
    memcpy(p, s->z, all * sizeof *p);
    if (length != 0)
        slm_kernels()->axpy(length, s->along, p, all);
    memcpy(work, p, rows * sizeof *p);
    for (size_t at = rows; at < all; at += rows)
        for (size_t i = 0; i < rows; i++)
            work[i] = p[at + i] > work[i] ? p[at + i] : work[i];
    for (size_t at = 0; at < all; at += rows)
        slm_kernels()->axpy(-1, work, p + at, rows);
    slm_kernels()->exp(p, all);
    memset(work, 0, rows * sizeof *p);
    for (size_t at = 0; at < all; at += rows)
        slm_kernels()->axpy(1, p + at, work, rows);
    for (size_t at = 0; at < all; at += rows)
        for (size_t i = 0; i < rows; i++)
            p[at + i] /= work[i];
}

static double row_weight(const slm_softmax *s, size_t row)
{
    return s->design->weight ? s->design->weight[row] : 1;
}

/* 1 - p_c, as a sum that keeps its digits when it is small. */
static double others(const slm_softmax *s, size_t row, size_t c)
{
    double sum = 0;
    for (size_t d = 0; d < s->classes; d++)
        sum += d == c ? 0 : s->p[d * s->design->rows + row];
    return sum;
}

/* Sets the gradient and the loss, and returns the weighted sum of p_c p_d over pairs. */
static double find_gradient(slm_softmax *s, slm_posterior *p)
{
    slm_columns h = active_columns(s, p);
    double mass = 0;
    s->loss = 0;
    for (size_t c = 0; c < s->classes; c++) {
        const size_t *own = s->design->start + s->present[c];
        for (size_t i = 0; i < h.rows; i++) {
            double y = s->p[c * h.rows + i], weight = row_weight(s, i);
            double rest = y > 0.5 ? others(s, i, c) : 1 - y;
            bool mine = i >= own[0] && i < own[1];
            s->row_work[i] = weight * (mine ? rest : -y);
            s->loss -= mine ? weight * log(y) : 0;
            mass += weight * y * rest / 2;
        }
        memset(s->column_work, 0, h.count * sizeof *s->column_work);
        slm_dense()->correlate(&h, s->row_work, s->column_work);
        for (size_t k = 0; k < h.count; k++)
            p->moment[k * s->classes + c] = s->column_work[k];
    }
    return mass;
}

typedef struct {
    const slm_softmax *softmax;
    slm_posterior *p;
    double least;
} hessian_job;

/* Fills the blocks between class c and each later class. */
static slimelm_status fill_blocks(void *argument, size_t c, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    const hessian_job *job = argument;
    const slm_softmax *s = job->softmax;
    const slm_columns h = active_columns(s, job->p);
    const size_t ld = slm_dense_stride(h.count), stride = slm_dense_stride(job->p->size);
    SLM_ARENA(scratch);
    double *b, *block;
    SLM_NEW(ctx, &scratch, b, h.rows);
    SLM_NEW(ctx, &scratch, block, ld * (ld + SLM_GRAM_ROWS));
    for (size_t d = c + 1; d < s->classes; d++) {
        for (size_t i = 0; i < h.rows; i++)
            b[i] = s->p[c * h.rows + i] * s->p[d * h.rows + i];
        memset(block, 0, ld * ld * sizeof *block);
        slm_dense()->gram(&h, b, s->design->weight, job->least, block + ld * ld, block);
        for (size_t i = 0; i < h.count; i++)
            for (size_t j = i; j < h.count; j++) {
                double *corner = job->p->gram + (i * stride + j) * s->classes;
                corner[c * stride + d] = corner[d * stride + c] = -block[i * ld + j];
            }
        SLM_TRY(slm_poll(ctx));
    }
    return SLIMELM_OK;
}

static void fill_diagonal_blocks(slm_posterior *p)
{
    const size_t stride = slm_dense_stride(p->size), classes = p->group;
    for (size_t i = 0; i < p->size; i++)
        for (size_t j = i - i % classes; j < p->size; j += classes) {
            double *row = p->gram + i * stride + j, sum = 0;
            row[i % classes] = 0;
            for (size_t d = 0; d < classes; d++)
                sum += row[d];
            row[i % classes] = -sum;
        }
}

static slimelm_status expand(slm_likelihood *self, slm_posterior *p, double neglect, slm_ctx *ctx)
{
    slm_softmax *s = (slm_softmax *)self;
    for (size_t k = 0; k < p->size / s->classes; k++)
        s->columns[k] = p->index[k * s->classes];
    combine(s, p, p->mean, s->z);
    find_probabilities(s, 0);
    double mass = find_gradient(s, p), boundaries = (double)slm_max(s->classes - 1, 1);
    hessian_job job = {s, p, fmax(neglect, 1e-12) * mass / (s->total * boundaries)};
    slm_ctx local = *ctx;
    if ((double)s->design->rows * (double)p->size * (double)p->size < 2e7)
        local.threads = 1;
    SLM_TRY(slm_parallel(&local, NULL, s->classes - 1, fill_blocks, &job));
    fill_diagonal_blocks(p);
    slm_posterior_anchor(p, mass);
    return SLIMELM_OK;
}

static slimelm_status aim(slm_likelihood *self, const slm_posterior *p, const double *step,
                          slm_ctx *ctx)
{
    slm_softmax *s = (slm_softmax *)self;
    combine(s, p, step, s->along);
    /* A row's scores may all shift together, so hold that of its own class still. */
    const size_t rows = s->design->rows, *start = s->design->start;
    for (size_t c = 0; c < s->classes; c++)
        for (size_t i = start[s->present[c]]; i < start[s->present[c] + 1]; i++) {
            double own = s->along[c * rows + i];
            for (size_t d = 0; d < s->classes; d++)
                s->along[d * rows + i] -= own;
        }
    return slm_poll(ctx);
}

static slimelm_status slope(slm_likelihood *self, double length, double out[2], slm_ctx *ctx)
{
    slm_softmax *s = (slm_softmax *)self;
    const size_t rows = s->design->rows;
    find_probabilities(s, length);
    out[0] = out[1] = 0;
    for (size_t i = 0; i < rows; i++) {
        double mean = 0, square = 0;
        for (size_t at = i; at < rows * s->classes; at += rows) {
            mean += s->p[at] * s->along[at];
            square += s->p[at] * s->along[at] * s->along[at];
        }
        out[0] -= row_weight(s, i) * mean;
        out[1] += row_weight(s, i) * fmax(square - mean * mean, 0);
    }
    return slm_poll(ctx);
}

slimelm_status slm_softmax_create(const slm_design *design, size_t classes, slm_arena *arena,
                                  slm_softmax *out, slm_ctx *ctx)
{
    *out = (slm_softmax){.likelihood = {expand, aim, slope},
                         .design = design,
                         .total = slm_design_total(design, 0, design->rows)};
    SLM_NEW(ctx, arena, out->present, classes);
    for (size_t c = 0; c < classes; c++)
        if (design->start[c + 1] > design->start[c])
            out->present[out->classes++] = c;
    SLM_NEW(ctx, arena, out->z, out->classes * design->rows);
    SLM_NEW(ctx, arena, out->along, out->classes * design->rows);
    SLM_NEW(ctx, arena, out->p, out->classes * design->rows);
    SLM_NEW(ctx, arena, out->row_work, design->rows);
    SLM_NEW(ctx, arena, out->column_work, design->nodes + 1);
    SLM_NEW(ctx, arena, out->columns, design->nodes + 1);
    return SLIMELM_OK;
}
