/* Scores are pooled over every test row, and not averaged over folds, so that they mean the same
 * with folds of any size. */
#include "train/cv/cv.h"

#include "base/parallel.h"
#include "data/roles/roles.h"
#include "model/metrics/metrics.h"
#include "stage/events/track.h"
#include "train/scores.h"

#include <time.h>

slimelm_status slm_cv_create(slm_cv *cv, const slimelm_table *table, size_t count, slm_ctx *ctx)
{
    cv->table = table;
    SLM_NEW(ctx, &cv->memory, cv->settings, count);
    cv->count = count;
    for (size_t s = 0; s < count; s++)
        SLM_TRY(slm_options_copy(ctx->call->options, &cv->settings[s].options, ctx));
    return SLIMELM_OK;
}

slimelm_status slm_cv_check(const slm_cv_setting *setting, slm_ctx *ctx)
{
    slm_spec spec;
    return slm_spec_create(setting->options, SLM_TO_CROSS_VALIDATE, &spec, ctx);
}

void slm_cv_free(slm_cv *cv)
{
    for (size_t s = 0; s < cv->count; s++)
        slimelm_options_free(cv->settings[s].options);
    slm_split_free(&cv->folds);
    slm_roles_free(&cv->roles);
    slm_arena_free(&cv->memory);
}

static size_t regression_targets(const slm_cv *cv)
{
    return cv->roles.task == SLM_TASK_REGRESSION ? cv->roles.target_count : 0;
}

/* The keys of slm_metrics that a score's `figures` hold. */
static const char *const figure_keys[SLM_TASKS][SLM_CV_FIGURES] = {
    [SLM_TASK_CLASSIFICATION] = {"accuracy", "log_loss"},
    [SLM_TASK_MULTILABEL] = {"log_loss", "f1", "exact_match"},
    [SLM_TASK_ANOMALY] = {"auc", "false_alarms", "recall"}};

