/* CS-ELM (Lan, Soh and Huang 2010): rank by MRSR, and keep the prefix of least Mallows' Cp.
 *
 * For k of L nodes on N rows, Cp = SSE_k / s^2 - N + 2k with s^2 = SSE_L / (N - L); an intercept
 * counts as one more node. With several targets ours is the sum of each one's Cp. */
#include "fit/methods/ranking/ranking.h"

#include <math.h>

static slimelm_status least_cp(const slm_problem *problem, const slm_factor *factor, size_t *best,
                               double *least, slm_ctx *ctx)
{
    double ones = !problem->options->no_intercept, rows = factor->total;
    size_t full = factor->size;
    if (rows - (double)full - ones < 1) /* no residual is left to estimate the noise from */
        full = slm_min(full, (size_t)(rows / 2));
    SLM_ARENA(memory);
    double *noise;
    SLM_NEW(ctx, &memory, noise, factor->outputs);
    for (size_t o = 0; o < factor->outputs; o++)
        noise[o] =
            fmax(slm_factor_output_error(factor, full, o), factor->negligible[factor->nodes + o]) /
            fmax(rows - (double)full - ones, 1);
    *best = 0;
    *least = INFINITY;
    for (size_t k = 0; k <= slm_min(full, slm_size_limit(problem, SIZE_MAX)); k++) {
        double cp = 0;
        for (size_t o = 0; o < factor->outputs; o++)
            if (factor->square[factor->nodes + o] > factor->negligible[factor->nodes + o])
                cp += slm_factor_output_error(factor, k, o) / noise[o] - rows +
                      2 * ((double)k + ones);
        if (cp < *least) {
            *least = cp;
            *best = k;
        }
    }
    return SLIMELM_OK;
}

static slimelm_status fit(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    SLM_SCOPED(slm_factor, factor, slm_factor_free);
    SLM_SCOPED(slm_fits, chosen, slm_fits_free);
    size_t size;
    double cp;
    SLM_TRY(slm_mrsr(problem, SLM_BY_QR, SIZE_MAX, &factor, ctx));
    SLM_TRY(least_cp(problem, &factor, &size, &cp, ctx));
    SLM_TRY(slm_fits_add_fit(&chosen, &factor, size, ctx));
    slm_model_set_detail(model, "cp", cp);
    return slm_fit_chosen(problem, slm_grow_by_mrsr, &chosen, model, ctx);
}

const slm_method slm_method_cs_elm = {
    .name = "cs-elm",
    .family = "ranking",
    .summary = "Ranks nodes by MRSR and prunes by Mallows' Cp",
    .tasks = SLM_CLASSIFIES | SLM_REGRESSES,
    .options = {SLM_STEPWISE_OPTIONS},
    .selects = true,
    .defaults = {SLM_STEPWISE_DEFAULTS(4)},
    .fit = fit,
};
