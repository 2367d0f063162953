/* The steps that serve every method, on encoded rows: draw, fit, tidy. */
#include "train/train.h"

#include "fit/recipe/recipe.h"
#include "fit/scores/spread.h"
#include "stage/nodes/draw.h"

#include <stdio.h>

slimelm_status slm_configure(const slm_method *method, const slimelm_options *options,
                             slm_task task, size_t rows, slimelm_options *out, slm_ctx *ctx)
{
    if (!(method->tasks & 1U << task))
        return slm_fail(ctx, SLIMELM_EINVAL, "%s cannot do %s", method->name, slm_task_names[task]);
    if (options->class_weight && task != SLM_TASK_CLASSIFICATION)
        return slm_fail(ctx, SLIMELM_EINVAL, "--class-weight is for classification only");
    *out = *options;
    out->updatable |= slm_is_updatable(method, options);
    out->task = task;
    if (method->set_defaults)
        method->set_defaults(out, rows);
    return method->check ? method->check(out, rows, ctx) : SLIMELM_OK;
}

slimelm_status slm_finish_model(const slm_method *method, const slm_data *data,
                                const slimelm_options *options, slimelm_model *model, slm_ctx *ctx)
{
    snprintf(model->method, sizeof model->method, "%s", method->name);
    if (!slm_model_is_sound(model))
        return slm_fail(ctx, SLIMELM_ENUMERIC,
                        "%s gave weights that are not finite; try scaled inputs or another method",
                        method->name);
    SLM_TRY(slm_model_drop_unused_nodes(model, ctx));
    if (!method->own_recipe) {
        if (options->refine)
            SLM_TRY(slm_refine_model(method, data, options, model, ctx));
        SLM_TRY(slm_rank_inputs(model, data, ctx));
    }
    SLM_TRY(slm_model_drop_unused_features(model, ctx));
    if (!method->selects)
        model->kept = NULL;
    model->validation.nodes = model->layer.nodes;
    model->validation.numbers = slm_model_numbers(model);
    return slm_set_interval_floors(model, data, ctx);
}

slimelm_status slm_train_encoded(const slm_method *method, const slm_data *data,
                                 const slimelm_options *options, slimelm_model *model, slm_ctx *ctx)
{
    SLM_SCOPED(slm_data, narrowed, slm_data_free);
    if (options->select_inputs && !method->own_recipe) {
        SLM_TRY(slm_select_inputs(method, data, options, model, &narrowed, ctx));
        data = &narrowed;
    }
    SLM_SCOPED(slm_layer, pool, slm_layer_free);
    slm_problem problem = {data, options, method->own_pool ? NULL : &pool, method};
    if (!method->own_pool)
        SLM_TRY(slm_draw_pool(data, options, &pool, ctx));
    model->rows = data->rows;
    SLM_TRY(method->fit(&problem, model, ctx));
    return slm_finish_model(method, data, options, model, ctx);
}

void slm_note_if_constant(const slimelm_model *model, slm_ctx *ctx)
{
    if (model->layer.nodes == 0 && model->encoder.task != SLM_TASK_ANOMALY)
        slm_note(ctx,
                 "no node was kept: the model is an intercept only, and gives the same %s for "
                 "every row",
                 model->encoder.task == SLM_TASK_REGRESSION ? "value" : "probabilities");
}
