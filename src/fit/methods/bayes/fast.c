/* Tipping and Faul, "Fast marginal likelihood maximisation for sparse Bayesian models", 2003.
 *
 * F is the active columns, and B the rows' weights, times y(1 - y) for classes. With C = H'BF,
 * candidate j has U_j = beta h_j'Bh_j - beta^2 C_j S C_j' and Q_j = beta (h_j'Bt - C_j w), where
 * for classes t is the working response. Each action adds, deletes or re-estimates one column, and
 * updates S, w, U and Q by a rank-one term. For classes that is exact on the quadratic at the last
 * mode, which is found again when the rows' scores have drifted. */
#include "fit/methods/bayes/fast.h"

#include "base/linalg/blas.h"
#include "base/simd/kernels.h"

#include <string.h>

enum {
    MOST_REFRESHES = 1000,
    MOST_ENTRIES = 3 /* of one column into the model, which ends cycles */
};
#define TRUST 0.5   /* the drift that calls for a new mode */
#define VAGUE 1e-10 /* the held bias's alpha, over what the rows say of it */
#define NEAR_MODE 0.01

/* Gains are twice the rise in log evidence. A column whose cosine with an active one passes
 * PARALLEL mostly trades weight with it, slowly, and so must gain more. */
#define LEAST_GAIN 1e-2
#define PARALLEL 0.999
#define PARALLEL_GAIN 1

typedef struct {
    slm_arena memory, growing;
    const slm_design *design;
    slm_posterior *p;
    slm_logistic *pair;   /* NULL for regression */
    slm_target_sums sums; /* for regression */
    size_t runs, first[2], count[2], rows, candidates;
    size_t *all; /* 0, 1, 2, ... */

    double *b, *row_work;            /* for each row */
    double *energy, *moment, *u, *q; /* for each candidate: h'Bh, h'Bt, U and Q */
    double *work;
    uint8_t *entries;
    bool *barred; /* from being added, until the next refresh */

    size_t room, held_count;
    size_t *held;         /* the active column behind each column of C */
    double *cross, *tall; /* C, and scratch; column by column */
} search;

double slm_fast_bytes(size_t rows, size_t candidates, size_t size)
{
    return sizeof(double) * (double)(candidates + slm_max(rows, candidates)) * (double)(size + 24);
}

static void search_free(search *s)
{
    slm_arena_free(&s->memory);
    slm_arena_free(&s->growing);
}

static slimelm_status search_start(search *s, slm_ctx *ctx)
{
    double **vectors[] = {&s->energy, &s->moment, &s->u, &s->q, &s->work};
    for (size_t i = 0; i < SLM_LENGTH(vectors); i++)
        SLM_NEW(ctx, &s->memory, *vectors[i], s->candidates);
    SLM_NEW(ctx, &s->memory, s->b, s->rows);
    SLM_NEW(ctx, &s->memory, s->row_work, s->rows);
    SLM_NEW(ctx, &s->memory, s->entries, s->candidates);
    SLM_NEW(ctx, &s->memory, s->barred, s->candidates);
    SLM_NEW(ctx, &s->memory, s->held, s->candidates);
    SLM_NEW(ctx, &s->memory, s->all, s->candidates);
    for (size_t j = 0; j < s->candidates; j++)
        s->all[j] = j;
    return SLIMELM_OK;
}

static slimelm_status reserve(search *s, size_t columns, slm_ctx *ctx)
{
    if (columns <= s->room)
        return SLIMELM_OK;
    SLM_ARENA(old);
    const double *cross = s->cross;
    old = s->growing;
    (void)old; /* freed on return */
    s->growing = (slm_arena){0};
    s->room = columns + columns / 2 + 16;
    SLM_NEW(ctx, &s->growing, s->cross, slm_times(s->room, s->candidates));
    SLM_NEW(ctx, &s->growing, s->tall, slm_times(s->room, slm_max(s->candidates, s->rows)));
    if (cross)
        memcpy(s->cross, cross, s->held_count * s->candidates * sizeof *cross);
    return SLIMELM_OK;
}

typedef void projection(const slm_columns *h, const double *r, double *out);

static void project(const search *s, projection *kernel, const double *r, double *out)
{
    memset(out, 0, s->candidates * sizeof *out);
    for (size_t run = 0; run < s->runs; r += s->count[run++]) {
        slm_columns h =
            slm_design_columns(s->design, s->first[run], s->count[run], s->all, s->candidates);
        kernel(&h, r, out);
    }
}

/* out = B h_j */
static void weigh_column(const search *s, size_t j, double *out)
{
    const double *b = s->b;
    for (size_t run = 0; run < s->runs; run++) {
        const double *h = s->design->h + j * s->design->ld + s->first[run];
        for (size_t i = 0; i < s->count[run]; i++)
            *out++ = *b++ * h[i];
    }
}

