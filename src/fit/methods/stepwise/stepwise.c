/* The rows are split into fifths, and as many are held out in turn as it takes to score enough
 * rows: all on a small table, and one on a large. Groups differ, so each of theirs is held out. */
#include "fit/methods/stepwise/stepwise.h"

#include "base/linalg/blas.h"
#include "base/parallel.h"
#include "fit/folds.h"
#include "fit/solve/calibration.h"

#include <string.h>

enum {
    FOLDS = 5,
    ROWS_TO_CHOOSE = 1000, /* enough to choose a size */
    ROWS_TO_SCORE = 200,   /* enough for a temperature or an interval */
    MOST_ROWS = 4000,
};

/* A smaller model is preferred if its loss is within this share of the least. */
static const double TOLERANCE = 0.002;

void slm_fits_free(slm_fits *fits)
{
    slm_arena_free(&fits->memory);
    fits->count = 0;
}

bool slm_fits_wants(const slm_fits *fits, size_t size, bool last)
{
    if (fits->count == 0)
        return true;
    size_t reached = fits->steps[fits->count - 1].count;
    return last ? size > reached : size >= slm_next_size(reached);
}

slimelm_status slm_fits_add(slm_fits *fits, const size_t *index, size_t size, size_t outputs,
                            slm_step **out, slm_ctx *ctx)
{
    if (fits->count == SLM_MAX_STEPS)
        return slm_fail(ctx, SLIMELM_ELIMIT, "too many nodes to keep; use a smaller --keep");
    slm_step *step = &fits->steps[fits->count];
    step->count = size;
    SLM_COPY(ctx, &fits->memory, step->index, index, size);
    SLM_NEW(ctx, &fits->memory, step->weights, slm_times(outputs, size));
    SLM_NEW(ctx, &fits->memory, step->bias, outputs);
    fits->count++;
    *out = step;
    return SLIMELM_OK;
}

slimelm_status slm_fits_add_fit(slm_fits *fits, const slm_factor *factor, size_t size, slm_ctx *ctx)
{
    slm_step *step;
    SLM_TRY(slm_fits_add(fits, factor->order, size, factor->outputs, &step, ctx));
    slm_factor_solve(factor, size, step->weights, step->bias);
    return SLIMELM_OK;
}

slimelm_status slm_fits_add_prefixes(slm_fits *fits, const slm_factor *factor, size_t size,
                                     slm_ctx *ctx)
{
    for (size_t k = 0; k <= size; k++)
        if (slm_fits_wants(fits, k, k == size))
            SLM_TRY(slm_fits_add_fit(fits, factor, k, ctx));
    return SLIMELM_OK;
}

typedef struct {
    size_t first, rows; /* within `held` */
    slm_rows train;
    slm_fits fits;
    size_t *slot; /* the column of `h` for each node that its fits use */
    size_t slots;
    double *h;     /* their outputs on the held rows */
    double *dense; /* outputs x slots */
} fold;

typedef struct {
    slm_arena memory;
    const slm_problem *problem;
    slm_grow_fn *grow;
    size_t limit, fold_count, steps;
    slm_folds split; /* with no folds, no row could be held out, and the training rows stand in */
    slm_data held;
    fold folds[FOLDS];
    double *scores; /* held.rows x outputs, at the step last scored */
    slm_trial trials[SLM_MAX_STEPS];
} holdout;

static void holdout_free(holdout *test)
{
    for (size_t f = 0; f < FOLDS; f++)
        slm_fits_free(&test->folds[f].fits);
    slm_data_free(&test->held);
    slm_folds_free(&test->split);
    slm_arena_free(&test->memory);
}

/* Evaluates each node on the held rows once, however many steps use it. */
static slimelm_status apply_nodes(const holdout *test, fold *part, slm_ctx *ctx)
{
    const slm_layer *pool = test->problem->pool;
    slm_arena *memory = &part->fits.memory;
    size_t *used;
    SLM_NEW(ctx, memory, used, pool->nodes);
    SLM_NEW(ctx, memory, part->slot, pool->nodes);
    for (size_t s = 0; s < part->fits.count; s++)
        for (size_t k = 0; k < part->fits.steps[s].count; k++) {
            size_t node = part->fits.steps[s].index[k];
            if (part->slots == 0 || used[part->slot[node]] != node) {
                part->slot[node] = part->slots;
                used[part->slots++] = node;
            }
        }
    SLM_SCOPED(slm_layer, nodes, slm_layer_free);
    SLM_TRY(slm_layer_select(pool, used, part->slots, &nodes, ctx));
    SLM_NEW(ctx, memory, part->h, slm_times(part->rows, part->slots));
    SLM_NEW(ctx, memory, part->dense, slm_times(test->held.outputs, part->slots));
    return slm_layer_apply(&nodes, test->held.x + part->first * test->held.features, part->rows,
                           part->h, part->rows, ctx);
}

