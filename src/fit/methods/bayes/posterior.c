/* With s_k = 1/S_kk - alpha_k and q_k = w_k/S_kk, neither of which depends on alpha_k, MacKay's
 * update gamma_k/w_k^2 is s_k (alpha_k + s_k)/q_k^2. If the other precisions stood still it would
 * reach s_k^2/(q_k^2 - s_k), or diverge if q_k^2 <= s_k. Two short cuts follow, and neither changes
 * the fixed points: a diverging weight is pruned as soon as the data hardly fix it, and once the
 * simultaneous update has thinned the pool, each alpha in turn jumps to its limit. */
#include "fit/methods/bayes/posterior.h"

#include "base/linalg/blas.h"
#include "base/simd/kernels.h"

#include <math.h>
#include <string.h>

#define FADED 1e-3          /* the share of the mean gamma below which a diverging weight goes */
enum { LAPACK_SIZE = 600 }; /* from here its blocking wins */

double slm_posterior_bytes(size_t size)
{
    double stride = (double)slm_dense_stride(size);
    return sizeof(double) * stride * (3 * stride + 9);
}

static slimelm_status allocate(slm_posterior *out, size_t size, slm_ctx *ctx)
{
    size_t stride = slm_dense_stride(size);
    out->capacity = stride;
    double **vectors[] = {&out->alpha,  &out->moment, &out->mean, &out->variance,
                          &out->anchor, &out->pull,   &out->work};
    double **matrices[] = {&out->gram, &out->root, &out->covariance};
    for (size_t i = 0; i < SLM_LENGTH(vectors); i++)
        SLM_NEW(ctx, &out->memory, *vectors[i], stride);
    for (size_t i = 0; i < SLM_LENGTH(matrices); i++)
        SLM_NEW(ctx, &out->memory, *matrices[i], slm_times(stride, stride));
    SLM_NEW(ctx, &out->memory, out->index, stride);
    SLM_NEW(ctx, &out->memory, out->places, stride);
    return SLIMELM_OK;
}

slimelm_status slm_posterior_create(const size_t *index, size_t count, size_t group, double alpha,
                                    slm_posterior *out, slm_ctx *ctx)
{
    *out = (slm_posterior){.size = count * group, .group = group, .beta = 1, .floor = 1e-12};
    SLM_TRY(allocate(out, out->size, ctx));
    for (size_t k = 0; k < out->size; k++) {
        out->index[k] = index ? index[k / group] : k / group;
        out->alpha[k] = alpha;
    }
    return SLIMELM_OK;
}

void slm_posterior_free(slm_posterior *p)
{
    slm_arena_free(&p->memory);
    *p = (slm_posterior){0};
}

void slm_posterior_anchor(slm_posterior *p, double mass)
{
    const size_t stride = slm_dense_stride(p->size);
    const slm_kernel_table *kernels = slm_kernels();
    for (size_t i = 0; i < p->size; i++)
        for (size_t j = 0; j < i; j++)
            p->gram[i * stride + j] = p->gram[j * stride + i];
    for (size_t k = 0; k < p->size; k++) {
        p->pull[k] = kernels->dot(p->gram + k * stride, p->mean, p->size);
        p->moment[k] += p->pull[k];
        p->anchor[k] = p->mean[k];
    }
    p->reach = kernels->dot(p->pull, p->mean, p->size);
    p->mass = mass;
}

double slm_posterior_drift(const slm_posterior *p)
{
    double sum = p->reach; /* at the mean, Gw = b - Aw */
    for (size_t k = 0; k < p->size; k++)
        sum += p->mean[k] * (p->moment[k] - p->alpha[k] * p->mean[k] - 2 * p->pull[k]);
    return sum / p->mass;
}

