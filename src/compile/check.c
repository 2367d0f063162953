#include "compile/check.h"

#include "compile/machine.h"
#include "model/predict.h"
#include "stage/decision/decision.h"
#include "stage/guard/table.h"
#include "stage/window/check.h"
#include "stage/window/stage.h"

#include <float.h>

enum { BLOCK_ROWS = 1024 };

typedef struct {
    double max_error;
    size_t labels_changed, scored;
    double loss[2]; /* rows right, or squared error: the model's, then the program's */
} tally;

static void count_row(const slm_program *p, const double *const answers[2], size_t label,
                      double truth, tally *t)
{
    bool classifies = p->model->encoder.task == SLM_TASK_CLASSIFICATION;
    for (size_t k = 0; k < p->outputs; k++) {
        double error = fabs(answers[0][k] - answers[1][k]);
        t->max_error = fmax(t->max_error, fmin(error, DBL_MAX));
    }
    size_t labels[2] = {classifies ? slm_decide(p->model, answers[0]) : 0, label};
    if (p->head.kind == SLM_HEAD_SCORE)
        labels[0] = answers[0][0] > 1;
    for (size_t k = 0; p->head.kind == SLM_HEAD_SIGMOIDS && k < p->outputs; k++)
        labels[0] |= (answers[0][k] > 0.5) != (answers[1][k] > 0.5);
    t->labels_changed += labels[0] != labels[1];
    if (!classifies && p->head.kind != SLM_HEAD_LINEAR)
        return;
    t->scored += !isnan(truth);
    for (size_t side = 0; side < 2 && !isnan(truth); side++)
        t->loss[side] +=
            classifies ? (double)labels[side] == truth : pow(answers[side][0] - truth, 2);
}

static slimelm_status count_rows(const slm_program *p, const double *raw, const double *own,
                                 const double *truth, size_t rows, tally *t, slm_ctx *ctx)
{
    SLM_ARENA(arena);
    const slm_encoder *encoder = &p->model->encoder;
    double *exact, *exported;
    size_t *labels;
    SLM_NEW(ctx, &arena, labels, rows);
    SLM_NEW(ctx, &arena, exact, rows * p->outputs);
    SLM_NEW(ctx, &arena, exported, rows * p->outputs);
    SLM_TRY(slm_predict_raw(p->model, raw, rows, exact, ctx));
    SLM_TRY(slm_program_run(p, own, rows, exported, labels, ctx));
    for (size_t r = 0; r < rows; r++)
        count_row(p, (const double *[]){exact + r * p->outputs, exported + r * p->outputs},
                  labels[r],
                  truth && encoder->target_count ? truth[r * encoder->target_count] : NAN, t);
    return SLIMELM_OK;
}

static double smallest_unit(const slm_encoder *encoder)
{
    double unit = encoder->task == SLM_TASK_REGRESSION ? INFINITY : 1;
    for (size_t t = 0; t < encoder->target_count && encoder->task == SLM_TASK_REGRESSION; t++)
        unit = fmin(unit, fabs(encoder->targets[t].scale));
    return unit;
}

/* A row is far outside if it passes an end of the training range by more than the range's width.
 * One such row in a hundred is more than a long tail gives. */
static void check_ranges(const slm_encoder *encoder, const double *raw, size_t rows, slm_ctx *ctx)
{
    size_t most = rows / 100, others = 0;
    const slm_input *worst = NULL;
    for (size_t i = 0; i < encoder->input_count; i++) {
        const slm_input *input = &encoder->inputs[i];
        size_t count = 0;
        for (size_t r = 0; r < rows && input->kind == SLM_INPUT_NUMBER && input->width > 0; r++) {
            double value = raw[r * encoder->input_count + i], width = input->max - input->min;
            count += value > input->max + width || value < input->min - width;
        }
        others += count > rows / 100;
        worst = count > most ? input : worst;
        most = slm_max(most, count);
    }
    if (worst)
        slm_note(
            ctx,
            "in %zu of the %zu rows checked, '%s' lies far outside its training range of %.6g to "
            "%.6g%s; the export takes the same units that the model was trained on",
            most, rows, worst->name, worst->min, worst->max,
            others > 1 ? ", and so do other inputs" : "");
}