/* Drops the columns of C whose weights were pruned. */
static void follow_pruning(search *s)
{
    size_t kept = 0;
    for (size_t k = 0; k < s->held_count && kept < s->p->size; k++)
        if (s->held[k] == s->p->index[kept]) {
            if (k != kept)
                memcpy(s->cross + kept * s->candidates, s->cross + k * s->candidates,
                       s->candidates * sizeof *s->cross);
            s->held[kept++] = s->held[k];
        }
    s->held_count = kept;
}

static slimelm_status refresh_classes(search *s, slm_ctx *ctx)
{
    slm_posterior *p = s->p;
    const slm_logistic *pair = s->pair;
    SLM_TRY(slm_find_mode(&s->pair->likelihood, p, NEAR_MODE, 0, ctx));
    for (size_t run = 0, at = 0; run < 2; run++) {
        const double *weight = slm_design_weight(s->design, s->first[run]);
        for (size_t i = 0; i < s->count[run]; i++, at++) {
            s->b[at] = weight ? weight[i] * pair->b[at] : pair->b[at];
            s->row_work[at] = pair->residual[at] + s->b[at] * pair->z[at];
        }
    }
    project(s, slm_dense()->energy, s->b, s->energy);
    project(s, slm_dense()->correlate, s->row_work, s->moment);
    for (size_t k = 0; k < p->size; k++)
        weigh_column(s, p->index[k], s->tall + k * s->rows);
    for (size_t run = 0; run < 2; run++)
        slm_gemm(SLM_TRANSPOSED, SLM_AS_IS, s->candidates, p->size, s->count[run], 1,
                 s->design->h + s->first[run], s->design->ld, s->tall + run * s->count[0], s->rows,
                 (double)run, s->cross, s->candidates);
    return SLIMELM_OK;
}

/* Sets G and b from C. */
static void load_products(const search *s)
{
    slm_posterior *p = s->p;
    const size_t stride = slm_dense_stride(p->size);
    for (size_t i = 0; i < p->size; i++) {
        for (size_t j = 0; j <= i; j++)
            p->gram[i * stride + j] = p->gram[j * stride + i] =
                s->cross[i * s->candidates + p->index[j]];
        p->moment[i] = s->moment[p->index[i]];
    }
}

static slimelm_status refresh_noise(search *s, slm_ctx *ctx)
{
    load_products(s);
    SLM_TRY(slm_posterior_solve(s->p, ctx));
    if (s->p->size == s->p->fixed)
        return SLIMELM_OK;
    s->p->beta = slm_next_beta(s->p, &s->sums);
    return slm_posterior_solve(s->p, ctx);
}

/* Takes a new mode or a new beta, and computes everything afresh. */
static slimelm_status refresh(search *s, slm_ctx *ctx)
{
    slm_posterior *p = s->p;
    const size_t n = s->candidates, size = p->size, stride = slm_dense_stride(size);
    SLM_TRY(s->pair ? refresh_classes(s, ctx) : refresh_noise(s, ctx));
    slm_posterior_cover(p);
    for (size_t i = 0; i < size; i++)
        memset(p->root + i * stride + i + 1, 0, (size - i - 1) * sizeof *p->root);
    slm_gemm(SLM_AS_IS, SLM_AS_IS, n, size, size, p->beta, s->cross, n, p->root, stride, 0, s->tall,
             n);
    for (size_t j = 0; j < n; j++) {
        s->u[j] = p->beta * s->energy[j];
        s->q[j] = p->beta * s->moment[j];
        s->barred[j] = s->entries[j] >= MOST_ENTRIES;
    }
    slm_gemv(SLM_AS_IS, n, size, -p->beta, s->cross, n, p->mean, 1, s->q);
    for (size_t k = 0; k < size; k++) {
        s->barred[p->index[k]] = true;
        for (size_t j = 0; j < n; j++)
            s->u[j] -= s->tall[k * n + j] * s->tall[k * n + j];
    }
    return slm_poll(ctx);
}

typedef struct {
    enum { STOP, ADD, REWEIGH } kind;
    size_t place; /* a candidate to add, or a weight */
    double alpha, gain;
} action;

static double best_alpha(const search *s, size_t j, double sparsity, double quality)
{
    double theta = quality * quality - sparsity;
    if (!(sparsity > 0 && theta > 0))
        return INFINITY;
    return fmax(sparsity * sparsity / theta, s->p->floor * s->p->beta * s->energy[j]);
}

/* Twice one column's part of the log evidence. */
static double contribution(double alpha, double sparsity, double quality)
{
    return quality * quality / (alpha + sparsity) - log1p(sparsity / alpha);
}

