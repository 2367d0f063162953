/* An updatable least-squares model holds its accumulator: add the new rows to that, and solve
 * again. One from auto holds a learner. */
#include "model/update.h"
#include "base/linalg/blas.h"
#include "data/recordings/files.h"
#include "data/roles/rows.h"
#include "fit/scores/held_out.h"
#include "model/budget.h"
#include "model/predict.h"
#include "train/online/adapt.h"
#include "train/online/feed.h"
#include "train/online/updatable.h"

#include <string.h>

static slimelm_status check(const slimelm_model *model, const void *source, slimelm_model **out,
                            slm_ctx *ctx)
{
    const slimelm_options *options = ctx->call->options;
    if (out)
        *out = NULL;
    if (!model || !source || !out)
        return slm_fail(ctx, SLIMELM_EINVAL, "the model, the rows and the output must not be NULL");
    if (!model->update && !model->learner)
        return slm_fail(ctx, SLIMELM_EMODEL,
                        "this %s model cannot be updated; train with --updatable, by auto or "
                        "a least-squares method",
                        model->method);
    static const slm_option_set allowed = {SLM_OPT(forget), SLM_OPT(weights)};
    const char *refused = slm_option_outside(options, "columns", allowed);
    refused = refused ? refused : slm_option_outside(options, "training", allowed);
    if (refused)
        return slm_fail(ctx, SLIMELM_EINVAL, "an update cannot use --%s", refused);
    return SLIMELM_OK;
}

static slimelm_status reopen(const slimelm_model *model, slimelm_accumulator **a, slm_ctx *ctx)
{
    const slimelm_options *options = ctx->call->options;
    SLM_TRY(slm_accumulator_from_json(model->update->json, strlen(model->update->json), a, ctx));
    if ((*a)->phase != SLM_PHASE_SQUARES)
        return slm_fail(ctx, SLIMELM_EMODEL, "the model's statistics are damaged");
    /* Where random rows give no honest score, training stated another, or none. */
    slm_record *record = &(*a)->statistics.record;
    record->dependent |= model->validated ? model->scoring.on > SLM_SCORED_ON_ROWS
                                          : record->truth.rows > 0 && slm_record_is_fair(record);
    if (SLM_GIVEN(options, forget))
        SLM_TRY(slm_options_set_number((*a)->options, "forget", options->forget, ctx));
    return SLIMELM_OK;
}

/* The weights of new rows are in the column that --weights names; or else in the one that training
 * used, if the table has it. */
static slimelm_status add_rows(slimelm_accumulator *a, const slimelm_table *table, bool of_windows,
                               slm_ctx *ctx)
{
    const char *name = ctx->call->options->weights;
    if (name) {
        SLM_TRY(slm_column_lookup(table, "weights", name, &a->weights_place, ctx));
        name = slm_column_name(table, a->weights_place);
        SLM_COPY(ctx, &a->memory, a->weights, name, strlen(name) + 1);
    } else if (a->weights && slm_column_find(table, a->weights) == SLM_NO_COLUMN) {
        slm_note(ctx, "there is no column of weights '%s', so each new row has weight 1",
                 a->weights);
        a->weights = NULL;
    }
    SLM_ARENA(scratch);
    slm_batch_rows batch;
    SLM_TRY(slm_feed_select(a, table, &scratch, &batch, ctx));
    slm_note_skipped(slimelm_table_rows(table) - batch.rows.count, a->weights != NULL, ctx);
    if (!of_windows) /* a signal's spikes may be what it has to say */
        SLM_TRY(slm_feed_screen(a, &scratch, &batch, ctx));
    return slm_feed(a, batch, true, ctx);
}

/* An update changes the nodes and the head. The other stages stay as they were trained. */
static slimelm_status keep_stages(const slimelm_model *old, slimelm_model *model, slm_ctx *ctx)
{
    model->precision = old->precision;
    SLM_FOR_STAGES(stage, old) {
        if (stage == &slm_stage_update || stage == &slm_stage_ranges)
            continue;
        json_auto_t *saved = stage->save(old);
        SLM_TRY(saved ? stage->load(saved, model, ctx) : slm_no_memory(ctx));
    }
    model->validation.numbers = slm_model_numbers(model);
    if (model->decision) /* the sums can score only the most probable class */
        slm_model_state_no_score(model);
    return SLIMELM_OK;
}

static slimelm_status finish(const slimelm_accumulator *a, const slimelm_model *old,
                             slimelm_model **out, slm_ctx *ctx)
{
    if (a->rows == old->rows)
        return slm_fail(ctx, SLIMELM_EDATA, "there is no new row with a target to update from");
    const struct slm_budget *budget = old->budget;
    bool classes_are_fixed =
        old->decision || old->like ||
        (budget && (budget->bytes || budget->flash || budget->instructions || budget->ram));
    for (size_t c = 0; c < a->encoder.class_count; c++) {
        const char *label = a->encoder.classes[c];
        if (slm_find_label(label, old->encoder.classes, old->encoder.class_count) >= 0)
            continue;
        if (classes_are_fixed)
            return slm_fail(
                ctx, SLIMELM_EDATA,
                "'%.60s' is a new class, which would undo the model's --like, --recall, "
                "--cost or budget; train again on all the rows",
                label);
        slm_note(ctx, "added the class '%s'", label);
    }
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    SLM_TRY(slm_accumulator_model(a, &model, ctx));
    SLM_TRY(slm_recall_earlier_rows(a, old, model, ctx));
    SLM_TRY(keep_stages(old, model, ctx));
    *out = model;
    model = NULL;
    return SLIMELM_OK;
}

