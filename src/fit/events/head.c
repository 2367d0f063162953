/* A front's search fits its head to a few thousand windows, among which events are common. This
 * fits it again to all of them, by softmax regression that is held near where it was. So it learns
 * from every false detection, and its probabilities are those of a real stream.
 *
 * Most windows are plainly background, and add almost nothing to the loss. Of those, one in
 * EASY_STRIDE stands for the others. Which they are depends on the head, so there are a few rounds.
 */
#include "fit/events/parts.h"

#include "base/linalg/blas.h"
#include "fit/solve/network/lbfgs.h"

#include <string.h>

enum { EASY_STRIDE = 8, ROUNDS = 2, ITERATIONS = 60 };

#define EASY 0.003 /* the probability of an event, below which a window is plainly background */

/* Half of this times the squared change of each weight, on a node of unit variance, joins the loss.
 */
#define PULL 3.0

/* Weights are scores x columns, row by row. The last column is the bias. */
typedef struct {
    slm_arena memory;
    const slm_data *data;
    size_t columns, scores;
    double *h;    /* rows x columns, row by row */
    double *pull; /* for each column */
    double *start, *weights, *gradient;

    size_t count; /* of the rows in use */
    double *used, *weight, *z;
    int32_t *label;
    double *factor; /* Cholesky's, of their products */
} fitting;

static void free_fitting(fitting *f)
{
    slm_arena_free(&f->memory);
}

/* Turns a row's scores into probabilities, and gives that of `label`. Class 0 scores zero. */
static double soften(double *z, size_t scores, int32_t label)
{
    double top = 0;
    for (size_t s = 0; s < scores; s++)
        top = z[s] > top ? z[s] : top;
    double first = exp(-top), total = first;
    for (size_t s = 0; s < scores; s++)
        total += z[s] = exp(z[s] - top);
    for (size_t s = 0; s < scores; s++)
        z[s] /= total;
    return label ? z[label - 1] : first / total;
}

static void find_scores(const fitting *f, const double *h, size_t rows)
{
    slm_gemm(SLM_TRANSPOSED, SLM_AS_IS, f->scores, rows, f->columns, 1, f->weights, f->columns, h,
             f->columns, 0, f->z, f->scores);
}

static double evaluate(void *user, const float *change, float *gradient)
{
    const fitting *f = user;
    size_t length = f->scores * f->columns;
    double loss = 0;
    for (size_t k = 0; k < length; k++)
        f->weights[k] = f->start[k] + change[k];
    find_scores(f, f->used, f->count);
    for (size_t i = 0; i < f->count; i++) {
        double *z = f->z + i * f->scores;
        loss -= f->weight[i] * log(fmax(soften(z, f->scores, f->label[i]), 1e-300));
        for (size_t s = 0; s < f->scores; s++)
            z[s] = f->weight[i] * (z[s] - ((size_t)f->label[i] == s + 1));
    }
    slm_gemm(SLM_AS_IS, SLM_TRANSPOSED, f->columns, f->scores, f->count, 1, f->used, f->columns,
             f->z, f->scores, 0, f->gradient, f->columns);
    for (size_t k = 0; k < length; k++) {
        double pull = f->pull[k % f->columns] * change[k];
        loss += pull * change[k] / 2;
        gradient[k] = (float)(f->gradient[k] + pull);
    }
    return loss;
}

static void precondition(void *user, const float *from, float *to)
{
    const fitting *f = user;
    for (size_t k = 0; k < f->scores * f->columns; k++)
        f->gradient[k] = from[k];
    slm_cholesky_solve(f->columns, f->scores, f->factor, f->columns, f->gradient, f->columns);
    for (size_t k = 0; k < f->scores * f->columns; k++)
        to[k] = (float)f->gradient[k];
}

