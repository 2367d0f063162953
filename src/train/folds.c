#include "train/folds.h"

#include "data/roles/labels.h"
#include "fit/folds.h"
#include "stage/encode/data.h"

/* Above this, folds take turns and the threads work inside each, so that the memory is one fit's.
 */
enum { MOST_ROWS_SIDE_BY_SIDE = 10000 };

static slimelm_status check_count(const slimelm_table *table, const slm_roles *roles,
                                  const slimelm_options *options, const slm_split *split,
                                  slm_ctx *ctx)
{
    const char *name = slm_table_name(table);
    const char *unit = roles->group != SLM_NO_COLUMN                    ? "group"
                       : split->kind == SLM_SPLIT_GROUPS                ? "recording"
                       : split->kind == SLM_SPLIT_ROWS && split->origin ? "distinct row"
                                                                        : "row";
    size_t most = split->count, units = slm_max(most + (split->kind == SLM_SPLIT_TIME), 1);
    if (most < 2)
        return slm_fail(ctx, SLIMELM_EDATA, "%s has %zu %s%s, too few to cross-validate", name,
                        units, unit, units == 1 ? "" : "s");
    if (most < options->folds && SLM_GIVEN(options, folds))
        return slm_fail(ctx, SLIMELM_EINVAL, "%s has %zu %ss, so --folds can be at most %zu", name,
                        units, unit, most);
    if (most < options->folds)
        slm_note(ctx, "using %zu folds, since there are only %zu %ss", most, units, unit);
    return SLIMELM_OK;
}

/* Windows whose origins are given need only their classes. */
static slimelm_status describe_known(const slimelm_table *table, const slm_roles *roles,
                                     slm_rows rows, slm_data *out, slm_ctx *ctx)
{
    *out = (slm_data){.rows = rows.count};
    if (roles->task == SLM_TASK_CLASSIFICATION) {
        slm_levels levels;
        SLM_TRY(slm_column_levels(table, roles->targets[0], rows, &out->memory, &levels, ctx));
        out->classes = levels.count;
        out->label = levels.code;
    }
    return slm_mark_origins(table, roles, rows, NULL, out, ctx);
}

/* The encoding only serves to find classes and copies: each fold fits its own. */
static slimelm_status describe_rows(const slimelm_table *table, const slm_roles *roles,
                                    slm_rows rows, slm_data *out, slm_ctx *ctx)
{
    SLM_SCOPED(slm_encoder, encoder, slm_encoder_free);
    slm_ctx quiet = *ctx;
    quiet.quiet = true;
    SLM_TRY(slm_encoder_fit(table, roles, rows, SLM_SCALE_STANDARD, true, &encoder, &quiet));
    SLM_TRY(slm_encode(&encoder, table, rows, SLM_NO_COLUMN, out, &quiet));
    return slm_mark_origins(table, roles, rows, &encoder, out, ctx);
}

/* Events are scored on unbroken runs of windows. So where a recording may be cut into blocks, all
 * the windows of a stretch are one stratum: the class of its first event, if it has any. */
static slimelm_status keep_stretches_whole(const slimelm_table *table, const slm_roles *roles,
                                           slm_rows rows, slm_data *data, slm_split_plan *plan,
                                           slm_ctx *ctx)
{
    const size_t *stretch = slm_table_windows(table)->stretch;
    double *label;
    int32_t *strata;
    SLM_NEW(ctx, &data->memory, label, rows.count);
    SLM_NEW(ctx, &data->memory, strata, rows.count);
    SLM_TRY(slm_read_labels(table, roles->targets[0], rows, roles->classes, roles->class_count,
                            true, label, 1, ctx));
    for (size_t first = 0, end = 0; first < rows.count; first = end) {
        int32_t own = 0;
        for (; end < rows.count && stretch[slm_row(rows, end)] == stretch[slm_row(rows, first)];
             end++)
            if (!own && label[end] >= 0 && roles->classes[(size_t)label[end]] != roles->background)
                own = (int32_t)label[end] + 1;
        for (size_t i = first; i < end; i++)
            strata[i] = own;
    }
    plan->strata = strata;
    return SLIMELM_OK;
}

slimelm_status slm_split_rows(const slimelm_table *table, const slm_roles *roles, slm_rows rows,
                              slm_split_plan plan, slm_split *out, slm_ctx *ctx)
{
    SLM_SCOPED(slm_data, data, slm_data_free);
    bool known = roles->origin && roles->windows;
    SLM_TRY((known ? describe_known : describe_rows)(table, roles, rows, &data, ctx));
    if (roles->background && roles->group == SLM_NO_COLUMN)
        SLM_TRY(keep_stretches_whole(table, roles, rows, &data, &plan, ctx));
    return slm_split_create(&data, plan, out, ctx);
}

