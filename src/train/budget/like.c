#include "train/budget/like.h"

slimelm_status slm_forget_categories_like(const slimelm_options *options, slm_encoder *encoder,
                                          slm_ctx *ctx)
{
    SLM_SCOPED(slm_interface, earlier, slm_interface_free);
    if (!options->like)
        return SLIMELM_OK;
    SLM_TRY(slm_interface_load(options->like, &earlier, ctx));
    return slm_forget_new_categories(&earlier, encoder, ctx);
}

slimelm_status slm_keep_interface(const slimelm_options *options, slimelm_model *model,
                                  slm_ctx *ctx)
{
    SLM_SCOPED(slm_interface, earlier, slm_interface_free);
    if (!options->like)
        return SLIMELM_OK;
    SLM_TRY(slm_interface_load(options->like, &earlier, ctx));
    if (!SLM_GIVEN(options, precision) && !model->budget)
        model->precision = earlier.precision;
    return slm_model_keep_interface(model, &earlier, ctx);
}

slimelm_status slm_train_like(slm_trainer *train, const slm_method *method,
                              const slimelm_table *table, const slm_roles *roles, slm_rows rows,
                              const slimelm_options *options, slimelm_model **out, slm_ctx *ctx)
{
    SLM_ARENA(arena);
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    slm_roles narrow = *roles;
    SLM_SCOPED(slm_interface, earlier, slm_interface_free);
    SLM_TRY(slm_interface_load(options->like, &earlier, ctx));
    SLM_TRY(slm_interface_narrow(&earlier, table, &arena, &narrow, ctx));
    SLM_TRY(train(method, table, &narrow, rows, options, &model, ctx));
    SLM_TRY(slm_keep_interface(options, model, ctx));
    *out = model;
    model = NULL;
    return SLIMELM_OK;
}
