#include "stage/encode/summary.h"

#include "data/roles/spelling.h"

#include <stdlib.h>
#include <string.h>

void slm_summary_free(slm_summary *summary)
{
    slm_arena_free(&summary->memory);
    slm_encoder_free(&summary->outline);
    *summary = (slm_summary){0};
}

/* Where categories look alike, the outline lists those that stay, with no features yet. */
static slimelm_status outline_spellings(const slimelm_table *table, const slm_roles *roles,
                                        slm_input *input, slm_arena *memory, slm_ctx *ctx)
{
    SLM_TRY(slm_choose_spellings(table, roles, input->column, memory, &input->categories,
                                 &input->category_count, ctx));
    SLM_NEW(ctx, memory, input->slot, input->category_count);
    for (size_t c = 0; c < input->category_count; c++)
        input->slot[c] = -1;
    return SLIMELM_OK;
}

slimelm_status slm_summary_start(const slimelm_table *table, const slm_roles *roles,
                                 slm_summary *out, slm_ctx *ctx)
{
    slm_encoder *outline = &out->outline;
    slm_arena *memory = &outline->memory;
    outline->columns = slm_table_placed_columns(table);
    outline->columns -= roles->weights + 1 == outline->columns && slm_may_end_with_weights(table);
    outline->named = slm_table_is_named(table);
    outline->index_base = slm_table_index_base(table);
    SLM_TRY(slm_encoder_set_conventions(outline, slm_table_conventions(table), ctx));
    outline->input_count = roles->input_count;
    outline->target_count = roles->target_count;
    outline->task = roles->task;
    outline->class_count = roles->class_count;
    SLM_NEW(ctx, memory, outline->inputs, roles->input_count);
    SLM_NEW(ctx, memory, outline->targets, roles->target_count);
    SLM_NEW(ctx, &out->memory, out->columns, roles->input_count + roles->target_count);
    for (size_t i = 0; i < roles->input_count; i++) {
        const char *name = slm_column_name(table, roles->inputs[i]);
        size_t width = roles->kinds[i] == SLM_INPUT_NUMBER;
        outline->inputs[i] =
            (slm_input){.kind = roles->kinds[i],
                        .column = roles->inputs[i],
                        .feature = outline->features,
                        .width = width,
                        .date = width && slm_column_content(table, roles->inputs[i]) == SLM_DATES,
                        .importance = NAN};
        if (width)
            outline->inputs[i].unit = slm_column_unit(table, roles->inputs[i]);
        else
            SLM_TRY(outline_spellings(table, roles, &outline->inputs[i], memory, ctx));
        outline->features += width;
        outline->inputs[i].codes = slm_roles_codes(roles, name);
        SLM_COPY(ctx, memory, outline->inputs[i].name, name, strlen(name) + 1);
    }
    for (size_t t = 0; t < roles->target_count; t++) {
        const char *name = slm_column_name(table, roles->targets[t]);
        outline->targets[t] = (slm_target){.column = roles->targets[t], .scale = 1};
        if (roles->task == SLM_TASK_REGRESSION)
            outline->targets[t].unit = slm_column_unit(table, roles->targets[t]);
        outline->targets[t].codes = slm_roles_codes(roles, name);
        SLM_COPY(ctx, memory, outline->targets[t].name, name, strlen(name) + 1);
    }
    if (roles->normal)
        SLM_COPY(ctx, memory, outline->normal, roles->normal, strlen(roles->normal) + 1);
    return slm_copy_labels(roles->classes, roles->class_count, memory, &outline->classes, ctx);
}

/* Sums are taken in units of the half range, so that no finite value overflows or vanishes. */
static slm_column_summary moments(const double *values, const double *weight, size_t count)
{
    slm_column_summary s = {.min = INFINITY, .max = -INFINITY};
    for (size_t i = 0; i < count; i++) {
        s.min = values[i] < s.min ? values[i] : s.min;
        s.max = values[i] > s.max ? values[i] : s.max;
    }
    if (s.min > s.max)
        return (slm_column_summary){0};
    double middle = s.min / 2 + s.max / 2, unit = fmax(s.max / 2 - s.min / 2, 1e-300);
    double per_unit = 1 / unit, sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i])) {
            s.weight += weight[i];
            sum += weight[i] * ((values[i] - middle) * per_unit);
        }
    double mean = sum / s.weight;
    for (size_t i = 0; i < count; i++) {
        double gap = (values[i] - middle) * per_unit - mean;
        squares += isnan(gap) ? 0 : weight[i] * gap * gap;
    }
    s.mean = middle + unit * mean;
    s.deviation = unit * sqrt(squares / s.weight);
    return s;
}