/* Where each class is a single group, no fold has seen the class that it is tested on. */
static slimelm_status check_groups(const slimelm_table *table, const slm_roles *roles,
                                   slm_split_plan plan, slm_ctx *ctx)
{
    if (roles->group == SLM_NO_COLUMN || roles->task != SLM_TASK_CLASSIFICATION)
        return SLIMELM_OK;
    SLM_SCOPED(slm_split, split, slm_split_free);
    plan.exact = false;
    SLM_TRY(slm_split_rows(table, roles, roles->rows, plan, &split, ctx));
    if (slm_split_keeps_groups(&split))
        return SLIMELM_OK;
    return slm_fail(
        ctx, SLIMELM_EDATA,
        "%s: no group of '%.80s' can be held out, as there is only one for each class; "
        "record more groups, or leave that column out (--ignore) to score on these ones",
        slm_table_name(table), slm_column_name(table, roles->group));
}

slimelm_status slm_split_table(const slimelm_table *table, const slm_roles *roles,
                               const slimelm_options *options, slm_split *out, slm_ctx *ctx)
{
    slm_split_plan plan = {.parts = options->folds, .seed = options->seed, .exact = true};
    SLM_TRY(slm_split_rows(table, roles, roles->rows, plan, out, ctx));
    SLM_TRY(check_count(table, roles, options, out, ctx));
    return check_groups(table, roles, plan, ctx);
}

slm_scored_on slm_scored_by(const slm_roles *roles, const slm_split *split)
{
    switch (split->kind) {
    case SLM_SPLIT_ROWS:
        return SLM_SCORED_ON_ROWS;
    case SLM_SPLIT_TIME:
        return split->whole_groups ? SLM_SCORED_ON_GROUPS : SLM_SCORED_ON_LATER_ROWS;
    case SLM_SPLIT_GROUPS:
    case SLM_SPLIT_RECORDINGS:
        return roles->group != SLM_NO_COLUMN ? SLM_SCORED_ON_GROUPS : SLM_SCORED_ON_RECORDINGS;
    default:
        return SLM_SCORED_ON_BLOCKS;
    }
}

slimelm_status slm_table_fold(const slm_split *split, slm_rows rows, size_t fold, slm_arena *arena,
                              slm_rows *train, slm_rows *test, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_rows trained, tested;
    SLM_TRY(slm_split_fold(split, fold, &scratch, &trained, &tested, ctx));
    SLM_TRY(slm_pick_rows(rows, trained, arena, train, ctx));
    return slm_pick_rows(rows, tested, arena, test, ctx);
}

slimelm_status slm_run_folds(size_t rows, size_t tasks, slm_task_fn *run, void *job, slm_ctx *ctx)
{
    if (rows <= MOST_ROWS_SIDE_BY_SIDE)
        return slm_parallel(ctx, "cross-validating", tasks, run, job);
    slm_ctx quiet = *ctx;
    quiet.quiet = true;
    for (size_t task = 0; task < tasks; task++) {
        SLM_TRY(slm_progress(ctx, "cross-validating", (double)task / (double)tasks));
        SLM_TRY(run(job, task, 0, &quiet));
    }
    return SLIMELM_OK;
}

typedef struct {
    slm_arena memory;
    const slm_training *training;
    const slm_split *split;
    slm_rows rows;
    slm_outcomes *by_fold;
} predicting;

static void predicting_free(predicting *job)
{
    for (size_t f = 0; job->by_fold && f < job->split->count; f++)
        slm_outcomes_free(&job->by_fold[f]);
    slm_arena_free(&job->memory);
}

static slimelm_status predict_fold(void *argument, size_t fold, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    const predicting *job = argument;
    const slm_training *t = job->training;
    SLM_ARENA(scratch);
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    slm_rows train, test;
    SLM_TRY(slm_table_fold(job->split, job->rows, fold, &scratch, &train, &test, ctx));
    SLM_TRY(slm_train_rows(t, train, &model, ctx));
    return slm_outcomes_gather(model, t->table, test, t->roles->weights, &job->by_fold[fold], ctx);
}

slimelm_status slm_predict_folds(const slm_training *training, const slm_split *split,
                                 slm_rows rows, slm_outcomes *out, slm_ctx *ctx)
{
    SLM_SCOPED(predicting, job, predicting_free);
    job = (predicting){.training = training, .split = split, .rows = rows};
    SLM_NEW(ctx, &job.memory, job.by_fold, split->count);
    SLM_TRY(slm_run_folds(rows.count, split->count, predict_fold, &job, ctx));
    return slm_outcomes_join(job.by_fold, split->count, out, ctx);
}
