/* The rows that the student learns from. Made-up rows lie between a real row and one near it, much
 * as in MUNGE (Bucila, Caruana and Niculescu-Mizil 2006), so that they stay where real rows are. */
#include "train/auto/transfer.h"

#include "core/parallel.h"
#include "train/auto/cost.h"

#include <string.h>

enum { SAMPLE_ROWS = 1024 };

/* The rows that judge a student stray less far from real ones than those that train it. */
#define CHECK_REACH 0.5

typedef struct {
    const slm_dataset *dataset;
    slm_random random;
    float *x;       /* the dataset's rows in single precision, row by row */
    float *size;    /* each row's sum of squares */
    bool *discrete; /* for each input: it has no values in between */
    double *row;
} maker;

/* Whether the first rows show so few values that new rows will only repeat them. */
static bool few_valued(const slm_data *data, size_t feature)
{
    double seen[SAMPLE_ROWS / 16 + 1] = {0};
    size_t rows = slm_min(data->rows, SAMPLE_ROWS), most = slm_max(rows / 16, 2), count = 0;
    for (size_t i = 0; i < rows && count <= most; i++) {
        size_t j = 0;
        seen[count] = data->x[i * data->features + feature];
        while (j < count && seen[j] != seen[count])
            j++;
        count += j == count;
    }
    return count <= most;
}

static slimelm_status start_maker(const slm_dataset *dataset, slm_arena *memory, maker *m,
                                  slm_ctx *ctx)
{
    const slm_data *data = &dataset->data;
    size_t d = data->features;
    *m = (maker){.dataset = dataset,
                 .random = slm_random_start(dataset->options->seed, "auto transfer", 0)};
    SLM_NEW(ctx, memory, m->x, data->rows * d);
    SLM_NEW(ctx, memory, m->size, data->rows);
    SLM_NEW(ctx, memory, m->discrete, dataset->encoder.input_count);
    SLM_NEW(ctx, memory, m->row, d);
    for (size_t i = 0; i < data->rows; i++) {
        for (size_t f = 0; f < d; f++)
            m->x[i * d + f] = (float)data->x[i * d + f];
        m->size[i] = slm_passes()->dot(m->x + i * d, m->x + i * d, d);
    }
    for (size_t j = 0; j < dataset->encoder.input_count; j++) {
        const slm_input *input = &dataset->encoder.inputs[j];
        m->discrete[j] = input->kind == SLM_INPUT_CATEGORY || few_valued(data, input->feature);
    }
    return SLIMELM_OK;
}

/* The nearest of a few rows, so that the time grows only as the rows do. */
static size_t near_row(maker *m, size_t row)
{
    const slm_pass_table *k = slm_passes();
    size_t rows = m->dataset->data.rows, d = m->dataset->data.features, best = row;
    size_t tries = slm_min(rows / 8 + 1, slm_min(slm_max(4096 / (d + 1), 64), 256));
    size_t other = slm_random_below(&m->random, rows);
    float least = INFINITY;
    for (size_t i = 0; i < tries; i++, other = other + 1 < rows ? other + 1 : 0) {
        float distance = m->size[other] - 2 * k->dot(m->x + row * d, m->x + other * d, d);
        if (other != row && distance < least) {
            least = distance;
            best = other;
        }
    }
    return best;
}

static void make_row(maker *m, size_t row, double reach)
{
    const slm_dataset *dataset = m->dataset;
    const double *a = dataset->data.x + row * dataset->data.features;
    const double *b = dataset->data.x + near_row(m, row) * dataset->data.features;
    double along = slm_random_uniform(&m->random, -0.25, 0.5);
    /* Few rows do not span the space of many features, so each input also moves on its own. */
    double scatter = fmin(0.1 + 4 * (double)dataset->data.features / (double)dataset->data.rows, 1);
    for (size_t j = 0; j < dataset->encoder.input_count; j++) {
        const slm_input *input = &dataset->encoder.inputs[j];
        double share = reach * (along + slm_random_uniform(&m->random, -scatter, scatter));
        if (m->discrete[j])
            share = slm_random_uniform(&m->random, 0, 1) < fabs(share);
        for (size_t f = input->feature; f < input->feature + input->width; f++)
            m->row[f] = a[f] + share * (b[f] - a[f]);
    }
}

/* `count` rows, of which those with order[i] < `real` are the real ones. Real rows get their own
 * targets, and the weights add up to about the dataset's. */
