#include "data/recordings/windows.h"

#include "base/text.h"
#include "data/table/columns.h"

#include <math.h>
#include <slimelm/window.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const slm_windows *slm_table_windows(const slimelm_table *table)
{
    return table->windows;
}

slimelm_status slm_table_add_values(slimelm_table *table, const char *name, double **values,
                                    slm_ctx *ctx)
{
    SLM_NEW(ctx, &table->memory, *values, table->rows);
    SLM_TRY(slm_table_add_column(table, name, false, ctx));
    table->columns[table->count - 1] =
        (slm_column){.style.content = SLM_NUMBERS, .numbers = *values, .stride = 1};
    return SLIMELM_OK;
}

static slimelm_status add_cells(slimelm_table *table, const char *name, slm_style style,
                                slm_cell **cells, slm_ctx *ctx)
{
    SLM_TRY(slm_table_add_column(table, name, false, ctx));
    slm_column *column = &table->columns[table->count - 1];
    style.unlisted = SLM_CELL_ZERO;
    column->style = style;
    *cells = column->cells = calloc(table->rows + 1, sizeof *column->cells);
    return *cells ? SLIMELM_OK : slm_no_memory(ctx);
}

slimelm_status slm_table_set_words(slimelm_table *table, size_t column, const char *const *text,
                                   slm_ctx *ctx)
{
    slm_cell *cells = calloc(table->rows + 1, sizeof *cells);
    if (!cells)
        return slm_no_memory(ctx);
    free(table->columns[column].cells);
    table->columns[column] =
        (slm_column){.style = {.content = SLM_WORDS, .unlisted = SLM_CELL_ZERO}, .cells = cells};
    for (size_t i = 0; i < table->rows; i++)
        if (text[i])
            cells[i] =
                i && text[i] == text[i - 1]
                    ? cells[i - 1]
                    : slm_cell_make(table->stores, text[i], strlen(text[i]), SLM_CELL_TEXT, 0);
    return table->stores->failed ? slm_no_memory(ctx) : SLIMELM_OK;
}

slimelm_status slm_table_add_words(slimelm_table *table, const char *name, const char *const *text,
                                   slm_ctx *ctx)
{
    SLM_TRY(slm_table_add_column(table, name, false, ctx));
    return slm_table_set_words(table, table->count - 1, text, ctx);
}

static slimelm_status take_column(const slm_column *from, slm_rows rows, const char *name,
                                  slimelm_table *to, slm_ctx *ctx)
{
    double *values = NULL;
    slm_cell *cells = NULL;
    SLM_TRY(from->numbers ? slm_table_add_values(to, name, &values, ctx)
                          : add_cells(to, name, from->style, &cells, ctx));
    for (size_t i = 0; i < rows.count; i++) {
        size_t entry = slm_find_entry(from, slm_row(rows, i), &(size_t){0});
        if (values)
            values[i] = entry == SIZE_MAX ? 0 : from->numbers[(ptrdiff_t)entry * from->stride];
        else if (cells)
            cells[i] = slm_cell_copy(to->stores,
                                     entry == SIZE_MAX ? from->style.unlisted : from->cells[entry]);
    }
    return to->stores->failed ? slm_no_memory(ctx) : SLIMELM_OK;
}

/* So that messages still name the file and the line. */
static slimelm_status take_source(const slimelm_table *from, slm_rows rows, slimelm_table *to,
                                  slm_ctx *ctx)
{
    to->origin.format = from->origin.format;
    to->origin.rate = from->origin.rate;
    to->conventions = from->conventions;
    const char *missing = from->conventions.missing;
    if (missing)
        SLM_COPY(ctx, &to->memory, to->conventions.missing, missing, strlen(missing) + 1);
    if (from->lines && !(to->lines = calloc(rows.count + 1, sizeof *to->lines)))
        return slm_no_memory(ctx);
    for (size_t i = 0; from->lines && i < rows.count; i++)
        to->lines[i] = from->lines[slm_row(rows, i)];
    to->path_groups = from->path_groups;
    if (from->part)
        SLM_NEW(ctx, &to->memory, to->part, rows.count);
    for (size_t i = 0; from->part && i < rows.count; i++)
        to->part[i] = from->part[slm_row(rows, i)];
    if (!from->file)
        return SLIMELM_OK;
    to->file_count = from->file_count;
    SLM_NEW(ctx, &to->memory, to->file, rows.count);
    SLM_NEW(ctx, &to->memory, to->file_names, from->file_count);
    SLM_COPY(ctx, &to->memory, to->file_rates, from->file_rates, from->file_count);
    for (size_t i = 0; i < rows.count; i++)
        to->file[i] = from->file[slm_row(rows, i)];
    for (size_t k = 0; k < from->file_count; k++)
        if (!(to->file_names[k] = slm_strdup(&to->memory, from->file_names[k])))
            return slm_no_memory(ctx);
    return SLIMELM_OK;
}

