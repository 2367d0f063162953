#include "stage/encode/encoder.h"

#include "base/text.h"

#include <string.h>

void slm_encoder_free(slm_encoder *encoder)
{
    slm_arena_free(&encoder->memory);
    *encoder = (slm_encoder){0};
}

slimelm_status slm_encoder_set_conventions(slm_encoder *encoder, slm_conventions conventions,
                                           slm_ctx *ctx)
{
    const char *missing = conventions.missing;
    encoder->conventions = conventions;
    if (missing)
        SLM_COPY(ctx, &encoder->memory, encoder->conventions.missing, missing, strlen(missing) + 1);
    return SLIMELM_OK;
}

slimelm_options slm_encoder_reading(const slm_encoder *encoder, const slimelm_options *options)
{
    slimelm_options out = *options;
    if (!SLM_GIVEN(options, missing))
        out.missing = encoder->conventions.missing;
    if (!SLM_GIVEN(options, decimal))
        out.decimal = encoder->conventions.decimal;
    if (!SLM_GIVEN(options, date_order))
        out.date_order = encoder->conventions.date_order;
    if (!SLM_GIVEN(options, header))
        out.header = encoder->named; /* its words are "no" and "yes" */
    return out;
}

slimelm_status slm_encoder_copy(const slm_encoder *from, slm_encoder *to, slm_ctx *ctx)
{
    *to = *from;
    to->memory = (slm_arena){0};
    slm_arena *memory = &to->memory;
    SLM_TRY(slm_encoder_set_conventions(to, from->conventions, ctx));
    SLM_COPY(ctx, memory, to->inputs, from->inputs, from->input_count);
    SLM_COPY(ctx, memory, to->targets, from->targets, from->target_count);
    for (size_t i = 0; i < from->input_count; i++) {
        const slm_input *input = &from->inputs[i];
        SLM_COPY(ctx, memory, to->inputs[i].name, input->name, strlen(input->name) + 1);
        if (input->kind != SLM_INPUT_CATEGORY)
            continue;
        SLM_COPY(ctx, memory, to->inputs[i].slot, input->slot, input->category_count);
        if (input->values)
            SLM_COPY(ctx, memory, to->inputs[i].values, input->values, input->category_count);
        SLM_TRY(slm_copy_labels(input->categories, input->category_count, memory,
                                &to->inputs[i].categories, ctx));
    }
    for (size_t i = 0; i < from->target_count; i++)
        SLM_COPY(ctx, memory, to->targets[i].name, from->targets[i].name,
                 strlen(from->targets[i].name) + 1);
    if (from->normal)
        SLM_COPY(ctx, memory, to->normal, from->normal, strlen(from->normal) + 1);
    return slm_copy_labels(from->classes, from->class_count, memory, &to->classes, ctx);
}

void slm_encoder_keep(slm_encoder *encoder, const bool *keep)
{
    size_t inputs = 0, features = 0;
    for (size_t i = 0; i < encoder->input_count; i++) {
        slm_input input = encoder->inputs[i];
        const bool *own = keep + input.feature;
        size_t width = 0;
        for (size_t k = 0; k < input.width; k++) {
            for (size_t c = 0; c < input.category_count; c++)
                if (input.slot[c] == (int32_t)k)
                    input.slot[c] = own[k] ? (int32_t)width : -1;
            width += own[k];
        }
        input.feature = features;
        input.width = width;
        features += width;
        if (width)
            encoder->inputs[inputs++] = input;
    }
    encoder->input_count = inputs;
    encoder->features = features;
}
