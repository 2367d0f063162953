#include "data/recordings/trained_columns.h"

#include "base/store.h"
#include "base/text.h"

#include <string.h>

static bool go_by_name(const slm_trained_columns *known, const slimelm_table *table)
{
    return known->named && slm_table_is_named(table);
}

bool slm_is_timeless(const slm_trained_columns *known, const slimelm_table *table, size_t column)
{
    const char *name = slm_column_name(table, column);
    if (go_by_name(known, table)) {
        size_t j = 0;
        while (j < known->count && !(known->timeless[j] && slm_alike(known->timeless[j], name)))
            j++;
        return j < known->count && !(known->clock && strcmp(known->clock, name) == 0);
    }
    size_t columns = slm_table_placed_columns(table);
    if (columns == known->count)
        return column < columns && known->timeless[column];
    /* With the target left out, a column has its old place or the one before. */
    return columns + 1 == known->count && column < columns && known->timeless[column] &&
           known->timeless[column + 1];
}

bool slm_is_known_clock(const slm_trained_columns *known, const slimelm_table *table, size_t column)
{
    return known->clock && slm_alike(known->clock, slm_column_name(table, column));
}

static slimelm_status own_text(slm_arena *arena, char **text, slm_ctx *ctx)
{
    return *text && !(*text = slm_strdup(arena, *text)) ? slm_no_memory(ctx) : SLIMELM_OK;
}

slimelm_status slm_trained_columns_own(slm_trained_columns *known, slm_arena *arena, slm_ctx *ctx)
{
    char *const *borrowed = known->timeless;
    SLM_NEW(ctx, arena, known->timeless, known->count);
    for (size_t j = 0; j < known->count; j++) {
        known->timeless[j] = borrowed[j];
        SLM_TRY(own_text(arena, &known->timeless[j], ctx));
    }
    return own_text(arena, &known->clock, ctx);
}

void slm_trained_columns_save(json_t **object, const slm_trained_columns *known)
{
    slm_json_set(object, "named", json_boolean(known->named));
    if (known->clock)
        slm_json_set(object, "clock", json_string(known->clock));
    if (!known->count)
        return;
    json_t *names = json_array();
    for (size_t j = 0; j < known->count; j++)
        slm_json_push(&names, known->timeless[j] ? json_string(known->timeless[j]) : json_null());
    slm_json_set(object, "timeless", names);
}

slimelm_status slm_trained_columns_load(const json_t *object, size_t columns, slm_arena *arena,
                                        slm_trained_columns *out, slm_ctx *ctx)
{
    out->named = json_is_true(json_object_get(object, "named"));
    if (json_object_get(object, "clock"))
        SLM_TRY(slm_load_string(object, "clock", arena, &out->clock, ctx));
    if (!json_object_get(object, "timeless"))
        return SLIMELM_OK;
    const json_t *names;
    SLM_TRY(slm_load_list(object, "timeless", columns, &names, &out->count, ctx));
    SLM_NEW(ctx, arena, out->timeless, out->count);
    for (size_t j = 0; j < out->count; j++) {
        const json_t *name = json_array_get(names, j);
        if (json_is_null(name))
            continue;
        if (!json_is_string(name))
            return slm_damaged(ctx, "timeless");
        if (!(out->timeless[j] = slm_strdup(arena, json_string_value(name))))
            return slm_no_memory(ctx);
    }
    return SLIMELM_OK;
}
