#include "fit/dynamic/roles.h"

#include "fit/window/roles.h"
#include "stage/dynamic/dynamic.h"

#include <string.h>

/* A cycle is learnt only from recordings that hold this many of it. */
enum { FEWEST_CYCLES = 3 };

slimelm_status slm_read_horizons(const char *text, double rate, slm_forecast *out, slm_ctx *ctx)
{
    *out = (slm_forecast){0};
    for (; text; out->count++) {
        size_t length = strcspn(text, ","), k = out->count;
        if (k == SLM_MAX_HORIZONS || length >= SLM_HORIZON_NAME_BYTES)
            return slm_fail(ctx, SLIMELM_ELIMIT,
                            "--horizon takes at most %d numbers of samples or times, as in 1h,6h",
                            SLM_MAX_HORIZONS);
        memcpy(out->names[k], text, length);
        SLM_TRY(slm_read_samples("horizon", out->names[k], rate, 1, SLM_MAX_HORIZON, &out->ahead[k],
                                 ctx));
        for (size_t other = 0; other < k; other++)
            if (out->ahead[other] == out->ahead[k])
                return slm_fail(ctx, SLIMELM_EINVAL,
                                "--horizon has %zu samples twice, as %s and %s", out->ahead[k],
                                out->names[other], out->names[k]);
        text = text[length] ? text + length + 1 : NULL;
    }
    return SLIMELM_OK;
}

/* The target's own past becomes the first input. */
static slimelm_status read_own_past(const slimelm_table *table, slm_roles *roles, slm_ctx *ctx)
{
    if (roles->task != SLM_TASK_REGRESSION || roles->target_count != 1)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s: --horizon forecasts one column of numbers; name it with --target",
                        slm_table_name(table));
    memmove(roles->inputs + 1, roles->inputs, roles->input_count * sizeof *roles->inputs);
    memmove(roles->kinds + 1, roles->kinds, roles->input_count++ * sizeof *roles->kinds);
    roles->inputs[0] = roles->targets[0];
    roles->kinds[0] = SLM_INPUT_NUMBER;
    return SLIMELM_OK;
}

/* Adds the columns, makes them the targets and inputs, and keeps the rows that have every target.
 */
static slimelm_status add_forecast(const slm_cut *cut, slm_forecast forecast, slm_roles *roles,
                                   slm_ctx *ctx)
{
    static const double periods[SLM_CALENDAR_CHANNELS] = {86400, 7 * 86400};
    slimelm_table *table = roles->windows;
    size_t first = slm_table_columns(table), *inputs, *index, kept = 0;
    double span = cut->rate > 0 ? (double)slimelm_table_rows(table) / cut->rate : 0, *later;
    if (roles->inputs[0] != roles->targets[0])
        return slm_fail(ctx, SLIMELM_EDATA, "%s: the target never changes within a recording",
                        slm_table_name(table));
    bool wanted[SLM_CALENDAR_CHANNELS];
    for (size_t k = 0; k < SLM_CALENDAR_CHANNELS; k++)
        forecast.calendar += wanted[k] = cut->time.clock.times && cut->time.clock.calendar &&
                                         span >= FEWEST_CYCLES * periods[k] &&
                                         periods[k] * cut->rate > 2;
    SLM_TRY(slm_add_forecast(cut, &forecast, table, ctx));
    SLM_NEW(ctx, &roles->memory, inputs, roles->input_count + SLM_CALENDAR_CHANNELS);
    SLM_NEW(ctx, &roles->memory, roles->kinds, roles->input_count + SLM_CALENDAR_CHANNELS);
    roles->inputs = memcpy(inputs, roles->inputs, roles->input_count * sizeof *inputs);
    for (size_t k = 0; k < SLM_CALENDAR_CHANNELS; k++)
        if (wanted[k])
            inputs[roles->input_count++] = first + forecast.count + k;
    SLM_NEW(ctx, &roles->memory, roles->targets, forecast.count);
    SLM_NEW(ctx, &roles->memory, later, roles->rows.count * forecast.count);
    SLM_NEW(ctx, &roles->memory, index, roles->rows.count);
    roles->target_count = forecast.count;
    for (size_t k = 0; k < forecast.count; k++) {
        roles->targets[k] = first + k;
        roles->layout.overlap = slm_max(roles->layout.overlap, forecast.ahead[k] + 1);
        SLM_TRY(slm_column_numbers(table, first + k, roles->rows, later + k, forecast.count, ctx));
    }
    for (size_t i = 0; i < roles->rows.count; i++) {
        bool known = true;
        for (size_t k = 0; k < forecast.count; k++)
            known &= !isnan(later[i * forecast.count + k]);
        if (known)
            index[kept++] = slm_row(roles->rows, i);
    }
    roles->rows = (slm_rows){.index = index, .count = kept};
    if (!kept)
        return slm_fail(
            ctx, SLIMELM_EDATA,
            "%s has no target %zu samples after another in the same unbroken recording; "
            "give a shorter --horizon",
            slm_table_name(table), roles->layout.overlap - 1);
    return SLIMELM_OK;
}

slimelm_status slm_assign_dynamic_roles(const slimelm_table **table, const slimelm_options *options,
                                        slm_roles *out, slm_ctx *ctx)
{
    SLM_SCOPED(slm_cut, cut, slm_cut_free);
    slm_forecast forecast;
    slm_windows *windows;
    if (slm_table_windows(*table))
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "--dynamic learns from a row for each sample, and these rows are windows");
    SLM_TRY(slm_open_recordings(*table, options, out, &cut, ctx));
    if (out->group != SLM_NO_COLUMN)
        SLM_TRY(slm_cut_at_changes(&cut, out->group, ctx));
    SLM_TRY(slm_read_horizons(options->horizon, cut.rate, &forecast, ctx));
    if (forecast.count)
        SLM_TRY(read_own_past(cut.table, out, ctx));
    SLM_TRY(slm_choose_channels(out, options, &cut, ctx));
    size_t most = slm_task_kind(out->task)->detects
                      ? SLM_MAX_WATCHED_CHANNELS
                      : SLM_MAX_DYNAMIC_CHANNELS - SLM_CALENDAR_CHANNELS;
    if (cut.channels > most)
        return slm_fail(
            ctx, SLIMELM_ELIMIT,
            "%s has %zu channels, and the limit for this --dynamic model is %zu; leave some "
            "out with --ignore",
            slm_table_name(cut.table), cut.channels, most);
    cut.length = cut.hop = 1;
    SLM_TRY(slm_cut_windows(&cut, &out->windows, &windows, ctx));
    SLM_TRY(slm_choose_windows(&cut, windows, options->time_order, out, ctx));
    *table = out->windows;
    return forecast.count ? add_forecast(&cut, forecast, out, ctx) : SLIMELM_OK;
}
