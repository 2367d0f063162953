#define SLM_RT_BITS 64
#include "fit/learner/learner.h"

#include "base/linalg/blas.h"
#include "base/random.h"
#include "device/learn_normal.h"
#include "fit/fitter.h"

#include <string.h>

enum {
    STATE_NUMBERS = 600, /* 2,400 bytes in single precision */
    FEWEST_COLUMNS = 16, /* even if, with many classes, the state must then be larger */
    MOST_ROWS = 5000,    /* enough for a few dozen components */
    MOST_WIDTH = 3000    /* features and nodes; the eigenvectors take its cube */
};

/* Added to each eigenvalue, as a share of the mean of those kept, so that the faintest components
 * move the head less. Chosen on public sets that drift, as was --factory-rows' default. */
static const double FLOOR = 0.05;

/* Some rows' features and nodes, a column of `rows` for each. Zero is empty. */
typedef struct {
    slm_arena memory;
    size_t rows, width;
    double *values;
    double *mean, *scale; /* that have been taken out of each column */
    slm_data data;
} sample;

static void sample_free(sample *s)
{
    slm_data_free(&s->data);
    slm_arena_free(&s->memory);
}

/* Centres some columns, and gives them a total variance of 1. */
static void normalise(sample *s, size_t first, size_t end)
{
    double total = 0, n = (double)s->rows;
    for (size_t k = first; k < end; k++) {
        double *column = s->values + k * s->rows;
        for (size_t i = 0; i < s->rows; i++)
            s->mean[k] += column[i] / n;
        for (size_t i = 0; i < s->rows; i++) {
            column[i] -= s->mean[k];
            total += column[i] * column[i] / n;
        }
    }
    for (size_t k = first; k < end; k++) {
        s->scale[k] = total > 1e-20 ? 1 / sqrt(total) : 0;
        for (size_t i = 0; i < s->rows; i++)
            s->values[k * s->rows + i] *= s->scale[k];
    }
}

static slimelm_status take_sample(const slm_data *data, const slimelm_model *model, uint64_t seed,
                                  sample *s, slm_ctx *ctx)
{
    size_t d = data->features, *order;
    slm_random random = slm_random_start(seed, "learner", 0);
    s->rows = slm_min(data->rows, MOST_ROWS);
    s->width = d + model->layer.nodes;
    SLM_NEW(ctx, &s->memory, order, data->rows);
    slm_random_order(&random, order, data->rows);
    SLM_TRY(slm_data_subset(data, (slm_rows){order, 0, s->rows}, &s->data, ctx));
    SLM_NEW(ctx, &s->memory, s->values, s->rows * s->width);
    SLM_NEW(ctx, &s->memory, s->mean, s->width);
    SLM_NEW(ctx, &s->memory, s->scale, s->width);
    for (size_t i = 0; i < s->rows; i++)
        for (size_t k = 0; k < d; k++)
            s->values[k * s->rows + i] = s->data.x[i * d + k];
    SLM_TRY(
        slm_layer_apply(&model->layer, s->data.x, s->rows, s->values + d * s->rows, s->rows, ctx));
    normalise(s, 0, d);
    normalise(s, d, s->width);
    return SLIMELM_OK;
}

static size_t most_columns(size_t width, size_t outputs)
{
    size_t columns = FEWEST_COLUMNS;
    while (slm_head_state_count(columns + 1, outputs) <= STATE_NUMBERS)
        columns++;
    return slm_min(columns, width + 1);
}

/* Sets `columns`, and `axes` (width x columns - 1) to what gives them from the sample's values. */
static slimelm_status find_components(sample *s, size_t outputs, size_t *columns, double **axes,
                                      slm_ctx *ctx)
{
    size_t width = s->width, count = 0;
    double *vectors, *values, mean = 0;
    SLM_NEW(ctx, &s->memory, vectors, width * width);
    SLM_NEW(ctx, &s->memory, values, width);
    if (width) {
        slm_syrk(s->rows, width, 1 / (double)s->rows, s->values, s->rows, 0, vectors, width);
        SLM_TRY(slm_eigen(width, vectors, width, values, ctx));
    }
    while (count + 1 < most_columns(width, outputs) && values[width - 1 - count] > 1e-7)
        mean += values[width - 1 - count++];
    SLM_NEW(ctx, &s->memory, *axes, width * count);
    for (size_t j = 0; j < count; j++)
        for (size_t k = 0; k < width; k++)
            (*axes)[j * width + k] = vectors[(width - 1 - j) * width + k] /
                                     sqrt(values[width - 1 - j] + FLOOR * mean / (double)count);
    *columns = count + 1;
    return SLIMELM_OK;
}

static void write_lines(const sample *s, const double *axes, slimelm_model *model)
{
    struct slm_learner *l = model->learner;
    const slm_head *head = &model->head;
    for (size_t j = 0; j < head->scores; j++) {
        memcpy(l->weights + j * s->width + s->data.features, head->weights + j * l->nodes,
               l->nodes * sizeof *l->weights);
        l->bias[j] = head->bias[j];
    }
    for (size_t j = head->scores; j < slm_learner_lines(model); j++)
        for (size_t k = 0; k < s->width; k++) {
            double weight = *axes++ * s->scale[k];
            l->weights[j * s->width + k] = weight;
            l->bias[j] -= weight * s->mean[k];
        }
}

static double log_loss(const slm_data *data, const double *scores, double temperature)
{
    double loss = 0;
    for (size_t i = 0; i < data->rows; i++) {
        double own = scores[(size_t)data->label[i] * data->rows + i], sum = 0;
        for (size_t c = 0; c < data->classes; c++)
            sum += exp(fmin(temperature * (scores[c * data->rows + i] - own), 50));
        loss += log(sum);
    }
    return loss;
}

