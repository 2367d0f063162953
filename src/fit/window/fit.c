#include "fit/window/fit.h"

#include "fit/window/linear.h"
#include "model/predict.h"
#include "stage/window/stage.h"

/* The roles of a table of `count` features, from column `first` on, that was made of `rows`. */
static slimelm_status roles_of_features(slm_rows rows, size_t first, size_t count, slm_arena *arena,
                                        slm_roles *roles, slm_ctx *ctx)
{
    roles->rows = (slm_rows){.count = rows.count};
    roles->input_count = count;
    SLM_NEW(ctx, arena, roles->inputs, count);
    SLM_NEW(ctx, arena, roles->kinds, count);
    for (size_t f = 0; f < count; f++) {
        roles->inputs[f] = first + f;
        roles->kinds[f] = SLM_INPUT_NUMBER;
    }
    if (!roles->origin)
        return SLIMELM_OK;
    slm_origin *origin;
    SLM_NEW(ctx, arena, origin, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        origin[i] = roles->origin[slm_row(rows, i)];
    roles->origin = origin;
    return SLIMELM_OK;
}

static slimelm_status train_on(const slm_window_fit *fit, const slm_ranking *ranking, size_t count,
                               slm_rows rows, slimelm_model **out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    SLM_SCOPED(slm_window, window, slm_window_free);
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    SLM_TRY(slm_ranking_window(fit->search, ranking, count, &window, ctx));
    SLM_TRY(slm_window_table(&window, NULL, fit->table, rows, &table, ctx));
    slm_roles roles = *fit->roles;
    size_t first = slm_table_columns(fit->table);
    SLM_TRY(roles_of_features(rows, first, window.feature_count, &scratch, &roles, ctx));
    slm_window_linear linear =
        slm_window_linear_method(fit->method, fit->search, window.feature_count, first);
    SLM_TRY(fit->train(fit->linear ? &linear.method : fit->method, table, &roles, roles.rows,
                       fit->options, &model, ctx));
    SLM_TRY(slm_model_set_window(model, &window, first, ctx));
    *out = model;
    model = NULL;
    return SLIMELM_OK;
}

slimelm_status slm_fit_on_features(const slm_window_fit *fit, size_t count, slimelm_model **out,
                                   slm_ctx *ctx)
{
    return train_on(fit, slm_final_ranking(fit->search), count, fit->rows, out, ctx);
}

static slimelm_status table_rows(const slm_window_search *s, slm_rows examples, slm_arena *arena,
                                 slm_rows *out, slm_ctx *ctx)
{
    size_t *index;
    SLM_NEW(ctx, arena, index, examples.count);
    for (size_t i = 0; i < examples.count; i++)
        index[i] = slm_row(s->rows, slm_row(examples, i));
    *out = (slm_rows){index, 0, examples.count};
    return SLIMELM_OK;
}

slimelm_status slm_fit_on_folds(const slm_window_fit *fit, size_t count, size_t enough,
                                slm_data *held, double *scores, slm_ctx *ctx)
{
    const slm_window_search *s = fit->search;
    slm_ctx quiet = *ctx;
    quiet.quiet = true;
    *held = s->held;
    held->x = NULL;
    held->rows = 0;
    for (size_t f = 0; f < s->fold_count && held->rows < enough && s->folds[f].ranking.count; f++) {
        SLM_ARENA(scratch);
        SLM_SCOPED(slimelm_model *, model, slm_model_release);
        slm_rows train, test;
        SLM_TRY(slm_progress(ctx, "validating", (double)f / (double)s->fold_count));
        SLM_TRY(table_rows(s, s->folds[f].train, &scratch, &train, ctx));
        SLM_TRY(table_rows(s, s->folds[f].test, &scratch, &test, ctx));
        SLM_TRY(train_on(fit, &s->folds[f].ranking, count, train, &model, &quiet));
        SLM_TRY(
            slm_predict_rows(model, fit->table, test, scores + held->rows * held->outputs, &quiet));
        held->rows += test.count;
    }
    for (size_t k = 0; k < held->rows * held->outputs; k++) {
        const slm_target *target = &s->encoder.targets[held->classes ? 0 : k % held->outputs];
        scores[k] = held->classes ? log(fmax(scores[k], 1e-30))
                                  : (scores[k] - target->offset) / target->scale;
    }
    return SLIMELM_OK;
}
