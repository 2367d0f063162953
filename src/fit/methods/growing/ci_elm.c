/* CI-ELM (Huang and Chen 2007), reconstructed. The output f moves along the line to the new node h,
 * to (1 - w) f + wh. With u = h - f and the residual e, the best step is w = e'u / u'u. */
#include "fit/methods/growing/incremental.h"

static void move_towards(const slm_increment *fit, const double *h)
{
    const double *t = fit->target;
    double *e = fit->residual, eu = 0, uu = 0, hh = 0;
    for (size_t i = 0; i < fit->rows; i++) {
        double u = h[i] - (t[i] - e[i]);
        eu += e[i] * u;
        uu += u * u;
        hh += h[i] * h[i];
    }
    double w = uu > 1e-20 * hh ? eu / uu : 0; /* h may be f itself */
    for (size_t i = 0; i < fit->rows; i++)
        e[i] -= w * (h[i] - (t[i] - e[i]));
    for (size_t k = 0; k < fit->size; k++)
        fit->weights[k] *= 1 - w;
    fit->weights[fit->size] = w;
}

static slimelm_status grow(const slm_problem *problem, size_t limit, slm_fits *fits, slm_ctx *ctx)
{
    return slm_grow_incrementally(problem, move_towards, false, limit, fits, ctx);
}

static slimelm_status fit(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    return slm_fit_incrementally(problem, grow, SIZE_MAX, model, ctx);
}

const slm_method slm_method_ci_elm = {
    .name = "ci-elm",
    .family = "growing",
    .summary = "I-ELM that rescales earlier weights at each step",
    .tasks = SLM_CLASSIFIES | SLM_REGRESSES,
    .options = {SLM_STEPWISE_OPTIONS},
    .selects = true,
    .defaults = {SLM_INCREMENTAL_DEFAULTS(500, 1)},
    .fit = fit,
};
