/* Made-up rows lie between a real row and one near it, much as in MUNGE (Bucila, Caruana and
 * Niculescu-Mizil 2006), so that they stay where real rows are. The two are never tied: a new
 * recording lies between the old ones, and not within one. The distances and counts are tuned. */
#include "fit/auto/transfer.h"

#include "base/parallel.h"
#include "fit/auto/cost.h"

#include <string.h>

enum {
    SAMPLE_ROWS = 1024, /* that tell whether an input has few values */
    ROWS_A_VALUE = 16,  /* among those, if it does */
    TASK_BLOCKS = 8     /* that a thread labels at a time */
};

/* A few made-up rows for each real one; more for small or wide tables, and for large ones, whose
 * students may have thousands of numbers to pin down. */
enum { MADE_A_ROW = 3, LEAST_MADE = 1500, MADE_A_FEATURE = 50, LARGE = 8000, MOST_MADE = 100000 };
enum { LEAST_CHECKS = 256, USUAL_CHECKS = 2000, MOST_CHECKS = 6000 };
#define MORE_FOR_REGRESSION 1.5
#define AFFORDABLE_CELLS 1.5e6

/* Where a made-up row lies, from its real row at 0 to the neighbour at 1. */
#define LEAST_ALONG (-0.25)
#define MOST_ALONG 0.5
#define CHECK_REACH 0.5
#define SPOILT_SHARE 0.15
#define CROSSED_SHARE 0.5

/* The share of a classifier's made-up rows that go where the committee is in doubt. */
#define DOUBTED_SHARE 0.8

typedef struct {
    const slm_dataset *dataset;
    const slm_batch *real;
    bool *discrete; /* for each input: it has no values in between */
    /* Row i of `out` is the real row order[i] if that is below `copied`, or else is made from it.
     */
    const size_t *order;
    size_t copied;
    double *offspring; /* for each real row: the rows of `out` that it gives, on average */
    double reach, scatter;
    double crossed; /* the share of made-up rows for cross_row */
    double stray;   /* the share of made-up rows that have a few cells from a far row */
    slm_batch *out;
} maker;

/* Whether the first rows show so few values that new rows will only repeat them. */
static bool few_valued(const slm_data *data, size_t feature)
{
    double seen[SAMPLE_ROWS / ROWS_A_VALUE + 1] = {0};
    size_t rows = slm_min(data->rows, SAMPLE_ROWS), most = slm_max(rows / ROWS_A_VALUE, 2),
           count = 0;
    for (size_t i = 0; i < rows && count <= most; i++) {
        size_t j = 0;
        seen[count] = data->x[i * data->features + feature];
        while (j < count && seen[j] != seen[count])
            j++;
        count += j == count;
    }
    return count <= most;
}

/* For each of `count` rows, the nearest of a few others, so that the time grows only as the rows
 * do. A row's squared distances, less its own size, are a product with the lines [x, |x|^2]. */
static slimelm_status find_neighbours(const maker *m, const size_t *row, size_t count,
                                      slm_random *random, size_t *neighbour, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    const slm_data *data = &m->dataset->data;
    const size_t *tie = m->dataset->tie;
    enum { SAMPLING = 8, TRIES = 256, WIDE = 24, WIDE_TRIES = 128 };
    size_t d = data->features;
    float *weights, *distance, least[SLM_BLOCK];
    SLM_NEW(ctx, &memory, weights, count * (d + 1));
    SLM_NEW(ctx, &memory, distance, count * SLM_BLOCK);
    for (size_t i = 0; i < count; i++) {
        for (size_t f = 0; f < d; f++)
            weights[i * (d + 1) + f] = (float)(-2 * data->x[row[i] * d + f]);
        weights[i * (d + 1) + d] = 1;
        least[i] = INFINITY;
        neighbour[i] = row[i];
    }
    for (size_t left = slm_min(data->rows / SAMPLING + 1, d < WIDE ? TRIES : WIDE_TRIES), tries;
         left; left -= tries) {
        size_t block = slm_random_below(random, data->rows) / SLM_BLOCK;
        size_t rows = slm_block_rows(m->real, block);
        tries = slm_min(left, rows);
        slm_passes()->product((slm_strided){weights, d + 1, 1}, count, d + 1,
                              slm_block_x(m->real, block) + SLM_BLOCK, rows, SLM_REPLACE, distance);
        for (size_t i = 0; i < count; i++)
            for (size_t n = 0, r = slm_random_below(random, rows); n < tries; n++) {
                size_t other = block * SLM_BLOCK + r;
                if (distance[i * SLM_BLOCK + r] < least[i] && tie[other] != tie[row[i]]) {
                    least[i] = distance[i * SLM_BLOCK + r];
                    neighbour[i] = other;
                }
                r = r + 1 < rows ? r + 1 : 0;
            }
    }
    return SLIMELM_OK;
}