void slm_merge_moments(slm_column_summary *a, const slm_column_summary *b)
{
    if (b->weight == 0)
        return;
    double total = a->weight + b->weight, p = a->weight / total, q = b->weight / total;
    a->min = a->weight > 0 ? fmin(a->min, b->min) : b->min;
    a->max = a->weight > 0 ? fmax(a->max, b->max) : b->max;
    double within = hypot(sqrt(p) * a->deviation, sqrt(q) * b->deviation);
    a->deviation = hypot(within, sqrt(p * q) * a->mean - sqrt(p * q) * b->mean);
    a->mean = fmin(fmax(p * a->mean + q * b->mean, a->min), a->max);
    a->weight = total;
}

/* Allocates only when a new label appears, so a long stream needs no more memory. */
static slimelm_status merge_tallies(slm_column_summary *into, const slm_tally *tallies,
                                    size_t count, slm_arena *memory, slm_ctx *ctx)
{
    size_t known = into->tally_count, added = 0;
    slm_tally *all = into->tallies;
    for (size_t i = 0; i < count; i++) {
        slm_tally *found =
            known ? bsearch(&tallies[i], all, known, sizeof *all, slm_compare_labels) : NULL;
        into->weight += tallies[i].weight;
        if (found) {
            found->weight += tallies[i].weight;
            continue;
        }
        if (added == 0) {
            SLM_NEW(ctx, memory, all, known + count - i);
            for (size_t k = 0; k < known; k++)
                all[k] = into->tallies[k];
        }
        slm_tally *fresh = &all[known + added++];
        fresh->weight = tallies[i].weight;
        SLM_COPY(ctx, memory, fresh->label, tallies[i].label, strlen(tallies[i].label) + 1);
    }
    if (added)
        qsort(all, known + added, sizeof *all, slm_compare_labels);
    into->tallies = all;
    into->tally_count = known + added;
    return SLIMELM_OK;
}

double slm_tally_of(const slm_column_summary *column, const char *label)
{
    const slm_tally *found = column->tally_count
                                 ? bsearch(&label, column->tallies, column->tally_count,
                                           sizeof *found, slm_compare_labels)
                                 : NULL;
    return found ? found->weight : 0;
}

static bool is_tallied(const slm_encoder *outline, size_t index)
{
    return index < outline->input_count
               ? outline->inputs[index].kind == SLM_INPUT_CATEGORY
               : outline->task == SLM_TASK_CLASSIFICATION || outline->normal;
}

/* Spells a column's levels as the outline does, or else as earlier rows did. */
static slimelm_status respell(const slm_summary *summary, size_t index, slm_levels *levels,
                              size_t rows, slm_arena *arena, slm_ctx *ctx)
{
    const slm_encoder *outline = &summary->outline;
    const slm_column_summary *earlier = &summary->columns[index];
    bool input = index < outline->input_count;
    size_t count = input ? outline->inputs[index].category_count : outline->class_count;
    char **known;
    SLM_NEW(ctx, arena, known, count + earlier->tally_count);
    for (size_t k = 0; k < count; k++)
        known[k] = input ? outline->inputs[index].categories[k] : outline->classes[k];
    for (size_t k = 0; k < earlier->tally_count; k++)
        known[count++] = earlier->tallies[k].label;
    return slm_respell_levels(levels, rows, known, count, arena, ctx);
}

static slimelm_status tally(slm_summary *summary, size_t index, const slimelm_table *table,
                            size_t column, slm_rows rows, const double *weight, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_levels levels;
    slm_tally *tallies;
    SLM_TRY(slm_column_levels(table, column, rows, &scratch, &levels, ctx));
    if (!slm_column_is_nominal(table, column) &&
        (index < summary->outline.input_count || !slm_table_is_plain(table)))
        SLM_TRY(respell(summary, index, &levels, rows.count, &scratch, ctx));
    SLM_NEW(ctx, &scratch, tallies, levels.count);
    for (size_t i = 0; i < levels.count; i++)
        tallies[i].label = levels.text[i];
    for (size_t i = 0; i < rows.count; i++)
        if (levels.code[i] >= 0)
            tallies[levels.code[i]].weight += weight[i];
    return merge_tallies(&summary->columns[index], tallies, levels.count, &summary->memory, ctx);
}

