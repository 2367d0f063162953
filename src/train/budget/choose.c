#include "train/budget/choose.h"

#include "compile/fidelity.h"
#include "compile/lower.h"
#include "compile/machine.h"
#include "model/predict.h"
#include "stage/window/stage.h"
#include "train/budget/like.h"
#include "train/budget/precision.h"
#include "train/budget/use.h"

#include <string.h>

enum { MOST_ROWS = 2048 };

/* Rounding of this share of a regression's own error adds 8% to its RMSE. */
#define HARMLESS_SHARE 0.4

/* For the other tasks, in probability or in an anomaly's score. */
#define HARMLESS_ERROR 0.04

/* A wider precision costs time on a device, so it must leave at most this share of the loss. */
#define WIDER_GAIN 0.97

typedef struct {
    slimelm_model *model;
    slm_text fault;       /* why `export` would refuse it, or empty */
    double own, rounding; /* root mean square errors; `own` is 0 but for a regression */
} attempt;

static void free_attempt(attempt *a)
{
    slimelm_model_free(a->model);
    slm_text_free(&a->fault);
    *a = (attempt){0};
}

/* Runs the export on some of the training rows. */
static slimelm_status measure(const slimelm_table *table, slm_rows all, attempt *a, slm_ctx *ctx)
{
    SLM_SCOPED(slm_program, p, slm_program_free);
    SLM_TRY(slm_lower(a->model, a->model->precision, &slm_default_options, &p, ctx));
    SLM_TRY(slm_find_precision_fault(&p, &a->fault, ctx));
    const slimelm_model *model = p.model;
    size_t count = slm_min(all.count, MOST_ROWS), *index;
    double *raw, *exact, *other;
    SLM_NEW(ctx, &p.memory, index, count);
    SLM_NEW(ctx, &p.memory, raw, count * model->encoder.input_count);
    SLM_NEW(ctx, &p.memory, exact, count * p.outputs);
    SLM_NEW(ctx, &p.memory, other, count * p.outputs);
    for (size_t k = 0; k < count; k++)
        index[k] = slm_row(all, k * all.count / count);
    slm_rows rows = {.index = index, .count = count};
    SLM_TRY(slm_read_model_inputs(model, table, rows, raw, ctx));
    SLM_TRY(slm_predict_raw(model, raw, count, exact, ctx));
    SLM_TRY(slm_program_run(&p, raw, count, other, NULL, ctx));
    a->rounding = slm_answers_apart(model, exact, other, count);
    for (const slm_detail *d = model->details; d < model->details + model->detail_count; d++)
        if (strcmp(d->name, SLM_REFIT_DETAIL) == 0) /* that too was done for the precision's sake */
            a->rounding = hypot(a->rounding, d->value);
    if (model->head.kind != SLM_HEAD_LINEAR)
        return SLIMELM_OK;
    SLM_TRY(slm_read_targets(&model->encoder, table, rows, other, ctx));
    a->own =
        model->validated ? model->validation.loss : slm_answers_apart(model, exact, other, count);
    return SLIMELM_OK;
}

static bool is_unspoilt(const attempt *a)
{
    bool regresses = a->model->head.kind == SLM_HEAD_LINEAR;
    return a->fault.length == 0 &&
           a->rounding <= (regresses ? HARMLESS_SHARE * a->own : HARMLESS_ERROR);
}

static bool is_better(const attempt *wider, const attempt *best)
{
    return wider->fault.length == 0 &&
           (best->fault.length > 0 ||
            hypot(wider->own, wider->rounding) < WIDER_GAIN * hypot(best->own, best->rounding));
}

/* Firmware that was written for an earlier model's budget has that model's scales. */
static slimelm_status keep_earlier_precision(slimelm_options *options, slm_ctx *ctx)
{
    SLM_SCOPED(slm_interface, like, slm_interface_free);
    SLM_TRY(slm_interface_load(options->like, &like, ctx));
    const slimelm_model *earlier = like.model;
    if (earlier->budget && (earlier->budget->flash || earlier->budget->instructions)) {
        options->precision = earlier->precision;
        SLM_GIVEN(options, precision) = true;
    }
    return SLIMELM_OK;
}

slimelm_status slm_train_choosing_precision(slm_rows_trainer *train, const slimelm_table *table,
                                            const slm_roles *roles, slm_rows rows,
                                            const slimelm_options *given, slimelm_model **out,
                                            slm_ctx *ctx)
{
    slimelm_options options = *given;
    if (options.like && slm_chooses_precision(&options))
        SLM_TRY(keep_earlier_precision(&options, ctx));
    if (!slm_chooses_precision(&options))
        return train(table, roles, rows, &options, out, ctx);
    SLM_SCOPED(attempt, best, free_attempt);
    slm_ctx quiet = *ctx;
    quiet.quiet = true;
    SLM_TRY(train(table, roles, rows, &options, &best.model, ctx));
    SLM_TRY(measure(table, rows, &best, &quiet));
    SLM_GIVEN(&options, precision) = true;
    for (options.precision = SLM_INT16; options.precision >= SLM_FLOAT && !is_unspoilt(&best);
         options.precision--) {
        SLM_SCOPED(attempt, wider, free_attempt);
        slimelm_status status = train(table, roles, rows, &options, &wider.model, &quiet);
        if (status == SLIMELM_ELIMIT) /* nothing so wide fits */
            break;
        SLM_TRY(status);
        SLM_TRY(measure(table, rows, &wider, &quiet));
        if (is_better(&wider, &best)) {
            free_attempt(&best);
            best = wider;
            wider = (attempt){0};
        }
    }
    if (best.fault.length > 0)
        return slm_fail(ctx, SLIMELM_ELIMIT,
                        "%s, and no wider precision that was tried both fits and holds it; raise "
                        "the budget, or give --precision double",
                        best.fault.data);
    if (best.model->precision != SLM_INT8)
        slm_note(ctx, "the model was made for %s, since int8 would spoil it",
                 slm_precision_names[best.model->precision]);
    *out = best.model;
    best.model = NULL;
    return SLIMELM_OK;
}