slimelm_status slm_table_take(const slimelm_table *table, slm_rows rows, const char *const *names,
                              slimelm_table **out, slm_ctx *ctx)
{
    SLM_SCOPED(slimelm_table *, taken, slm_table_release);
    SLM_TRY(slm_table_new(table->name, 1, &taken, ctx));
    taken->rows = rows.count;
    taken->named = true;
    SLM_TRY(take_source(table, rows, taken, ctx));
    for (size_t j = 0; j < table->count; j++)
        SLM_TRY(take_column(&table->columns[j], rows,
                            names && names[j] ? names[j] : slm_column_name(table, j), taken, ctx));
    *out = taken;
    taken = NULL;
    return SLIMELM_OK;
}

slimelm_status slm_table_reorder(const slimelm_table *table, slm_rows rows, slimelm_table **out,
                                 slm_ctx *ctx)
{
    SLM_TRY(slm_table_take(table, rows, NULL, out, ctx));
    (*out)->named = table->named;
    for (size_t j = 0; j < table->count; j++)
        (*out)->columns[j].style.content = table->columns[j].style.content;
    return SLIMELM_OK;
}

slimelm_status slm_table_add_runs(slimelm_table *table, size_t channels, size_t length,
                                  slm_windows **out, slm_arena **memory, slm_ctx *ctx)
{
    slm_windows *windows;
    SLM_NEW(ctx, &table->memory, windows, 1);
    *windows = (slm_windows){.length = length, .channels = channels};
    SLM_NEW(ctx, &table->memory, windows->column, channels);
    SLM_NEW(ctx, &table->memory, windows->samples, channels);
    SLM_NEW(ctx, &table->memory, windows->start, table->rows);
    table->windows = *out = windows;
    *memory = &table->memory;
    return SLIMELM_OK;
}

slimelm_status slm_table_summarise_runs(slimelm_table *table, const slm_windows *windows,
                                        slm_ctx *ctx)
{
    for (size_t c = 0; c < windows->channels; c++) {
        double *means;
        SLM_NEW(ctx, &table->memory, means, table->rows);
        for (size_t i = 0; i < table->rows; i++) {
            const double *x = slm_window_samples(windows, i, c);
            double sum = 0, total = 0;
            for (size_t t = 0; t < windows->length; t++) {
                double weight = (double)((uint32_t)(t * t + t + 1) * 0x9e3779b9U) * 0x1p-48;
                sum += isnan(x[t]) ? 0 : weight * x[t];
                total += isnan(x[t]) ? 0 : weight;
            }
            means[i] = total > 0 ? sum / total : 0;
        }
        slm_column *column = &table->columns[windows->column[c]];
        free(column->cells);
        *column = (slm_column){.style = {.content = SLM_NUMBERS, .unit = column->style.unit},
                               .numbers = means,
                               .stride = 1};
    }
    return SLIMELM_OK;
}

slimelm_status slimelm_table_add_windows(slimelm_table *table, const char *const *names,
                                         const double *x, size_t channels, size_t samples,
                                         slimelm_error *err)
{
    SLM_ENTER(ctx, NULL, err);
    if (!table || !slm_table_is_plain(table) || table->windows)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "windows are added once, to a table from slimelm_table_create");
    if (!x || !channels || samples < 2)
        return slm_fail(ctx, SLIMELM_EINVAL, "a window needs a channel, and two samples or more");
    if (channels > SLM_MAX_CHANNELS || samples > SLM_MAX_WINDOW)
        return slm_fail(ctx, SLIMELM_ELIMIT, "a window is limited to %d channels and %d samples",
                        SLM_MAX_CHANNELS, SLM_MAX_WINDOW);
    size_t each = channels * samples;
    for (size_t k = 0; k < table->rows * each; k++)
        if (isinf(x[k]))
            return slm_fail(ctx, SLIMELM_EDATA, "window %zu has an infinite sample in channel %zu",
                            k / each + 1, k % each / samples + 1);
    slm_windows *windows;
    slm_arena *memory;
    SLM_TRY(slm_table_add_runs(table, channels, samples, &windows, &memory, ctx));
    table->windows = NULL; /* until it is whole */
    for (size_t c = 0; c < channels; c++) {
        char name[32];
        snprintf(name, sizeof name, "channel%zu", c + 1);
        windows->column[c] = table->count;
        windows->samples[c] = x + c * samples;
        SLM_TRY(slimelm_table_add_numbers(table, names && names[c] ? names[c] : name,
                                          windows->samples[c], (ptrdiff_t)each, err));
    }
    for (size_t i = 0; i < table->rows; i++)
        windows->start[i] = i * each;
    SLM_TRY(slm_table_summarise_runs(table, windows, ctx));
    windows->by_position = !names;
    table->windows = windows;
    return SLIMELM_OK;
}
