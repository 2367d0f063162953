/* A least-squares fit with little or no ridge term has large weights that cancel, and rounding
 * spoils the cancellation. On the training rows, much smaller weights give nearly the same scores
 * s: those of (H'H + ridge) w = H's. Each ridge in a ladder is tried through the export itself. */
#include "train/budget/precision.h"

#include "export/lower.h"
#include "export/lower/machine.h"
#include "linalg/blas.h"
#include "model/predict.h"

#include <string.h>

enum { MOST_ROWS = 4096, MOST_NODES = 2048 };

typedef struct {
    slm_arena memory;
    slimelm_model *model;
    int precision;
    size_t rows, outputs;
    double *raw, *wanted, *given;
    double *gram, *cross; /* H'H and H's */
    double *mean_h, *mean_score;
} refit;

static void free_refit(refit *r)
{
    slm_arena_free(&r->memory);
}

static slimelm_status take_rows(refit *r, const slm_encoder *encoder, const slm_data *data,
                                slm_ctx *ctx)
{
    const slm_encoder *own = &r->model->encoder;
    SLM_NEW(ctx, &r->memory, r->raw, r->rows * own->input_count);
    SLM_NEW(ctx, &r->memory, r->wanted, r->rows * r->outputs);
    SLM_NEW(ctx, &r->memory, r->given, r->rows * r->outputs);
    for (size_t k = 0; k < r->rows; k++)
        slm_raw_row(r->model, encoder, data->x + k * data->rows / r->rows * data->features,
                    r->raw + k * own->input_count);
    return slm_predict_raw(r->model, r->raw, r->rows, r->wanted, ctx);
}

/* The root mean square, in probability or in scaled targets. */
static slimelm_status export_error(refit *r, double *error, slm_ctx *ctx)
{
    SLM_SCOPED(slm_program, program, slm_program_free);
    const slm_encoder *encoder = &r->model->encoder;
    SLM_TRY(slm_lower(r->model, r->precision, &slm_default_options, &program, ctx));
    SLM_TRY(slm_program_run(&program, r->raw, r->rows, r->given, NULL, ctx));
    double sum = 0;
    for (size_t k = 0; k < r->rows * r->outputs; k++) {
        double unit =
            encoder->task != SLM_TASK_REGRESSION ? 1 : encoder->targets[k % r->outputs].scale;
        sum += pow((r->given[k] - r->wanted[k]) / unit, 2);
    }
    *error = sqrt(sum / (double)r->rows);
    return SLIMELM_OK;
}

static slimelm_status gather(refit *r, bool intercept, slm_ctx *ctx)
{
    SLM_ARENA(arena);
    const slimelm_model *model = r->model;
    const slm_encoder *encoder = &model->encoder;
    size_t n = model->layer.nodes, scores = model->head.scores, rows = r->rows;
    double *x, *h, *s;
    SLM_NEW(ctx, &arena, x, slm_times(rows, encoder->features));
    SLM_NEW(ctx, &arena, h, rows * n);
    SLM_NEW(ctx, &arena, s, rows * scores);
    SLM_NEW(ctx, &r->memory, r->gram, n * n);
    SLM_NEW(ctx, &r->memory, r->cross, n * scores);
    SLM_NEW(ctx, &r->memory, r->mean_h, n);
    SLM_COPY(ctx, &r->memory, r->mean_score, model->head.bias, scores);
    for (size_t k = 0; k < rows; k++)
        for (size_t i = 0; i < encoder->input_count; i++)
            slm_encode_value(&encoder->inputs[i], r->raw[k * encoder->input_count + i],
                             x + k * encoder->features, 1);
    SLM_TRY(slm_layer_apply(&model->layer, x, rows, h, rows, ctx));
    for (size_t k = 0; k < rows * n && intercept; k++)
        r->mean_h[k / rows] += h[k] / (double)rows;
    for (size_t k = 0; k < rows * n; k++)
        h[k] -= r->mean_h[k / rows];
    slm_gemv(SLM_TRANSPOSED, n, scores, 1, model->head.weights, n, r->mean_h, 1, r->mean_score);
    slm_gemm(SLM_AS_IS, SLM_AS_IS, rows, scores, n, 1, h, rows, model->head.weights, n, 0, s, rows);
    slm_gemm(SLM_TRANSPOSED, SLM_AS_IS, n, scores, rows, 1, h, rows, s, rows, 0, r->cross, n);
    slm_syrk(rows, n, 1, h, rows, 0, r->gram, n);
    return SLIMELM_OK;
}

/* `ridge` is a share of H'H's mean diagonal. */
static bool solve(const refit *r, double ridge, double *factor, slm_head *head)
{
    size_t n = r->model->layer.nodes;
    double trace = 0;
    memcpy(factor, r->gram, n * n * sizeof *factor);
    for (size_t j = 0; j < n; j++)
        trace += factor[j * n + j];
    for (size_t j = 0; j < n; j++)
        factor[j * n + j] += ridge * trace / (double)n;
    if (!slm_cholesky(n, factor, n))
        return false;
    memcpy(head->weights, r->cross, n * head->scores * sizeof *factor);
    memcpy(head->bias, r->mean_score, head->scores * sizeof *factor);
    slm_cholesky_solve(n, head->scores, factor, n, head->weights, n);
    slm_gemv(SLM_TRANSPOSED, n, head->scores, -1, head->weights, n, r->mean_h, 1, head->bias);
    return true;
}

static bool is_pruned(const slimelm_model *model)
{
    for (size_t k = 0; k < model->head.scores * model->layer.nodes; k++)
        if (model->head.weights[k] == 0)
            return true;
    return false;
}

slimelm_status slm_suit_precision(slimelm_model *model, const slm_encoder *encoder,
                                  const slm_data *data, const slimelm_options *options,
                                  bool *changed, slm_ctx *ctx)
{
    static const double harmless[] = {INFINITY, 3e-5, 0.003, 0.01};
    size_t n = model->layer.nodes;
    *changed = false;
    /* The priors that prune weights keep the others small. */
    if (options->precision == SLM_DOUBLE || n < 2 || n > MOST_NODES || is_pruned(model))
        return SLIMELM_OK;
    SLM_SCOPED(refit, r, free_refit);
    r = (refit){.model = model,
                .precision = options->precision,
                .rows = slm_min(data->rows, MOST_ROWS),
                .outputs = slm_encoder_outputs(&model->encoder)};
    double least, error, chosen = 0, *factor;
    SLM_TRY(take_rows(&r, encoder, data, ctx));
    SLM_TRY(export_error(&r, &least, ctx));
    if (least <= harmless[r.precision])
        return SLIMELM_OK;
    least *= 0.7; /* a small gain is not worth a change */

    slm_head original = model->head;
    SLM_TRY(gather(&r, !options->no_intercept, ctx));
    SLM_NEW(ctx, &r.memory, factor, n * n);
    SLM_NEW(ctx, &model->memory, model->head.weights, n * original.scores);
    SLM_NEW(ctx, &model->memory, model->head.bias, original.scores);
    for (int power = -2; power >= -13; power--) {
        if (!solve(&r, pow(10, power), factor, &model->head))
            break;
        SLM_TRY(export_error(&r, &error, ctx));
        if (error > 3 * least && chosen > 0)
            break;
        chosen = error < least ? pow(10, power) : chosen;
        least = fmin(least, error);
    }
    *changed = chosen > 0 && solve(&r, chosen, factor, &model->head);
    if (!*changed)
        model->head = original;
    return SLIMELM_OK;
}