/* The accumulator knows what the front makes of the windows as columns. */
static slimelm_status add_windows(slimelm_accumulator *a, const slimelm_model *old,
                                  const slimelm_table *windows, slm_ctx *ctx)
{
    size_t count = old->encoder.input_count;
    if (a->encoder.input_count != count || count == 0)
        return slm_fail(ctx, SLIMELM_EMODEL,
                        "this model dropped some of its window's features, so it cannot be "
                        "updated; train it again");
    SLM_ARENA(scratch);
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    slm_rows rows = slm_all_rows(windows);
    double *raw, *column;
    SLM_TRY(slm_model_inputs(old, windows, rows, &scratch, &raw, ctx));
    SLM_TRY(slm_table_take(windows, rows, NULL, &table, ctx));
    for (size_t k = 0; k < count; k++) {
        SLM_TRY(slm_table_add_values(table, a->encoder.inputs[k].name, &column, ctx));
        for (size_t i = 0; i < rows.count; i++)
            column[i] = raw[i * count + k];
    }
    return add_rows(a, table, true, ctx);
}

static slimelm_status adapt_to_table(const slimelm_model *model, const slimelm_table *table,
                                     slimelm_model **out, slm_ctx *ctx)
{
    SLM_SCOPED(slm_adaptation, a, slm_adaptation_free);
    SLM_TRY(slm_adapt_start(model, &a, ctx));
    SLM_TRY(slm_adapt(&a, table, ctx));
    return slm_adapt_finish(&a, out, ctx);
}

static slimelm_status adapt_to_stream(const slimelm_model *model, slm_stream *stream,
                                      slimelm_model **out, slm_ctx *ctx)
{
    SLM_SCOPED(slm_adaptation, a, slm_adaptation_free);
    SLM_TRY(slm_adapt_start(model, &a, ctx));
    for (;;) {
        SLM_SCOPED(slimelm_table *, batch, slm_table_release);
        SLM_TRY(slm_progress(ctx, "reading", slm_stream_fraction(stream)));
        SLM_TRY(slm_stream_next(stream, slm_rows_in_batch(stream, 24e6, ctx), &batch, ctx));
        if (!batch)
            return slm_adapt_finish(&a, out, ctx);
        SLM_TRY(slm_adapt(&a, batch, ctx));
    }
}

slimelm_status slimelm_update(const slimelm_model *model, const slimelm_table *table,
                              const slimelm_options *options, slimelm_model **out,
                              slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    SLM_HOLD_BLAS();
    SLM_SCOPED(slimelm_accumulator *, a, slm_accumulator_release);
    SLM_TRY(check(model, table, out, ctx));
    if (model->learner)
        return adapt_to_table(model, table, out, ctx);
    SLM_TRY(reopen(model, &a, ctx));
    SLM_TRY(slm_model_front(model) ? add_windows(a, model, table, ctx)
                                   : add_rows(a, table, false, ctx));
    return finish(a, model, out, ctx);
}

slimelm_status slimelm_update_files(const slimelm_model *model, const char *const *paths,
                                    size_t count, const slimelm_options *options,
                                    slimelm_model **out, slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    SLM_HOLD_BLAS();
    SLM_SCOPED(slimelm_accumulator *, a, slm_accumulator_release);
    SLM_SCOPED(slm_stream *, stream, slm_stream_release);
    SLM_SCOPED(slimelm_table *, first, slm_table_release);
    const char *path = paths && count ? paths[0] : NULL;
    for (size_t k = 0; path && k < count; k++)
        path = paths[k] ? path : NULL;
    SLM_TRY(check(model, path, out, ctx));
    slimelm_options reading = slm_encoder_reading(&model->encoder, ctx->call->options);
    ctx->call->options = &reading;
    if (slm_model_front(model) || count > 1 || slm_reading_gives_classes(&reading) ||
        reading.name_pattern) {
        SLM_TRY(slm_read_to_learn(model, paths, count, &first, ctx));
        return slimelm_update(model, first, &reading, out, err);
    }
    SLM_TRY(slm_stream_open(path, &stream, ctx));
    if (model->learner)
        return adapt_to_stream(model, stream, out, ctx);
    SLM_TRY(reopen(model, &a, ctx));
    SLM_TRY(slm_stream_next(stream, 4096, &first, ctx));
    SLM_TRY(add_rows(a, first, false, ctx));
    SLM_TRY(slm_feed_stream(a, stream, true, ctx));
    return finish(a, model, out, ctx);
}

slimelm_status slimelm_update_file(const slimelm_model *model, const char *path,
                                   const slimelm_options *options, slimelm_model **out,
                                   slimelm_error *err)
{
    return slimelm_update_files(model, &path, 1, options, out, err);
}
