#include "train/train_table.h"

#include "base/linalg/blas.h"
#include "data/roles/roles.h"
#include "data/split/ties.h"
#include "fit/window/roles.h"
#include "fit/window/window.h"
#include "stage/encode/origins.h"
#include "stage/interval/doubt.h"
#include "train/budget/choose.h"
#include "train/budget/like.h"
#include "train/learning.h"
#include "train/online/updatable.h"
#include "train/scores.h"
#include "train/train_data.h"
#include "train/weights.h"

#include <slimelm/train.h>

static slimelm_status train_by(const slm_method *method, const slimelm_table *table,
                               const slm_roles *roles, slm_rows rows, const slimelm_options *given,
                               slimelm_model **out, slm_ctx *ctx)
{
    slimelm_options options;
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    SLM_SCOPED(slm_data, data, slm_data_free);
    SLM_TRY(slm_configure(method, given, roles->task, rows.count, &options, ctx));
    SLM_TRY(slm_model_create(&model, ctx));
    slm_roles own = *roles;
    own.learnt_encoding = method->own_recipe && roles->task != SLM_TASK_ANOMALY;
    SLM_TRY(slm_encoder_fit(table, &own, rows, options.scale, !options.no_intercept,
                            &model->encoder, ctx));
    SLM_TRY(slm_forget_categories_like(&options, &model->encoder, ctx));
    SLM_TRY(slm_encode(&model->encoder, table, rows, roles->weights, &data, ctx));
    SLM_TRY(slm_mark_origins(table, roles, rows, &model->encoder, &data, ctx));
    double factor;
    SLM_TRY(slm_weight_factor(method, given, slm_total_weight(&data), data.rows, &factor, ctx));
    slm_scale_weights(&data, factor);
    if (options.class_weight)
        SLM_TRY(slm_balance_classes(&data, ctx));
    slimelm_options share = slm_leave_room_for_guard(&options);
    if (slm_is_updatable(method, given)) {
        slm_problem problem = slm_problem_of(method, &options, &data);
        model->rows = data.rows;
        SLM_TRY(slm_fit_updatable(&problem, &(slm_spec){.given = given}, table, roles, factor,
                                  model, ctx));
        SLM_SCOPED(slm_encoder, made_by, slm_encoder_free);
        SLM_TRY(slm_encoder_copy(&model->encoder, &made_by, ctx));
        SLM_TRY(slm_finish_model(&problem, model, ctx));
        SLM_TRY(slm_measure_missing_errors(model, &made_by, &data, ctx));
        slm_note_if_constant(model, ctx);
    } else {
        SLM_TRY(slm_train_data(method, &data, &share, model, ctx));
        SLM_TRY(slm_add_guard_and_learner(table, rows, &data, &options, model, ctx));
    }
    *out = model;
    model = NULL;
    return SLIMELM_OK;
}

static slimelm_status train_once(const slimelm_table *table, const slm_roles *roles, slm_rows rows,
                                 const slimelm_options *given, slimelm_model **out, slm_ctx *ctx)
{
    const slm_method *method;
    SLM_TRY(slm_choose_method(given, &method, ctx));
    if (slm_table_windows(table))
        return slm_train_windows(train_by, method, table, roles, rows, given, out, ctx);
    if (given->like)
        return slm_train_like(train_by, method, table, roles, rows, given, out, ctx);
    return train_by(method, table, roles, rows, given, out, ctx);
}

slimelm_status slm_train_rows(const slimelm_table *table, const slm_roles *roles, slm_rows rows,
                              const slimelm_options *given, slimelm_model **out, slm_ctx *ctx)
{
    return slm_train_choosing_precision(train_once, table, roles, rows, given, out, ctx);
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
    if (slm_has_windows(table, ctx->call->options))
        SLM_TRY(slm_assign_window_roles(&table, ctx->call->options, &roles, ctx));
    else
        SLM_TRY((slm_is_updatable(method, ctx->call->options)
                     ? slm_assign_first_roles
                     : slm_assign_roles)(table, ctx->call->options, &roles, ctx));
    if (!slm_table_windows(table))
        SLM_TRY(slm_obey_ties(table, ctx->call->options, &roles, ctx));
    slm_training training = {table, &roles, ctx->call->options, slm_train_rows};
    return slm_train_and_score(&training, out, ctx);
}
