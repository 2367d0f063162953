/* Reading files as a model's training files were read, and cutting recordings for its front. */
#include "model/read.h"

#include "data/recordings/event_cut.h"
#include "data/recordings/files.h"
#include "data/recordings/lines.h"
#include "data/recordings/sound_cut.h"
#include "data/recordings/sound_list.h"
#include "model/predict.h"
#include "stage/events/events.h"

#include <slimelm/window.h>

size_t slimelm_model_window(const slimelm_model *model)
{
    return model && slm_model_front(model) ? slm_model_front(model)->length : 0;
}

/* Matches channels and targets as an encoder of the samples would, and has them take its names. */
static slimelm_status match_columns(const slimelm_model *model, const slimelm_table *table,
                                    slm_cut *cut, slm_ctx *ctx)
{
    const slm_front *front = slm_model_front(model);
    size_t count = front->channel_count - front->forecast.calendar; /* the clock gives the rest */
    slm_encoder source = {.task = model->encoder.task,
                          .columns = front->columns,
                          .named = front->known.named,
                          .index_base = -1,
                          .input_count = count,
                          .inputs = front->channels,
                          .target_count = front->forecast.count ? 0 : model->encoder.target_count,
                          .targets = model->encoder.targets};
    size_t columns = slm_table_columns(table);
    SLM_NEW(ctx, &cut->memory, cut->rename, columns);
    SLM_NEW(ctx, &cut->memory, cut->columns, count);
    cut->channels = count;
    SLM_NEW(ctx, &cut->memory, cut->codes, count);
    for (size_t c = 0; c < count; c++) {
        const slm_input *input = &front->channels[c];
        cut->codes[c] = input->codes;
        SLM_TRY(
            slm_match_column(&source, table, input->name, input->column, &cut->columns[c], ctx));
        if (cut->columns[c] >= columns || cut->rename[cut->columns[c]])
            return slm_fail(ctx, SLIMELM_EDATA, "%s has no column '%s', which the model needs",
                            slm_table_name(table), input->name);
        cut->rename[cut->columns[c]] = input->name;
    }
    slm_ctx silent = {.call = ctx->call};
    for (const slm_target *t = source.targets; t < source.targets + source.target_count; t++) {
        size_t column;
        if (slm_match_column(&source, table, t->name, t->column, &column, &silent) == SLIMELM_OK &&
            column < columns && !cut->rename[column])
            cut->rename[column] = t->name;
    }
    return SLIMELM_OK;
}

/* A column that the model remembers and can do without, or SIZE_MAX. */
static size_t optional_column(const slm_front *front, const slimelm_table *table, const char *name,
                              const slm_ctx *ctx)
{
    size_t column;
    slm_ctx silent = {.call = ctx->call};
    if (!name || (!slm_table_is_named(table) &&
                  (front->known.named || slm_table_columns(table) + 1 < front->columns)))
        return SIZE_MAX;
    return slm_column_lookup(table, "recording", name, &column, &silent) == SLIMELM_OK ? column
                                                                                       : SIZE_MAX;
}

/* Has the recordings resampled to the model's rate. A clock with no known unit has that of the
 * training's clock, or one that differs by thousands as seconds and milliseconds do. */
static void choose_rate(const slm_front *front, bool same_clock, slm_cut *cut)
{
    const slm_timeline *time = &cut->time;
    bool by_step = same_clock && front->clock_step > 0;
    slm_cut_at_rate(cut, front->rate);
    if (time->unit > 0 && front->rate > 0 && (front->has_one_rate || !by_step))
        return;
    double step = by_step ? front->clock_step : front->rate > 0 ? 1 / front->rate : 0;
    bool known = time->clock.times && time->clock.timed && time->step > 0 && step > 0 &&
                 (by_step || time->clock.hint >= SLM_HINT_TIME);
    cut->step = known ? step * pow(1000, round(log(time->step / step) / log(1000))) : 0;
}