static void make_row(const maker *m, const double *a, const double *b, slm_random *random,
                     double *row)
{
    const slm_dataset *dataset = m->dataset;
    double along = slm_random_uniform(random, LEAST_ALONG, MOST_ALONG);
    for (size_t j = 0; j < dataset->encoder.input_count; j++) {
        const slm_input *input = &dataset->encoder.inputs[j];
        double share = m->reach * (along + slm_random_uniform(random, -m->scatter, m->scatter));
        if (m->discrete[j])
            share = slm_random_uniform(random, 0, 1) < fabs(share);
        for (size_t f = input->feature; f < input->feature + input->width; f++)
            row[f] = a[f] + share * (b[f] - a[f]);
    }
}

/* Where all inputs are discrete, a row near a real one is mostly that very row, and a student that
 * has learnt the rows by heart would pass for a good one. So each such input comes from either
 * parent by chance; and of the first two in which they differ, one comes from each. */
static void cross_row(const maker *m, const double *const parent[2], slm_random *random,
                      double *row)
{
    const slm_encoder *encoder = &m->dataset->encoder;
    for (size_t j = 0, differing = 0, from = 0; j < encoder->input_count; j++) {
        size_t at = encoder->inputs[j].feature, bytes = encoder->inputs[j].width * sizeof *row;
        if (!m->discrete[j] || memcmp(parent[0] + at, parent[1] + at, bytes) == 0)
            continue;
        from = ++differing == 2 ? 1 - from : slm_random_below(random, 2);
        memcpy(row + at, parent[from] + at, bytes);
    }
}

/* A cell that is wrong or missing takes a row where real ones seldom are. A student that has met
 * none leans on small differences between correlated inputs, and is then wildly wrong. */
static void spoil_row(const slm_dataset *dataset, slm_random *random, double *row)
{
    const slm_data *data = &dataset->data;
    size_t inputs = dataset->encoder.input_count;
    const double *other = data->x + slm_random_below(random, data->rows) * data->features;
    for (size_t n = inputs ? 1 + slm_random_below(random, inputs / 4 + 1) : 0; n; n--) {
        const slm_input *input = &dataset->encoder.inputs[slm_random_below(random, inputs)];
        memcpy(row + input->feature, other + input->feature, input->width * sizeof *row);
    }
}

/* The weights add up to about the dataset's. */
static slimelm_status make_block(void *job, size_t block, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    SLM_ARENA(memory);
    const maker *m = job;
    const slm_data *data = &m->dataset->data;
    const size_t *order = m->order + block * SLM_BLOCK;
    size_t count = slm_block_rows(m->out, block), row[SLM_BLOCK] = {0}, neighbour[SLM_BLOCK];
    slm_random random =
        slm_random_start(m->dataset->options->seed, m->copied ? "transfer" : "check", block);
    slm_batch own = slm_batch_view(m->out, block, 1);
    double *made;
    SLM_NEW(ctx, &memory, made, data->features);
    for (size_t i = 0; i < count; i++)
        row[i] = order[i] % data->rows;
    SLM_TRY(find_neighbours(m, row, count, &random, neighbour, ctx));
    for (size_t i = 0; i < count; i++) {
        const double *x = data->x + row[i] * data->features;
        const double *other = data->x + neighbour[i] * data->features;
        if (order[i] >= m->copied)
            make_row(m, x, other, &random, made);
        if (slm_random_uniform(&random, 0, 1) < m->crossed)
            cross_row(m, (const double *[]){x, other}, &random, made);
        if (slm_random_uniform(&random, 0, 1) < m->stray)
            spoil_row(m->dataset, &random, made);
        slm_batch_set_row(&own, i, order[i] < m->copied ? x : made,
                          slm_weight(data, row[i]) / m->offspring[row[i]]);
    }
    return SLIMELM_OK;
}

