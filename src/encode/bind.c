/* Finds an encoder's columns in a table, and reads their raw values. */
#include "encode/encoder.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Compares names without their padding or letter case. */
static bool alike(const char *a, const char *b)
{
    a += strspn(a, " \t");
    b += strspn(b, " \t");
    size_t length = strlen(a);
    while (length && strchr(" \t", a[length - 1]))
        length--;
    return strncasecmp(a, b, length) == 0 && !b[length + strspn(b + length, " \t")];
}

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
    size_t columns = slm_table_columns(table), inputs = encoder->columns - encoder->target_count;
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

slimelm_status slm_match_column(const slm_encoder *encoder, const slimelm_table *table,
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
        if (alike(other, name) && !is_used_name(encoder, other)) {
            *out = c;
            found++;
        }
    }
    for (size_t i = 0; found == 1 && i < encoder->input_count; i++)
        found += encoder->inputs[i].column != place && alike(encoder->inputs[i].name, name);
    if (found == 1)
        return SLIMELM_OK;
    if (found > 1)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s has no column '%s', and more than one name differs from it only in "
                        "letter case",
                        slm_table_name(table), name);
    if (!encoder->named && base < 0)
        return match_by_place(encoder, table, name, place, out, ctx);
    return slm_fail(ctx, SLIMELM_EDATA, "%s has no column '%s', which the model needs",
                    slm_table_name(table), name);
}

typedef struct {
    const char *text; /* first, for slm_compare_labels */
    size_t index;
} known_label;

/* The label equal as a number ("1.0" for "1"), if there is just one; otherwise -1. */
static double equal_number(const char *text, char *const *labels, size_t count)
{
    double value, other, index = -1;
    for (size_t i = 0; count <= 1000 && i < count && slm_label_number(text, &value); i++) {
        if (!slm_label_number(labels[i], &other) || other != value)
            continue;
        if (index >= 0)
            return -1;
        index = (double)i;
    }
    return index;
}

double slm_find_label(const char *text, char *const *labels, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(text, labels[i]) == 0)
            return (double)i;
    return equal_number(text, labels, count);
}

/* Writes each cell's index in `labels`, -1 if it is not there, or NAN if it is missing. */
static slimelm_status read_labels(const slimelm_table *table, size_t column, slm_rows rows,
                                  char *const *labels, size_t count, double *out, size_t stride,
                                  slm_ctx *ctx)
{
    if (column == SLM_NO_COLUMN) {
        double zero = equal_number("0", labels, count);
        for (size_t i = 0; i < rows.count; i++)
            out[i * stride] = zero;
        return SLIMELM_OK;
    }
    SLM_ARENA(scratch);
    slm_levels levels;
    known_label *known;
    double *index;
    SLM_TRY(slm_column_levels(table, column, rows, &scratch, &levels, ctx));
    SLM_NEW(ctx, &scratch, known, count);
    SLM_NEW(ctx, &scratch, index, levels.count);
    for (size_t i = 0; i < count; i++)
        known[i] = (known_label){labels[i], i};
    qsort(known, count, sizeof *known, slm_compare_labels);
    for (size_t i = 0; i < levels.count; i++) {
        known_label *found =
            bsearch(&levels.text[i], known, count, sizeof *known, slm_compare_labels);
        index[i] = found ? (double)found->index : equal_number(levels.text[i], labels, count);
    }
    for (size_t i = 0; i < rows.count; i++)
        out[i * stride] = levels.code[i] < 0 ? NAN : index[levels.code[i]];
    return SLIMELM_OK;
}

static slimelm_status read_numbers(const slimelm_table *table, size_t column, slm_rows rows,
                                   double *out, size_t stride, slm_ctx *ctx)
{
    if (column != SLM_NO_COLUMN)
        return slm_column_numbers(table, column, rows, out, stride, ctx);
    for (size_t i = 0; i < rows.count; i++)
        out[i * stride] = 0;
    return SLIMELM_OK;
}

static void note_unknown(const slimelm_table *table, slm_rows rows, const slm_input *input,
                         const double *raw, size_t stride, slm_ctx *ctx)
{
    size_t count = 0, first = 0;
    for (size_t i = 0; i < rows.count; i++)
        if (raw[i * stride] < 0 && count++ == 0)
            first = i;
    char where[256];
    if (count)
        slm_note(ctx,
                 "'%s' has %zu cell%s of a category not seen in training, taken as missing "
                 "(first: %s)",
                 input->name, count, count == 1 ? "" : "s",
                 slm_table_where(table, slm_row(rows, first), where));
}

/* Dates and yes or no can be read as numbers, but not as the measurements that a model learnt from.
 */
static slimelm_status check_content(const slimelm_table *table, size_t column,
                                    const slm_input *input, slm_ctx *ctx)
{
    slm_content content = column == SLM_NO_COLUMN ? SLM_NUMBERS : slm_column_content(table, column);
    bool is_switch = (input->min == 0 || input->min == 1) && (input->max == 0 || input->max == 1);
    if ((content == SLM_DATES && !input->date) || (content == SLM_TRUTHS && !is_switch))
        return slm_fail(
            ctx, SLIMELM_EDATA, "%s: column '%s' holds %s, where the model learnt from %s",
            slm_table_name(table), input->name, content == SLM_DATES ? "dates" : "words",
            input->date ? "dates" : "numbers");
    return SLIMELM_OK;
}

slimelm_status slm_read_inputs(const slm_encoder *encoder, const slimelm_table *table,
                               slm_rows rows, double *raw, slm_ctx *ctx)
{
    size_t count = encoder->input_count, *columns;
    SLM_ARENA(scratch);
    SLM_NEW(ctx, &scratch, columns, count);
    for (size_t i = 0; i < count; i++) {
        const slm_input *input = &encoder->inputs[i];
        SLM_TRY(slm_match_column(encoder, table, input->name, input->column, &columns[i], ctx));
        if (input->kind != SLM_INPUT_CATEGORY) {
            SLM_TRY(check_content(table, columns[i], input, ctx));
            continue;
        }
        SLM_TRY(read_labels(table, columns[i], rows, input->categories, input->category_count,
                            raw + i, count, ctx));
        note_unknown(table, rows, input, raw + i, count, ctx);
    }
    /* Columns become rows a block at a time, to stay in the cache. */
    const size_t block = 1024;
    for (size_t first = 0; first < rows.count; first += block) {
        slm_rows part = slm_rows_part(rows, first, slm_min(block, rows.count - first));
        for (size_t i = 0; i < count; i++)
            if (encoder->inputs[i].kind != SLM_INPUT_CATEGORY)
                SLM_TRY(read_numbers(table, columns[i], part, raw + first * count + i, count, ctx));
    }
    return SLIMELM_OK;
}

slimelm_status slm_read_targets(const slm_encoder *encoder, const slimelm_table *table,
                                slm_rows rows, double *raw, slm_ctx *ctx)
{
    for (size_t t = 0, count = encoder->target_count, column; t < count; t++) {
        const slm_target *target = &encoder->targets[t];
        SLM_TRY(slm_match_column(encoder, table, target->name, target->column, &column, ctx));
        if (encoder->class_count)
            SLM_TRY(read_labels(table, column, rows, encoder->classes, encoder->class_count, raw, 1,
                                ctx));
        else
            SLM_TRY(read_numbers(table, column, rows, raw + t, count, ctx));
    }
    return SLIMELM_OK;
}