static slimelm_status run_fold(void *job, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    holdout *test = job;
    fold *part = &test->folds[task];
    SLM_SCOPED(slm_data, seen, slm_data_free);
    SLM_TRY(slm_data_subset(test->problem->data, part->train, &seen, ctx));
    slm_problem problem = *test->problem;
    problem.data = &seen;
    SLM_TRY(test->grow(&problem, test->limit, &part->fits, ctx));
    return apply_nodes(test, part, ctx);
}

/* Fills test->scores, and returns the largest of the folds' fits. A fold whose growth ended early
 * gives its last. */
static const slm_step *predict_step(holdout *test, size_t s)
{
    size_t outputs = test->held.outputs;
    const slm_step *largest = test->folds[0].fits.steps;
    for (size_t f = 0; f < test->fold_count; f++) {
        fold *part = &test->folds[f];
        const slm_step *step = &part->fits.steps[slm_min(s, part->fits.count - 1)];
        double *scores = test->scores + part->first * outputs;
        size_t width = 0;
        memset(part->dense, 0, outputs * part->slots * sizeof *part->dense);
        for (size_t k = 0; k < step->count; k++) {
            size_t slot = part->slot[step->index[k]];
            width = slm_max(width, slot + 1);
            for (size_t o = 0; o < outputs; o++)
                part->dense[slot * outputs + o] = step->weights[o * step->count + k];
        }
        for (size_t i = 0; i < part->rows; i++)
            memcpy(scores + i * outputs, step->bias, outputs * sizeof *scores);
        slm_gemm(SLM_AS_IS, SLM_TRANSPOSED, outputs, part->rows, width, 1, part->dense, outputs,
                 part->h, part->rows, 1, scores, outputs);
        if (step->count > largest->count)
            largest = step;
    }
    return largest;
}

static size_t count_numbers(const slm_problem *problem, const slm_step *step)
{
    size_t scores = problem->data->outputs - (problem->data->classes > 0);
    size_t numbers = scores * (step->count + !problem->options->no_intercept);
    for (size_t k = 0; k < step->count; k++)
        numbers += slm_node_numbers(problem->pool, step->index[k]);
    return numbers;
}

static slimelm_status hold_out(holdout *test, size_t enough, slm_ctx *ctx)
{
    const slm_data *data = test->problem->data;
    slm_split_plan plan = {.parts = FOLDS, .seed = test->problem->options->seed, .shuffle = true};
    if (data->layout.kind == SLM_SPLIT_ROWS)
        plan.folds = slm_min((enough * FOLDS + data->rows - 1) / data->rows, FOLDS);
    SLM_TRY(slm_folds_create(data, plan, &test->split, ctx));
    test->fold_count = slm_max(test->split.count, 1);
    size_t *index, held = 0;
    SLM_NEW(ctx, &test->memory, index, data->rows);
    for (fold *part = test->folds; part < test->folds + test->fold_count; part++) {
        const slm_fold *own = &test->split.fold[part - test->folds];
        slm_rows tested = test->split.count ? own->test : own->train;
        part->train = own->train;
        part->first = held;
        part->rows = slm_min(tested.count, MOST_ROWS / test->fold_count);
        for (size_t i = 0; i < part->rows; i++)
            index[held++] = slm_row(tested, i);
    }
    return slm_data_subset(data, (slm_rows){index, 0, held}, &test->held, ctx);
}