static slimelm_status start_cut(const slm_front *front, const slimelm_table *samples,
                                size_t recording, slm_cut *cut, slm_ctx *ctx)
{
    size_t rows = slimelm_table_rows(samples), columns = slm_table_columns(samples);
    if (recording == SLM_NO_COLUMN)
        recording = optional_column(front, samples, front->recording, ctx);
    slm_timing timing = {.recording = recording,
                         .clock = optional_column(front, samples, front->known.clock, ctx),
                         .known = &front->known,
                         .later = true,
                         .rate = ctx->call->options->rate,
                         .length = front->length};
    slm_column_use *uses;
    SLM_NEW(ctx, &cut->memory, uses, columns);
    for (size_t j = 0; j < columns; j++)
        uses[j] = cut->rename[j] || (!front->finds_clock && j != timing.clock) ? SLM_COLUMN_SETTLED
                                                                               : SLM_COLUMN_FREE;
    timing.uses = uses;
    SLM_TRY(slm_cut_start(samples, &timing, cut, ctx));
    choose_rate(front, cut->time.clock.times && cut->time.clock.column == timing.clock, cut);
    const char *file;
    if (front->recording && cut->time.recording == SLM_NO_COLUMN && rows)
        slm_note(ctx, "%s has no column '%.80s', so %s taken as one recording",
                 slm_table_name(samples), front->recording,
                 slm_file_of_row(samples, rows - 1, &file) ? "each file is" : "it is");
    if (timing.rate > 0 && front->rate == 0)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "the model was trained with no rate, so there is none to resample to; "
                        "train it with --rate, or leave --rate out here");
    return SLIMELM_OK;
}

slimelm_status slm_start_cut_for(const slimelm_model *model, const slimelm_table *samples,
                                 size_t recording, slm_cut *cut, slm_ctx *ctx)
{
    const slm_front *front = slm_model_front(model);
    SLM_TRY(match_columns(model, samples, cut, ctx));
    SLM_TRY(start_cut(front, samples, recording, cut, ctx));
    cut->length = front->length;
    cut->hop = front->hop;
    cut->at_end = slm_task_kind(model->encoder.task)->at_end;
    cut->delay = model->events ? model->events->delay : 0;
    return SLIMELM_OK;
}

static const char *background_of(const slimelm_model *model)
{
    return model->events ? model->encoder.classes[model->events->background] : NULL;
}

slimelm_options slm_labelling_for(const slimelm_model *model, const slimelm_options *given)
{
    slimelm_options options = *given;
    options.rate = given->rate > 0 ? given->rate : slm_model_front(model)->rate;
    options.recording = given->recording ? given->recording : slm_model_front(model)->recording;
    options.background = background_of(model);
    options.trained_columns = &slm_model_front(model)->known;
    return options;
}

slimelm_status slm_cut_block_for(const slimelm_model *model, slm_cut *cut, slimelm_table **out,
                                 slm_windows **windows, slm_ctx *ctx)
{
    size_t classes = SLM_NO_COLUMN;
    for (size_t j = 0; model->events && j < slm_table_columns(cut->table); j++)
        classes = cut->rename[j] == model->encoder.targets[0].name ? j : classes;
    if (slm_is_sound_list(cut->table))
        return slm_cut_sounds(cut, classes, background_of(model), out, windows, ctx);
    SLM_TRY(classes == SLM_NO_COLUMN
                ? slm_cut_block(cut, out, windows, ctx)
                : slm_cut_event_block(cut, classes, background_of(model), out, windows, ctx));
    return *out ? slm_add_forecast(cut, &slm_model_front(model)->forecast, *out, ctx) : SLIMELM_OK;
}