static slimelm_status check_guard(const slm_program *p, const slimelm_table *check,
                                  const double *raw, json_t **summary, slm_ctx *ctx)
{
    SLM_SCOPED(slm_machine, m, slm_machine_free);
    slm_rows rows = slm_all_rows(check);
    double *scores;
    size_t changed = 0;
    slm_ctx quiet = *ctx;
    quiet.quiet = true;
    SLM_TRY(slm_machine_create(p, &m, ctx));
    SLM_NEW(ctx, &m.memory, scores, rows.count);
    SLM_TRY(slm_guard_rows(p->model, check, rows, scores, NULL, &quiet));
    m.skipped = p->front;
    const slm_array *in = p->front ? p->inputs : p->in;
    for (size_t r = 0; r < rows.count; r++) {
        slm_machine_put(&m, in, raw + r * in->count);
        changed += slm_machine_run(&m, p->unfamiliar) != (scores[r] > 1);
    }
    slm_json_set(summary, "unfamiliar_changed", slm_json_count(changed));
    return SLIMELM_OK;
}

slimelm_status slm_check_table(const slm_program *p, const slimelm_table *check, bool onnx,
                               json_t **summary, slm_ctx *ctx)
{
    SLM_ARENA(arena);
    const slm_encoder *encoder = &p->model->encoder;
    slm_rows rows = slm_all_rows(check);
    double *raw, *truth;
    SLM_NEW(ctx, &arena, raw, slm_times(rows.count, encoder->input_count));
    SLM_NEW(ctx, &arena, truth, slm_times(rows.count, encoder->target_count));
    SLM_TRY(slm_read_model_inputs(p->model, check, rows, raw, ctx));
    double *own = raw; /* the inputs as the program has them */
    if (p->front) {
        SLM_NEW(ctx, &arena, own, rows.count * encoder->input_count);
        SLM_TRY(slm_program_features(p, check, own, ctx));
    } else if (p->head.kind != SLM_HEAD_SCORE) { /* anomalies are meant to lie outside */
        check_ranges(encoder, raw, rows.count, ctx);
    }
    slm_ctx optional = *ctx;
    optional.err = NULL;
    slimelm_status status = slm_read_targets(encoder, check, rows, truth, &optional);
    if (status == SLIMELM_ENOMEM)
        return slm_no_memory(ctx);

    tally t = {0};
    for (size_t first = 0; first < rows.count; first += BLOCK_ROWS)
        SLM_TRY(count_rows(p, raw + first * encoder->input_count,
                           own + first * encoder->input_count,
                           status == SLIMELM_OK ? truth + first * encoder->target_count : NULL,
                           slm_min(BLOCK_ROWS, rows.count - first), &t, ctx));
    /* Rounding is all that parts the graph from the program, so they agree while it is small. */
    if (onnx && t.max_error > 1e-3 * smallest_unit(encoder))
        slm_note(ctx,
                 "--check cannot run an ONNX graph, and ran the same arithmetic in C. This model "
                 "is sensitive to rounding, so an ONNX runtime will not give these very figures");
    slm_json_set(summary, "rows", slm_json_count(rows.count));
    slm_json_set(summary, "max_error", slm_json_number(t.max_error));
    slm_json_set(summary, "labels_changed", slm_json_count(t.labels_changed));
    static const char *const keys[2][2] = {{"rmse", "exported_rmse"},
                                           {"accuracy", "exported_accuracy"}};
    bool classifies = encoder->task == SLM_TASK_CLASSIFICATION;
    double scores[2] = {0};
    for (size_t side = 0; side < 2 && t.scored > 0; side++) {
        double mean = t.loss[side] / (double)t.scored;
        scores[side] = classifies ? mean : sqrt(mean);
        slm_json_set(summary, keys[classifies][side], slm_json_number(scores[side]));
    }
    /* Real rows can show what made-up ones do not, since those may miss where a model is steep. */
    if (t.scored > 0)
        SLM_TRY(slm_require_score(p, scores[0], scores[1], t.scored, ctx));
    return p->unfamiliar ? check_guard(p, check, own, summary, ctx) : SLIMELM_OK;
}
