/* The hold-out test of a trail. The rows are shuffled into fifths, and as many fifths are held out
 * in turn as it takes to score enough rows: all on a small table, and one on a large. */
#include "methods/stepwise/trail.h"

#include "core/parallel.h"
#include "core/random.h"
#include "linalg/blas.h"
#include "solve/calibration.h"

#include <string.h>

enum {
    FOLDS = 5,
    ROWS_TO_CHOOSE = 1000, /* enough to choose a size */
    ROWS_TO_SCORE = 200,   /* enough for a temperature or an interval */
    MOST_ROWS = 4000,
};

/* A smaller model is preferred if its loss is within this share of the least. */
static const double TOLERANCE = 0.002;

typedef struct {
    size_t first, rows; /* within `held` */
    slm_trail trail;
    size_t *slot; /* the column of `h` for each node that the trail uses */
    size_t slots;
    double *h;     /* their outputs on the held rows */
    double *dense; /* outputs x slots */
} fold;

typedef struct {
    slm_arena memory;
    const slm_problem *problem;
    slm_grow_fn *grow;
    size_t limit, fold_count, steps;
    size_t *order; /* the shuffled rows, which start with the held ones */
    slm_data held;
    fold folds[FOLDS];
    double *scores; /* held.rows x outputs, at the step last scored */
    slm_trial trials[SLM_MAX_STEPS];
} holdout;

static void holdout_free(holdout *test)
{
    for (size_t f = 0; f < FOLDS; f++)
        slm_trail_free(&test->folds[f].trail);
    slm_data_free(&test->held);
    slm_arena_free(&test->memory);
}

/* Evaluates each node on the held rows once, however many steps use it. */
static slimelm_status apply_nodes(const holdout *test, fold *part, slm_ctx *ctx)
{
    const slm_layer *pool = test->problem->pool;
    slm_arena *memory = &part->trail.memory;
    size_t *used;
    SLM_NEW(ctx, memory, used, pool->nodes);
    SLM_NEW(ctx, memory, part->slot, pool->nodes);
    for (size_t s = 0; s < part->trail.count; s++)
        for (size_t k = 0; k < part->trail.steps[s].count; k++) {
            size_t node = part->trail.steps[s].index[k];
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
    size_t rows = test->problem->data->rows, count = 0, *rest;
    SLM_ARENA(memory);
    SLM_NEW(ctx, &memory, rest, rows);
    for (size_t i = 0; i < rows; i++) /* a single row has to stand for both parts */
        if (i < part->first || i >= part->first + part->rows || rows == 1)
            rest[count++] = test->order[i];
    SLM_SCOPED(slm_data, seen, slm_data_free);
    SLM_TRY(slm_data_subset(test->problem->data, (slm_rows){rest, 0, count}, &seen, ctx));
    slm_problem problem = *test->problem;
    problem.data = &seen;
    SLM_TRY(test->grow(&problem, test->limit, &part->trail, ctx));
    return apply_nodes(test, part, ctx);
}

/* Fills test->scores, and returns the largest of the folds' fits. A fold whose trail ended early
 * gives its last. */
static const slm_step *predict_step(holdout *test, size_t s)
{
    size_t outputs = test->held.outputs;
    const slm_step *largest = test->folds[0].trail.steps;
    for (size_t f = 0; f < test->fold_count; f++) {
        fold *part = &test->folds[f];
        const slm_step *step = &part->trail.steps[slm_min(s, part->trail.count - 1)];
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
        if (problem->pool->kind[step->index[k]] != SLM_NODE_INPUT)
            numbers += problem->pool->features + 1;
    return numbers;
}

static slimelm_status run(holdout *test, const slm_problem *problem, slm_grow_fn *grow,
                          size_t limit, size_t enough, slm_ctx *ctx)
{
    size_t rows = problem->data->rows, parts = slm_min(FOLDS, rows), held = 0;
    test->problem = problem;
    test->grow = grow;
    test->limit = limit;
    SLM_NEW(ctx, &test->memory, test->order, rows);
    slm_random random = slm_random_start(problem->options->seed, "hold-out", 0);
    slm_random_order(&random, test->order, rows);
    while (test->fold_count < parts && held < enough) {
        fold *part = &test->folds[test->fold_count++];
        part->first = held;
        held = slm_min(rows * test->fold_count / parts, MOST_ROWS);
        part->rows = held - part->first;
    }
    SLM_TRY(slm_data_subset(problem->data, (slm_rows){test->order, 0, held}, &test->held, ctx));
    SLM_NEW(ctx, &test->memory, test->scores, held * problem->data->outputs);
    SLM_TRY(slm_parallel(ctx, "validating", test->fold_count, run_fold, test));

    for (size_t f = 0; f < test->fold_count; f++)
        test->steps = slm_max(test->steps, test->folds[f].trail.count);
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
    if (SLM_GIVEN(problem->options, keep))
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

static slimelm_status finish(holdout *test, size_t step, const slm_trail *trail,
                             slimelm_model *model, slm_ctx *ctx)
{
    const slm_step *fit = &trail->steps[trail->count - 1];
    predict_step(test, step);
    SLM_TRY(slm_finish_linear_fit(model, test->problem->pool, fit->index, fit->count, fit->weights,
                                  fit->bias, &test->held, test->scores, ctx));
    SLM_COPY(ctx, &model->memory, model->trials, test->trials, test->steps);
    model->trial_count = test->steps;
    return SLIMELM_OK;
}

slimelm_status slm_fit_grown(const slm_problem *problem, slm_grow_fn *grow, size_t most,
                             slimelm_model *model, slm_ctx *ctx)
{
    SLM_SCOPED(holdout, test, holdout_free);
    SLM_SCOPED(slm_trail, trail, slm_trail_free);
    size_t step;
    SLM_TRY(choose(&test, problem, grow, most, &step, ctx));
    size_t size = SLM_GIVEN(problem->options, keep) ? test.limit : test.trials[step].nodes;
    SLM_TRY(grow(problem, size, &trail, ctx));
    return finish(&test, step, &trail, model, ctx);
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

slimelm_status slm_fit_chosen(const slm_problem *problem, slm_grow_fn *grow,
                              const slm_trail *chosen, slimelm_model *model, slm_ctx *ctx)
{
    SLM_SCOPED(holdout, test, holdout_free);
    SLM_TRY(run(&test, problem, grow, chosen->steps[chosen->count - 1].count, ROWS_TO_SCORE, ctx));
    return finish(&test, test.steps - 1, chosen, model, ctx);
}
