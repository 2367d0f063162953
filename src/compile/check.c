#include "compile/check.h"

#include "compile/fidelity.h"
#include "device/fixed.h"
#include "model/faults.h"
#include "model/metrics/outcomes.h"
#include "model/predict.h"
#include "stage/interval/check.h"

#include <float.h>
#include <string.h>

typedef struct {
    double max_error;
    size_t labels_changed, scored;
    double loss[2]; /* rows right, or squared error: the model's, then the program's */
    double log_loss[2];
} tally;

static void count_row(const slm_program *p, const double *const answers[2], size_t label,
                      double truth, tally *t)
{
    bool classifies = p->model->encoder.task == SLM_TASK_CLASSIFICATION;
    for (size_t k = 0; k < p->outputs; k++) {
        double error = fabs(answers[0][k] - answers[1][k]);
        t->max_error = fmax(t->max_error, fmin(error, DBL_MAX));
    }
    size_t labels[2] = {classifies ? slimelm_decide(p->model, answers[0]) : 0, label};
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
    for (size_t side = 0; side < 2 && classifies && !isnan(truth); side++) /* -1 is a new label */
        t->log_loss[side] -=
            log(fmax(truth < 0 ? 0 : answers[side][(size_t)truth], SLM_PROBABILITY_FLOOR));
}

static slimelm_status find_summaries(slm_checked *c, slm_arena *arena, slm_ctx *ctx)
{
    SLM_SCOPED(slm_machine, m, slm_machine_free);
    const slm_program *p = c->program;
    SLM_TRY(slm_machine_create(p, &m, ctx));
    SLM_NEW(ctx, arena, c->summaries, slm_times(c->rows, p->in->count));
    for (size_t r = 0; r < c->rows; r++) {
        SLM_TRY(slm_poll(ctx));
        slm_checked_push(c, &m, r);
        slm_machine_run(&m, p->stream.summary);
        slm_machine_get(&m, p->in, c->summaries + r * p->in->count);
    }
    return SLIMELM_OK;
}

/* Puts the export's answer in `out`, in the model's units, and returns its label. */
static int answer_row(const slm_checked *c, slm_machine *m, size_t row, double *out)
{
    const slm_program *p = c->program;
    bool pushes = p->stream.push && !p->stream.detector; /* events check their own pushes */
    if (!p->stream.push)
        slm_machine_put_inputs(m, slm_checked_row(c, row));
    else if (!pushes)
        slm_machine_put(m, p->in, slm_checked_row_alone(c, row));
    int label = pushes ? slm_checked_push(c, m, row) : slm_machine_run(m, p->predict);
    bool scaled = pushes && p->out_q;
    slm_machine_get(m, scaled ? p->out_q : p->out, out);
    for (size_t k = 0; scaled && k < p->outputs; k++) {
        const slm_scale *s = slm_output_scale(p, k);
        out[k] = s ? s->offset + ldexp(out[k], -s->exponent) : out[k] / SLM_RT_ONE;
    }
    return label;
}

static slimelm_status count_rows(const slm_checked *c, tally *t, slm_ctx *ctx)
{
    SLM_SCOPED(slm_machine, m, slm_machine_free);
    const slm_program *p = c->program;
    size_t targets = p->model->encoder.target_count;
    double *exact, *exported;
    SLM_TRY(slm_machine_create(p, &m, ctx));
    SLM_NEW(ctx, &m.memory, exact, slm_times(c->rows, p->outputs));
    SLM_NEW(ctx, &m.memory, exported, p->outputs);
    SLM_TRY(slm_predict_raw(p->model, c->raw, c->rows, exact, ctx));
    SLM_TRY(slm_answer_faults(p->model, c->table, slm_all_rows(c->table), exact, ctx));
    for (size_t r = 0; r < c->rows; r++) {
        SLM_TRY(slm_poll(ctx));
        size_t label = (size_t)answer_row(c, &m, r, exported);
        count_row(p, (const double *[]){exact + r * p->outputs, exported}, label,
                  c->truth && targets ? c->truth[r * targets] : NAN, t);
    }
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

static slimelm_status read_rows(slm_checked *c, slm_arena *arena, slm_ctx *ctx)
{
    const slm_program *p = c->program;
    const slm_encoder *encoder = &p->model->encoder;
    const slm_front *front = slm_model_front(p->model);
    slm_rows rows = slm_all_rows(c->table);
    SLM_NEW(ctx, arena, c->raw, slm_times(rows.count, encoder->input_count));
    SLM_NEW(ctx, arena, c->truth, slm_times(rows.count, encoder->target_count));
    SLM_TRY(slm_read_model_inputs(p->model, c->table, rows, c->raw, ctx));
    if (front) {
        SLM_TRY(slm_front_match(front, c->table, arena, &c->channels, ctx));
        SLM_NEW(ctx, arena, c->samples, front->length * front->channel_count);
    } else if (p->head.kind != SLM_HEAD_SCORE) { /* anomalies are meant to lie outside */
        check_ranges(encoder, c->raw, rows.count, ctx);
    }
    slm_ctx optional = *ctx;
    optional.err = NULL;
    slimelm_status status = slm_read_targets(encoder, c->table, rows, c->truth, &optional);
    c->truth = status == SLIMELM_OK ? c->truth : NULL;
    return status == SLIMELM_ENOMEM ? slm_no_memory(ctx) : SLIMELM_OK;
}

slimelm_status slm_check_table(const slm_program *p, const slimelm_table *check, bool onnx,
                               json_t **summary, slm_ctx *ctx)
{
    SLM_ARENA(arena);
    const slm_encoder *encoder = &p->model->encoder;
    slm_checked c = {p, check, .rows = slimelm_table_rows(check)};
    tally t = {0};
    SLM_TRY(read_rows(&c, &arena, ctx));
    if (p->stream.summary)
        SLM_TRY(find_summaries(&c, &arena, ctx));
    SLM_TRY(count_rows(&c, &t, ctx));
    /* Rounding is all that parts the graph from the program, so they agree while it is small. */
    if (onnx && t.max_error > 1e-3 * smallest_unit(encoder))
        slm_note(ctx,
                 "--check cannot run an ONNX graph, and ran the same arithmetic in C. This model "
                 "is sensitive to rounding, so an ONNX runtime will not give these very figures");
    slm_json_set(summary, "rows", slm_json_count(c.rows));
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
        if (classifies)
            slm_json_set(summary, side ? "exported_log_loss" : "log_loss",
                         slm_json_number(t.log_loss[side] / (double)t.scored));
    }
    /* Real rows can show what made-up ones do not, since those may miss where a model is steep. */
    if (t.scored > 0)
        SLM_TRY(slm_require_score(p, scores[0], scores[1], t.scored, ctx));
    if (slm_routine_named(p, "interval"))
        SLM_TRY(slm_check_interval(&c, ctx->call->options->export_interval, summary, ctx));
    SLM_FOR_STAGES(stage, p->model)
        if (stage->check)
            SLM_TRY(stage->check(&c, summary, ctx));
    return SLIMELM_OK;
}
