/* Keeps an accumulator's encoder true of rows that came after it was fitted. The scaling and the
 * categories must stay as they are, since the rows summed so far were encoded with them. */
#include "train/online/accumulator.h"

#include <string.h>

/* Inserts `label` in its order, which may reorder the others: the first word among numbers. */
static slimelm_status add_class(slimelm_accumulator *a, const char *label, slm_ctx *ctx)
{
    slm_encoder *encoder = &a->encoder;
    size_t count = encoder->class_count + 1, *moved;
    if (count > SLM_MAX_CLASSES)
        return slm_fail(ctx, SLIMELM_ELIMIT,
                        "'%s' has more classes than the limit of %d; see --task",
                        encoder->targets[0].name, SLM_MAX_CLASSES);
    SLM_ARENA(scratch);
    char **classes;
    double *class_weight = NULL;
    SLM_NEW(ctx, &scratch, moved, count);
    SLM_NEW(ctx, &encoder->memory, classes, count);
    if (a->class_weight)
        SLM_NEW(ctx, &a->memory, class_weight, count);
    memcpy(classes, encoder->classes, (count - 1) * sizeof *classes);
    SLM_COPY(ctx, &encoder->memory, classes[count - 1], label, strlen(label) + 1);
    slm_sort_labels(classes, count);
    for (size_t c = 0; c < count; c++) {
        while (strcmp(classes[moved[c]], c + 1 < count ? encoder->classes[c] : label) != 0)
            moved[c]++;
        if (class_weight)
            class_weight[moved[c]] = c + 1 < count ? a->class_weight[c] : 1;
    }
    if (a->stage == SLM_STAGE_SQUARES)
        SLM_TRY(slm_statistics_add_class(&a->statistics, moved, ctx));
    for (size_t i = 0; i < slm_min(a->rows, a->sample.rows); i++)
        a->sample.label[i] = (int32_t)moved[a->sample.label[i]];
    a->sample.classes = a->sample.outputs = encoder->class_count = count;
    encoder->classes = classes;
    a->class_weight = class_weight;
    return SLIMELM_OK;
}

static void follow_input(slimelm_accumulator *a, size_t i, const slm_column_summary *seen,
                         slm_ctx *ctx)
{
    slm_input *input = &a->encoder.inputs[i];
    if (input->kind == SLM_INPUT_CATEGORY) {
        for (size_t k = 0; k < seen->tally_count && !a->strayed[i]; k++) {
            const char *label = seen->tallies[k].label;
            a->strayed[i] = slm_find_label(label, input->categories, input->category_count) < 0;
            if (a->strayed[i])
                slm_note(ctx,
                         "'%s' has categories that the first rows did not, such as '%.60s'; they "
                         "are taken as missing",
                         input->name, label);
        }
        return;
    }
    if (seen->weight == 0)
        return;
    bool beyond = seen->min < input->min || seen->max > input->max;
    bool far = hypot(seen->mean - input->mean, seen->deviation) > 4 * input->deviation;
    if (beyond && far && !a->strayed[i] && !(input->scale == 1 && input->offset == 0)) {
        a->strayed[i] = true;
        slm_note(ctx,
                 "'%s' now runs from %g to %g, far from the %g to %g of the rows that fixed its "
                 "scaling; start from rows that cover its range",
                 input->name, seen->min, seen->max, input->min, input->max);
    }
    input->min = fmin(input->min, seen->min);
    input->max = fmax(input->max, seen->max);
}

slimelm_status slm_accumulator_follow(slimelm_accumulator *a, const slimelm_table *table,
                                      slm_rows rows, slm_ctx *ctx)
{
    slm_encoder *encoder = &a->encoder;
    size_t inputs = encoder->input_count, weights;
    SLM_SCOPED(slm_summary, seen, slm_summary_free);
    if (!a->strayed)
        SLM_NEW(ctx, &a->memory, a->strayed, inputs);
    SLM_TRY(slm_encoder_copy(encoder, &seen.outline, ctx));
    SLM_NEW(ctx, &seen.memory, seen.columns, inputs + encoder->target_count);
    SLM_TRY(slm_accumulator_weights(a, table, &weights, ctx));
    SLM_TRY(slm_summary_add(&seen, table, rows, weights, ctx));
    for (size_t i = 0; i < inputs; i++)
        follow_input(a, i, &seen.columns[i], ctx);
    for (size_t k = 0; k < seen.columns[inputs].tally_count; k++) {
        const char *label = seen.columns[inputs].tallies[k].label;
        if (slm_find_label(label, encoder->classes, encoder->class_count) < 0)
            SLM_TRY(add_class(a, label, ctx));
    }
    return SLIMELM_OK;
}