static slimelm_status run(holdout *test, const slm_problem *problem, slm_grow_fn *grow,
                          size_t limit, size_t enough, slm_ctx *ctx)
{
    test->problem = problem;
    test->grow = grow;
    test->limit = limit;
    SLM_TRY(hold_out(test, enough, ctx));
    SLM_NEW(ctx, &test->memory, test->scores, test->held.rows * problem->data->outputs);
    SLM_TRY(slm_parallel(ctx, "validating", test->fold_count, run_fold, test));

    for (size_t f = 0; f < test->fold_count; f++)
        test->steps = slm_max(test->steps, test->folds[f].fits.count);
    for (size_t s = 0; s < test->steps; s++) {
        SLM_TRY(slm_poll(ctx));
        const slm_step *step = predict_step(test, s);
        test->trials[s].nodes = step->count;
        test->trials[s].numbers = count_numbers(problem, step);
        slm_score_linear_fit(&test->held, test->scores, &test->trials[s]);
    }
    return SLIMELM_OK;
}

/* Runs the test, and gives the step that --keep or the losses pick. */
static slimelm_status choose(holdout *test, const slm_problem *problem, slm_grow_fn *grow,
                             size_t most, size_t *step, slm_ctx *ctx)
{
    SLM_TRY(run(test, problem, grow, slm_size_limit(problem, most), ROWS_TO_CHOOSE, ctx));
    *step = test->steps - 1;
    if (problem->keep != SLM_ANY_SIZE)
        return SLIMELM_OK;
    size_t best = 0;
    for (size_t s = 1; s < test->steps; s++)
        if (test->trials[s].loss < test->trials[best].loss)
            best = s;
    for (*step = 0; *step < best; ++*step)
        if (test->trials[*step].loss <= (1 + TOLERANCE) * test->trials[best].loss)
            break;
    return SLIMELM_OK;
}

static slimelm_status finish(holdout *test, size_t step, const slm_fits *fits, slimelm_model *model,
                             slm_ctx *ctx)
{
    const slm_step *fit = &fits->steps[fits->count - 1];
    predict_step(test, step);
    SLM_TRY(slm_finish_linear_fit(model, test->problem->pool, fit->index, fit->count, fit->weights,
                                  fit->bias, &test->held, test->scores, ctx));
    SLM_COPY(ctx, &model->memory, model->trials, test->trials, test->steps);
    model->validated = test->split.count > 0;
    model->trial_count = model->validated ? test->steps : 0;
    return SLIMELM_OK;
}

slimelm_status slm_fit_grown(const slm_problem *problem, slm_grow_fn *grow, size_t most,
                             slimelm_model *model, slm_ctx *ctx)
{
    SLM_SCOPED(holdout, test, holdout_free);
    SLM_SCOPED(slm_fits, fits, slm_fits_free);
    size_t step;
    SLM_TRY(choose(&test, problem, grow, most, &step, ctx));
    size_t size = problem->keep != SLM_ANY_SIZE ? test.limit : test.trials[step].nodes;
    SLM_TRY(grow(problem, size, &fits, ctx));
    return finish(&test, step, &fits, model, ctx);
}

slimelm_status slm_grown_loss(const slm_problem *problem, slm_grow_fn *grow, size_t most,
                              double *loss, slm_ctx *ctx)
{
    SLM_SCOPED(holdout, test, holdout_free);
    size_t step;
    SLM_TRY(choose(&test, problem, grow, most, &step, ctx));
    *loss = test.trials[step].loss;
    return SLIMELM_OK;
}

slimelm_status slm_fit_chosen(const slm_problem *problem, slm_grow_fn *grow, const slm_fits *chosen,
                              slimelm_model *model, slm_ctx *ctx)
{
    size_t size = chosen->steps[chosen->count - 1].count;
    if (problem->data->layout.kind != SLM_SPLIT_ROWS) {
        slm_problem tied = *problem;
        tied.keep = SLM_ANY_SIZE; /* it is only a limit for these methods, and `size` obeys it */
        return slm_fit_grown(&tied, grow, size, model, ctx);
    }
    SLM_SCOPED(holdout, test, holdout_free);
    SLM_TRY(run(&test, problem, grow, size, ROWS_TO_SCORE, ctx));
    return finish(&test, test.steps - 1, chosen, model, ctx);
}

size_t slm_size_limit(const slm_problem *problem, size_t most)
{
    return slm_min(problem->keep != SLM_ANY_SIZE ? problem->keep : most, problem->pool->nodes);
}