/* Returns false if the rows' products cannot be factored. */
static bool choose_rows(fitting *f, size_t background)
{
    /* About the mean of p (1 - p) over the rows in use. It only shapes the optimiser's steps. */
    static const double curvature = 0.02;
    const slm_data *data = f->data;
    size_t n = f->columns, easy_rows = 0;
    find_scores(f, f->h, data->rows);
    f->count = 0;
    for (size_t i = 0; i < data->rows; i++) {
        bool easy = (size_t)data->label[i] == background &&
                    soften(f->z + i * f->scores, f->scores, data->label[i]) > 1 - EASY;
        if (easy && easy_rows++ % EASY_STRIDE)
            continue;
        memcpy(f->used + f->count * n, f->h + i * n, n * sizeof *f->h);
        f->label[f->count] = data->label[i];
        f->weight[f->count++] = slm_weight(data, i) * (easy ? EASY_STRIDE : 1);
    }
    slm_gemm(SLM_AS_IS, SLM_TRANSPOSED, n, n, f->count, curvature, f->used, n, f->used, n, 0,
             f->factor, n);
    for (size_t j = 0; j < n; j++)
        f->factor[j * (n + 1)] += f->pull[j];
    return slm_cholesky(n, f->factor, n);
}

static slimelm_status read_nodes(fitting *f, const slimelm_model *model, slm_ctx *ctx)
{
    size_t rows = f->data->rows, nodes = f->columns - 1;
    SLM_TRY(slm_layer_apply(&model->layer, f->data->x, rows, f->used, rows, ctx));
    for (size_t j = 0; j < nodes; j++) {
        const double *h = f->used + j * rows;
        double mean = 0, variance = 0;
        for (size_t i = 0; i < rows; i++)
            mean += h[i] / (double)rows;
        for (size_t i = 0; i < rows; i++) {
            f->h[i * f->columns + j] = h[i];
            variance += (h[i] - mean) * (h[i] - mean) / (double)rows;
        }
        f->pull[j] = PULL * (variance > 0 ? variance : 1);
    }
    for (size_t i = 0; i < rows; i++)
        f->h[i * f->columns + nodes] = 1;
    f->pull[nodes] = PULL / 100; /* the bias is all but free */
    return SLIMELM_OK;
}

slimelm_status slm_refit_event_head(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    slm_head *head = &model->head;
    if (head->kind != SLM_HEAD_SOFTMAX)
        return SLIMELM_OK;
    SLM_SCOPED(fitting, f, free_fitting);
    size_t rows = problem->data->rows, nodes = model->layer.nodes, n = nodes + 1;
    f = (fitting){.data = problem->data, .columns = n, .scores = head->scores};
    float *change;
    SLM_NEW(ctx, &f.memory, f.h, slm_times(rows, n));
    SLM_NEW(ctx, &f.memory, f.used, slm_times(rows, n));
    SLM_NEW(ctx, &f.memory, f.z, slm_times(rows, f.scores));
    SLM_NEW(ctx, &f.memory, f.weight, rows);
    SLM_NEW(ctx, &f.memory, f.label, rows);
    SLM_NEW(ctx, &f.memory, f.pull, n);
    SLM_NEW(ctx, &f.memory, f.factor, n * n);
    SLM_NEW(ctx, &f.memory, f.start, f.scores * n);
    SLM_NEW(ctx, &f.memory, f.gradient, f.scores * n);
    SLM_NEW(ctx, &f.memory, change, f.scores * n);
    SLM_TRY(read_nodes(&f, model, ctx));
    for (size_t s = 0; s < f.scores; s++) {
        memcpy(f.start + s * n, head->weights + s * nodes, nodes * sizeof *f.start);
        f.start[s * n + nodes] = head->bias[s];
    }
    SLM_COPY(ctx, &f.memory, f.weights, f.start, f.scores * n);
    slm_objective objective = {.length = f.scores * n,
                               .evaluate = evaluate,
                               .user = &f,
                               .iterations = ITERATIONS,
                               .tolerance = 1e-4,
                               .precondition = precondition};
    size_t background = slm_background_of(problem->examples->roles);
    for (int round = 0; round < ROUNDS && choose_rows(&f, background); round++) {
        SLM_TRY(slm_lbfgs(&objective, change, ctx));
        for (size_t k = 0; k < f.scores * n; k++)
            f.weights[k] = f.start[k] + change[k];
    }
    for (size_t s = 0; s < f.scores; s++) {
        memcpy(head->weights + s * nodes, f.weights + s * n, nodes * sizeof *f.weights);
        head->bias[s] = f.weights[s * n + nodes];
    }
    return SLIMELM_OK;
}
