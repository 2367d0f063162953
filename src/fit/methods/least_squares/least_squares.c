/* From statistics to a model. The method is run on all the rows, and again without each fold. Those
 * runs never saw their fold, not even to choose nodes, so their errors on it give an honest size,
 * temperature and intervals. The folds are of the statistics' sample, unless the rows are in groups
 * or in time order: then no row near a fold may stay in its sums, and each fold sums its own.
 * In an update the sample has only new rows, and a track record speaks for the others. */
#include "fit/methods/least_squares/least_squares.h"

#include "base/linalg/blas.h"
#include "base/parallel.h"
#include "base/simd/kernels.h"
#include "data/split/split.h"
#include "fit/solve/calibration.h"
#include "stage/encode/data.h"

#include <string.h>

enum { FOLDS = 5, MOST_CHOSEN = 1000, MOST_TRIALS = 24, MOST_HELD = 4000 };

/* One run of the method. Zero is empty. */
typedef struct {
    slm_path path;
    double *mean;       /* as in slm_system; in the path's memory, like `basis` */
    double *basis;      /* path.count x held rows: R^-T times their centred node outputs */
    size_t first, held; /* its rows of the driver's `held` */
    slm_rows train;     /* of the driver's `rows` */
} run;

typedef struct {
    const slm_method *method;
    const slm_statistics *statistics;
    const slm_layer *pool;
    slm_arena memory;
    const slm_data
        *rows; /* that the folds divide: all of them if they are tied, or else `pieces` */
    bool tied;
    slm_data pieces;    /* of the sample */
    slm_system system;  /* of all the rows */
    slm_data held;      /* each fold's rows in turn */
    slm_record *record; /* to be filled, or NULL */
    size_t most, folds;
    run runs[1 + FOLDS]; /* all the rows, then each fold */
} driver;

static void driver_free(driver *d)
{
    for (size_t i = 0; i <= FOLDS; i++)
        slm_arena_free(&d->runs[i].path.memory);
    slm_data_free(&d->held);
    slm_data_free(&d->pieces);
    slm_arena_free(&d->memory);
}

/* Of some of `data`: on top of the statistics' sums if they are from its sample, and else alone. */
static slimelm_status build_system(const driver *d, const slm_data *data, slm_rows rows, bool alone,
                                   slm_arena *arena, slm_system *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_sums sums = d->statistics->sums;
    size_t side = slm_sums_side(&sums);
    SLM_NEW(ctx, &scratch, sums.matrix, side * side);
    if (alone)
        sums.weight = 0;
    else
        memcpy(sums.matrix, d->statistics->sums.matrix, side * side * sizeof *sums.matrix);
    SLM_TRY(slm_sums_add(&sums, d->pool, data, rows, data->weight, ctx));
    SLM_TRY(slm_system_create(&sums, d->method->least_squares->ridge, arena, out, ctx));
    out->rows = fmax(sums.weight, d->statistics->rows); /* weights may be shares of 1 */
    out->lambda = d->system.lambda;
    return SLIMELM_OK;
}

/* The sample holds a repeated row once, so that it stays in one fold. One that repeats only because
 * the inputs are coarse is cut into pieces again, which go to different folds. */
static slimelm_status cut_sample(driver *d, const slm_encoder *encoder, slm_ctx *ctx)
{
    const slm_data *sample = &d->statistics->sample;
    SLM_ARENA(scratch);
    size_t *index, total = 0;
    double *count, *weight;
    bool *repeats;
    SLM_NEW(ctx, &scratch, count, sample->rows);
    SLM_NEW(ctx, &scratch, repeats, sample->rows);
    SLM_NEW(ctx, &scratch, index, FOLDS * sample->rows);
    SLM_NEW(ctx, &scratch, weight, FOLDS * sample->rows);
    for (size_t i = 0; i < sample->rows; i++) {
        double unit = sample->class_weight ? sample->class_weight[sample->label[i]] : 1;
        count[i] = fmax(round(sample->weight[i] / unit), 1);
        repeats[i] = count[i] > 1;
    }
    SLM_TRY(slm_repeat_by_chance(sample, encoder, count, sample->rows, repeats, ctx));
    for (size_t i = 0; i < sample->rows; i++) {
        size_t pieces = repeats[i] ? (size_t)fmin(count[i], FOLDS) : sample->weight[i] > 0;
        for (size_t k = 0; k < pieces; k++) {
            index[total] = i;
            weight[total++] = sample->weight[i] / (double)pieces;
        }
    }
    SLM_TRY(slm_data_subset(sample, (slm_rows){index, 0, total}, &d->pieces, ctx));
    memcpy(d->pieces.weight, weight, total * sizeof *weight);
    d->rows = &d->pieces;
    return SLIMELM_OK;
}