static slimelm_status take_figures(const slm_outcomes *outcomes, const slm_encoder *encoder,
                                   double *figures, slm_ctx *ctx)
{
    const char *const *keys = figure_keys[encoder->task];
    if (outcomes->classes) { /* the other metrics of many classes would take long */
        figures[0] = slm_accuracy(outcomes);
        figures[1] = slm_log_loss(outcomes);
    } else if (keys[0]) {
        json_auto_t *metrics = slm_metrics(outcomes, encoder);
        if (!metrics)
            return slm_no_memory(ctx);
        for (size_t k = 0; k < SLM_CV_FIGURES; k++) {
            const json_t *value = json_object_get(metrics, keys[k]);
            figures[k] = json_is_number(value) ? json_number_value(value) : NAN;
        }
    }
    return SLIMELM_OK;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Adds to `rows` those whose label is not roles->normal. No fold trains on them, so every fold can
 * be tested on them all. */
static slimelm_status add_anomalies(const slimelm_table *table, const slm_roles *roles,
                                    slm_arena *arena, slm_rows *rows, slm_ctx *ctx)
{
    slm_rows all = slm_all_rows(table);
    double *anomaly;
    size_t *index, count = 0;
    SLM_NEW(ctx, arena, anomaly, all.count);
    SLM_NEW(ctx, arena, index, rows->count + all.count);
    SLM_TRY(slm_read_anomalies(table, roles->targets[0], all, roles->normal, anomaly, ctx));
    for (; count < rows->count; count++)
        index[count] = slm_row(*rows, count);
    for (size_t i = 0; i < all.count; i++)
        if (anomaly[i] == 1)
            index[count++] = i;
    *rows = (slm_rows){index, 0, count};
    return SLIMELM_OK;
}

static slimelm_status score_fold(const slm_cv *cv, const slimelm_options *options, size_t fold,
                                 slm_cv_score *score, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    SLM_SCOPED(slm_outcomes, outcomes, slm_outcomes_free);
    slm_rows train, test;
    SLM_TRY(slm_table_fold(&cv->folds, cv->roles.rows, fold, &scratch, &train, &test, ctx));
    size_t tested = test.count;
    slm_spec spec;
    SLM_TRY(slm_spec_create(options, SLM_TO_CROSS_VALIDATE, &spec, ctx));
    slm_training training = {cv->table, &cv->roles, .spec = &spec};
    double started = now();
    SLM_TRY(slm_train_deciding(&training, train, &model, ctx));
    score->seconds = now() - started;
    score->nodes = (double)slimelm_model_nodes(model);
    score->numbers = (double)slm_model_numbers(model);
    if (cv->roles.normal)
        SLM_TRY(add_anomalies(cv->table, &cv->roles, &scratch, &test, ctx));
    SLM_TRY(slm_outcomes_gather(model, cv->table, test, cv->roles.weights, &outcomes, ctx));
    score->rows = tested;
    score->weight = slm_outcomes_weight(&outcomes);
    SLM_TRY(take_figures(&outcomes, &model->encoder, score->figures, ctx));
    if (model->events) {
        slm_event_tally *tallies;
        double samples;
        SLM_TRY(slm_tally_events(model, cv->table, &outcomes, &scratch, &tallies, &samples, ctx));
        score->events = slm_sum_tallies(tallies, outcomes.classes);
        score->hours = slm_hours(slm_model_front(model), samples);
    }
    for (size_t t = 0; t < regression_targets(cv); t++) {
        score->error[t] = slm_squared_error(&outcomes, t);
        score->variance[t] = slm_truth_variance(&outcomes, t, &score->mean[t]);
    }
    return SLIMELM_OK;
}

typedef struct {
    const slm_cv *cv;
    slimelm_error *errors; /* for each task */
} job;

static slimelm_status run_task(void *argument, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    const job *j = argument;
    size_t fold = task % j->cv->folds.count;
    const slm_cv_setting *setting = &j->cv->settings[task / j->cv->folds.count];
    if (setting->err.status != SLIMELM_OK)
        return SLIMELM_OK;
    slm_ctx own = *ctx;
    slimelm_error err;
    own.err = &err;
    own.quiet = true;
    slimelm_status status =
        score_fold(j->cv, setting->options, fold, &setting->by_fold[fold], &own);
    if (status == SLIMELM_OK)
        return status;
    j->errors[task] = err;
    if (status == SLIMELM_ECANCELLED || status == SLIMELM_ENOMEM || j->cv->count == 1)
        return slm_fail(ctx, status, "%s", err.message);
    return SLIMELM_OK;
}

static void pool_folds(const slm_cv *cv, slm_cv_setting *setting)
{
    slm_cv_score *all = &setting->pooled;
    const slm_cv_score *first = setting->by_fold, *end = first + cv->folds.count;
    for (const slm_cv_score *fold = first; fold < end; fold++) {
        all->rows += fold->rows;
        all->weight += fold->weight;
        for (size_t k = 0; k < SLM_CV_FIGURES; k++)
            all->figures[k] += fold->weight * fold->figures[k];
        all->nodes += fold->nodes;
        all->numbers += fold->numbers;
        all->seconds += fold->seconds;
        all->hours += fold->hours;
        slm_add_tally(&all->events, &fold->events);
    }
    for (size_t k = 0; k < SLM_CV_FIGURES; k++)
        all->figures[k] /= all->weight;
    all->nodes /= (double)cv->folds.count;
    all->numbers /= (double)cv->folds.count;
    all->seconds /= (double)cv->folds.count;
    for (size_t t = 0; t < regression_targets(cv); t++) {
        all->mean[t] = first->mean[t];
        for (const slm_cv_score *fold = first; fold < end; fold++)
            all->mean[t] += fold->weight / all->weight * (fold->mean[t] - first->mean[t]);
        for (const slm_cv_score *fold = first; fold < end; fold++) {
            double share = fold->weight / all->weight, gap = fold->mean[t] - all->mean[t];
            all->error[t] += share * fold->error[t];
            all->variance[t] += share * (fold->variance[t] + gap * gap);
        }
    }
}

static slimelm_status make_scores(slm_cv *cv, slm_cv_setting *setting, slm_ctx *ctx)
{
    size_t targets = regression_targets(cv), folds = cv->folds.count;
    double *room;
    SLM_NEW(ctx, &cv->memory, setting->by_fold, folds);
    SLM_NEW(ctx, &cv->memory, room, (folds + 1) * 3 * targets);
    for (size_t f = 0; f <= folds; f++, room += 3 * targets)
        *(f < folds ? &setting->by_fold[f] : &setting->pooled) =
            (slm_cv_score){.error = room, .mean = room + targets, .variance = room + 2 * targets};
    return SLIMELM_OK;
}

slimelm_status slm_cv_run(slm_cv *cv, slm_ctx *ctx)
{
    const slimelm_options *options = ctx->call->options;
    size_t refused = 0;
    while (refused < cv->count && cv->settings[refused].err.status != SLIMELM_OK)
        refused++;
    const slimelm_error *first = &cv->settings[0].err;
    if (refused == cv->count)
        return slm_fail(ctx, first->status, "%s", first->message);
    SLM_TRY(slm_prepare_table(&cv->table, options, false, &cv->roles, ctx));
    SLM_TRY(slm_split_table(cv->table, &cv->roles, options, &cv->folds, ctx));
    size_t folds = cv->folds.count, tasks = slm_times(cv->count, folds), scored = 0;
    job j = {.cv = cv};
    SLM_NEW(ctx, &cv->memory, j.errors, tasks);
    for (size_t s = 0; s < cv->count; s++)
        SLM_TRY(make_scores(cv, &cv->settings[s], ctx));
    SLM_TRY(slm_run_folds(cv->roles.rows.count, tasks, run_task, &j, ctx));
    for (size_t s = 0; s < cv->count; s++) {
        slm_cv_setting *setting = &cv->settings[s];
        for (size_t f = 0; f < folds && setting->err.status == SLIMELM_OK; f++)
            setting->err = j.errors[s * folds + f];
        if (setting->err.status == SLIMELM_OK) {
            pool_folds(cv, setting);
            scored++;
        }
    }
    return scored ? SLIMELM_OK : slm_fail(ctx, first->status, "%s", first->message);
}

/* Every setting tests the same rows, so any that was scored has the targets' variances. */
static const double *target_variances(const slm_cv *cv)
{
    const slm_cv_setting *setting = cv->settings;
    while (setting->err.status != SLIMELM_OK)
        setting++;
    return setting->pooled.variance;
}

double slm_cv_error(const slm_cv *cv, const slm_cv_score *score)
{
    if (cv->roles.background) /* a fold with no event and no detection has made no mistake */
        return fmax(1 - slm_event_f1(&score->events), 0);
    if (cv->roles.task == SLM_TASK_CLASSIFICATION)
        return 1 - score->figures[0];
    if (cv->roles.task == SLM_TASK_MULTILABEL)
        return score->figures[0];
    if (cv->roles.task ==
        SLM_TASK_ANOMALY) /* without anomalies, only false alarms can be counted */
        return isnan(score->figures[0]) ? score->figures[1] : 1 - score->figures[0];
    const double *variance = target_variances(cv);
    double sum = 0;
    for (size_t t = 0; t < cv->roles.target_count; t++)
        sum += score->error[t] / (variance[t] > 0 ? variance[t] : 1);
    return sqrt(sum / (double)cv->roles.target_count);
}

static bool is_better(const slm_cv *cv, const slm_cv_score *a, const slm_cv_score *b)
{
    double gap = slm_cv_error(cv, a) - slm_cv_error(cv, b);
    if (fabs(gap) > 1e-12)
        return gap < 0;
    if (cv->roles.task == SLM_TASK_CLASSIFICATION && a->figures[1] != b->figures[1])
        return a->figures[1] < b->figures[1];
    return a->numbers < b->numbers;
}

size_t slm_cv_best(const slm_cv *cv)
{
    size_t best = 0;
    for (size_t s = 1; s < cv->count; s++)
        if (cv->settings[best].err.status != SLIMELM_OK ||
            (cv->settings[s].err.status == SLIMELM_OK &&
             is_better(cv, &cv->settings[s].pooled, &cv->settings[best].pooled)))
            best = s;
    return best;
}

json_t *slm_cv_describe(const slm_cv *cv)
{
    json_t *root = json_object();
    slm_json_set(&root, "task", json_string(slm_task_names[cv->roles.task]));
    slm_json_set(&root, "rows", slm_json_count(cv->settings[slm_cv_best(cv)].pooled.rows));
    slm_json_set(&root, "folds", slm_json_count(cv->folds.count));
    if (cv->roles.background)
        slm_json_set(&root, "background", json_string(cv->roles.background));
    slm_scoring scoring = {.on = slm_scored_by(&cv->roles, &cv->folds)};
    slm_scoring_to_json(&root, &scoring, NULL);
    if (scoring.on == SLM_SCORED_ON_GROUPS)
        slm_json_set(&root, "source", json_string(slm_column_name(cv->table, cv->roles.group)));
    return root;
}

static void add_score(json_t **object, const slm_cv *cv, const slm_cv_score *score)
{
    const char *const *keys = figure_keys[cv->roles.task];
    for (size_t k = 0; k < SLM_CV_FIGURES && keys[k]; k++)
        slm_json_set(object, keys[k], slm_json_number(score->figures[k]));
    if (cv->roles.background)
        slm_tally_to_json(object, &score->events, score->hours);
    if (cv->roles.task == SLM_TASK_REGRESSION) {
        json_t *all = json_object();
        for (size_t t = 0; t < cv->roles.target_count; t++)
            slm_json_set(&all, slm_column_name(cv->table, cv->roles.targets[t]),
                         slm_json_number(sqrt(score->error[t])));
        slm_json_set(object, "rmse", slm_json_number(sqrt(score->error[0])));
        slm_json_set(object, "rmse_by_target", all);
        slm_json_set(object, "relative_rmse", slm_json_number(slm_cv_error(cv, score)));
    }
    slm_json_set(object, "nodes", slm_json_number(score->nodes));
    slm_json_set(object, "numbers", slm_json_number(score->numbers));
}

/* The standard deviation of slm_cv_error over the folds. */
static double spread(const slm_cv *cv, const slm_cv_setting *setting)
{
    double mean = 0, sum = 0, folds = (double)cv->folds.count;
    for (size_t f = 0; f < cv->folds.count; f++)
        mean += slm_cv_error(cv, &setting->by_fold[f]) / folds;
    for (size_t f = 0; f < cv->folds.count; f++)
        sum += pow(slm_cv_error(cv, &setting->by_fold[f]) - mean, 2);
    return sqrt(sum / (folds - 1));
}

void slm_cv_add_scores(json_t **object, const slm_cv *cv, const slm_cv_setting *setting)
{
    if (setting->err.status != SLIMELM_OK) {
        slm_json_set(object, "error", json_string(setting->err.message));
        return;
    }
    add_score(object, cv, &setting->pooled);
    slm_json_set(object, "spread", slm_json_number(spread(cv, setting)));
    json_t *folds = json_array();
    for (size_t f = 0; f < cv->folds.count; f++) {
        json_t *fold = json_object();
        slm_json_set(&fold, "rows", slm_json_count(setting->by_fold[f].rows));
        add_score(&fold, cv, &setting->by_fold[f]);
        slm_json_push(&folds, fold);
    }
    slm_json_set(object, "by_fold", folds);
}