static action best_reweighing(const search *s)
{
    const slm_posterior *p = s->p;
    action best = {STOP, 0, 0, 0}, deletion = {STOP, 0, 0, -INFINITY};
    for (size_t k = p->fixed; k < p->size; k++) {
        double variance = p->covariance[k * (slm_dense_stride(p->size) + 1)], old = p->alpha[k];
        double sparsity = fmax(1 / variance - old, 0), quality = p->mean[k] / variance;
        double alpha = best_alpha(s, p->index[k], sparsity, quality);
        if (fabs(alpha - old) < SLM_SETTLED * old)
            continue;
        double gain = contribution(alpha, sparsity, quality) - contribution(old, sparsity, quality);
        action *rival = isinf(alpha) ? &deletion : &best;
        if (gain > rival->gain)
            *rival = (action){REWEIGH, k, alpha, gain};
    }
    return deletion.kind != STOP ? deletion : best.gain > LEAST_GAIN ? best : (action){0};
}

static double largest_cosine(const search *s, size_t j)
{
    double largest = 0;
    for (size_t k = 0; k < s->p->size; k++) {
        double product = s->cross[k * s->candidates + j];
        largest = fmax(largest, product * product / (s->energy[j] * s->energy[s->held[k]]));
    }
    return sqrt(largest);
}

/* The gain of an addition rises with Q^2/U, which must be above 1. */
static action best_action(search *s)
{
    action best = best_reweighing(s);
    while (!isinf(best.alpha)) {
        size_t found = s->candidates;
        double top = 1, rounding = 100 * s->p->floor * s->p->beta;
        for (size_t j = 0; j < s->candidates; j++)
            if (s->q[j] * s->q[j] > top * s->u[j] && !s->barred[j] &&
                s->u[j] > rounding * s->energy[j]) {
                top = s->q[j] * s->q[j] / s->u[j];
                found = j;
            }
        double gain = top - 1 - log(top);
        if (!(gain > fmax(best.gain, LEAST_GAIN)))
            break;
        double cosine = largest_cosine(s, found);
        if (cosine < PARALLEL || (cosine < 1 - 1e-12 && gain > PARALLEL_GAIN))
            return (action){ADD, found, best_alpha(s, found, s->u[found], s->q[found]), gain};
        s->barred[found] = true;
    }
    return best;
}

/* U -= scale v^2 and Q -= shift v, for v = beta `work`. */
static void update_candidates(search *s, double scale, double shift)
{
    for (size_t j = 0; j < s->candidates; j++) {
        double v = s->p->beta * s->work[j];
        s->u[j] -= scale * v * v;
        s->q[j] -= shift * v;
    }
}

static void reweigh(search *s, size_t k, double alpha)
{
    slm_posterior *p = s->p;
    double mean = p->mean[k], kappa = slm_posterior_reweigh(p, k, alpha);
    slm_gemv(SLM_AS_IS, s->candidates, p->size, 1, s->cross, s->candidates, p->work, 0, s->work);
    update_candidates(s, -kappa, -kappa * mean);
    if (isinf(alpha)) {
        slm_posterior_prune(p, p->covariance);
        follow_pruning(s);
    }
}

static slimelm_status add(search *s, size_t j, double alpha, slm_ctx *ctx)
{
    slm_posterior *p = s->p;
    const size_t n = s->candidates, last = p->size;
    SLM_TRY(reserve(s, last + 1, ctx));
    SLM_TRY(slm_posterior_append(p, j, alpha, ctx));
    s->held[s->held_count++] = j;
    s->barred[j] = true;
    s->entries[j]++;
    weigh_column(s, j, s->row_work);
    project(s, slm_dense()->correlate, s->row_work, s->cross + last * n);

    /* The direction that moves the new weight by 1, with the others following. */
    const size_t stride = slm_dense_stride(p->size);
    double *direction = p->work, variance = 1 / (alpha + s->u[j]), mean = variance * s->q[j];
    memset(direction, 0, stride * sizeof *direction);
    for (size_t k = 0; k < last; k++)
        slm_kernels()->axpy(-p->beta * s->cross[k * n + j], p->covariance + k * stride, direction,
                            last);
    direction[last] = 1;
    slm_dense()->rank_one(p->size, variance, direction, p->covariance);
    slm_kernels()->axpy(mean, direction, p->mean, p->size);
    slm_gemv(SLM_AS_IS, n, p->size, 1, s->cross, n, direction, 0, s->work);
    update_candidates(s, variance, mean);
    return slm_poll(ctx);
}