/* A sample that is a small part of the rows is held out whole. Its hashes have shuffled it. */
static slimelm_status hold_out(driver *d, uint64_t seed, slm_ctx *ctx)
{
    bool whole = !d->tied && d->statistics->sums.weight >= 2 * slm_total_weight(d->rows);
    slm_split_plan plan = {FOLDS, .seed = seed, .shuffle = d->tied, .exact = !d->tied,
                           .in_turn = !d->tied};
    SLM_SCOPED(slm_split, split, slm_split_free);
    if (!whole)
        SLM_TRY(slm_split_create(d->rows, plan, &split, ctx));
    d->folds = whole ? 1 : split.count;
    size_t *index, count = 0;
    SLM_NEW(ctx, &d->memory, index, d->rows->rows);
    for (size_t f = 0; f < d->folds; f++) {
        run *r = &d->runs[1 + f];
        slm_rows test = {.count = d->rows->rows};
        if (!whole)
            SLM_TRY(slm_split_fold(&split, f, &d->memory, &r->train, &test, ctx));
        r->first = count;
        r->held = d->tied ? slm_min(test.count, MOST_HELD / d->folds) : test.count;
        for (size_t i = 0; i < r->held; i++)
            index[count++] = slm_row(test, i);
    }
    return slm_data_subset(d->rows, (slm_rows){index, 0, count}, &d->held, ctx);
}

static slimelm_status project_held(const driver *d, run *r, slm_ctx *ctx)
{
    slm_path *path = &r->path;
    SLM_ARENA(scratch);
    SLM_SCOPED(slm_layer, nodes, slm_layer_free);
    double *h;
    SLM_NEW(ctx, &scratch, h, path->count * r->held);
    SLM_NEW(ctx, &path->memory, r->basis, path->count * r->held);
    SLM_TRY(slm_layer_select(d->pool, path->order, path->count, &nodes, ctx));
    SLM_TRY(
        slm_layer_apply(&nodes, d->held.x + r->first * d->held.features, r->held, h, r->held, ctx));
    for (size_t j = 0; j < path->count; j++)
        for (size_t i = 0; i < r->held; i++)
            r->basis[j + i * path->count] = h[i + j * r->held] - r->mean[path->order[j]];
    if (path->r)
        slm_triangular_solve(SLM_TRANSPOSED, path->count, r->held, path->r, path->ld, r->basis,
                             path->count);
    return SLIMELM_OK;
}

/* Whether all that the nodes could explain is rounding. */
static bool is_unrelated(const slm_system *system, bool ridge)
{
    for (size_t i = 0; i < system->nodes * system->outputs; i++)
        if (fabs(system->b[i]) >
            1e-13 * sqrt(system->total) * (ridge ? system->size[i % system->nodes] : 1))
            return system->total == 0;
    return true;
}

static slimelm_status run_method(void *job, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    driver *d = job;
    run *r = &d->runs[task];
    SLM_ARENA(scratch);
    slm_system own;
    if (task)
        SLM_TRY(build_system(d, d->rows, r->train, d->tied, &scratch, &own, ctx));
    const slm_system *system = task ? &own : &d->system;
    SLM_COPY(ctx, &r->path.memory, r->mean, system->mean, system->nodes + system->outputs);
    if (is_unrelated(system, d->method->least_squares->ridge))
        SLM_TRY(slm_path_create(0, system->outputs, false, &r->path, ctx));
    else
        SLM_TRY(d->method->least_squares->solve(system, d->most, &r->path, ctx));
    return project_held(d, r, ctx);
}

/* What each fold's first `count` nodes predict for it: held rows x outputs, row by row. */
static void predict_held(const driver *d, size_t count, double *scores)
{
    size_t outputs = d->held.outputs;
    for (const run *r = d->runs + 1; r <= d->runs + d->folds; r++)
        for (size_t i = 0; i < r->held; i++)
            for (size_t o = 0; o < outputs; o++)
                scores[(r->first + i) * outputs + o] =
                    r->mean[d->pool->nodes + o] + slm_kernels()->dot(r->basis + i * r->path.count,
                                                                     r->path.z + o * r->path.ld,
                                                                     slm_min(count, r->path.count));
}