double slm_posterior_form(const slm_posterior *p, const double *v)
{
    const slm_kernel_table *kernels = slm_kernels();
    double sum = 0;
    for (size_t k = 0; k < p->size; k++)
        sum += v[k] * (kernels->dot(p->gram + k * slm_dense_stride(p->size), v, p->size) +
                       p->alpha[k] * v[k]);
    return sum;
}

/* The least alpha for the group that starts at weight `first`. */
static double least_alpha(const slm_posterior *p, size_t first)
{
    const size_t stride = slm_dense_stride(p->size);
    double largest = 0;
    for (size_t k = first; k < first + p->group; k++)
        if (p->gram[k * (stride + 1)] > largest)
            largest = p->gram[k * (stride + 1)];
    return p->floor * p->beta * largest;
}

static bool factorise(slm_posterior *p)
{
    const size_t size = p->size, stride = slm_dense_stride(size);
    if (size < LAPACK_SIZE)
        return slm_dense()->inverse_root(size, p->gram, p->beta, p->alpha, p->covariance, p->root);
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j < stride; j++)
            p->root[i * stride + j] = j <= i ? p->beta * p->gram[i * stride + j] : 0;
        p->root[i * stride + i] += p->alpha[i];
    }
    return slm_cholesky(size, p->root, stride) && slm_triangular_invert(size, p->root, stride);
}

slimelm_status slm_posterior_solve(slm_posterior *p, slm_ctx *ctx)
{
    for (;;) {
        for (size_t first = 0; first < p->size; first += p->group) {
            double least = least_alpha(p, first);
            for (size_t k = first; k < first + p->group; k++)
                p->alpha[k] = p->alpha[k] < least ? least : p->alpha[k];
        }
        if (factorise(p))
            break;
        p->floor *= 100;
        if (p->floor > 1)
            return slm_fail(ctx, SLIMELM_ENUMERIC,
                            "the nodes' outputs are too large to fit; scale the inputs");
    }
    slm_dense()->moments(p->size, p->root, p->moment, p->mean, p->variance);
    for (size_t k = 0; k < p->size; k++)
        p->mean[k] *= p->beta;
    return p->size < 64 ? SLIMELM_OK : slm_poll(ctx);
}

void slm_posterior_cover(slm_posterior *p)
{
    slm_dense()->square(p->size, p->root, p->covariance);
}

double slm_posterior_freedom(const slm_posterior *p)
{
    double sum = 0;
    for (size_t k = 0; k < p->size; k++)
        sum += 1 - p->alpha[k] * p->variance[k];
    return sum;
}

double slm_posterior_penalty(const slm_posterior *p)
{
    double sum = 0;
    for (size_t k = 0; k < p->size; k++)
        sum += p->alpha[k] * p->mean[k] * p->mean[k];
    return sum;
}

double slm_posterior_occam(const slm_posterior *p)
{
    double sum = -slm_posterior_penalty(p) / 2;
    for (size_t k = 0; k < p->size; k++)
        sum += log(sqrt(p->alpha[k]) * p->root[k * (slm_dense_stride(p->size) + 1)]);
    return sum;
}

slimelm_status slm_posterior_append(slm_posterior *p, size_t column, double alpha, slm_ctx *ctx)
{
    const size_t size = p->size, old = slm_dense_stride(size), stride = slm_dense_stride(size + 1);
    SLM_SCOPED(slm_posterior, before, slm_posterior_free);
    const double *from = p->covariance;
    if (size == p->capacity) {
        before = *p;
        p->memory = (slm_arena){0};
        SLM_TRY(allocate(p, size + size / 2 + 1, ctx));
        memcpy(p->index, before.index, size * sizeof *p->index);
        memcpy(p->alpha, before.alpha, size * sizeof *p->alpha);
        memcpy(p->mean, before.mean, size * sizeof *p->mean);
    }
    memset(p->covariance + size * stride, 0, stride * sizeof *from);
    for (size_t i = size; i-- > 0;) {
        memmove(p->covariance + i * stride, from + i * old, size * sizeof *from);
        p->covariance[i * stride + size] = 0;
    }
    p->index[size] = column;
    p->alpha[size] = alpha;
    p->mean[size] = 0;
    p->size++;
    return SLIMELM_OK;
}

