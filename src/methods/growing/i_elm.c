/* I-ELM (Huang, Chen and Siew 2006). Each new node h gets w = e'h / h'h, and the residual e becomes
 * e - wh. Earlier weights never change. */
#include "methods/growing/incremental.h"
#include "simd/kernels.h"

void slm_increment_by_projection(const slm_increment *fit, const double *h)
{
    const slm_kernel_table *kernels = slm_kernels();
    double w = kernels->dot(fit->residual, h, fit->rows) / kernels->dot(h, h, fit->rows);
    fit->weights[fit->size] = w;
    kernels->axpy(-w, h, fit->residual, fit->rows);
}

static slimelm_status grow(const slm_problem *problem, size_t limit, slm_trail *trail, slm_ctx *ctx)
{
    return slm_grow_incrementally(problem, slm_increment_by_projection, false, limit, trail, ctx);
}

static slimelm_status fit(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    return slm_fit_incrementally(problem, grow, SIZE_MAX, model, ctx);
}

const slm_method slm_method_i_elm = {
    .name = "i-elm",
    .family = "growing",
    .summary = "Adds random nodes, each fitted to the residual alone",
    .tasks = SLM_CLASSIFIES | SLM_REGRESSES,
    .options = {SLM_STEPWISE_OPTIONS},
    .selects = true,
    .set_defaults = slm_incremental_defaults,
    .fit = fit,
};