/* For each real row, the root of how far one fold's committee is from its label, up to a half.
 * Gives their mean. */
static slimelm_status find_doubts(const slm_committee *committee, const slm_batch *real,
                                  double *doubt, double *mean, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    const slm_dataset *dataset = committee->dataset;
    const double least = 1e-3;
    slm_bins bins;
    float *p;
    SLM_NEW(ctx, &memory, p, slm_score_count(real));
    SLM_TRY(slm_bins_create(&dataset->edges, real, &memory, &bins, ctx));
    SLM_TRY(slm_committee_add_scores(committee, dataset->first_teacher, real, &bins, p, ctx));
    slm_batch_predictions(real, p);
    *mean = 0;
    for (size_t i = 0; i < real->rows; i++) {
        float error = 0;
        for (size_t k = 0, at = slm_place(i, real->scores); k < real->scores; k++, at += SLM_BLOCK)
            error = fmaxf(error, fabsf(p[at] - real->t[at]));
        doubt[i] = least + sqrtf(fminf(error, 0.5F));
        *mean += doubt[i] / (double)real->rows;
    }
    return SLIMELM_OK;
}

/* A row whose class is plain says little about where the classes meet, so most made-up rows come
 * from rows that are in doubt. Weights make up for that (importance sampling). */
static slimelm_status favour_doubts(const slm_committee *committee, size_t count, maker *m,
                                    slm_ctx *ctx)
{
    double mean, made = (double)count / (double)m->real->rows - 1;
    SLM_TRY(find_doubts(committee, m->real, m->offspring, &mean, ctx));
    for (size_t i = 0; i < m->real->rows; i++)
        m->offspring[i] = 1 + made * (1 + DOUBTED_SHARE * (m->offspring[i] / mean - 1));
    return SLIMELM_OK;
}

static void share_evenly(size_t count, maker *m)
{
    for (size_t i = 0; i < m->real->rows; i++)
        m->offspring[i] = (double)count / (double)m->real->rows;
}

/* Lists each real row as often as it has offspring, give or take one, and shuffles the list. */
static slimelm_status draw_order(const maker *m, size_t count, size_t *order, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    size_t rows = m->real->rows, *listed;
    SLM_NEW(ctx, &memory, listed, count);
    double due = 0.5;
    for (size_t i = 0, made = m->copied; i < rows; i++) {
        if (i < m->copied)
            listed[i] = i;
        for (due += m->offspring[i] - (i < m->copied); due >= 1 && made < count; due--)
            listed[made++] = rows + i;
    }
    slm_random random = slm_random_start(m->dataset->options->seed, "transfer order", count);
    slm_random_order(&random, order, count);
    for (size_t i = 0; i < count; i++)
        order[i] = listed[order[i]];
    return SLIMELM_OK;
}

static slimelm_status make_batch(maker *m, size_t count, size_t *order, slm_batch *out,
                                 slm_ctx *ctx)
{
    const slm_dataset *dataset = m->dataset;
    SLM_TRY(draw_order(m, count, order, ctx));
    m->order = order;
    m->out = out;
    SLM_TRY(
        slm_batch_create(count, dataset->data.features, dataset->scores, dataset->loss, out, ctx));
    SLM_TRY(slm_parallel(ctx, NULL, out->blocks, make_block, m));
    for (size_t i = 0; i < count; i++)
        out->total += out->weight[i];
    return SLIMELM_OK;
}

typedef struct {
    const slm_committee *committee;
    const slm_batch *batch;
    const slm_bins *bins;
    float *mean;
    double *spread; /* for each task */
} teaching;