static slimelm_status cut_for(const slimelm_model *model, const slimelm_table *samples,
                              bool learning, slimelm_table **out, slm_ctx *ctx)
{
    const slm_front *front = slm_model_front(model);
    SLM_SCOPED(slm_cut, cut, slm_cut_free);
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    SLM_TRY(slm_start_cut_for(model, samples, SLM_NO_COLUMN, &cut, ctx));
    cut.training = learning && front->length > 1; /* state needs every sample */
    for (size_t j = 0; cut.training && !cut.at_end && j < slm_table_columns(samples); j++)
        for (size_t t = 0; t < model->encoder.target_count; t++)
            if (cut.rename[j] == model->encoder.targets[t].name)
                SLM_TRY(slm_cut_at_changes(&cut, j, ctx));
    slm_windows *windows;
    SLM_TRY(slm_cut_block_for(model, &cut, &table, &windows, ctx));
    if (!slm_is_sound_list(cut.table))
        SLM_TRY(slm_cut_conclude(&cut, ctx));
    SLM_TRY(slm_note_strange_channels(front, table, NULL, ctx));
    *out = table;
    table = NULL;
    return SLIMELM_OK;
}

slimelm_status slimelm_table_windows(const slimelm_model *model, const slimelm_table *samples,
                                     const slimelm_options *options, slimelm_table **out,
                                     slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (out)
        *out = NULL;
    if (!model || !samples || !out)
        return slm_fail(ctx, SLIMELM_EINVAL, "the model, table and output must not be NULL");
    if (!slm_model_front(model) || slm_table_windows(samples))
        return slm_fail(ctx, SLIMELM_EINVAL, "%s",
                        slm_model_front(model) ? "the table already holds windows"
                                               : "the model was not trained on windows");
    return cut_for(model, samples, false, out, ctx);
}

static slimelm_status read_for(const slimelm_model *model, const char *const *paths, size_t count,
                               bool learning, slimelm_table **out, slm_ctx *ctx)
{
    const char *label = model->encoder.target_count ? model->encoder.targets[0].name : NULL;
    if (!slm_model_front(model))
        return slm_read_files(paths, count, label, out, ctx);
    SLM_SCOPED(slimelm_table *, samples, slm_table_release);
    const slimelm_options *given = ctx->call->options;
    slimelm_options reading = slm_labelling_for(model, given);
    ctx->call->options = &reading;
    slm_known_lines lines = {slm_model_front(model)->length, slm_model_front(model)->columns,
                             label};
    slimelm_status status = slm_read_samples_or_lines(paths, count, label, &lines, &samples, ctx);
    ctx->call->options = given;
    SLM_TRY(status);
    return cut_for(model, samples, learning, out, ctx);
}

slimelm_status slm_read_to_learn(const slimelm_model *model, const char *const *paths, size_t count,
                                 slimelm_table **out, slm_ctx *ctx)
{
    return read_for(model, paths, count, true, out, ctx);
}

slimelm_status slimelm_table_read_files(const slimelm_model *model, const char *const *paths,
                                        size_t count, const slimelm_options *options,
                                        slimelm_table **out, slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (out)
        *out = NULL;
    bool whole = paths && count && out;
    for (size_t k = 0; whole && k < count; k++)
        whole = paths[k] != NULL;
    if (!whole)
        return slm_fail(ctx, SLIMELM_EINVAL, "the paths and the output must not be NULL");
    if (!model)
        return slm_read_samples_or_lines(paths, count, NULL, NULL, out, ctx);
    slimelm_options reading = slm_encoder_reading(&model->encoder, ctx->call->options);
    ctx->call->options = &reading;
    return read_for(model, paths, count, false, out, ctx);
}

slimelm_status slimelm_table_read_for(const slimelm_model *model, const char *path,
                                      const slimelm_options *options, slimelm_table **out,
                                      slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (out)
        *out = NULL;
    if (!model)
        return slm_fail(ctx, SLIMELM_EINVAL, "the model must not be NULL");
    return slimelm_table_read_files(model, &path, 1, options, out, err);
}