/* The fewest nodes whose held-out squared error is within 1% of the least. */
static slimelm_status choose_size(const driver *d, size_t *out, slm_ctx *ctx)
{
    size_t most = d->runs[0].path.count;
    SLM_ARENA(scratch);
    double *errors, least = INFINITY;
    SLM_NEW(ctx, &scratch, errors, most + 1);
    for (const run *r = d->runs + 1; r <= d->runs + d->folds; r++)
        for (size_t i = 0; i < r->held; i++)
            for (size_t o = 0; o < d->held.outputs; o++) {
                double e =
                    slm_target_value(&d->held, r->first + i, o) - r->mean[d->pool->nodes + o];
                for (size_t k = 0; k <= most; k++) {
                    errors[k] += slm_weight(&d->held, r->first + i) * e * e;
                    if (k < r->path.count)
                        e -= r->basis[k + i * r->path.count] * r->path.z[k + o * r->path.ld];
                }
            }
    for (size_t k = 0; k <= most; k++)
        least = fmin(least, errors[k]);
    for (*out = 0; *out < most && errors[*out] > 1.01 * least + 1e-12 * errors[0];)
        ++*out;
    return SLIMELM_OK;
}

/* Whether most of the rows are in a record, so that too few can be held out to compare sizes. */
static bool is_small_update(const driver *d)
{
    return d->statistics->record.weight > slm_statistics_weight(d->statistics) / 2;
}

static slimelm_status record_sizes(const driver *d, size_t chosen, double *scores,
                                   slimelm_model *model, slm_ctx *ctx)
{
    const slm_path *path = &d->runs[0].path;
    size_t heads = d->held.outputs - (d->held.classes > 0),
           numbers = heads * d->statistics->sums.intercept;
    SLM_NEW(ctx, &model->memory, model->trials, MOST_TRIALS);
    model->trial_count = 0;
    for (size_t k = 1; k <= path->count && model->trial_count < MOST_TRIALS; k++) {
        numbers += heads + slm_node_numbers(d->pool, path->order[k - 1]);
        if ((k & (k - 1)) && k != chosen) /* the powers of two are enough to show the trend */
            continue;
        slm_trial *trial = &model->trials[model->trial_count++];
        *trial = (slm_trial){.nodes = k, .numbers = numbers};
        predict_held(d, k, scores);
        slm_score_linear_fit(&d->held, scores, trial);
    }
    return SLIMELM_OK;
}

static slimelm_status fill_model(const driver *d, size_t count, slimelm_model *model, slm_ctx *ctx)
{
    const run *all = &d->runs[0];
    const slm_path *path = &all->path;
    size_t outputs = d->held.outputs;
    SLM_ARENA(scratch);
    double *weights, *bias, *scores;
    SLM_NEW(ctx, &scratch, weights, outputs * count);
    SLM_COPY(ctx, &scratch, bias, all->mean + d->pool->nodes, outputs);
    SLM_NEW(ctx, &scratch, scores, d->held.rows * outputs);
    for (size_t o = 0; o < outputs; o++)
        memcpy(weights + o * count, path->z + o * path->ld, count * sizeof *weights);
    if (path->r)
        slm_triangular_solve(SLM_AS_IS, count, outputs, path->r, path->ld, weights, count);
    for (size_t o = 0; o < outputs; o++)
        for (size_t j = 0; j < count; j++)
            bias[o] -= weights[o * count + j] * all->mean[path->order[j]];
    if (d->method->selects && d->folds && !is_small_update(d))
        SLM_TRY(record_sizes(d, count, scores, model, ctx));
    predict_held(d, count, scores);
    bool continued = false;
    slm_fit_size size = {d->statistics->rows, slm_statistics_weight(d->statistics), count};
    if (d->record)
        SLM_TRY(slm_record_extend(&d->statistics->record, &d->held, scores, size, d->record,
                                  &continued, ctx));
    if (!continued)
        return slm_finish_linear_fit(model, d->pool, path->order, count, weights, bias, &d->held,
                                     scores, ctx);
    SLM_TRY(slm_finish_linear_fit(model, d->pool, path->order, count, weights, bias,
                                  &d->record->truth, d->record->scores, ctx));
    model->validated &= slm_record_is_fair(d->record);
    return SLIMELM_OK;
}

