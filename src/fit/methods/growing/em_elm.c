/* EM-ELM (Feng et al. 2009): nodes are added in the order drawn, and the fit stays the exact least-
 * squares one. The paper updates a pseudoinverse; appending to a QR factor is the stable way. */
#include "fit/methods/stepwise/stepwise.h"

static slimelm_status grow(const slm_problem *problem, size_t limit, slm_fits *fits, slm_ctx *ctx)
{
    /* Only the start of the pool is needed, unless some of it is dependent. */
    SLM_SCOPED(slm_factor, factor, slm_factor_free);
    size_t all = problem->pool->nodes;
    for (size_t count = slm_min(slm_next_size(limit), all);; count = slm_min(2 * count, all)) {
        slm_layer start = slm_layer_view(problem->pool, 0, count);
        slm_problem part = *problem;
        part.pool = &start;
        SLM_TRY(slm_factor_of(&part, SLM_BY_QR, &factor, ctx));
        SLM_TRY(slm_factor_extend(&factor, NULL, count, limit, ctx));
        if (factor.size == limit || count == all || slm_factor_exact(&factor, factor.size))
            return slm_fits_add_prefixes(fits, &factor, factor.size, ctx);
    }
}

static slimelm_status fit(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    return slm_fit_grown(problem, grow, SIZE_MAX, model, ctx);
}

const slm_method slm_method_em_elm = {
    .name = "em-elm",
    .family = "growing",
    .summary = "Adds random nodes, keeping the least-squares fit exact",
    .tasks = SLM_CLASSIFIES | SLM_REGRESSES,
    .options = {SLM_STEPWISE_OPTIONS},
    .selects = true,
    .defaults = {SLM_STEPWISE_DEFAULTS(2)},
    .fit = fit,
};
