/* Tables made from the caller's memory. */
#include "base/text.h"
#include "data/table/columns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

slimelm_status slimelm_table_create(size_t rows, slimelm_table **out, slimelm_error *err)
{
    SLM_ENTER(ctx, NULL, err);
    if (!out)
        return slm_fail(ctx, SLIMELM_EINVAL, "the place for the table must not be NULL");
    *out = NULL;
    SLM_TRY(slm_table_new("the table", 1, out, ctx));
    (*out)->rows = rows;
    return SLIMELM_OK;
}

static slimelm_status check_column(const slimelm_table *table, const char *name, bool has_values,
                                   slm_ctx *ctx)
{
    if (!table || !slm_table_is_plain(table))
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "columns are added to a table from slimelm_table_create");
    if (!has_values && table->rows)
        return slm_fail(ctx, SLIMELM_EINVAL, "a column's values must not be NULL");
    if (name && !slm_is_utf8(name))
        return slm_fail(ctx, SLIMELM_EINVAL, "the column name '%s' is not UTF-8", name);
    if (name && slm_column_find(table, name) != SIZE_MAX)
        return slm_fail(ctx, SLIMELM_EINVAL, "the table already has a column '%s'", name);
    return SLIMELM_OK;
}

/* Takes over the arrays that `column` owns, even on failure. */
static slimelm_status add(slimelm_table *table, const char *name, slm_column column, slm_ctx *ctx)
{
    slimelm_status status = slm_table_add_column(table, name, column.sparse, ctx);
    if (status != SLIMELM_OK) {
        free(column.cells);
        free(column.rows);
        return status;
    }
    table->named = name && (table->named || table->count == 1);

    table->columns[table->count - 1] = column;
    return SLIMELM_OK;
}

slimelm_status slimelm_table_add_numbers(slimelm_table *table, const char *name,
                                         const double *values, ptrdiff_t stride, slimelm_error *err)
{
    SLM_ENTER(ctx, NULL, err);
    SLM_TRY(check_column(table, name, values != NULL, ctx));
    slm_column column = {.style.content = SLM_NUMBERS, .numbers = values, .stride = stride};
    return add(table, name, column, ctx);
}

slimelm_status slimelm_table_add_dates(slimelm_table *table, const char *name, const double *days,
                                       ptrdiff_t stride, slimelm_error *err)
{
    SLM_TRY(slimelm_table_add_numbers(table, name, days, stride, err));
    table->columns[table->count - 1].style.content = SLM_DATES;
    return SLIMELM_OK;
}

slimelm_status slimelm_table_add_sparse(slimelm_table *table, const char *name,
                                        const double *values, const int64_t *rows, size_t count,
                                        slimelm_error *err)
{
    SLM_ENTER(ctx, NULL, err);
    SLM_TRY(check_column(table, name, true, ctx));
    if (count && (!values || !rows))
        return slm_fail(ctx, SLIMELM_EINVAL, "a column's values and rows must not be NULL");
    for (size_t i = 0; i < count; i++)
        if ((uint64_t)rows[i] >= table->rows || (i && rows[i] <= rows[i - 1]))
            return slm_fail(ctx, SLIMELM_EINVAL,
                            "the rows of a sparse column must rise, from 0 to below %zu",
                            table->rows);
    slm_column column = {.style = {.content = SLM_NUMBERS, .unlisted = SLM_CELL_ZERO},
                         .numbers = values,
                         .stride = 1,
                         .sparse = true,
                         .rows = calloc(count + 1, sizeof *column.rows),
                         .entries = count};
    if (!column.rows)
        return slm_no_memory(ctx);
    for (size_t i = 0; i < count; i++)
        column.rows[i] = (size_t)rows[i];
    return add(table, name, column, ctx);
}

static slimelm_status store_levels(slimelm_table *table, const char *const *levels, size_t count,
                                   slm_cell *out, slm_ctx *ctx)
{
    for (size_t k = 0; k < count; k++) {
        if (!levels || !levels[k] || !slm_is_utf8(levels[k]))
            return slm_fail(ctx, SLIMELM_EINVAL, "level %zu of a text column is not UTF-8 text", k);
        size_t length = strlen(levels[k]);
        double value = NAN;
        slm_cell_kind kind = slm_parse_number(levels[k], length, &value);
        table->stores->failed = false;
        out[k] = slm_cell_make(table->stores, levels[k], length, kind, value);
        if (!out[k])
            return slm_no_memory(ctx);
    }
    return SLIMELM_OK;
}

slimelm_status slimelm_table_add_text(slimelm_table *table, const char *name, const int32_t *codes,
                                      const char *const *levels, size_t level_count,
                                      slimelm_error *err)
{
    SLM_ENTER(ctx, NULL, err);
    SLM_TRY(check_column(table, name, codes != NULL, ctx));
    for (size_t i = 0; i < table->rows; i++)
        if (codes[i] >= 0 && (size_t)codes[i] >= level_count)
            return slm_fail(ctx, SLIMELM_EINVAL,
                            "row %zu has the code %d, but there are %zu levels", i + 1,
                            (int)codes[i], level_count);
    SLM_ARENA(scratch);
    slm_cell *words;
    SLM_NEW(ctx, &scratch, words, level_count);
    SLM_TRY(store_levels(table, levels, level_count, words, ctx));
    slm_column column = {.style.content = SLM_WORDS,
                         .cells = calloc(slm_max(table->rows, 1), sizeof *column.cells)};
    if (!column.cells)
        return slm_no_memory(ctx);
    for (size_t i = 0; i < table->rows; i++)
        column.cells[i] = codes[i] < 0 ? SLM_CELL_EMPTY : words[codes[i]];
    return add(table, name, column, ctx);
}
