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
    if (a->phase == SLM_PHASE_SQUARES)
        SLM_TRY(slm_statistics_add_class(&a->statistics, moved, ctx));
    for (size_t i = 0; i < slm_min(a->rows, a->sample.rows); i++)
        a->sample.label[i] = (int32_t)moved[a->sample.label[i]];
    a->sample.classes = a->sample.outputs = encoder->class_count = count;
    encoder->classes = classes;
    a->class_weight = class_weight;
    return SLIMELM_OK;
}

static void follow_category(const slm_input *input, const slm_column_summary *seen, bool *told,
                            slm_ctx *ctx)
{
    for (size_t k = 0; k < seen->tally_count && !*told; k++) {
        const char *label = seen->tallies[k].label;
        *told = slm_find_label(label, input->categories, input->category_count) < 0;
        if (*told)
            slm_note(ctx,
                     "'%s' has categories that the first rows did not, such as '%.60s'; they "
                     "are taken as missing",
                     input->name, label);
    }
}

/* Every row so far gave this input's feature 0, and would at any scale. So the first rows in which
 * it varies can still choose one. */
static slimelm_status scale_constant(const slimelm_accumulator *a, slm_input *input,
                                     const slm_column_summary *seen, slm_ctx *ctx)
{
    double reach = fmax(fabs(seen->max - input->offset), fabs(seen->min - input->offset));
    if (!(reach > 1e-300 && isfinite(reach)))
        return SLIMELM_OK;
    if (a->options->draw == SLM_DRAW_PAIRS && a->phase != SLM_PHASE_SAMPLE)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "'%s' was constant in the rows that the nodes were drawn from, so they "
                        "cannot learn from it now; start from rows in which it varies",
                        input->name);
    input->deviation = hypot(seen->mean - input->offset, seen->deviation);
    input->scale = 1 / (a->options->scale == SLM_SCALE_STANDARD ? input->deviation : reach);
    return SLIMELM_OK;
}

static slimelm_status follow_number(const slimelm_accumulator *a, slm_input *input,
                                    const slm_column_summary *seen, bool *told, slm_ctx *ctx)
{
    if (seen->weight == 0)
        return SLIMELM_OK;
    if (input->scale == 0)
        SLM_TRY(scale_constant(a, input, seen, ctx));
    bool beyond = seen->min < input->min || seen->max > input->max;
    bool far = hypot(seen->mean - input->mean, seen->deviation) > 4 * input->deviation;
    if (beyond && far && !*told && !(input->scale == 1 && input->offset == 0)) {
        *told = true;
        slm_note(ctx,
                 "'%s' now runs from %g to %g, far from the %g to %g of the rows that fixed its "
                 "scaling; start from rows that cover its range",
                 input->name, seen->min, seen->max, input->min, input->max);
    }
    input->min = fmin(input->min, seen->min);
    input->max = fmax(input->max, seen->max);
    return SLIMELM_OK;
}

slimelm_status slm_accumulator_follow(slimelm_accumulator *a, const slm_summary *seen, slm_ctx *ctx)
{
    slm_encoder *encoder = &a->encoder;
    size_t inputs = encoder->input_count;
    if (!a->strayed)
        SLM_NEW(ctx, &a->memory, a->strayed, inputs);
    for (size_t i = 0; i < inputs; i++)
        if (encoder->inputs[i].kind == SLM_INPUT_CATEGORY)
            follow_category(&encoder->inputs[i], &seen->columns[i], &a->strayed[i], ctx);
        else
            SLM_TRY(follow_number(a, &encoder->inputs[i], &seen->columns[i], &a->strayed[i], ctx));
    for (size_t t = 0; encoder->task == SLM_TASK_REGRESSION && t < encoder->target_count; t++) {
        slm_target *target = &encoder->targets[t];
        const slm_column_summary *own = &seen->columns[inputs + t];
        bool known = target->max > target->min;
        target->min = known && own->weight > 0 ? fmin(target->min, own->min) : target->min;
        target->max = known && own->weight > 0 ? fmax(target->max, own->max) : target->max;
    }
    bool classes = encoder->task == SLM_TASK_CLASSIFICATION;
    for (size_t k = 0; classes && k < seen->columns[inputs].tally_count; k++) {
        const char *label = seen->columns[inputs].tallies[k].label;
        if (slm_find_label(label, encoder->classes, encoder->class_count) < 0)
            SLM_TRY(add_class(a, label, ctx));
    }
    return SLIMELM_OK;
}
