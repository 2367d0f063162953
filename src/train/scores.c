#include "train/scores.h"

#include "base/linalg/blas.h"
#include "base/text.h"
#include "data/recordings/files.h"
#include "data/recordings/folders.h"
#include "data/recordings/intervals.h"
#include "data/recordings/lines.h"
#include "data/split/ties.h"
#include "fit/budget.h"
#include "fit/fitter.h"
#include "fit/kept_scales.h"
#include "fit/scores/held_out.h"
#include "fit/scores/spread.h"

#include <slimelm/evaluate.h>
#include <slimelm/window.h>
#include <string.h>

enum { PARTS = 5 }; /* as `cv` has by default */

static slimelm_status split_rows(const slm_training *t, slm_rows rows, slm_split *out, slm_ctx *ctx)
{
    slm_split_plan plan = {.parts = PARTS, .seed = t->spec->options.seed};
    return slm_split_rows(t->table, t->roles, rows, plan, out, ctx);
}

/* A method's own held-out scores may come from other models than the one that it returns, or hold
 * few rows of a rare class. So the whole training is cross-validated. */
static slimelm_status predict_held_out(const slm_training *t, slm_rows rows, slm_outcomes *out,
                                       slm_ctx *ctx)
{
    SLM_SCOPED(slm_split, split, slm_split_free);
    SLM_TRY(split_rows(t, rows, &split, ctx));
    return split.count ? slm_predict_folds(t, &split, rows, out, ctx) : SLIMELM_OK;
}

/* Sets `scored` if the model's stated score is now that of the folds. */
static slimelm_status train_and_settle(const slm_training *t, slm_rows rows, slimelm_model **out,
                                       bool *scored, slm_ctx *ctx)
{
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    SLM_SCOPED(slm_outcomes, held, slm_outcomes_free);
    const slimelm_options *options = &t->spec->options;
    slm_problem problem = slm_problem_of(t->spec->method, options, NULL);
    slm_examples examples = {.table = t->table, .roles = t->roles, .rows = rows};
    problem.examples = &examples;
    if ((options->background || SLM_GIVEN(options, false_per_hour)) && !t->roles->background)
        return slm_fail(ctx, SLIMELM_EINVAL, "--%s",
                        options->background
                            ? "background needs a row for each sample, its class, and a --window"
                            : "false-per-hour is for events; give --background too");
    const slm_side_fitter *side;
    bool settles = false;
    for (size_t k = 0; (side = slm_side_stage(&problem, k)); k++) {
        settles |= side->settle != NULL;
        if (side->check)
            SLM_TRY(side->check(options, t->roles, ctx));
    }
    SLM_TRY(slm_train_rows(t, rows, &model, ctx));
    if (settles)
        SLM_TRY(predict_held_out(t, rows, &held, ctx));
    for (size_t k = 0; (side = slm_side_stage(&problem, k)); k++)
        if (side->settle)
            SLM_TRY(side->settle(options, &examples, &held, model, ctx));
    if ((*scored = held.rows > 0))
        SLM_TRY(slm_model_state_scores(model, &held, ctx));
    *out = model;
    model = NULL;
    return SLIMELM_OK;
}

slimelm_status slm_train_deciding(const slm_training *t, slm_rows rows, slimelm_model **out,
                                  slm_ctx *ctx)
{
    return train_and_settle(t, rows, out, &(bool){false}, ctx);
}

static slimelm_status set_source(slimelm_model *model, slm_scored_on on, const char *name,
                                 slm_ctx *ctx)
{
    model->scoring.on = on;
    model->scoring.name = name ? slm_strdup(&model->memory, name) : NULL;
    return name && !model->scoring.name ? slm_no_memory(ctx) : SLIMELM_OK;
}

