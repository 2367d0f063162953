#include "fit/window/roles.h"

#include "base/option_values.h"
#include "base/text.h"
#include "data/recordings/event_cut.h"
#include "data/recordings/sound_cut.h"
#include "data/recordings/sound_list.h"
#include "data/roles/roles.h"
#include "data/table/kind.h"
#include "fit/earlier_image.h"
#include "fit/interface.h"
#include "stage/window/feature.h"

#include <stdlib.h>
#include <string.h>

/* Sound at a higher rate is resampled to this, which microphones for small boards give. */
#define MOST_SOUND_RATE 16000.0

bool slm_wants_spectrum(const slimelm_table *table, const slimelm_options *options)
{
    return SLM_GIVEN(options, front) ? options->front == SLM_FRONT_SPECTRUM
                                     : slm_table_is_sound(table);
}

slimelm_status slm_read_samples(const char *option, const char *text, double rate, size_t least,
                                size_t most, size_t *out, slm_ctx *ctx)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"ms", 1e-3}, {"s", 1}, {"min", 60}, {"h", 3600}, {"d", 86400}};
    char *unit;
    double number = strtod(text, &unit), seconds = 0;
    for (size_t k = 0; k < SLM_LENGTH(units); k++)
        seconds = strcmp(unit, units[k].name) == 0 ? units[k].seconds : seconds;
    if (!(number > 0 && number < INFINITY) || (seconds == 0 && (*unit || number != floor(number))))
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "--%s takes a number of samples, or a time such as 2s or 250ms, not '%s'",
                        option, text);
    if (seconds > 0 && rate == 0)
        return slm_fail(ctx, SLIMELM_EINVAL, "--%s %s needs --rate, the samples in a second",
                        option, text);
    double samples = seconds > 0 ? round(number * rate * seconds) : number;
    if (samples < (double)least || samples > (double)most)
        return slm_fail(ctx, SLIMELM_EINVAL, "--%s must be from %zu to %zu samples, not %.6g",
                        option, least, most, samples);
    *out = (size_t)samples;
    return SLIMELM_OK;
}

/* What the options say of each column, as far as the search for a clock must know. */
static slimelm_status find_uses(const slimelm_table *table, const slimelm_options *o, slm_cut *cut,
                                slm_timing *timing, slm_ctx *ctx)
{
    slm_column_use *uses;
    bool has_target = o->target || (slm_task_kind(o->task)->detects && !o->normal);
    SLM_NEW(ctx, &cut->memory, uses, slm_table_columns(table));
    for (size_t j = slm_table_columns(table); j--;) {
        bool ignored = slm_column_is_listed(table, j, o->ignore),
             has_role = slm_column_is_listed(table, j, o->target) ||
                        slm_column_is_listed(table, j, o->weights) ||
                        slm_column_is_listed(table, j, o->group) ||
                        j == slm_table_path_groups(table) || j == timing->recording;
        uses[j] = ignored || slm_table_is_sound(table) || slm_column_is_listed(table, j, o->use)
                      ? SLM_COLUMN_SETTLED
                  : has_role   ? SLM_COLUMN_ROLE
                  : has_target ? SLM_COLUMN_FREE
                               : SLM_COLUMN_LAST;
        has_target |= !ignored && !has_role;
    }
    timing->uses = uses;
    return SLIMELM_OK;
}

/* Samples whose rate is known are resampled to that of the model that --like names. */
static slimelm_status keep_earlier_rate(const slimelm_options *options, slm_cut *cut, slm_ctx *ctx)
{
    SLM_SCOPED(slm_interface, like, slm_interface_free);
    slm_ctx quiet = *ctx;
    quiet.quiet = true;
    SLM_TRY(slm_load_like(options, &like, &quiet));
    const slm_front *front = slm_model_front(like.model);
    if (front && front->rate > 0 && cut->rate > 0)
        slm_cut_at_rate(cut, front->rate);
    return SLIMELM_OK;
}

