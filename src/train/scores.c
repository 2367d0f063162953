#include "train/scores.h"

#include "base/linalg/blas.h"
#include "base/text.h"
#include "data/split/ties.h"
#include "fit/decision/decision.h"
#include "fit/scores/held_out.h"
#include "fit/scores/spread.h"
#include "stage/decision/decision.h"
#include "train/online/accumulator.h"
#include "train/train.h"

#include <slimelm/evaluate.h>
#include <slimelm/window.h>
#include <string.h>

enum { PARTS = 5 }; /* as `cv` has by default */

static slimelm_status split_rows(const slm_training *t, slm_rows rows, slm_split *out, slm_ctx *ctx)
{
    slm_split_plan plan = {.parts = PARTS, .seed = t->options->seed};
    return slm_split_rows(t->table, t->roles, rows, plan, out, ctx);
}

/* A method's own held-out scores may come from other models than the one that it returns, or hold
 * few rows of a rare class. So the whole training is cross-validated. */
static slimelm_status add_rule(const slm_training *t, slm_rows rows, slm_rule_request *rule,
                               slimelm_model *model, slm_ctx *ctx)
{
    SLM_SCOPED(slm_split, split, slm_split_free);
    SLM_SCOPED(slm_outcomes, outcomes, slm_outcomes_free);
    SLM_TRY(split_rows(t, rows, &split, ctx));
    if (!split.count && t->options->recall)
        return slm_fail(ctx, SLIMELM_EDATA, "%s has too few rows to hold any out for --recall",
                        slm_table_name(t->table));
    if (split.count) {
        SLM_TRY(slm_predict_folds(t, &split, rows, &outcomes, ctx));
        SLM_TRY(slm_meet_recalls(rule, &outcomes, t->roles->classes, ctx));
        outcomes.decision = rule->factor;
        SLM_TRY(slm_model_state_scores(model, &outcomes, ctx));
    }
    return slm_model_set_decision(model, rule->factor, ctx);
}

slimelm_status slm_train_deciding(const slm_training *t, slm_rows rows, slimelm_model **out,
                                  slm_ctx *ctx)
{
    if (!slm_wants_rule(t->options))
        return t->train(t->table, t->roles, rows, t->options, out, ctx);
    SLM_ARENA(scratch);
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    const slm_method *method;
    slm_rule_request rule;
    SLM_TRY(slm_choose_method(t->options, &method, ctx));
    if (slm_is_updatable(method, t->options))
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "an updatable model keeps sums, not rows, so it cannot use --recall or "
                        "--cost");
    SLM_TRY(slm_read_rule(t->options, t->roles, &scratch, &rule, ctx));
    SLM_TRY(t->train(t->table, t->roles, rows, t->options, &model, ctx));
    SLM_TRY(add_rule(t, rows, &rule, model, ctx));
    *out = model;
    model = NULL;
    return SLIMELM_OK;
}

static slimelm_status set_source(slimelm_model *model, slm_scored_on on, const char *name,
                                 slm_ctx *ctx)
{
    model->scoring.on = on;
    model->scoring.name = name ? slm_strdup(&model->memory, name) : NULL;
    return name && !model->scoring.name ? slm_no_memory(ctx) : SLIMELM_OK;
}

static slimelm_status refit_intervals(slimelm_model *model, slm_outcomes *o, slm_ctx *ctx)
{
    double *floors = model->intervals.floor;
    for (size_t i = 0; i < o->rows * o->targets; i++) {
        const slm_target *target = &model->encoder.targets[i % o->targets];
        o->truth[i] = (o->truth[i] - target->offset) / target->scale;
        o->predicted[i] = (o->predicted[i] - target->offset) / target->scale;
    }
    slm_data held = {.rows = o->rows, .outputs = o->targets, .t = o->truth, .weight = o->weight};
    SLM_TRY(slm_fit_intervals(model, &held, o->predicted, ctx));
    model->intervals.floor = floors;
    return SLIMELM_OK;
}

/* Whether the method took no notice of groups and times: one that keeps only sums cannot, and a
 * Bayesian one holds out no rows. */
static slimelm_status needs_folds(const slm_training *t, const slimelm_model *model, bool *out,
                                  slm_ctx *ctx)
{
    const slm_method *method;
    SLM_TRY(slm_choose_method(t->options, &method, ctx));
    slm_task task = t->roles->task;
    *out = (task == SLM_TASK_CLASSIFICATION || task == SLM_TASK_REGRESSION) &&
           (!model->validated || slm_is_updatable(method, t->options));
    return SLIMELM_OK;
}

/* The splitter falls back on blocks where groups or times leave nothing to test. That serves to
 * choose a model, but says nothing of a new group or a later row. */
static bool can_be_scored(const slm_training *t, const slm_split *split, slm_ctx *ctx)
{
    const slm_roles *roles = t->roles;
    if (roles->group != SLM_NO_COLUMN && split->kind != SLM_SPLIT_GROUPS) {
        slm_note(
            ctx,
            "no group of '%.80s' can be held out, as there is only one%s, so no score is stated",
            slm_column_name(t->table, roles->group),
            roles->task == SLM_TASK_CLASSIFICATION ? " for each class" : "");
        return false;
    }
    if (roles->layout.kind == SLM_SPLIT_TIME && split->kind != SLM_SPLIT_TIME) {
        slm_note(
            ctx,
            "--time-order leaves no later row whose class came earlier, so no score is stated");
        return false;
    }
    return true;
}

