/* Tells the search for wild cells what an encoder knows of its columns. */
#include "stage/encode/later_rows.h"

#include <float.h>

static char *name_of(const slm_encoder *encoder, size_t k)
{
    size_t inputs = encoder->input_count;
    return k < inputs ? encoder->inputs[k].name : encoder->targets[k - inputs].name;
}

static slimelm_status find_column(const slm_encoder *encoder, size_t k, const slimelm_table *table,
                                  size_t *out, slm_ctx *ctx)
{
    size_t inputs = encoder->input_count;
    size_t place = k < inputs ? encoder->inputs[k].column : encoder->targets[k - inputs].column;
    return slm_match_column(encoder, table, name_of(encoder, k), place, out, ctx);
}

/* With no `table`, the columns are numbered from 0. */
static slimelm_status know_columns(const slm_encoder *encoder, const slimelm_table *table,
                                   slm_arena *arena, slm_known_columns *out, slm_ctx *ctx)
{
    size_t inputs = encoder->input_count, count = inputs + encoder->target_count;
    *out = (slm_known_columns){.task = encoder->task, .inputs = inputs, .targets = count - inputs};
    SLM_NEW(ctx, arena, out->columns, count);
    SLM_NEW(ctx, arena, out->facts, count);
    for (size_t k = 0; k < count; k++) {
        bool number = k < inputs ? encoder->inputs[k].kind == SLM_INPUT_NUMBER
                                 : encoder->task == SLM_TASK_REGRESSION;
        out->columns[k] = (slm_witness){k, k < inputs && !number};
        if (table)
            SLM_TRY(find_column(encoder, k, table, &out->columns[k].column, ctx));
        if (number && !(k < inputs && encoder->inputs[k].date))
            out->facts[k].codes = slm_column_codes(encoder, k);
    }
    return SLIMELM_OK;
}

/* Its inputs are sparse, and may have no column. */
static bool is_indexed(const slimelm_table *table)
{
    return slm_table_index_base(table) >= 0;
}

slimelm_status slm_screen_later_rows(slm_encoder *encoder, size_t earlier_rows, size_t *notes,
                                     const slimelm_table *table, slm_arena *arena, slm_rows *rows,
                                     slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_known_columns known;
    if (is_indexed(table))
        return SLIMELM_OK;
    SLM_TRY(know_columns(encoder, table, &scratch, &known, ctx));
    known.notes = notes;
    if (earlier_rows >= SLM_LEAST_SCREENED_ROWS) {
        slm_column_facts *facts = known.facts;
        for (const slm_input *in = encoder->inputs; in < encoder->inputs + known.inputs; in++)
            facts++->known = (slm_known_range){in->min, in->max, in->deviation};
        for (const slm_target *t = encoder->targets; t < encoder->targets + known.targets; t++)
            facts++->known = (slm_known_range){t->min, t->max, t->scale};
    }
    return slm_screen_known_columns(known, table, arena, rows, ctx);
}

slimelm_status slm_add_to_survey(const slm_encoder *outline, const slimelm_table *table,
                                 slm_rows rows, slm_survey *survey, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_known_columns known;
    if (is_indexed(table))
        return SLIMELM_OK;
    SLM_TRY(know_columns(outline, table, &scratch, &known, ctx));
    return slm_survey_add(survey, known, table, rows, ctx);
}

slimelm_status slm_judge_surveyed_rows(const slm_survey *survey, slm_encoder *outline,
                                       slm_tame_limits *limits, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_known_columns known;
    char **names;
    SLM_TRY(know_columns(outline, NULL, &scratch, &known, ctx));
    SLM_NEW(ctx, &scratch, names, known.inputs + known.targets);
    known.notes = &(size_t){0};
    for (size_t k = 0; k < known.inputs + known.targets; k++) {
        names[k] = name_of(outline, k);
        limits[k] = (slm_tame_limits){-DBL_MAX, DBL_MAX};
        known.facts[k].limits = &limits[k];
    }
    return slm_survey_judge(survey, known, names, ctx);
}

bool slm_is_limited(slm_tame_limits limits)
{
    return limits.low > -DBL_MAX || limits.high < DBL_MAX;
}

slimelm_status slm_rows_within_limits(const slm_encoder *encoder, const slm_tame_limits *limits,
                                      const slimelm_table *table, slm_arena *arena, slm_rows *rows,
                                      slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    double *values;
    bool *outside;
    SLM_NEW(ctx, &scratch, values, rows->count);
    SLM_NEW(ctx, &scratch, outside, rows->count);
    for (size_t k = 0, column; k < encoder->input_count + encoder->target_count; k++) {
        if (!slm_is_limited(limits[k]) || is_indexed(table))
            continue;
        SLM_TRY(find_column(encoder, k, table, &column, ctx));
        SLM_TRY(slm_column_numbers(table, column, *rows, values, 1, ctx));
        slm_blank_error_codes(slm_column_codes(encoder, k), values, rows->count, 1);
        for (size_t i = 0; i < rows->count; i++)
            outside[i] |= values[i] < limits[k].low || values[i] > limits[k].high;
    }
    return slm_weighed_rows(table, *rows, outside, SLM_NO_COLUMN, arena, rows, ctx);
}
