/* The one driver that serves every method: encode, draw, fit, tidy. */
#include "train/train.h"

#include "encode/roles.h"
#include "linalg/blas.h"
#include "nodes/draw.h"
#include "train/budget/budget.h"
#include "train/online/accumulator.h"
#include "train/recipe/recipe.h"

#include <slimelm/train.h>
#include <stdio.h>

slimelm_status slm_configure(const slm_method *method, const slimelm_options *options,
                             slm_task task, size_t rows, slimelm_options *out, slm_ctx *ctx)
{
    if (!(method->tasks & 1U << task))
        return slm_fail(ctx, SLIMELM_EINVAL, "%s cannot do %s", method->name, slm_task_names[task]);
    if (options->class_weight && task != SLM_TASK_CLASSIFICATION)
        return slm_fail(ctx, SLIMELM_EINVAL, "--class-weight is for classification only");
    *out = *options;
    out->updatable = slm_is_updatable(method, options);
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
            SLM_TRY(slm_refine_model(model, data, options, ctx));
        SLM_TRY(slm_rank_inputs(model, data, ctx));
    }
    SLM_TRY(slm_model_drop_unused_features(model, ctx));
    if (!method->selects)
        model->kept = NULL;
    model->validation.nodes = model->layer.nodes;
    model->validation.numbers = slm_model_numbers(model);
    return SLIMELM_OK;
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

slimelm_status slm_train_data(const slm_method *method, const slm_data *data,
                              const slimelm_options *options, slimelm_model *model, slm_ctx *ctx)
{
    bool budgeted = SLM_GIVEN(options, max_bytes) || SLM_GIVEN(options, precision);
    SLM_TRY((budgeted ? slm_train_within_budget : slm_train_encoded)(method, data, options, model,
                                                                     ctx));
    slm_note_if_constant(model, ctx);
    return SLIMELM_OK;
}

static slimelm_status train_updatable(const slimelm_table *table, const slm_roles *roles,
                                      slm_rows rows, const slimelm_options *options,
                                      slimelm_model **out, slm_ctx *ctx)
{
    SLM_SCOPED(slimelm_accumulator *, first, slm_accumulator_release);
    SLM_SCOPED(slimelm_accumulator *, second, slm_accumulator_release);
    SLM_TRY(slm_accumulator_start(table, roles, options, &first, ctx));
    SLM_TRY(slm_accumulator_add(first, table, rows, ctx));
    SLM_TRY(slm_accumulator_second(first, table, rows, 0, &second, ctx));
    if (!slm_table_is_plain(table))
        SLM_TRY(slm_accumulator_check_classes(second, ctx));
    SLM_TRY(slm_accumulator_add(second, table, rows, ctx));
    return slm_accumulator_model(second, out, ctx);
}

void slm_note_if_constant(const slimelm_model *model, slm_ctx *ctx)
{
    if (model->layer.nodes == 0)
        slm_note(ctx,
                 "no node was kept: the model is an intercept only, and gives the same %s for "
                 "every row",
                 model->encoder.task == SLM_TASK_CLASSIFICATION ? "probabilities" : "value");
}

slimelm_status slm_train_rows(const slimelm_table *table, const slm_roles *roles, slm_rows rows,
                              const slimelm_options *given, slimelm_model **out, slm_ctx *ctx)
{
    const slm_method *method;
    slimelm_options options;
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    SLM_SCOPED(slm_data, data, slm_data_free);
    SLM_TRY(slm_choose_method(given, &method, ctx));
    if (slm_is_updatable(method, given))
        return train_updatable(table, roles, rows, given, out, ctx);
    SLM_TRY(slm_configure(method, given, roles->task, rows.count, &options, ctx));
    SLM_TRY(slm_model_create(&model, ctx));
    SLM_TRY(slm_encoder_fit(table, roles, rows, options.scale, !options.no_intercept,
                            &model->encoder, ctx));
    SLM_TRY(slm_encode(&model->encoder, table, rows, roles->weights, &data, ctx));
    if (options.class_weight)
        SLM_TRY(slm_balance_classes(&data, ctx));
    SLM_TRY(slm_train_data(method, &data, &options, model, ctx));
    *out = model;
    model = NULL;
    return SLIMELM_OK;
}

slimelm_status slimelm_train(const slimelm_table *table, const slimelm_options *options,
                             slimelm_model **out, slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (out)
        *out = NULL;
    if (!table || !out)
        return slm_fail(ctx, SLIMELM_EINVAL, "the table and the output must not be NULL");
    SLM_HOLD_BLAS();
    const slm_method *method;
    SLM_SCOPED(slm_roles, roles, slm_roles_free);
    SLM_TRY(slm_choose_method(ctx->call->options, &method, ctx));
    SLM_TRY((slm_is_updatable(method, ctx->call->options)
                 ? slm_assign_first_roles
                 : slm_assign_roles)(table, ctx->call->options, &roles, ctx));
    return slm_train_rows(table, &roles, roles.rows, ctx->call->options, out, ctx);
}