static slimelm_status refit_intervals(const slm_training *t, slimelm_model *model, slm_outcomes *o,
                                      slm_ctx *ctx)
{
    for (size_t i = 0; i < o->rows * o->targets; i++) {
        const slm_target *target = &model->encoder.targets[i % o->targets];
        o->truth[i] = (o->truth[i] - target->offset) / target->scale;
        o->predicted[i] = (o->predicted[i] - target->offset) / target->scale;
    }
    SLM_SCOPED(slm_data, held, slm_data_free);
    held = (slm_data){.rows = o->rows, .outputs = o->targets, .t = o->truth, .weight = o->weight};
    SLM_TRY(
        slm_mark_origins(t->table, t->roles, (slm_rows){o->index, 0, o->rows}, NULL, &held, ctx));
    return slm_fit_intervals(model, &held, o->predicted, ctx);
}

/* Whether the method took no notice of groups and times: one that keeps only sums cannot, and a
 * Bayesian one holds out no rows. */
static bool needs_folds(const slm_training *t, const slimelm_model *model)
{
    slm_task task = t->roles->task;
    return (task == SLM_TASK_CLASSIFICATION || task == SLM_TASK_REGRESSION) &&
           (!model->validated || t->spec->keeps_sums);
}

/* The splitter falls back on blocks where groups or times leave nothing to test. That serves to
 * choose a model, but says nothing of a new group or a later row. */
