#include "data/table/columns.h"

#include "base/bounds.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { COLUMN_BYTES = 256 }; /* about what a column costs, with its name, before any cell */

slimelm_status slm_table_new(const char *name, size_t stores, slimelm_table **out, slm_ctx *ctx)
{
    slimelm_table *table = calloc(1, sizeof *table);
    if (!table)
        return slm_no_memory(ctx);
    table->name = slm_strdup(&table->memory, name);
    table->stores = slm_alloc(&table->memory, stores, sizeof *table->stores);
    if (!table->name || !table->stores) {
        slimelm_table_free(table);
        return slm_no_memory(ctx);
    }
    table->store_count = stores;
    table->conventions = (slm_conventions){NULL, SLM_GUESS, SLM_GUESS};
    *out = table;
    return SLIMELM_OK;
}

void slimelm_table_free(slimelm_table *table)
{
    if (!table)
        return;
    for (size_t j = 0; j < table->count; j++) {
        if (table->columns[j].sparse || !table->block)
            free(table->columns[j].cells);
        free(table->columns[j].rows);
    }
    for (size_t i = 0; i < table->store_count; i++)
        slm_arena_free(&table->stores[i].memory);
    free(table->columns);
    free(table->lines);
    free(table->block);
    slm_arena_free(&table->memory);
    free(table);
}

static void *resize(void *block, size_t bytes)
{
    return bytes <= PTRDIFF_MAX ? realloc(block, bytes) : NULL;
}

#define RESIZE(ctx, pointer, count)                                                                \
    do {                                                                                           \
        void *moved_ = resize(pointer, slm_times(count, sizeof *(pointer)));                       \
        if (!moved_)                                                                               \
            return slm_no_memory(ctx);                                                             \
        (pointer) = moved_;                                                                        \
    } while (0)

static slimelm_status add_name(slimelm_table *table, const char *name, slm_ctx *ctx)
{
    SLM_TEXT(unique);
    for (size_t tries = 1; tries == 1 || slm_index_find(&table->names, unique.data) != SIZE_MAX;
         tries++) {
        unique.length = 0;
        if (name && *name)
            slm_text_append(&unique, name, strlen(name));
        else
            slm_text_printf(&unique, "x%zu", table->count + 1);
        /* Past a few repeats, the column's number is a suffix that needs no long search. */
        if (tries > 1)
            slm_text_printf(&unique, "_%zu", tries < 10 ? tries : table->count + tries - 9);
        if (unique.failed)
            return slm_no_memory(ctx);
    }
    if (slm_index_add(&table->names, &table->memory, unique.data) == SIZE_MAX)
        return slm_no_memory(ctx);
    return SLIMELM_OK;
}

slimelm_status slm_table_check_columns(const slimelm_table *table, size_t columns, slm_ctx *ctx)
{
    if (columns <= SLM_MAX_COLUMNS)
        return SLIMELM_OK;
    return slm_fail(ctx, SLIMELM_ELIMIT, "%s is past the limit of %d columns", table->name,
                    SLM_MAX_COLUMNS);
}

slimelm_status slm_table_add_column(slimelm_table *table, const char *name, bool sparse,
                                    slm_ctx *ctx)
{
    SLM_TRY(slm_table_check_columns(table, table->count + 1, ctx));
    if (table->count == table->capacity) {
        table->bytes += (table->capacity + 8) * COLUMN_BYTES;
        SLM_TRY(slm_table_check_memory(table, 0, ctx));
        RESIZE(ctx, table->columns, 2 * table->capacity + 8);
        table->capacity = 2 * table->capacity + 8;
    }
    SLM_TRY(add_name(table, name, ctx));
    table->columns[table->count++] = (slm_column){
        .sparse = sparse,
        .style = {.decimal = SLM_GUESS, .date_order = SLM_GUESS, .unlisted = SLM_CELL_ZERO}};
    return SLIMELM_OK;
}

slimelm_status slm_table_copy_columns(const slimelm_table *from, slimelm_table *to, slm_ctx *ctx)
{
    for (size_t j = to->count; j < from->count; j++) {
        SLM_TRY(slm_table_add_column(to, from->names.text[j], from->columns[j].sparse, ctx));
        slm_style *style = &to->columns[j].style;
        *style = from->columns[j].style;
        style->unlisted = slm_cell_copy(to->stores, style->unlisted);
    }
    return to->stores->failed ? slm_no_memory(ctx) : SLIMELM_OK;
}

slimelm_status slm_table_reserve(slimelm_table *table, size_t more, size_t expected, slm_ctx *ctx)
{
    size_t old = table->row_capacity, dense = 0;
    if (table->rows + more <= old)
        return SLIMELM_OK;
    for (size_t j = 0; j < table->count; j++)
        dense += !table->columns[j].sparse;
    size_t row_bytes = (dense + 1) * sizeof(slm_cell),
           capacity = slm_max(table->rows + more, old + old / 4);
    /* Room for all the expected rows is made at once only if it surely fits in memory. */
    double wanted = (double)expected * (double)row_bytes;
    if (expected > capacity && (wanted < 1e6 || wanted < slm_memory_limit(ctx) / 4))
        capacity = expected;
    size_t growth = slm_times(capacity - old, row_bytes), cells = slm_times(capacity, dense);
    SLM_TRY(slm_table_check_memory(table, (double)growth, ctx));
    RESIZE(ctx, table->lines, capacity);
    RESIZE(ctx, table->block, slm_max(cells, 1));
    slm_use_huge_pages(table->block, cells * sizeof(slm_cell)); /* saves a fifth of the time */
    for (size_t j = table->count; j--;) {
        if (table->columns[j].sparse)
            continue;
        dense--;
        table->columns[j].cells =
            memmove(table->block + dense * capacity, table->block + dense * old,
                    table->rows * sizeof(slm_cell));
    }
    table->row_capacity = capacity;
    table->bytes += growth;
    return SLIMELM_OK;
}

slimelm_status slm_column_append(slimelm_table *table, size_t column, slm_cell cell, slm_ctx *ctx)
{
    slm_column *c = &table->columns[column];
    if (c->entries == c->capacity) {
        size_t more = c->capacity / 2 + 3;
        RESIZE(ctx, c->cells, c->capacity + more);
        RESIZE(ctx, c->rows, c->capacity + more);
        c->capacity += more;
        table->bytes += more * (sizeof *c->cells + sizeof *c->rows);
    }
    c->cells[c->entries] = cell;
    c->rows[c->entries++] = table->rows;
    return SLIMELM_OK;
}

slimelm_status slm_table_check_memory(const slimelm_table *table, double growth, slm_ctx *ctx)
{
    double bytes = (double)table->bytes + growth;
    for (size_t i = 0; i < table->store_count; i++) {
        if (table->stores[i].failed)
            return slm_no_memory(ctx);
        bytes += (double)table->stores[i].bytes;
    }
    return slm_require_memory(ctx, bytes, table->name,
                              "use fewer rows or columns, or raise --memory");
}