/* The columns are orthogonal, and with the floor as a ridge term their c'c is rows x I. */
static slimelm_status fit_start(sample *s, const double *axes, slimelm_model *model, slm_ctx *ctx)
{
    struct slm_learner *l = model->learner;
    size_t n = s->rows, classes = s->data.classes;
    double *c, *scores;
    SLM_NEW(ctx, &s->memory, c, n * l->columns);
    SLM_NEW(ctx, &s->memory, scores, n * classes);

    if (l->columns > 1)
        slm_gemm(SLM_AS_IS, SLM_AS_IS, n, l->columns - 1, s->width, 1, s->values, n, axes, s->width,
                 0, c, n);
    for (size_t i = 0; i < n; i++) {
        c[(l->columns - 1) * n + i] = 1;
        for (size_t j = 0; j < l->columns; j++)
            l->start[(size_t)s->data.label[i] * l->columns + j] += c[j * n + i] / (double)n;
    }
    slm_gemm(SLM_AS_IS, SLM_AS_IS, n, classes, l->columns, 1, c, n, l->start, l->columns, 0, scores,
             n);
    /* The loss is convex in it. It stops at 14, since new rows are harder than the factory's. */
    double loss = INFINITY;
    for (int step = 2; step <= 28; step++) {
        double next = log_loss(&s->data, scores, step / 2.0);
        if (next >= loss)
            break;
        loss = next;
        l->temperature = step / 2.0;
    }
    return SLIMELM_OK;
}

static slimelm_status start_learner(const slimelm_options *options, slimelm_model *model,
                                    slm_ctx *ctx)
{
    SLM_NEW(ctx, &model->memory, model->learner, 1);
    model->learner->factory_rows = options->factory_rows;
    model->learner->forget = options->forget;
    return SLIMELM_OK;
}

/* Of zeros. */
static slimelm_status start_head_learner(const slimelm_options *options, size_t columns,
                                         slimelm_model *model, slm_ctx *ctx)
{
    SLM_TRY(start_learner(options, model, ctx));
    struct slm_learner *l = model->learner;
    l->nodes = model->layer.nodes;
    l->columns = columns;
    SLM_NEW(ctx, &model->memory, l->weights,
            slm_learner_lines(model) * (model->encoder.features + l->nodes));
    SLM_NEW(ctx, &model->memory, l->bias, slm_learner_lines(model));
    SLM_NEW(ctx, &model->memory, l->state, slm_learner_state_count(model));
    if (model->encoder.class_count)
        SLM_NEW(ctx, &model->memory, l->start, model->encoder.class_count * columns);
    return SLIMELM_OK;
}

static slimelm_status reserve(const slm_problem *problem, size_t size, slimelm_model *model,
                              slm_ctx *ctx)
{
    (void)size;
    size_t width = model->encoder.features + model->layer.nodes;
    SLM_TRY(start_head_learner(
        problem->options, most_columns(width, slm_encoder_outputs(&model->encoder)), model, ctx));
    for (size_t k = 0; k < slm_learner_lines(model) * width; k++)
        model->learner->weights[k] = 1; /* a zero might cost less */
    return SLIMELM_OK;
}

static slimelm_status fit(const slm_problem *problem, size_t size, slimelm_model *model,
                          slm_ctx *ctx)
{
    (void)size;
    const slm_data *data = problem->data;
    if (data->features + model->layer.nodes > MOST_WIDTH)
        return slm_fail(ctx, SLIMELM_ELIMIT,
                        "an --updatable auto model can have at most %d features and nodes; give "
                        "--keep, or leave out some columns",
                        MOST_WIDTH);
    SLM_SCOPED(sample, s, sample_free);
    double *axes;
    size_t columns;
    SLM_TRY(take_sample(data, model, problem->options->seed, &s, ctx));
    SLM_TRY(find_components(&s, data->outputs, &columns, &axes, ctx));
    SLM_TRY(start_head_learner(problem->options, columns, model, ctx));
    write_lines(&s, axes, model);
    return data->classes ? fit_start(&s, axes, model, ctx) : SLIMELM_OK;
}

/* Least squares keeps its sums instead, and a detector's learner comes with its guard. */
static bool wanted(const slm_problem *problem)
{
    return problem->options->updatable && !problem->method->least_squares &&
           problem->options->task != SLM_TASK_ANOMALY;
}

const slm_side_fitter slm_learner_fitter = {.wanted = wanted, .reserve = reserve, .fit = fit};

slimelm_status slm_add_normal_learner(slm_distances seen, const slimelm_options *options,
                                      slimelm_model *model, slm_ctx *ctx)
{
    const struct slm_guard *guard = model->guard;
    size_t d = guard->features;
    SLM_TRY(start_learner(options, model, ctx));
    struct slm_learner *l = model->learner;
    l->centres = guard->centre_count;
    SLM_NEW(ctx, &model->memory, l->state, slm_learner_state_count(model));
    /* These give back the guard's radius. A machine may be up to four times as steady. */
    double mean = fmin(seen.mean, guard->radius);
    double deviation = fmax(sqrt(seen.variance), guard->radius / 20);
    const double header[SLM_RT_NORMAL_HEADER] = {l->factory_rows, mean, deviation * deviation,
                                                 (guard->radius - mean) / deviation,
                                                 guard->radius / 4};
    memcpy(l->state, header, sizeof header);
    for (size_t j = 0; j < l->centres; j++) {
        double *centre = l->state + SLM_RT_NORMAL_HEADER + j * (2 + d);
        centre[0] = l->factory_rows / (double)l->centres;
        centre[1] = SLM_RT_PROVEN;
        memcpy(centre + 2, guard->centres + j * d, d * sizeof *centre);
    }
    return SLIMELM_OK;
}