slimelm_status slm_open_recordings(const slimelm_table *table, const slimelm_options *options,
                                   slm_roles *roles, slm_cut *cut, slm_ctx *ctx)
{
    slm_timing timing = {.recording = SLM_NO_COLUMN, .clock = SLM_NO_COLUMN, .rate = options->rate};
    slm_ctx silent = {.call = ctx->call}; /* a time may have to wait for the clock's rate */
    if (options->recording)
        SLM_TRY(slm_column_lookup(table, "recording", options->recording, &timing.recording, ctx));
    timing.keeps_ages = options->dynamic || options->horizon;
    timing.length = timing.keeps_ages;
    if (options->window)
        slm_read_samples("window", options->window, options->rate, 2, SLM_MAX_WINDOW,
                         &timing.length, &silent);
    SLM_TRY(find_uses(table, options, cut, &timing, ctx));
    SLM_TRY(slm_cut_start(table, &timing, cut, ctx));
    if (options->rate > 0)
        slm_cut_at_rate(cut, options->rate);
    else if (slm_table_is_sound(table))
        slm_cut_at_rate(cut, fmin(cut->rate, MOST_SOUND_RATE));
    if (options->like)
        SLM_TRY(keep_earlier_rate(options, cut, ctx));
    return slm_assign_sample_roles(cut->table, options, cut->time.clock.is_clock,
                                   cut->time.recording, roles, ctx);
}

/* In training a window has one class and one group, and no row that cannot be learnt from. A
 * regression needs its target only at the window's end. */
static slimelm_status mark_breaks(const slm_roles *roles, slm_cut *cut, slm_ctx *ctx)
{
    cut->training = true;
    cut->at_end = roles->task == SLM_TASK_REGRESSION;
    if (roles->group != SLM_NO_COLUMN)
        SLM_TRY(slm_cut_at_changes(cut, roles->group, ctx));
    if (cut->at_end) {
        bool *has_target;
        SLM_NEW(ctx, &cut->memory, has_target, slimelm_table_rows(cut->table));
        for (size_t i = 0; i < roles->rows.count; i++)
            has_target[slm_row(roles->rows, i)] = true;
        cut->any_phase = has_target;
        return SLIMELM_OK;
    }
    for (size_t t = 0; t < roles->target_count; t++)
        SLM_TRY(slm_cut_at_changes(cut, roles->targets[t], ctx));
    memset(cut->skip, true, slimelm_table_rows(cut->table));
    for (size_t i = 0; i < roles->rows.count; i++)
        cut->skip[slm_row(roles->rows, i)] = false;
    return SLIMELM_OK;
}

static void note_clocks(const slm_cut *cut, const slimelm_options *options, slm_ctx *ctx)
{
    const slm_clock *clock = &cut->time.clock;
    for (size_t j = 0; j < slm_table_columns(cut->table); j++) {
        const char *name = slm_column_name(cut->table, j);
        bool gives_rate = clock->times && j == clock->column && clock->unit > 0 && cut->rate > 0;
        if (gives_rate && options->rate == 0)
            slm_note(ctx, "'%.80s' tells the time, so it is no channel; the rate is %g Hz", name,
                     cut->rate);
        else if (clock->is_clock[j] && !gives_rate)
            slm_note(ctx, "left out '%.80s': it tells the time (--use keeps a column)", name);
    }
}

/* Whether a column changes only between recordings, as a person's number does. */
static slimelm_status is_steady(const slm_cut *cut, size_t column, bool *out, slm_ctx *ctx)
{
    enum { BLOCK = 512 };
    double values[BLOCK], last = NAN;
    size_t rows = slimelm_table_rows(cut->table), changes = 0;
    bool fresh = false;
    *out = false;
    for (size_t first = 0; first < rows; first += BLOCK) {
        slm_rows block = {NULL, first, slm_min(BLOCK, rows - first)};
        SLM_TRY(slm_column_numbers(cut->table, column, block, values, 1, ctx));
        for (size_t i = 0; i < block.count; i++) {
            fresh |= cut->fresh[first + i];
            if (isnan(values[i]))
                continue;
            if (values[i] != last && !fresh)
                return SLIMELM_OK;
            changes += values[i] != last;
            last = values[i];
            fresh = false;
        }
    }
    *out = changes > 1;
    return SLIMELM_OK;
}