static slimelm_status record_split(const slm_training *t, slimelm_model *model, slm_ctx *ctx)
{
    const slm_roles *roles = t->roles;
    if (!slm_rows_are_tied(roles) && !model->window)
        return set_source(model, SLM_SCORED_ON_ROWS, NULL, ctx);
    SLM_SCOPED(slm_split, split, slm_split_free);
    SLM_SCOPED(slm_outcomes, outcomes, slm_outcomes_free);
    bool restate;
    SLM_TRY(split_rows(t, roles->rows, &split, ctx));
    SLM_TRY(needs_folds(t, model, &restate, ctx));
    if (restate && split.count) {
        SLM_TRY(slm_predict_folds(t, &split, roles->rows, &outcomes, ctx));
        SLM_TRY(slm_model_state_scores(model, &outcomes, ctx));
        if (roles->task == SLM_TASK_REGRESSION)
            SLM_TRY(refit_intervals(model, &outcomes, ctx));
    }
    if (!can_be_scored(t, &split, ctx)) {
        slm_model_state_no_score(model);
        return SLIMELM_OK;
    }
    slm_scored_on on = slm_scored_by(roles, &split);
    return set_source(model, on,
                      on == SLM_SCORED_ON_GROUPS ? slm_column_name(t->table, roles->group) : NULL,
                      ctx);
}

static slimelm_status score_table(slimelm_model *model, const slimelm_table *table, slm_ctx *ctx)
{
    SLM_SCOPED(slm_outcomes, outcomes, slm_outcomes_free);
    SLM_TRY(slm_outcomes_of_table(model, table, 0, &outcomes, ctx));
    SLM_TRY(slm_model_state_scores(model, &outcomes, ctx));
    const char *name = slm_table_name(table);
    for (const char *c = name; *c; c++) /* the folder would tie the model to one machine */
        name = *c == '/' || *c == '\\' ? c + 1 : name;
    bool named = !slm_table_is_plain(table) && *name && slm_is_utf8(name);
    return set_source(model, SLM_SCORED_ON_TABLE, named ? name : NULL, ctx);
}

/* The same for a table as it was read, whose samples a model with a window must first cut up. */
static slimelm_status score_file(slimelm_model *model, const slimelm_table *table, slm_ctx *ctx)
{
    SLM_SCOPED(slimelm_table *, windows, slm_table_release);
    if (model->window)
        SLM_TRY(slimelm_table_windows(model, table, ctx->call->options, &windows, ctx->err));
    return score_table(model, windows ? windows : table, ctx);
}

static slimelm_status check_task(slm_task task, slm_ctx *ctx)
{
    if (task != SLM_TASK_ANOMALY)
        return SLIMELM_OK;
    return slm_fail(ctx, SLIMELM_EINVAL,
                    "an anomaly model states no score, so it cannot use --validate; see 'eval'");
}

slimelm_status slm_train_and_score(const slm_training *t, slimelm_model **out, slm_ctx *ctx)
{
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    SLM_SCOPED(slimelm_table *, separate, slm_table_release);
    const char *path = t->options->validate;
    if (path && !strcmp(path, slm_table_name(t->table)))
        return slm_fail(ctx, SLIMELM_EINVAL, "--validate needs other rows than those trained on");
    if (path) { /* first, so that a wrong name costs no training */
        SLM_TRY(check_task(t->roles->task, ctx));
        SLM_TRY(slm_table_read(path, &separate, ctx));
    }
    SLM_TRY(slm_train_deciding(t, t->roles->rows, &model, ctx));
    slm_ctx splitting = *ctx;
    splitting.quiet |= separate != NULL; /* its doubts are about a score that will be replaced */
    SLM_TRY(record_split(t, model, &splitting));
    if (separate)
        SLM_TRY(score_file(model, separate, ctx));
    *out = model;
    model = NULL;
    return SLIMELM_OK;
}

slimelm_status slm_score_validation_file(slimelm_model **model, slm_ctx *ctx)
{
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    SLM_SCOPED(slimelm_model *, owned, slm_model_release);
    owned = *model;
    *model = NULL;
    owned->scoring.on = SLM_SCORED_ON_ROWS;
    if (ctx->call->options->validate) {
        SLM_TRY(check_task(owned->encoder.task, ctx));
        SLM_TRY(slm_table_read(ctx->call->options->validate, &table, ctx));
        SLM_TRY(score_table(owned, table, ctx));
    }
    *model = owned;
    owned = NULL;
    return SLIMELM_OK;
}

slimelm_status slimelm_model_validate(const slimelm_model *model, const slimelm_table *table,
                                      const slimelm_options *options, slimelm_model **out,
                                      slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (out)
        *out = NULL;
    if (!model || !table || !out)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "the model, the table and the output must not be NULL");
    SLM_HOLD_BLAS();
    SLM_SCOPED(slimelm_model *, copy, slm_model_release);
    SLM_TRY(check_task(model->encoder.task, ctx));
    SLM_TRY(slm_model_copy(model, &copy, ctx));
    SLM_TRY(score_table(copy, table, ctx));
    *out = copy;
    copy = NULL;
    return SLIMELM_OK;
}
