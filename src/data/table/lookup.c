/* Columns as users name them. */
#include "base/text.h"
#include "data/table/columns.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static slimelm_status refuse(const slimelm_table *table, const char *option, const char *text,
                             slm_ctx *ctx)
{
    for (size_t j = 0; table->named && !slm_is_digit(*text) && j < table->count; j++)
        if (slm_nearly_equal(text, slm_column_name(table, j)))
            return slm_fail(ctx, SLIMELM_EINVAL,
                            "--%s: %s has no column '%.80s'; did you mean '%s'?", option,
                            table->name, text, slm_column_name(table, j));
    SLM_TEXT(names);
    size_t shown = 0;
    for (; shown < table->count && names.length < 120 && !names.failed; shown++)
        slm_text_printf(&names, "%s%.60s", shown ? ", " : ": ", slm_column_name(table, shown));
    if (names.failed)
        return slm_no_memory(ctx);
    return slm_fail(ctx, SLIMELM_EINVAL, "--%s: %s has no column '%.80s'; it has %zu%s%s%s", option,
                    table->name, text, table->count, table->named ? "" : " and no header",
                    shown ? names.data : "", shown < table->count ? ", ..." : "");
}

slimelm_status slm_column_lookup(const slimelm_table *table, const char *option, const char *text,
                                 size_t *out, slm_ctx *ctx)
{
    *out = slm_column_find(table, text);
    if (*out != SIZE_MAX)
        return SLIMELM_OK;
    const char *bare = text;
    size_t length = strlen(text), matches = 0;
    slm_trim(&bare, &length);
    size_t number = strspn(bare, "0123456789") == length ? strtoul(bare, NULL, 10) : 0;
    if (number >= 1 && number <= table->count) {
        *out = number - 1;
        return SLIMELM_OK;
    }
    for (size_t j = 0; j < table->count; j++) {
        const char *name = slm_column_name(table, j);
        if (!slm_alike(name, text))
            continue;
        *out = j;
        if (strncmp(name, bare, length) == 0 && !name[length])
            return SLIMELM_OK;
        matches++;
    }
    return matches == 1 ? SLIMELM_OK : refuse(table, option, text, ctx);
}

slimelm_status slimelm_table_cells(const slimelm_table *table, const char *column, char **cells,
                                   slimelm_error *err)
{
    SLM_ENTER(ctx, NULL, err);
    if (!table || !column || !cells)
        return slm_fail(ctx, SLIMELM_EINVAL, "the table, column and result must not be NULL");
    size_t j;
    SLM_TRY(slm_column_lookup(table, "id", column, &j, ctx));
    SLM_TEXT(text);
    slm_text_append(&text, slm_column_name(table, j), strlen(slm_column_name(table, j)) + 1);
    for (size_t i = 0; i < table->rows; i++) {
        char room[32];
        const char *cell = slm_column_text(table, j, i, room);
        slm_text_append(&text, cell, strlen(cell) + 1);
    }
    return slm_text_take(&text, cells, ctx);
}

bool slm_column_is_listed(const slimelm_table *table, size_t column, const char *list)
{
    const char *name = slm_column_name(table, column);
    char number[32];
    snprintf(number, sizeof number, "%zu", column + 1);
    return list && (slm_in_list(list, name, strlen(name), true) ||
                    slm_in_list(list, number, strlen(number), false));
}
