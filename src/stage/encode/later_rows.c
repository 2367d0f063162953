/* Tells the search for wild cells what an encoder knows of its columns. */
#include "data/roles/wild.h"
#include "stage/encode/summary.h"

static slm_known_range known_range(slm_later_rows later, size_t k)
{
    const slm_encoder *encoder = later.encoder;
    if (later.earlier_rows < SLM_LEAST_SCREENED_ROWS && !later.is_fixed)
        return (slm_known_range){0};
    if (later.summary) {
        const slm_column_summary *seen = &later.summary->columns[k];
        return (slm_known_range){seen->min, seen->max, seen->deviation};
    }
    if (k < encoder->input_count) {
        const slm_input *input = &encoder->inputs[k];
        return (slm_known_range){input->min, input->max, input->deviation};
    }
    const slm_target *target = &encoder->targets[k - encoder->input_count];
    return (slm_known_range){target->min, target->max, target->scale};
}

slimelm_status slm_screen_later_rows(slm_later_rows later, const slimelm_table *table,
                                     slm_arena *arena, slm_rows *rows, slm_ctx *ctx)
{
    const slm_encoder *encoder = later.encoder;
    size_t inputs = encoder->input_count, count = inputs + encoder->target_count;
    if (slm_table_index_base(table) >= 0) /* its inputs are sparse, and may have no column */
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    slm_known_columns known = {encoder->task, inputs, encoder->target_count,
                               .is_fixed = later.is_fixed, .notes = later.notes};
    SLM_NEW(ctx, &scratch, known.columns, count);
    SLM_NEW(ctx, &scratch, known.facts, count);
    for (size_t k = 0; k < count; k++) {
        const char *name = k < inputs ? encoder->inputs[k].name : encoder->targets[k - inputs].name;
        size_t place = k < inputs ? encoder->inputs[k].column : encoder->targets[k - inputs].column;
        bool number = k < inputs ? encoder->inputs[k].kind == SLM_INPUT_NUMBER
                                 : encoder->task == SLM_TASK_REGRESSION;
        SLM_TRY(slm_match_column(encoder, table, name, place, &known.columns[k].column, ctx));
        known.columns[k].categorical = k < inputs && !number;
        slm_known_range range = known.facts[k].known = known_range(later, k);
        if (number && (range.high > range.low || !later.is_fixed))
            known.facts[k].codes = slm_column_codes(encoder, k);
    }
    return slm_screen_known_columns(known, table, arena, rows, ctx);
}