slimelm_status slm_summary_add(slm_summary *summary, const slimelm_table *table, slm_rows rows,
                               size_t weights, slm_ctx *ctx)
{
    const slm_encoder *outline = &summary->outline;
    SLM_ARENA(scratch);
    double *weight, *values, weight_before = summary->weight;
    SLM_TRY(slm_read_weights(table, rows, weights, &scratch, &weight, ctx));
    SLM_NEW(ctx, &scratch, values, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        summary->weight += weight[i];
    summary->rows += rows.count;

    for (size_t i = 0, inputs = outline->input_count; i < inputs + outline->target_count; i++) {
        const char *name = i < inputs ? outline->inputs[i].name : outline->targets[i - inputs].name;
        size_t column =
            i < inputs ? outline->inputs[i].column : outline->targets[i - inputs].column;
        SLM_TRY(slm_match_column(outline, table, name, column, &column, ctx));
        if (column == SLM_NO_COLUMN) {
            slm_column_summary zeros = {.weight = summary->weight - weight_before};
            slm_tally zero = {"0", zeros.weight};
            if (is_tallied(outline, i))
                SLM_TRY(merge_tallies(&summary->columns[i], &zero, 1, &summary->memory, ctx));
            else
                slm_merge_moments(&summary->columns[i], &zeros);
            continue;
        }
        if (is_tallied(outline, i)) {
            SLM_TRY(tally(summary, i, table, column, rows, weight, ctx));
            continue;
        }
        SLM_TRY(slm_column_numbers(table, column, rows, values, 1, ctx));
        slm_blank_error_codes(slm_column_codes(outline, i), values, rows.count, 1);
        slm_column_summary part = moments(values, weight, rows.count);
        slm_merge_moments(&summary->columns[i], &part);
    }
    return SLIMELM_OK;
}

slimelm_status slm_summary_set_inputs(slm_summary *summary, const slimelm_table *table,
                                      slm_rows rows, size_t weights, char *const *names,
                                      const double *values, size_t count, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_encoder *outline = &summary->outline;
    const slm_column_summary *targets = summary->columns;
    double *weight, *column;
    SLM_TRY(slm_read_weights(table, rows, weights, &scratch, &weight, ctx));
    SLM_NEW(ctx, &scratch, column, rows.count);
    SLM_NEW(ctx, &summary->memory, summary->columns, count + outline->target_count);
    memcpy(summary->columns + count, targets, outline->target_count * sizeof *targets);
    SLM_NEW(ctx, &outline->memory, outline->inputs, count);
    outline->input_count = outline->features = count;
    outline->columns = slm_table_columns(table) + count;
    for (size_t k = 0; k < count; k++) {
        outline->inputs[k] = (slm_input){
            .column = slm_table_columns(table) + k, .feature = k, .width = 1, .importance = NAN};
        SLM_COPY(ctx, &outline->memory, outline->inputs[k].name, names[k], strlen(names[k]) + 1);
        for (size_t i = 0; i < rows.count; i++)
            column[i] = values[i * count + k];
        summary->columns[k] = moments(column, weight, rows.count);
    }
    return SLIMELM_OK;
}

slimelm_status slm_summary_merge(slm_summary *summary, const slm_summary *other, slm_ctx *ctx)
{
    const slm_encoder *outline = &summary->outline;
    for (size_t i = 0; i < outline->input_count + outline->target_count; i++) {
        const slm_column_summary *part = &other->columns[i];
        if (is_tallied(outline, i))
            SLM_TRY(merge_tallies(&summary->columns[i], part->tallies, part->tally_count,
                                  &summary->memory, ctx));
        else
            slm_merge_moments(&summary->columns[i], part);
    }
    summary->weight += other->weight;
    summary->rows += other->rows;
    return SLIMELM_OK;
}
