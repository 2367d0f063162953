/* TROP-ELM (Miche et al. 2011): rank by MRSR, and keep the prefix and ridge term of least PRESS.
 *
 * For a prefix H, let H'H = V diag(s) V', U = HV and f = 1 / (s + lambda). The fit is
 * U diag(f) V'H'T and P_ii = sum_k f_k U_ik^2, so one decomposition serves every lambda. Each
 * prefix needs its own, so those tried are the sizes of slm_next_size. */
#include "base/linalg/blas.h"
#include "base/parallel.h"
#include "fit/methods/ranking/ranking.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { GRID = 13, NARROWINGS = 2, FINALISTS = 3 };

typedef struct {
    size_t size, count; /* nodes, and lambdas */
    double *v, *s;
    double *vht;     /* V'H'T, size x outputs */
    double *f, *fit; /* size x count, and size x outputs for each lambda */
    double lambda[GRID], press[GRID];
    size_t best; /* of the lambdas */
} prefix;

typedef struct {
    size_t outputs, largest;
    double *r, *z;
    prefix prefixes[SLM_MAX_STEPS];
    size_t end;                      /* of the prefixes still in the running */
    double *u, *residual, *leverage; /* of a block */
} search;

static slimelm_status decompose(void *job, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    search *s = job;
    prefix *p = &s->prefixes[task];
    size_t k = p->size;
    if (k == 0)
        return SLIMELM_OK;
    slm_syrk(k, k, 1, s->r, s->largest, 0, p->v, k);
    SLM_TRY(slm_eigen(k, p->v, k, p->s, ctx));
    slm_gemm(SLM_TRANSPOSED, SLM_AS_IS, k, s->outputs, k, 1, s->r, s->largest, s->z, s->largest, 0,
             p->fit, k);
    slm_gemm(SLM_TRANSPOSED, SLM_AS_IS, k, s->outputs, k, 1, p->v, k, p->fit, k, 0, p->vht, k);
    return SLIMELM_OK;
}

static slimelm_status start(search *s, const slm_factor *factor, slm_arena *arena, slm_ctx *ctx)
{
    size_t outputs = s->outputs = factor->outputs, largest = s->largest = factor->size;
    SLM_TRY(slm_require_memory(ctx, 80.0 * (double)largest * (double)largest, "trop-elm",
                               "use a smaller --keep, or op-elm"));
    SLM_NEW(ctx, arena, s->r, largest * largest);
    SLM_NEW(ctx, arena, s->z, largest * outputs);
    SLM_NEW(ctx, arena, s->u, SLM_PRESS_BLOCK * largest);
    SLM_NEW(ctx, arena, s->residual, outputs * GRID * SLM_PRESS_BLOCK);
    SLM_NEW(ctx, arena, s->leverage, (size_t)GRID * SLM_PRESS_BLOCK);
    slm_factor_triangle(factor, largest, s->r, s->z);
    for (size_t k = 0;; k = slm_min(slm_next_size(k), largest)) {
        prefix *p = &s->prefixes[s->end++];
        p->size = k;
        SLM_NEW(ctx, arena, p->v, k * k);
        SLM_NEW(ctx, arena, p->s, k);
        SLM_NEW(ctx, arena, p->vht, k * outputs);
        SLM_NEW(ctx, arena, p->f, k * GRID);
        SLM_NEW(ctx, arena, p->fit, k * GRID * outputs);
        if (k == largest)
            return slm_parallel(ctx, "decomposing", s->end, decompose, s);
    }
}

/* Sets `count` lambdas, `decades` apart and centred on `middle`. */
static void set_grid(prefix *p, size_t outputs, size_t count, double middle, double decades)
{
    size_t k = p->size;
    p->count = count;
    for (size_t g = 0; g < count; g++) {
        p->lambda[g] = middle * pow(10, decades * ((double)g - (double)(count - 1) / 2));
        p->press[g] = 0;
        for (size_t j = 0; j < k; j++) {
            double f = p->f[g * k + j] = 1 / fmax(p->s[j] + p->lambda[g], 1e-16 * p->s[k - 1]);
            for (size_t o = 0; o < outputs; o++)
                p->fit[(g * outputs + o) * k + j] = f * p->vht[o * k + j];
        }
    }
}

static void add_block(void *job, slm_press_block *block)
{
    search *s = job;
    size_t rows = block->rows, cells = rows * s->outputs;
    for (prefix *p = s->prefixes; p < s->prefixes + s->end; p++) {
        size_t k = p->size;
        slm_gemm(SLM_AS_IS, SLM_AS_IS, rows, k, k, 1, block->h, rows, p->v, k, 0, s->u, rows);
        for (size_t g = 0; g < p->count; g++)
            memcpy(s->residual + g * cells, block->t, cells * sizeof *block->t);
        slm_gemm(SLM_AS_IS, SLM_AS_IS, rows, p->count * s->outputs, k, -1, s->u, rows, p->fit, k, 1,
                 s->residual, rows);
        for (size_t i = 0; i < rows * k; i++)
            s->u[i] *= s->u[i];
        slm_gemm(SLM_AS_IS, SLM_AS_IS, rows, p->count, k, 1, s->u, rows, p->f, k, 0, s->leverage,
                 rows);
        for (size_t g = 0; g < p->count; g++)
            p->press[g] +=
                slm_press_sum(block, s->residual + g * cells, s->outputs, s->leverage + g * rows);
    }
}