static slimelm_status teach_blocks(void *argument, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    SLM_ARENA(memory);
    const teaching *job = argument;
    const slm_committee *c = job->committee;
    size_t block = task * TASK_BLOCKS, first = c->dataset->first_teacher;
    slm_batch rows = slm_batch_view(job->batch, block, TASK_BLOCKS);
    slm_bins bins = {.by_block = job->bins->by_block + block * rows.features * SLM_BLOCK};
    size_t length = slm_score_count(&rows), folds = c->dataset->folds - first;
    float *scores, *copy, *mean = job->mean + block * rows.scores * SLM_BLOCK;
    SLM_NEW(ctx, &memory, scores, folds * length);
    for (size_t k = 0; k < folds; k++) {
        SLM_TRY(slm_committee_add_scores(c, first + k, &rows, &bins, scores + k * length, ctx));
        slm_passes()->axpy(1 / (float)folds, scores + k * length, mean, length);
    }
    SLM_COPY(ctx, &memory, copy, mean, length);
    slm_batch_predictions(&rows, copy);
    memcpy(rows.t, copy, length * sizeof *copy);
    job->spread[task] = -slm_batch_loss(&rows, memcpy(copy, mean, length * sizeof *copy));
    for (size_t k = 0; k < folds; k++)
        job->spread[task] += slm_batch_loss(&rows, scores + k * length) / (double)folds;
    return SLIMELM_OK;
}

/* Sets the targets to what the mean of the folds' scores predicts. Gives that mean, and how much
 * more one fold's summed loss is on average. */
static slimelm_status teach(const slm_committee *committee, slm_batch *batch, const slm_bins *bins,
                            slm_arena *arena, float **mean, double *spread, slm_ctx *ctx)
{
    size_t tasks = (batch->blocks + TASK_BLOCKS - 1) / TASK_BLOCKS;
    teaching job = {committee, batch, bins, NULL, NULL};
    SLM_NEW(ctx, arena, job.mean, slm_score_count(batch));
    SLM_NEW(ctx, arena, job.spread, tasks);
    SLM_TRY(slm_parallel(ctx, NULL, tasks, teach_blocks, &job));
    *mean = job.mean;
    *spread = 0;
    for (size_t task = 0; task < tasks; task++)
        *spread += job.spread[task];
    return SLIMELM_OK;
}

/* Moves the real rows' targets `share` of the way to the truth. */
static void add_truth(const slm_data *data, const size_t *order, double share, slm_batch *batch)
{
    size_t skipped = data->outputs - batch->scores;
    for (size_t i = 0; i < batch->rows; i++) {
        float *t = batch->t + slm_place(i, batch->scores);
        for (size_t k = 0; k < batch->scores && order[i] < data->rows; k++, t += SLM_BLOCK)
            *t += (float)(share * (slm_target_value(data, order[i], k + skipped) - *t));
    }
}

/* The noisier a measured target is, the more the committee is trusted instead. Tied rows repeat
 * their noise, so count only for their evidence. */
static double share_of_truth(const slm_dataset *dataset, double loss)
{
    double explained = fmax(1 - pow(slm_reported_loss(dataset, loss), 2), 0);
    return (slm_dataset_regresses(dataset) ? explained * explained : 0.5) *
           (dataset->tied ? dataset->evidence / (double)dataset->data.rows : 1);
}

