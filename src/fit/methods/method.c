#include "fit/methods/method.h"

slm_problem slm_problem_of(const slm_method *method, const slimelm_options *options,
                           const slm_data *data)
{
    return (slm_problem){.method = method,
                         .options = options,
                         .data = data,
                         .plan = slm_pool_plan_of(options),
                         .keep = SLM_GIVEN(options, keep) ? options->keep : SLM_ANY_SIZE,
                         .lambda = options->lambda,
                         .precision = options->precision};
}

slimelm_status slm_fit(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    SLM_SCOPED(slm_layer, pool, slm_layer_free);
    slm_problem drawn = *problem;
    if (!problem->method->own_pool) {
        SLM_TRY(slm_draw_pool(problem->data, problem->plan, &pool, ctx));
        drawn.pool = &pool;
    }
    return problem->method->fit(&drawn, model, ctx);
}
