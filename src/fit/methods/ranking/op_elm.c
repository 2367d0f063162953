/* OP-ELM (Miche et al. 2010): rank by MRSR, and keep the prefix of least PRESS.
 *
 * With the ranked nodes H = QR and Z = Q'T, node k takes q_k z_k' from the residual and adds q_k^2
 * to the diagonal of the hat matrix, so one pass over the rows gives PRESS for every prefix. */
#include "base/linalg/blas.h"
#include "base/simd/kernels.h"
#include "fit/methods/ranking/ranking.h"

#include <string.h>

typedef struct {
    size_t size, outputs;
    double *inverse, *z;  /* R^-1 and Z */
    double *q, *residual; /* of a block */
    double *press;        /* summed, for 0 to `size` nodes */
} prefixes;

static void add_block(void *job, slm_press_block *block)
{
    prefixes *p = job;
    size_t rows = block->rows;
    double leverage[SLM_PRESS_BLOCK] = {0};
    slm_gemm(SLM_AS_IS, SLM_AS_IS, rows, p->size, p->size, 1, block->h, rows, p->inverse, p->size,
             0, p->q, rows);
    memcpy(p->residual, block->t, rows * p->outputs * sizeof *block->t);
    p->press[0] += slm_press_sum(block, p->residual, p->outputs, leverage);
    for (size_t k = 0; k < p->size; k++) {
        const double *q = p->q + k * rows;
        for (size_t i = 0; i < rows; i++)
            leverage[i] += q[i] * q[i];
        for (size_t o = 0; o < p->outputs; o++)
            slm_kernels()->axpy(-p->z[o * p->size + k], q, p->residual + o * rows, rows);
        p->press[k + 1] += slm_press_sum(block, p->residual, p->outputs, leverage);
    }
}

static slimelm_status least_press(const slm_problem *problem, const slm_factor *factor,
                                  size_t *best, double *press, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    prefixes p = {.size = factor->size, .outputs = factor->outputs};
    SLM_NEW(ctx, &memory, p.inverse, p.size * p.size);
    SLM_NEW(ctx, &memory, p.z, p.size * p.outputs);
    SLM_NEW(ctx, &memory, p.q, SLM_PRESS_BLOCK * p.size);
    SLM_NEW(ctx, &memory, p.residual, SLM_PRESS_BLOCK * p.outputs);
    SLM_NEW(ctx, &memory, p.press, p.size + 1);
    slm_factor_triangle(factor, p.size, p.inverse, p.z);
    slm_triangular_invert(p.size, p.inverse, p.size); /* no node enters with a zero diagonal */
    SLM_TRY(slm_press_rows(problem, factor, add_block, &p, ctx));
    *best = 0;
    for (size_t k = 1; k <= p.size; k++)
        if (p.press[k] < p.press[*best])
            *best = k;
    *press = p.press[*best] / factor->total / (double)p.outputs;
    return SLIMELM_OK;
}

static slimelm_status fit(const slm_problem *given, slimelm_model *model, slm_ctx *ctx)
{
    SLM_SCOPED(slm_layer, pool, slm_layer_free);
    SLM_SCOPED(slm_factor, factor, slm_factor_free);
    SLM_SCOPED(slm_fits, chosen, slm_fits_free);
    SLM_TRY(slm_draw_mixed_pool(given, &pool, ctx));
    slm_problem problem = *given;
    problem.pool = &pool;
    size_t size;
    double press;
    SLM_TRY(slm_mrsr(&problem, SLM_BY_GRAM, slm_size_limit(&problem, SIZE_MAX), &factor, ctx));
    SLM_TRY(least_press(&problem, &factor, &size, &press, ctx));
    SLM_TRY(slm_fits_add_fit(&chosen, &factor, size, ctx));
    slm_model_set_detail(model, "press", press);
    return slm_fit_chosen(&problem, slm_grow_by_mrsr, &chosen, model, ctx);
}

const slm_method slm_method_op_elm = {
    .name = "op-elm",
    .family = "ranking",
    .summary = "Ranks nodes by MRSR and prunes by leave-one-out error",
    .tasks = SLM_CLASSIFIES | SLM_REGRESSES,
    .options = {SLM_STEPWISE_OPTIONS},
    .own_pool = true,
    .selects = true,
    .defaults = {SLM_STEPWISE_DEFAULTS(2), .scale = SLM_SCALE_STANDARD},
    .fit = fit,
};