/* As slm_posterior_drift, from the rows. */
static double drift(const search *s)
{
    double sum = 0, *z = s->row_work;
    for (size_t run = 0; run < 2; run++) {
        slm_columns f =
            slm_design_columns(s->design, s->first[run], s->count[run], s->p->index, s->p->size);
        slm_dense()->combine(&f, s->p->mean, z + run * s->count[0]);
    }
    for (size_t i = 0; i < s->rows; i++)
        sum += s->b[i] * (z[i] - s->pair->z[i]) * (z[i] - s->pair->z[i]);
    return sum / s->p->mass;
}

/* Adds, deletes or re-estimates one column at a time, until none gains or a refresh is due. */
static slimelm_status act(search *s, bool *added, slm_ctx *ctx)
{
    size_t most = s->pair ? 20 + 2 * s->p->size : 5 + s->p->size / 2;
    for (size_t step = 0; step < most; step++) {
        action next = best_action(s);
        if (next.kind == STOP)
            break;
        if (next.kind == ADD) {
            SLM_TRY(add(s, next.place, next.alpha, ctx));
            *added = true;
        } else {
            reweigh(s, next.place, next.alpha);
        }
        if (s->pair && drift(s) > TRUST)
            break;
    }
    return SLIMELM_OK;
}

/* Settles the active columns' precisions, at a cost that does not depend on the pool. */
static slimelm_status settle(search *s, slm_ctx *ctx)
{
    s->p->rounds = SLM_SIMULTANEOUS_ROUNDS; /* it is sparse already, so each alpha takes its turn */
    if (s->pair) {
        SLM_TRY(slm_fit_laplace(&s->pair->likelihood, s->p, ctx));
    } else {
        load_products(s);
        SLM_TRY(slm_fit_gaussian(s->p, &s->sums, ctx));
    }
    follow_pruning(s);
    return SLIMELM_OK;
}

/* Ends when a settled model has no column worth adding. */
static slimelm_status climb(search *s, bool settled, slm_ctx *ctx)
{
    for (size_t i = 0; i < MOST_REFRESHES; i++) {
        bool added = false;
        SLM_TRY(refresh(s, ctx));
        SLM_TRY(act(s, &added, ctx));
        if (!added && settled)
            break;
        settled = !added;
        if (settled)
            SLM_TRY(settle(s, ctx));
    }
    return SLIMELM_OK;
}

/* A nearly constant column gains nothing alone, so from an empty model the search would stall on
 * wide kernels and flat sigmoids. It first climbs with the bias held in under a vague prior, which
 * in effect centres every candidate, and then treats the bias like any other column. */
static slimelm_status run(search *s, slm_ctx *ctx)
{
    SLM_TRY(reserve(s, 1, ctx));
    const bool intercept = s->candidates > s->design->nodes;
    if (intercept) {
        SLM_TRY(refresh(s, ctx));
        SLM_TRY(add(s, s->design->nodes, VAGUE * s->p->beta * s->energy[s->design->nodes], ctx));
        s->p->fixed = 1;
        SLM_TRY(climb(s, false, ctx));
        s->p->fixed = 0;
        SLM_TRY(settle(s, ctx));
    }
    SLM_TRY(climb(s, intercept, ctx));
    return settle(s, ctx);
}

slimelm_status slm_fast_classify(slm_logistic *pair, size_t candidates, slm_posterior *p,
                                 slm_ctx *ctx)
{
    SLM_SCOPED(search, s, search_free);
    s = (search){.design = pair->design,
                 .p = p,
                 .pair = pair,
                 .runs = 2,
                 .first = {pair->first[0], pair->first[1]},
                 .count = {pair->count[0], pair->count[1]},
                 .rows = pair->rows,
                 .candidates = candidates};
    SLM_TRY(search_start(&s, ctx));
    return run(&s, ctx);
}

slimelm_status slm_fast_regress(const slm_design *design, size_t candidates, const double *t,
                                size_t stride, slm_target_sums *sums, slm_posterior *p,
                                slm_ctx *ctx)
{
    SLM_SCOPED(search, s, search_free);
    s = (search){.design = design,
                 .p = p,
                 .runs = 1,
                 .count = {design->rows},
                 .rows = design->rows,
                 .candidates = candidates};
    SLM_TRY(search_start(&s, ctx));
    for (size_t i = 0; i < s.rows; i++) {
        s.b[i] = design->weight ? design->weight[i] : 1;
        s.row_work[i] = s.b[i] * t[i * stride];
        s.sums.total += s.b[i];
        s.sums.sum += s.row_work[i];
        s.sums.square += s.row_work[i] * t[i * stride];
    }
    project(&s, slm_dense()->energy, s.b, s.energy);
    project(&s, slm_dense()->correlate, s.row_work, s.moment);
    *sums = s.sums;
    p->beta = slm_first_beta(sums);
    return run(&s, ctx);
}
