#include "export/check.h"

#include "core/sort.h"
#include "export/lower/machine.h"
#include "export/quantise/sample.h"
#include "export/window_check.h"
#include "model/decision.h"
#include "model/guard_table.h"
#include "model/predict.h"
#include "model/window.h"

#include <float.h>

enum { BLOCK_ROWS = 1024, SAMPLE_ROWS = 256 };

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

/* Real rows can show what made-up ones do not, since those may miss where a model is steep. */
static void note_lost_fit(const slm_program *p, double before, double after, slm_ctx *ctx)
{
    if (after > 1.1 * before + 1e-3 * smallest_unit(&p->model->encoder))
        slm_note(ctx, "%s raises the RMSE on these rows from %.3g to %.3g; use a wider --precision",
                 slm_precision_names[p->precision], before, after);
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
    for (size_t side = 0; side < 2 && t.scored > 0; side++) {
        double mean = t.loss[side] / (double)t.scored;
        slm_json_set(summary, keys[encoder->task == SLM_TASK_CLASSIFICATION][side],
                     slm_json_number(encoder->task == SLM_TASK_CLASSIFICATION ? mean : sqrt(mean)));
    }
    if (p->head.kind == SLM_HEAD_LINEAR && t.scored > 0)
        note_lost_fit(p, sqrt(t.loss[0] / (double)t.scored), sqrt(t.loss[1] / (double)t.scored),
                      ctx);
    return p->unfamiliar ? check_guard(p, check, own, summary, ctx) : SLIMELM_OK;
}

/* Integers hold an input if its range fits, and the part that matters most spans many steps. */
static void check_scale(const slm_input *input, slm_scale s, slm_ctx *ctx)
{
    enum { FEWEST_STEPS = 256 };
    double detail = input->log ? 1 / fabs(input->scale) : 16 * input->deviation;
    double size = fmax(fabs(input->min - s.offset), fabs(input->max - s.offset));
    if (ldexp(detail, s.exponent) < FEWEST_STEPS || ldexp(size, s.exponent) > 0x1p31)
        slm_note(ctx,
                 "32-bit integers cannot hold '%s' well: it runs from %.3g to %.3g, and the export "
                 "counts it in steps of %.3g; train on its logarithm, or use --precision float",
                 input->name, input->min, input->max, ldexp(1, -s.exponent));
}

static void check_inputs(const slm_program *p, slm_ctx *ctx)
{
    const slm_encoder *encoder = &p->model->encoder;
    for (size_t i = 0; i < encoder->input_count && p->precision != SLM_DOUBLE; i++) {
        const slm_input *input = &encoder->inputs[i];
        if (input->kind != SLM_INPUT_NUMBER || input->max == input->min || input->width == 0)
            continue;
        if (p->input_scales)
            check_scale(input, p->input_scales[i], ctx);
        float size = (float)fmax(fabs(input->min), fabs(input->max));
        double gap = fmaxf(nextafterf(size, INFINITY) - size, FLT_MIN);
        if (gap > 1e-3 * input->deviation)
            slm_note(ctx,
                     "a float cannot hold '%s' well: it runs from %.10g to %.10g, where floats are "
                     "%.3g apart; shift or scale it before training, or use --precision double",
                     input->name, input->min, input->max, gap);
    }
}

/* The root mean square error of the worst output, as a probability or in standard deviations. A
 * row in some hundreds lies within rounding of a rule's threshold, so with rules the worst few are
 * left out. */
static double typical_error(const slm_program *p, const double *exact, const double *exported)
{
    size_t counted = SAMPLE_ROWS - (p->nodes_of[SLM_NODE_RULE].count ? SAMPLE_ROWS / 50 : 0);
    double worst = 0, errors[SAMPLE_ROWS];
    for (size_t k = 0; k < p->outputs; k++) {
        double squares = 0, spread = 0;
        for (size_t at = k; at < SAMPLE_ROWS * p->outputs; at += p->outputs) {
            double top = p->head.kind == SLM_HEAD_SCORE ? 2 : INFINITY; /* plainly an anomaly */
            errors[at / p->outputs] =
                fmin(fabs(fmin(exact[at], top) - fmin(exported[at], top)), DBL_MAX);
            spread += pow(exact[at] - exact[k], 2) / SAMPLE_ROWS;
        }
        slm_sort(errors, SAMPLE_ROWS);
        for (size_t r = 0; r < counted; r++)
            squares += errors[r] * errors[r] / (double)counted;
        double unit = 1;
        if (p->head.kind == SLM_HEAD_LINEAR) {
            const slm_target *target = &p->model->encoder.targets[k];
            unit = target->scale == 1 && spread > 0 ? sqrt(spread) : fabs(target->scale);
        }
        worst = fmax(worst, fmin(sqrt(squares) / unit, DBL_MAX));
    }
    return worst;
}

/* A regression that fits closely can bear less: half of its own error adds 12% to its RMSE. */
static double tolerable_error(const slm_program *p)
{
    static const double usual[] = {1e-6, 1e-4, 0.01, 0.04}, least = 1e-3;
    const slimelm_model *model = p->model;
    double own = p->head.kind == SLM_HEAD_LINEAR && model->validated ? model->validation.loss : 1;
    return fmin(usual[p->precision], fmax(own / 2, least));
}

slimelm_status slm_check_precision(const slm_program *p, slm_ctx *ctx)
{
    SLM_ARENA(arena);
    double *raw, *exact, *exported;
    if (!p->front)
        check_inputs(p, ctx);
    SLM_NEW(ctx, &arena, exact, SAMPLE_ROWS * p->outputs);
    SLM_NEW(ctx, &arena, exported, SAMPLE_ROWS * p->outputs);
    SLM_TRY(slm_sample_rows(p->model, "trial", SAMPLE_ROWS, &arena, &raw, ctx));
    for (size_t k = 0; k < SAMPLE_ROWS * p->model->encoder.input_count; k++)
        raw[k] = p->precision == SLM_DOUBLE ? raw[k] : (float)raw[k];
    SLM_TRY(slm_predict_raw(p->model, raw, SAMPLE_ROWS, exact, ctx));
    SLM_TRY(slm_program_run(p, raw, SAMPLE_ROWS, exported, NULL, ctx));
    double error = typical_error(p, exact, exported);
    const char *name = slm_precision_names[p->precision];
    if (error > tolerable_error(p))
        slm_note(ctx,
                 "%s may not hold this model: on made-up rows its answers typically move by %.2g "
                 "%s, so measure it with --check. Training with --precision %s, or with a larger "
                 "--lambda, keeps weights small",
                 name, error,
                 p->head.kind == SLM_HEAD_LINEAR ? "standard deviations" : "in probability", name);
    return SLIMELM_OK;
}
