/* The steps that serve every method, on encoded rows: draw, fit, tidy. */
#include "train/train.h"

#include "fit/methods/least_squares/least_squares.h"
#include "fit/recipe/recipe.h"
#include "fit/scores/spread.h"

#include <stdio.h>

slimelm_status slm_configure(const slm_method *method, const slimelm_options *options,
                             slm_task task, size_t rows, slimelm_options *out, slm_ctx *ctx)
{
    slm_spec spec = {.given = options};
    (void)method;
    SLM_TRY(slm_spec_settle(&spec, task, rows, &spec, ctx));
    *out = spec.options;
    return SLIMELM_OK;
}

slimelm_status slm_choose_method(const slimelm_options *options, const slm_method **out,
                                 slm_ctx *ctx)
{
    slm_spec spec;
    SLM_TRY(slm_spec_create(options, SLM_TO_TRAIN, &spec, ctx));
    *out = spec.method;
    return SLIMELM_OK;
}

bool slm_is_updatable(const slm_method *method, const slimelm_options *options)
{
    return method->least_squares && (options->updatable || method->least_squares->online);
}

slimelm_status slm_finish_model(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    const slm_method *method = problem->method;
    const slm_data *data = problem->data;
    snprintf(model->method, sizeof model->method, "%s", method->name);
    if (!slm_model_is_sound(model))
        return slm_fail(ctx, SLIMELM_ENUMERIC,
                        "%s gave weights that are not finite; try scaled inputs or another method",
                        method->name);
    SLM_TRY(slm_model_drop_unused_nodes(model, ctx));
    if (!method->own_recipe) {
        if (problem->options->refine)
            SLM_TRY(slm_refine_model(problem, model, ctx));
        SLM_TRY(slm_rank_inputs(model, data, ctx));
    }
    SLM_TRY(slm_model_drop_unused_features(model, ctx));
    if (!method->selects)
        model->kept = NULL;
    model->validation.nodes = model->layer.nodes;
    model->validation.numbers = slm_model_numbers(model);
    return slm_set_interval_floors(model, data, ctx);
}

slimelm_status slm_train_encoded(slm_problem problem, slimelm_model *model, slm_ctx *ctx)
{
    SLM_SCOPED(slm_data, narrowed, slm_data_free);
    if (problem.options->select_inputs && !problem.method->own_recipe) {
        SLM_TRY(slm_select_inputs(&problem, model, &narrowed, ctx));
        problem.data = &narrowed;
    }
    model->rows = problem.data->rows;
    SLM_TRY(slm_fit(&problem, model, ctx));
    return slm_finish_model(&problem, model, ctx);
}

void slm_note_if_constant(const slimelm_model *model, slm_ctx *ctx)
{
    if (model->layer.nodes == 0 && model->encoder.task != SLM_TASK_ANOMALY)
        slm_note(ctx,
                 "no node was kept: the model is an intercept only, and gives the same %s for "
                 "every row",
                 model->encoder.task == SLM_TASK_REGRESSION ? "value" : "probabilities");
}