slimelm_status slm_choose_channels(slm_roles *roles, const slimelm_options *options, slm_cut *cut,
                                   slm_ctx *ctx)
{
    const slimelm_table *table = cut->table;
    note_clocks(cut, options, ctx);
    size_t count = 0;
    for (size_t i = 0; i < roles->input_count; i++) {
        size_t column = roles->inputs[i];
        bool number = roles->kinds[i] == SLM_INPUT_NUMBER, steady = false;
        if (number && !slm_is_sound_list(table) &&
            !slm_column_is_listed(table, column, options->use))
            SLM_TRY(is_steady(cut, column, &steady, ctx));
        const char *why = !number  ? "a channel must be a number"
                          : steady ? "it never changes within a recording (see --group; --use "
                                     "keeps a column)"
                                   : NULL;
        if (why) {
            slm_note(ctx, "left out '%.80s': %s", slm_column_name(table, column), why);
            continue;
        }
        roles->kinds[count] = SLM_INPUT_NUMBER;
        roles->inputs[count++] = column;
    }
    cut->channels = roles->input_count = count;
    cut->columns = roles->inputs;
    SLM_NEW(ctx, &cut->memory, cut->codes, count);
    for (size_t c = 0; c < count; c++)
        cut->codes[c] = slm_roles_codes(roles, slm_column_name(table, cut->columns[c]));
    if (!count)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s has no column of numbers that changes from sample to sample",
                        slm_table_name(table));
    if (count > SLM_MAX_CHANNELS)
        return slm_fail(ctx, SLIMELM_ELIMIT, "%s has %zu channels, past the limit of %d",
                        slm_table_name(table), count, SLM_MAX_CHANNELS);
    return SLIMELM_OK;
}

slimelm_status slm_choose_windows(const slm_cut *cut, const slm_windows *windows, bool time_order,
                                  slm_roles *roles, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t count = slimelm_table_rows(roles->windows), *index, kept = 0;
    bool *usable;
    slm_origin *origin;
    SLM_NEW(ctx, &scratch, usable, slimelm_table_rows(cut->table));
    SLM_NEW(ctx, &roles->memory, index, count);
    SLM_NEW(ctx, &roles->memory, origin, count);
    for (size_t i = 0; i < roles->rows.count; i++)
        usable[slm_row(roles->rows, i)] = true;
    /* Within a single recording, each unbroken stretch stands for one. */
    const size_t *group = windows->stretch;
    for (size_t w = 0; w < count; w++)
        group = windows->recording[w] != windows->recording[0] ? windows->recording : group;
    for (size_t w = 0; w < count; w++) {
        origin[w] = (slm_origin){.group = group[w], .time = windows->start[w], .copy = w};
        if (slm_is_sound_list(cut->table) || usable[slm_cut_row(cut, windows->start[w])])
            index[kept++] = w;
    }
    if (!kept)
        return slm_fail(ctx, SLIMELM_EDATA, "%s: no window ends on a row that has the target",
                        slm_table_name(cut->table));
    roles->rows = (slm_rows){.index = index, .count = kept};
    roles->origin = origin;
    roles->layout = (slm_layout){.kind = time_order ? SLM_SPLIT_TIME : SLM_SPLIT_RECORDINGS,
                                 .overlap = cut->length};
    return SLIMELM_OK;
}

static slimelm_status check_classes(const slm_roles *roles, size_t length, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_levels levels;
    SLM_TRY(
        slm_column_levels(roles->windows, roles->targets[0], roles->rows, &scratch, &levels, ctx));
    for (size_t c = 0; c < roles->class_count && levels.count < roles->class_count; c++)
        if (slm_find_label(roles->classes[c], levels.text, levels.count) < 0)
            return slm_fail(ctx, SLIMELM_EDATA,
                            "%s: the class '%.60s' never lasts for a whole window of %zu samples; "
                            "give a shorter --window, or leave it out; or if the classes are "
                            "events, name what lies between them with --background",
                            slm_table_name(roles->windows), roles->classes[c], length);
    return SLIMELM_OK;
}