static int by_press(const void *left, const void *right)
{
    const prefix *a = left, *b = right;
    if (a->press[a->best] != b->press[b->best])
        return a->press[a->best] < b->press[b->best] ? -1 : 1;
    return (a->size > b->size) - (a->size < b->size);
}

/* Scores the prefixes, and leaves the best `survivors` in the running, in order. */
static slimelm_status score(search *s, const slm_problem *problem, const slm_factor *factor,
                            size_t survivors, slm_ctx *ctx)
{
    SLM_TRY(slm_press_rows(problem, factor, add_block, s, ctx));
    for (prefix *p = s->prefixes; p < s->prefixes + s->end; p++) {
        p->best = 0;
        for (size_t g = 1; g < p->count; g++)
            if (p->press[g] < p->press[p->best])
                p->best = g;
    }
    qsort(s->prefixes, s->end, sizeof *s->prefixes, by_press);
    s->end = slm_min(s->end, survivors);
    return SLIMELM_OK;
}

static slimelm_status least_press(const slm_problem *problem, const slm_factor *factor,
                                  prefix *best, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    search s = {0};
    SLM_TRY(start(&s, factor, &memory, ctx));
    bool given = SLM_GIVEN(problem->options, lambda);
    double decades = 0.75;
    for (prefix *p = s.prefixes; p < s.prefixes + s.end; p++) {
        double middle = p->size ? 3e-5 * p->s[p->size - 1] : 0;
        set_grid(p, s.outputs, given ? 1 : GRID, given ? problem->lambda : middle, decades);
    }
    SLM_TRY(score(&s, problem, factor, FINALISTS, ctx));
    for (int pass = 0; pass < NARROWINGS && !given; pass++) {
        decades *= 2.0 / (GRID - 1);
        for (prefix *p = s.prefixes; p < s.prefixes + s.end; p++)
            set_grid(p, s.outputs, GRID, p->lambda[p->best], decades);
        SLM_TRY(score(&s, problem, factor, 1, ctx));
    }
    *best = s.prefixes[0]; /* its arrays are freed */
    return SLIMELM_OK;
}

/* The ridge fits along the first `size` nodes of a ranking. */
static slimelm_status add_ridge_fits(const slm_factor *ranked, size_t size, double lambda,
                                     slm_fits *fits, slm_ctx *ctx)
{
    SLM_SCOPED(slm_factor, ridge, slm_factor_free);
    SLM_TRY(slm_factor_select(ranked, ranked->order, size, lambda, &ridge, ctx));
    SLM_TRY(slm_factor_extend(&ridge, NULL, size, size, ctx));
    SLM_TRY(slm_fits_add_prefixes(fits, &ridge, ridge.size, ctx));
    for (slm_step *step = fits->steps; step < fits->steps + fits->count; step++)
        for (size_t k = 0; k < step->count; k++)
            step->index[k] = ranked->order[step->index[k]];
    return SLIMELM_OK;
}

static slimelm_status grow(const slm_problem *problem, size_t limit, slm_fits *fits, slm_ctx *ctx)
{
    SLM_SCOPED(slm_factor, factor, slm_factor_free);
    SLM_TRY(slm_mrsr(problem, SLM_BY_GRAM, limit, &factor, ctx));
    return add_ridge_fits(&factor, factor.size, problem->lambda, fits, ctx);
}

static slimelm_status fit(const slm_problem *given, slimelm_model *model, slm_ctx *ctx)
{
    SLM_SCOPED(slm_layer, pool, slm_layer_free);
    SLM_SCOPED(slm_factor, factor, slm_factor_free);
    SLM_SCOPED(slm_fits, chosen, slm_fits_free);
    SLM_TRY(slm_draw_mixed_pool(given, &pool, ctx));
    slm_problem problem = *given;
    problem.pool = &pool;
    prefix best;
    SLM_TRY(slm_mrsr(&problem, SLM_BY_GRAM, slm_size_limit(&problem, SIZE_MAX), &factor, ctx));
    SLM_TRY(least_press(&problem, &factor, &best, ctx));
    problem.lambda = best.lambda[best.best];
    SLM_TRY(add_ridge_fits(&factor, best.size, problem.lambda, &chosen, ctx));
    slm_model_set_detail(model, "lambda", problem.lambda);
    slm_model_set_detail(model, "press",
                         best.press[best.best] / factor.total / (double)factor.outputs);
    return slm_fit_chosen(&problem, grow, &chosen, model, ctx);
}

const slm_method slm_method_trop_elm = {
    .name = "trop-elm",
    .family = "ranking",
    .summary = "OP-ELM with a ridge term chosen by leave-one-out error",
    .tasks = SLM_CLASSIFIES | SLM_REGRESSES,
    .options = {SLM_STEPWISE_OPTIONS, SLM_OPT(lambda)},
    .own_pool = true,
    .selects = true,
    .defaults = {SLM_STEPWISE_DEFAULTS(2), .scale = SLM_SCALE_STANDARD},
    .fit = fit,
};