double slm_posterior_reweigh(slm_posterior *p, size_t k, double alpha)
{
    const size_t stride = slm_dense_stride(p->size);
    memcpy(p->work, p->covariance + k * stride, p->size * sizeof *p->work);
    memset(p->work + p->size, 0, (stride - p->size) * sizeof *p->work);
    double kappa = 1 / (p->work[k] + 1 / (alpha - p->alpha[k]));
    slm_kernels()->axpy(-kappa * p->mean[k], p->work, p->mean, p->size);
    slm_dense()->rank_one(p->size, -kappa, p->work, p->covariance);
    p->alpha[k] = alpha;
    return kappa;
}

static double ratio(double a, double b)
{
    return a > b ? a / b : b / a;
}

/* These two return the largest ratio of an old and a new alpha. */

static double update_together(slm_posterior *p)
{
    double largest = 1;
    const double faded = FADED * slm_posterior_freedom(p) * (double)p->group / (double)p->size;
    for (size_t first = 0; first < p->size; first += p->group) {
        double gamma = 0, square = 0, chance = 0, old = p->alpha[first];
        for (size_t k = first; k < first + p->group; k++) {
            double share = 1 - old * p->variance[k];
            gamma += share;
            square += p->mean[k] * p->mean[k];
            chance += share * p->variance[k]; /* w^2 below this is q^2 below s */
        }
        bool gone = !(gamma > 1e-12 && square > 0) || (gamma < faded && square <= chance);
        double alpha = gone ? INFINITY : fmax(gamma / square, least_alpha(p, first));
        for (size_t k = first; k < first + p->group; k++)
            p->alpha[k] = alpha;
        largest = fmax(largest, ratio(alpha, old));
    }
    return largest;
}

static double update_in_turn(slm_posterior *p)
{
    const size_t stride = slm_dense_stride(p->size);
    double largest = 1;
    slm_posterior_cover(p);
    for (size_t k = p->fixed; k < p->size; k++) {
        double variance = p->covariance[k * (stride + 1)];
        double s = 1 / variance - p->alpha[k], q = p->mean[k] / variance;
        double alpha = s > 0 && q * q > s ? fmax(s * s / (q * q - s), least_alpha(p, k)) : INFINITY;
        double move = ratio(alpha, p->alpha[k]);
        if (move > 1 + SLM_SETTLED / 4)
            slm_posterior_reweigh(p, k, alpha);
        largest = fmax(largest, move);
    }
    return largest;
}

void slm_posterior_prune(slm_posterior *p, double *matrix)
{
    size_t size = 0;
    for (size_t k = 0; k < p->size; k++)
        if (isfinite(p->alpha[k]))
            p->places[size++] = k;
    const size_t old = slm_dense_stride(p->size), stride = slm_dense_stride(size);
    for (size_t i = 0; i < size; i++) {
        size_t k = p->places[i];
        p->index[i] = p->index[k];
        p->alpha[i] = p->alpha[k];
        p->moment[i] = p->moment[k];
        p->mean[i] = p->mean[k];
        p->anchor[i] = p->anchor[k];
        p->pull[i] = p->pull[k];
        for (size_t j = 0; j < size; j++)
            matrix[i * stride + j] = matrix[k * old + p->places[j]];
    }
    p->size = size;
}

double slm_posterior_round(slm_posterior *p)
{
    bool in_turn = p->group == 1 && p->rounds >= SLM_SIMULTANEOUS_ROUNDS;
    double largest = in_turn ? update_in_turn(p) : update_together(p);
    p->rounds++;
    if (isinf(largest))
        slm_posterior_prune(p, p->gram);
    return log(largest);
}