static bool can_be_scored(const slm_training *t, const slm_split *split, slm_ctx *ctx)
{
    const slm_roles *roles = t->roles;
    if (roles->group != SLM_NO_COLUMN && !slm_split_keeps_groups(split)) {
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

static slimelm_status record_split(const slm_training *t, bool scored, slimelm_model *model,
                                   slm_ctx *ctx)
{
    const slm_roles *roles = t->roles;
    if (!slm_rows_are_tied(roles) && !slm_model_front(model))
        return set_source(model, SLM_SCORED_ON_ROWS, NULL, ctx);
    SLM_SCOPED(slm_split, split, slm_split_free);
    SLM_SCOPED(slm_outcomes, outcomes, slm_outcomes_free);
    SLM_TRY(split_rows(t, roles->rows, &split, ctx));
    if (!scored && needs_folds(t, model) && split.count) {
        slimelm_status status = slm_predict_folds(t, &split, roles->rows, &outcomes, ctx);
        if (status == SLIMELM_ELIMIT && slm_has_budget(&t->spec->options)) {
            slm_note(ctx, "the budget is so tight that a fold's own model would not fit, so no "
                          "score is stated; --validate gives one");
            slm_model_state_no_score(model);
            return SLIMELM_OK;
        }
        SLM_TRY(status);
        SLM_TRY(slm_model_state_scores(model, &outcomes, ctx));
        if (roles->task == SLM_TASK_REGRESSION)
            SLM_TRY(refit_intervals(t, model, &outcomes, ctx));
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
    SLM_FOR_STAGES(stage, model)
        if (stage->restate)
            SLM_TRY(stage->restate(model, table, &outcomes, ctx));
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
    if (slm_model_front(model))
        SLM_TRY(slimelm_table_windows(model, table, ctx->call->options, &windows, ctx->err));
    return score_table(model, windows ? windows : table, ctx);
}

static bool is_trained_on(const slimelm_table *table, const char *path)
{
    const char *name = slm_table_name(table);
    for (size_t i = 0, last = SIZE_MAX; i < slimelm_table_rows(table); i++) {
        size_t file = slm_file_of_row(table, i, &name);
        if (file != last && strcmp(name, path) == 0)
            return true;
        last = file;
    }
    return false;
}

/* Intervals that name no recording are those of the one that is trained on. */
static slimelm_status require_named_intervals(const char *labels, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_interval_file file;
    SLM_TRY(slm_read_intervals(labels, &scratch, &file, ctx));
    if (file.intervals->recording)
        return SLIMELM_OK;
    return slm_fail(ctx, SLIMELM_EDATA,
                    "with --validate, %s must say which recording each interval is in; add a "
                    "column with the files' names",
                    labels);
}

/* Files that have no column for the class take it as the training files did. */
static slimelm_status read_validation_files(const slimelm_table *trained, const char *target,
                                            const slimelm_options *given, slimelm_table **out,
                                            slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const char **paths;
    size_t count;
    SLM_TRY(slm_split_paths(given->validate, &scratch, &paths, &count, ctx));
    SLM_TRY(slm_open_folders((const char *const **)&paths, &count, &scratch, ctx));
    for (size_t k = 0; trained && k < count; k++)
        if (is_trained_on(trained, paths[k]))
            return slm_fail(ctx, SLIMELM_EINVAL,
                            "--validate needs other rows than those trained on");
    slm_ctx quiet = *ctx;
    quiet.quiet = true; /* the reader's notes are given once */
    bool labelled = target && slm_reading_gives_classes(given);
    if (labelled && strcmp(paths[0], "-") != 0) {
        SLM_SCOPED(slimelm_table *, first, slm_table_release);
        SLM_TRY(slm_read_unlabelled(paths[0], &first, &quiet));
        labelled = slm_column_find(first, target) == SLM_NO_COLUMN;
    }
    if (labelled && given->labels)
        SLM_TRY(require_named_intervals(given->labels, &quiet));
    slimelm_options reading = *given;
    if (trained && slm_table_windows(trained))
        reading.trained_columns = &slm_table_windows(trained)->source;
    if (!labelled || strcmp(paths[0], "-") == 0) {
        reading.label_from = -1;
        reading.name_pattern = reading.labels = NULL;
        SLM_GIVEN(&reading, label_from) = SLM_GIVEN(&reading, name_pattern) =
            SLM_GIVEN(&reading, labels) = false;
    }
    const slimelm_options *own = ctx->call->options;
    ctx->call->options = &reading;
    slimelm_status status = slm_read_samples_or_lines(paths, count, target, NULL, out, ctx);
    ctx->call->options = own;
    return status;
}

/* `separate` is the table of --validate, or NULL. */
static slimelm_status train_and_state(const slm_training *t, const slimelm_table *separate,
                                      slimelm_model **out, slm_ctx *ctx)
{
    bool scored;
    SLM_TRY(train_and_settle(t, t->roles->rows, out, &scored, ctx));
    slm_ctx splitting = *ctx;
    splitting.quiet |= separate != NULL; /* its notes are about a score that will be replaced */
    SLM_TRY(record_split(t, scored, *out, &splitting));
    return separate ? score_file(*out, separate, ctx) : SLIMELM_OK;
}

static slimelm_status check_kept_scales(slm_training t, const slimelm_table *separate,
                                        const slimelm_model *model, slm_ctx *ctx)
{
    SLM_SCOPED(slimelm_model *, rival, slm_model_release);
    slm_misfit misfit;
    slm_ctx quiet = *ctx;
    SLM_TRY(slm_find_misfit(model, t.table, t.roles, &misfit, ctx));
    if (!misfit.channel)
        return SLIMELM_OK;
    quiet.quiet = t.frees_scales = true;
    SLM_TRY(train_and_state(&t, separate, &rival, &quiet));
    return slm_judge_misfit(misfit, model, rival, ctx);
}

slimelm_status slm_train_and_score(const slm_training *t, slimelm_model **out, slm_ctx *ctx)
{
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    SLM_SCOPED(slimelm_table *, separate, slm_table_release);
    const char *target =
        t->roles->target_count ? slm_column_name(t->table, t->roles->targets[0]) : NULL;
    if (t->spec->options.validate) /* first, so that a wrong name costs no training */
        SLM_TRY(read_validation_files(t->table, target, t->spec->given, &separate, ctx));
    SLM_TRY(train_and_state(t, separate, &model, ctx));
    SLM_TRY(check_kept_scales(*t, separate, model, ctx));
    *out = model;
    model = NULL;
    return SLIMELM_OK;
}

slimelm_status slm_score_validation_file(slimelm_model *model, slm_ctx *ctx)
{
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    if (!ctx->call->options->validate)
        return set_source(model, SLM_SCORED_ON_ROWS, NULL, ctx);
    SLM_TRY(read_validation_files(NULL, NULL, ctx->call->options, &table, ctx));
    return score_table(model, table, ctx);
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
    SLM_TRY(slm_model_copy(model, &copy, ctx));
    SLM_TRY(score_table(copy, table, ctx));
    *out = copy;
    copy = NULL;
    return SLIMELM_OK;
}
