/* Reads the raw values of an encoder's inputs and targets from a table. */
#include "data/roles/rows.h"
#include "data/table/kind.h"
#include "stage/encode/encoder.h"

#include <string.h>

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

/* A spreadsheet counts its days from 1899, and writes that number for a date with no format. */
static slimelm_status check_days(const slimelm_table *table, size_t column, slm_rows rows,
                                 const slm_input *input, const double *raw, size_t stride,
                                 slm_ctx *ctx)
{
    const double serial_of_1970 = 25569;
    if (!input->date || column == SLM_NO_COLUMN || slm_table_is_plain(table) ||
        slm_column_content(table, column) != SLM_NUMBERS)
        return SLIMELM_OK;
    char where[256];
    for (size_t i = 0; i < rows.count; i++)
        if (raw[i * stride] > input->max + serial_of_1970 / 2)
            return slm_fail(
                ctx, SLIMELM_EDATA,
                "%s, column '%.80s': %.15g is a number, such as a spreadsheet's serial one, where "
                "the model learnt from dates; write it as a date, such as 2024-03-01",
                slm_table_where(table, slm_row(rows, i), where), input->name, raw[i * stride]);
    slm_note(ctx,
             "the numbers in column '%.80s' were taken as days since 1970, since the model learnt "
             "from dates",
             input->name);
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
        SLM_TRY(slm_read_labels(table, columns[i], rows, input->categories, input->category_count,
                                false, raw + i, count, ctx));
        note_unknown(table, rows, input, raw + i, count, ctx);
    }
    /* Columns become rows a block at a time, to stay in the cache. */
    const size_t block = 1024;
    for (size_t first = 0; first < rows.count; first += block) {
        slm_rows part = slm_rows_part(rows, first, slm_min(block, rows.count - first));
        for (size_t i = 0; i < count; i++)
            if (encoder->inputs[i].kind != SLM_INPUT_CATEGORY)
                SLM_TRY(
                    slm_read_numbers(table, columns[i], part, raw + first * count + i, count, ctx));
    }
    for (size_t i = 0; i < count; i++)
        slm_blank_error_codes(&encoder->inputs[i].codes, raw + i, rows.count, count);
    for (size_t i = 0; i < count; i++)
        SLM_TRY(check_days(table, columns[i], rows, &encoder->inputs[i], raw + i, count, ctx));
    return SLIMELM_OK;
}

static slimelm_status read_target(const slm_encoder *encoder, const slimelm_table *table,
                                  size_t column, slm_rows rows, double *raw, slm_ctx *ctx)
{
    switch (encoder->task) {
    case SLM_TASK_CLASSIFICATION:
        return slm_read_labels(table, column, rows, encoder->classes, encoder->class_count, true,
                               raw, 1, ctx);
    case SLM_TASK_ANOMALY:
        return slm_read_anomalies(table, column, rows, encoder->normal, raw, ctx);
    case SLM_TASK_MULTILABEL:
        return slm_read_yes_or_no(table, column, rows, raw, encoder->target_count, ctx);
    default:
        return slm_read_numbers(table, column, rows, raw, encoder->target_count, ctx);
    }
}

slimelm_status slm_read_targets(const slm_encoder *encoder, const slimelm_table *table,
                                slm_rows rows, double *raw, slm_ctx *ctx)
{
    for (size_t t = 0, column; t < encoder->target_count; t++) {
        const slm_target *target = &encoder->targets[t];
        SLM_TRY(slm_match_column(encoder, table, target->name, target->column, &column, ctx));
        SLM_TRY(read_target(encoder, table, column, rows, raw + t, ctx));
        slm_blank_error_codes(&target->codes, raw + t, rows.count, encoder->target_count);
    }
    return SLIMELM_OK;
}

slimelm_status slm_read_weights(const slimelm_table *table, slm_rows rows, size_t column,
                                slm_arena *arena, double **out, slm_ctx *ctx)
{
    SLM_NEW(ctx, arena, *out, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        (*out)[i] = 1;
    return column == SLM_NO_COLUMN ? SLIMELM_OK
                                   : slm_column_numbers(table, column, rows, *out, 1, ctx);
}

slimelm_status slm_usable_rows(const slm_encoder *encoder, const slimelm_table *table,
                               slm_rows rows, size_t weights, slm_arena *arena, slm_rows *out,
                               slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t targets = encoder->target_count;
    double *values;
    bool *unlabelled;
    SLM_NEW(ctx, &scratch, values, slm_times(rows.count, targets));
    SLM_NEW(ctx, &scratch, unlabelled, rows.count);
    slm_ctx quiet = *ctx;
    quiet.quiet = true; /* the caller reads the targets again */
    SLM_TRY(slm_read_targets(encoder, table, rows, values, &quiet));
    for (size_t i = 0; i < rows.count; i++)
        for (size_t t = 0; t < targets; t++)
            unlabelled[i] |= isnan(values[i * targets + t]) != 0;
    return slm_weighed_rows(table, rows, unlabelled, weights, arena, out, ctx);
}