static slimelm_status make_batch(maker *m, size_t count, size_t real, slm_batch *out, size_t *order,
                                 slm_ctx *ctx)
{
    const slm_data *data = &m->dataset->data;
    SLM_TRY(slm_batch_create(count, data->features, slm_scores_for(data), slm_loss_for(data), out,
                             ctx));
    slm_random_order(&m->random, order, count);
    for (size_t i = 0; i < count; i++) {
        size_t row = order[i] % data->rows;
        if (order[i] >= real)
            make_row(m, row, real ? 1 : CHECK_REACH);
        slm_batch_set_row(out, i, order[i] < real ? data->x + row * data->features : m->row,
                          slm_weight(data, row) * (double)data->rows / (double)count);
        if (i % 256 == 0)
            SLM_TRY(slm_poll(ctx));
    }
    return SLIMELM_OK;
}

typedef struct {
    const slm_committee *committee;
    const slm_batch *batch;
    float *scores; /* each fold's, one after another */
} teaching;

static slimelm_status ask_fold(void *job, size_t fold, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    const teaching *t = job;
    float *scores = t->scores + fold * slm_score_count(t->batch);
    return slm_committee_scores(t->committee, fold, t->batch, scores, ctx);
}

/* Sets the targets to what the mean of the folds' scores predicts. Gives the summed loss of that
 * mean against them, and how much more one fold's is on average. */
static slimelm_status teach(const slm_committee *committee, slm_batch *batch, double *loss,
                            double *spread, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    size_t length = slm_score_count(batch), folds = committee->dataset->folds;
    teaching job = {committee, batch, NULL};
    float *mean, *predictions;
    SLM_NEW(ctx, &memory, job.scores, slm_times(folds, length));
    SLM_NEW(ctx, &memory, mean, length);
    SLM_TRY(slm_parallel(ctx, NULL, folds, ask_fold, &job));
    for (size_t k = 0; k < folds; k++)
        slm_passes()->axpy(1 / (float)folds, job.scores + k * length, mean, length);
    SLM_COPY(ctx, &memory, predictions, mean, length);
    slm_batch_predictions(batch, predictions);
    memcpy(batch->t, predictions, length * sizeof *batch->t);
    *loss = slm_batch_loss(batch, mean);
    *spread = 0;
    for (size_t k = 0; k < folds; k++)
        *spread += (slm_batch_loss(batch, job.scores + k * length) - *loss) / (double)folds;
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

slimelm_status slm_transfer_create(const slm_committee *committee, slm_transfer *out, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    const slm_dataset *dataset = committee->dataset;
    const slm_data *data = &dataset->data;
    maker m;
    SLM_TRY(start_maker(dataset, &memory, &m, ctx));
    double rows = (double)data->rows, affordable = 2e6 / (double)(data->features + 1), loss, spread;
    /* A few made-up rows for each real one; more for small or wide tables, and for large ones,
     * whose students may have thousands of numbers to pin down. */
    double made = fmax(3 * rows, 1500 + 50 * (double)data->features) * (data->classes ? 1 : 1.7);
    made = fmin(made * fmax(rows / 8000, 1), 100000) * sqrt(dataset->effort);
    bool distil = dataset->options->distil;
    size_t count = data->rows + (distil ? (size_t)fmin(made, fmax(affordable, rows)) : 0), *order;
    size_t checks = (size_t)fmin(fmax(rows, 1000), fmin(4000, fmax(affordable, 256)));
    SLM_NEW(ctx, &memory, order, slm_max(count, checks));
    SLM_TRY(make_batch(&m, checks, 0, &out->check, order, ctx));
    SLM_TRY(teach(committee, &out->check, &out->floor, &spread, ctx));
    /* A mean of models is better than they are by their spread (Krogh and Vedelsby 1995). Half
     * is credited, as choosing the members has flattered their out-of-fold loss. */
    out->loss = committee->loss - fmin(spread / out->check.total, committee->loss / 4) / 2;
    SLM_TRY(make_batch(&m, count, data->rows, &out->train, order, ctx));
    if (distil)
        SLM_TRY(teach(committee, &out->train, &loss, &spread, ctx));
    /* The noisier a measured target is, the more the committee is trusted instead. */
    double explained = fmax(1 - pow(slm_reported_loss(dataset, out->loss), 2), 0);
    add_truth(data, order, !distil ? 1 : data->classes ? 0.5 : explained * explained, &out->train);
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