static slimelm_status cut_samples(const slimelm_table *table, const slimelm_options *options,
                                  slm_roles *roles, slm_ctx *ctx)
{
    SLM_SCOPED(slm_cut, cut, slm_cut_free);
    if (!options->window && slm_table_is_sound(table))
        return slm_fail(ctx, SLIMELM_EINVAL, "%s is sound, so give --window, such as --window 1s",
                        slm_table_name(table));
    if (!options->window)
        return slm_fail(ctx, SLIMELM_EINVAL, "--%s needs --window%s",
                        options->hop                ? "hop"
                        : options->recording        ? "recording"
                        : SLM_GIVEN(options, front) ? "front"
                                                    : "rate",
                        options->hop ? "" : " or --dynamic");
    SLM_TRY(slm_open_recordings(table, options, roles, &cut, ctx));
    size_t classes = roles->class_count ? roles->targets[0] : SLM_NO_COLUMN;
    if (slm_table_is_sound(table) && roles->class_count && options->rate == 0 && !options->like)
        SLM_TRY(slm_cut_at_shared_rate(&cut, classes, ctx));
    SLM_TRY(mark_breaks(roles, &cut, ctx));
    SLM_TRY(slm_choose_channels(roles, options, &cut, ctx));
    SLM_TRY(
        slm_read_samples("window", options->window, cut.rate, 2, SLM_MAX_WINDOW, &cut.length, ctx));
    cut.hop = cut.length / 2;
    if (options->hop)
        SLM_TRY(slm_read_samples("hop", options->hop, cut.rate, 1, SLM_MAX_HOP, &cut.hop, ctx));
    slm_windows *windows;
    if (!slm_table_is_sound(table) || options->background || options->labels)
        SLM_TRY(slm_look_for_events(options, &cut, roles, ctx));
    if (slm_wants_spectrum(table, options))
        cut.delay = 0; /* it answers at a window's last sample */
    if (slm_is_sound_list(cut.table))
        SLM_TRY(slm_cut_sounds(&cut, classes, roles->background, &roles->windows, &windows, ctx));
    else if (roles->background)
        SLM_TRY(slm_cut_events(&cut, classes, roles->background, &roles->windows, &windows, ctx));
    else
        SLM_TRY(slm_cut_windows(&cut, &roles->windows, &windows, ctx));
    SLM_TRY(slm_choose_windows(&cut, windows, options->time_order, roles, ctx));
    return roles->class_count && !roles->background ? check_classes(roles, cut.length, ctx)
                                                    : SLIMELM_OK;
}

/* For windows that a caller has cut. */
static slimelm_status use_windows(const slimelm_table *table, const slimelm_options *options,
                                  slm_roles *roles, slm_ctx *ctx)
{
    const slm_windows *windows = slm_table_windows(table);
    size_t length = windows->length;
    if (options->recording)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "these rows are windows already, so give their recordings as --group");
    if (options->window)
        SLM_TRY(slm_read_samples("window", options->window, options->rate, 2, SLM_MAX_WINDOW,
                                 &length, ctx));
    if (length != windows->length)
        return slm_fail(ctx, SLIMELM_EINVAL, "--window is %zu, but the windows have %zu samples",
                        length, windows->length);
    SLM_TRY(slm_assign_roles(table, options, roles, ctx));
    size_t count = 0;
    for (size_t i = 0; i < roles->input_count; i++) {
        size_t c = 0;
        while (c < windows->channels && windows->column[c] != roles->inputs[i])
            c++;
        if (c < windows->channels && roles->kinds[i] == SLM_INPUT_NUMBER) {
            roles->kinds[count] = SLM_INPUT_NUMBER;
            roles->inputs[count++] = roles->inputs[i];
        } else {
            slm_note(ctx, "left out '%.80s', which is not a channel",
                     slm_column_name(table, roles->inputs[i]));
        }
    }
    roles->input_count = count;
    for (size_t t = 0; t < roles->target_count; t++)
        for (size_t c = 0; c < windows->channels; c++)
            count = windows->column[c] == roles->targets[t] ? 0 : count;
    if (!count)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "windows need a channel, and a target that is not one");
    return SLIMELM_OK;
}

slimelm_status slm_assign_window_roles(const slimelm_table **table, const slimelm_options *options,
                                       slm_roles *out, slm_ctx *ctx)
{
    if (slm_table_windows(*table))
        return use_windows(*table, options, out, ctx);
    SLM_TRY(cut_samples(*table, options, out, ctx));
    *table = out->windows;
    return SLIMELM_OK;
}