/* Generalised cross-validation takes the rows as independent, and so asks too little of rows that
 * are not. Its lambda is raised to the one of least error on the folds. */
static slimelm_status raise_lambda(driver *d, slm_ctx *ctx)
{
    enum { STEPS = 14 };
    const double least = d->system.lambda, step = 4;
    double errors[STEPS] = {0};
    for (const run *r = d->runs + 1; r <= d->runs + d->folds; r++) {
        SLM_ARENA(scratch);
        slm_system system;
        SLM_SCOPED(slm_data, held, slm_data_free);
        SLM_TRY(build_system(d, d->rows, r->train, d->tied, &scratch, &system, ctx));
        SLM_TRY(slm_data_subset(&d->held, (slm_rows){NULL, r->first, r->held}, &held, ctx));
        SLM_TRY(slm_add_ridge_errors(&system, d->pool, &held, step, STEPS, errors, ctx));
    }
    int best = 0;
    for (int s = 1; s < STEPS; s++)
        best = errors[s] < 0.999 * errors[best] ? s : best;
    d->system.lambda = least * pow(step, best);
    return SLIMELM_OK;
}

slimelm_status slm_solve_statistics(const slm_problem *problem, const slm_statistics *statistics,
                                    const slm_data *tied, slimelm_model *model, slm_record *record,
                                    slm_ctx *ctx)
{
    const slm_method *method = problem->method;
    const slimelm_options *options = problem->options;
    const slm_layer *pool = problem->pool;
    SLM_SCOPED(driver, d, driver_free);
    d = (driver){.method = method,
                 .statistics = statistics,
                 .pool = pool,
                 .rows = tied,
                 .tied = tied,
                 .record = record};
    bool chooses = method->selects && problem->keep == SLM_ANY_SIZE;
    d.most = chooses           ? (size_t)fmin(statistics->rows, MOST_CHOSEN)
             : method->selects ? problem->keep
                               : 0;
    SLM_TRY(build_system(&d, &statistics->sample, (slm_rows){.count = statistics->sample.rows},
                         false, &d.memory, &d.system, ctx));
    if (!tied)
        SLM_TRY(cut_sample(&d, &model->encoder, ctx));
    SLM_TRY(hold_out(&d, options->seed, ctx));
    if (method->least_squares->ridge) {
        d.system.lambda = options->lambda;
        if (!SLM_GIVEN(options, lambda))
            SLM_TRY(slm_choose_lambda(&d.system, ctx));
        if (!SLM_GIVEN(options, lambda) && tied)
            SLM_TRY(raise_lambda(&d, ctx));
        slm_model_set_detail(model, "lambda", d.system.lambda);
    }

    /* Runs side by side each hold a few nodes x nodes matrices. */
    slm_ctx limited = *ctx;
    double each = 4 * 8.0 * (double)pool->nodes * (double)pool->nodes;
    if (each > 1e7)
        limited.threads =
            (size_t)fmax(1, fmin((double)ctx->threads, slm_memory_limit(ctx) / each - 1));
    SLM_TRY(slm_parallel(&limited, "solving", 1 + d.folds, run_method, &d));

    size_t count = d.runs[0].path.count;
    if (chooses && is_small_update(&d))
        SLM_TRY(slm_choose_size_by_gcv(&d.system, method->least_squares->ridge, &d.runs[0].path,
                                       &count, ctx));
    else if (chooses)
        SLM_TRY(choose_size(&d, &count, ctx));
    else if (method->selects && count && count < problem->keep)
        slm_note(ctx, "kept %zu nodes, not %zu: there are no more that are independent", count,
                 problem->keep);
    return fill_model(&d, count, model, ctx);
}

slimelm_status slm_fit_least_squares(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    const slimelm_options *options = problem->options;
    SLM_SCOPED(slm_statistics, statistics, slm_statistics_free);
    SLM_TRY(slm_statistics_start(problem->pool, problem->data, !options->no_intercept,
                                 problem->method->least_squares->triangular, &statistics, ctx));
    SLM_TRY(slm_statistics_add(&statistics, problem->pool, problem->data, options->forget, ctx));
    bool tied = problem->data->layout.kind != SLM_SPLIT_ROWS;
    return slm_solve_statistics(problem, &statistics, tied ? problem->data : NULL, model, NULL,
                                ctx);
}