slimelm_status slm_transfer_create(const slm_committee *committee, slm_transfer *out,
                                   slm_arena *arena, float **teacher, slm_bins *bins, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    const slm_dataset *dataset = committee->dataset;
    const slm_data *data = &dataset->data;
    SLM_SCOPED(slm_batch, real, slm_batch_free);
    maker m = {.dataset = dataset, .real = &real};
    SLM_TRY(slm_batch_from_data(data, NULL, data->rows, &real, ctx));
    SLM_NEW(ctx, &memory, m.offspring, data->rows);
    SLM_NEW(ctx, &memory, m.discrete, dataset->encoder.input_count);
    for (size_t j = 0; j < dataset->encoder.input_count; j++) {
        const slm_input *input = &dataset->encoder.inputs[j];
        m.discrete[j] = input->kind == SLM_INPUT_CATEGORY || few_valued(data, input->feature);
    }
    double rows = (double)data->rows, affordable = AFFORDABLE_CELLS / (double)(data->features + 1),
           spread;
    double made = fmax(MADE_A_ROW * rows, LEAST_MADE + MADE_A_FEATURE * (double)data->features) *
                  (slm_dataset_regresses(dataset) ? MORE_FOR_REGRESSION : 1);
    made = fmin(made * fmax(rows / LARGE, 1), MOST_MADE) * sqrt(dataset->effort);
    bool distil = dataset->options->distil;
    size_t count = data->rows + (distil ? (size_t)fmin(made, fmax(affordable, rows)) : 0), *order;
    size_t checks =
        (size_t)fmin(fmax(rows, USUAL_CHECKS), fmin(MOST_CHECKS, fmax(affordable, LEAST_CHECKS)));
    float *scores;
    SLM_NEW(ctx, &memory, order, slm_max(count, checks));

    /* Few rows do not span the space of many features, so each input also moves on its own; but an
     * exact fit may rest on small differences between inputs, and says nothing sensible there. */
    const double least_scatter = 0.1, scatter_rise = 4, exact_divisor = 10;
    m.scatter = fmin(least_scatter + scatter_rise * (double)data->features / dataset->evidence, 1) /
                (committee->exacting ? exact_divisor : 1);
    /* The rows that judge a student stray less far from real ones, as independent new rows do. */
    m.reach = dataset->tied ? 1 : CHECK_REACH;
    m.crossed = 1;
    share_evenly(checks, &m);
    SLM_TRY(make_batch(&m, checks, order, &out->check, ctx));
    SLM_TRY(slm_bins_create(&dataset->edges, &out->check, &memory, bins, ctx));
    SLM_TRY(teach(committee, &out->check, bins, &memory, &scores, &spread, ctx));
    SLM_COPY(ctx, arena, *teacher, scores, slm_score_count(&out->check));
    out->floor = slm_batch_loss(&out->check, scores);
    /* A mean of models is better than they are by their spread (Krogh and Vedelsby 1995). On few or
     * tied rows half is credited, as choosing their settings has flattered their out-of-fold loss.
     */
    const double most_credit = 0.9, many_rows = 10000;
    double credit = dataset->tied ? 0.5 : fmin(0.5 + dataset->evidence / many_rows, most_credit);
    out->loss =
        committee->loss - credit * fmin(spread / out->check.total, credit * committee->loss / 2);

    m.reach = 1;
    m.crossed = data->classes ? CROSSED_SHARE : 0;
    /* Where the target is nearly exact, spoilt rows would take most of the student's nodes. */
    m.stray = SPOILT_SHARE * (slm_dataset_regresses(dataset)
                                  ? fmin(4 * pow(slm_reported_loss(dataset, out->loss), 2), 1)
                                  : 1);
    m.copied = data->rows;
    if (data->classes)
        SLM_TRY(favour_doubts(committee, count, &m, ctx));
    else
        share_evenly(count, &m);
    SLM_TRY(make_batch(&m, count, order, &out->train, ctx));
    SLM_TRY(slm_bins_create(&dataset->edges, &out->train, arena, bins, ctx));
    if (distil)
        SLM_TRY(teach(committee, &out->train, bins, &memory, &scores, &spread, ctx));
    add_truth(data, order, distil ? share_of_truth(dataset, out->loss) : 1, &out->train);
    return SLIMELM_OK;
}

slimelm_status slm_transfer_narrow(const slm_transfer *from, const bool *keep, slm_transfer *out,
                                   slm_ctx *ctx)
{
    out->floor = from->floor;
    out->loss = from->loss;
    SLM_TRY(slm_batch_narrow(&from->train, keep, &out->train, ctx));
    return slm_batch_narrow(&from->check, keep, &out->check, ctx);
}

void slm_transfer_free(slm_transfer *transfer)
{
    slm_batch_free(&transfer->train);
    slm_batch_free(&transfer->check);
}
