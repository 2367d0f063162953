/* Finds an encoder's columns in a table. */
#include "base/text.h"
#include "stage/encode/encoder.h"

#include <string.h>

static bool is_used_name(const slm_encoder *encoder, const char *name)
{
    for (size_t i = 0; i < encoder->input_count; i++)
        if (strcmp(encoder->inputs[i].name, name) == 0)
            return true;
    for (size_t i = 0; i < encoder->target_count; i++)
        if (strcmp(encoder->targets[i].name, name) == 0)
            return true;
    return false;
}

static bool is_index_name(const char *name)
{
    return name[0] == 'x' && name[1] && !name[1 + strspn(name + 1, "0123456789")];
}

bool slm_may_end_with_weights(const slimelm_table *table)
{
    return slm_table_is_plain(table) &&
           !is_index_name(slm_column_name(table, slm_table_columns(table) - 1));
}

static slimelm_status match_by_place(const slm_encoder *encoder, const slimelm_table *table,
                                     const char *name, size_t place, size_t *out, slm_ctx *ctx)
{
    size_t columns = slm_table_placed_columns(table),
           inputs = encoder->columns - encoder->target_count;
    columns -= columns == encoder->columns + 1 && slm_may_end_with_weights(table);
    if (columns != encoder->columns && columns != inputs)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s has %zu columns; with no names to match them by, the model needs "
                        "%zu, or %zu without the target",
                        slm_table_name(table), columns, encoder->columns, inputs);
    for (size_t t = 0; columns == inputs && t < encoder->target_count; t++)
        if (encoder->targets[t].column == place)
            return slm_fail(ctx, SLIMELM_EDATA, "%s has no column for the target '%s'",
                            slm_table_name(table), name);
    if (place >= encoder->columns && slm_table_columns(table) <= place)
        return slm_fail(ctx, SLIMELM_EDATA, "%s has no column '%s'", slm_table_name(table), name);
    *out = columns == inputs ? slm_place_without_targets(encoder, place) : place;
    return SLIMELM_OK;
}

static slimelm_status require_unit(const slimelm_table *table, size_t column, slm_unit found,
                                   slm_unit learnt, slm_ctx *ctx)
{
    if (!slm_units_differ(found, learnt))
        return SLIMELM_OK;
    return slm_fail(ctx, SLIMELM_EDATA,
                    "%s: column '%.80s' is in '%s', and the model learnt it in '%s'; convert the "
                    "column to that unit",
                    slm_table_name(table), slm_column_name(table, column), found.text, learnt.text);
}

static slimelm_status find_column(const slm_encoder *encoder, const slimelm_table *table,
                                  const char *name, size_t place, size_t *out, slm_ctx *ctx)
{
    if (!slm_table_is_named(table))
        return match_by_place(encoder, table, name, place, out, ctx);
    int base = slm_table_index_base(table);
    if (base == 0 && encoder->index_base != 0)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s counts its indices from 0, and the model counts from 1",
                        slm_table_name(table));
    *out = slm_column_find(table, name);
    if (*out != SLM_NO_COLUMN || (base >= 0 && is_index_name(name)))
        return SLIMELM_OK;
    for (size_t t = 0; base >= 0 && t < encoder->target_count; t++)
        if (encoder->target_count == 1 && encoder->targets[t].column == place) {
            *out = 0; /* the label, whatever it was called in training */
            return SLIMELM_OK;
        }
    size_t columns = slm_table_columns(table), found = 0;
    for (size_t c = 0; c < columns; c++) {
        const char *other = slm_column_name(table, c);
        if (slm_alike(other, name) && !is_used_name(encoder, other)) {
            *out = c;
            found++;
        }
    }
    for (size_t i = 0; found == 1 && i < encoder->input_count; i++)
        found += encoder->inputs[i].column != place && slm_alike(encoder->inputs[i].name, name);
    if (found == 1)
        return SLIMELM_OK;
    if (found > 1)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s has no column '%s', and more than one name differs from it only in "
                        "letter case",
                        slm_table_name(table), name);
    for (size_t c = 0; c < columns; c++) { /* "temp [F]" or "temp [°C]" for "temp [C]" */
        const char *other = slm_column_name(table, c);
        if (slm_same_before_units(other, name) && !is_used_name(encoder, other)) {
            *out = c;
            return require_unit(table, c, slm_unit_in_name(other), slm_unit_in_name(name), ctx);
        }
    }
    if (!encoder->named && base < 0)
        return match_by_place(encoder, table, name, place, out, ctx);
    return slm_fail(ctx, SLIMELM_EDATA, "%s has no column '%s', which the model needs",
                    slm_table_name(table), name);
}

/* The unit of the numbers that had this place in the training table. A label has none. */
static slm_unit learnt_unit(const slm_encoder *encoder, const char *name, size_t place)
{
    const slm_unit *unit = NULL;
    for (size_t i = 0; i < encoder->input_count && !unit; i++)
        if (encoder->inputs[i].column == place && encoder->inputs[i].kind == SLM_INPUT_NUMBER)
            unit = &encoder->inputs[i].unit;
    for (size_t t = 0; t < encoder->target_count && !unit; t++)
        if (encoder->targets[t].column == place && encoder->task == SLM_TASK_REGRESSION)
            unit = &encoder->targets[t].unit;
    return unit && *unit->text ? *unit : slm_unit_in_name(unit ? name : "");
}

slimelm_status slm_match_column(const slm_encoder *encoder, const slimelm_table *table,
                                const char *name, size_t place, size_t *out, slm_ctx *ctx)
{
    SLM_TRY(find_column(encoder, table, name, place, out, ctx));
    if (*out == SLM_NO_COLUMN)
        return SLIMELM_OK;
    slm_unit found = slm_column_unit(table, *out);
    const char *other = slm_column_name(table, *out);
    if (!*found.text && strcmp(other, name) != 0)
        found = slm_unit_in_name(other);
    return *found.text ? require_unit(table, *out, found, learnt_unit(encoder, name, place), ctx)
                       : SLIMELM_OK;
}
