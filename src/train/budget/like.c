#include "train/budget/like.h"

#include "compile/lower.h"
#include "stage/encode/transform.h"

#include <string.h>

static slimelm_status load_earlier(const char *path, slimelm_model **out, slm_ctx *ctx)
{
    slimelm_error err;
    slimelm_status status = slimelm_model_load(path, out, &err);
    return status == SLIMELM_OK ? status : slm_fail(ctx, status, "--like: %s", err.message);
}

/* What firmware was given: the model's own inputs, or those that it kept in its turn. */
static slm_encoder interface_of(const slimelm_model *model)
{
    slm_encoder encoder = model->encoder;
    encoder.inputs = model->like ? model->like->inputs : encoder.inputs;
    encoder.input_count = model->like ? model->like->input_count : encoder.input_count;
    return encoder;
}

static slimelm_status check_outputs(const slimelm_table *table, const slm_roles *roles,
                                    const slimelm_model *earlier, slm_ctx *ctx)
{
    const slm_encoder *old = &earlier->encoder;
    if (roles->task != old->task)
        return slm_fail(ctx, SLIMELM_EDATA, "--like names a model for %s, and this is %s",
                        slm_task_names[old->task], slm_task_names[roles->task]);
    bool classes = old->task == SLM_TASK_CLASSIFICATION;
    size_t count = classes ? roles->class_count : roles->target_count, k = 0;
    for (; old->task != SLM_TASK_ANOMALY && k < slm_max(count, slm_encoder_outputs(old)); k++) {
        const char *was = slimelm_model_output_name(earlier, k);
        const char *is = k >= count ? NULL
                         : classes  ? roles->classes[k]
                                    : slm_column_name(table, roles->targets[k]);
        if (!was || !is || strcmp(was, is) != 0)
            return slm_fail(ctx, SLIMELM_EDATA,
                            "--like cannot keep the %s: number %zu was '%s', and would be '%s'",
                            classes ? "classes" : "targets", k, was ? was : "", is ? is : "");
    }
    return SLIMELM_OK;
}

slimelm_status slm_load_like(const slimelm_table *table, const slm_roles *roles, const char *path,
                             slimelm_model **out, slm_ctx *ctx)
{
    SLM_TRY(load_earlier(path, out, ctx));
    return check_outputs(table, roles, *out, ctx);
}

static slimelm_status narrow_roles(const slimelm_table *table, const slimelm_options *options,
                                   slm_arena *arena, slm_roles *roles, slm_ctx *ctx)
{
    SLM_SCOPED(slimelm_model *, earlier, slm_model_release);
    SLM_TRY(slm_load_like(table, roles, options->like, &earlier, ctx));
    if (earlier->window)
        return slm_fail(ctx, SLIMELM_EINVAL, "--like names a model with a --window");
    const slm_roles all = *roles;
    slm_encoder old = interface_of(earlier);
    SLM_NEW(ctx, arena, roles->inputs, all.input_count);
    SLM_NEW(ctx, arena, roles->kinds, all.input_count);
    roles->input_count = 0;
    for (size_t i = 0; i < all.input_count; i++) {
        const char *name = slm_column_name(table, all.inputs[i]);
        const slm_input *input = old.inputs;
        while (input < old.inputs + old.input_count && strcmp(input->name, name) != 0)
            input++;
        if (input == old.inputs + old.input_count) {
            slm_note(ctx, "'%s' is left out, since the model that --like names does not take it",
                     name);
            continue;
        }
        if (input->kind == SLM_INPUT_NUMBER && all.kinds[i] != SLM_INPUT_NUMBER)
            return slm_fail(ctx, SLIMELM_EDATA, "'%s' holds categories, and --like needs a number",
                            name);
        roles->inputs[roles->input_count] = all.inputs[i];
        roles->kinds[roles->input_count++] = input->kind;
    }
    if (roles->input_count == 0 && old.input_count > 0)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "the data has none of the inputs that --like needs, such as '%s'",
                        old.inputs->name);
    return SLIMELM_OK;
}

static void note_new_categories(const slm_encoder *own, const slm_encoder *old, slm_ctx *ctx)
{
    for (const slm_input *in = own->inputs; in < own->inputs + own->input_count; in++)
        for (const slm_input *was = old->inputs; was < old->inputs + old->input_count; was++)
            for (size_t c = 0; c < in->category_count && strcmp(in->name, was->name) == 0; c++)
                if (slm_find_label(in->categories[c], was->categories, was->category_count) < 0) {
                    slm_note(ctx,
                             "'%s' has a new category, '%s'; with --like, the export takes "
                             "such a category as unknown",
                             in->name, in->categories[c]);
                    break;
                }
}

static void keep_categories(slm_input *input, const slm_input *was)
{
    size_t kept = 0;
    for (size_t c = 0; c < input->category_count; c++)
        if (slm_find_label(input->categories[c], was->categories, was->category_count) >= 0) {
            input->categories[kept] = input->categories[c];
            input->slot[kept++] = input->slot[c];
        }
    input->category_count = kept;
}

slimelm_status slm_forget_new_categories(const slimelm_options *options, slm_encoder *encoder,
                                         slm_ctx *ctx)
{
    SLM_ARENA(arena);
    SLM_SCOPED(slimelm_model *, earlier, slm_model_release);
    bool *keep;
    if (!options->like)
        return SLIMELM_OK;
    SLM_TRY(load_earlier(options->like, &earlier, ctx));
    slm_encoder old = interface_of(earlier);
    note_new_categories(encoder, &old, ctx);
    SLM_NEW(ctx, &arena, keep, encoder->features);
    for (slm_input *in = encoder->inputs; in < encoder->inputs + encoder->input_count; in++) {
        for (const slm_input *was = old.inputs; was < old.inputs + old.input_count; was++)
            if (strcmp(in->name, was->name) == 0)
                keep_categories(in, was);
        if (in->values)
            SLM_TRY(slm_number_levels(in, &encoder->memory, ctx));
        keep[in->feature] = in->kind == SLM_INPUT_NUMBER;
        for (size_t c = 0; c < in->category_count; c++)
            keep[in->feature + (size_t)in->slot[c]] = true;
    }
    slm_encoder_keep(encoder, keep);
    return SLIMELM_OK;
}

slimelm_status slm_keep_interface(const slimelm_options *options, slimelm_model *model,
                                  slm_ctx *ctx)
{
    SLM_ARENA(arena);
    SLM_SCOPED(slimelm_model *, earlier, slm_model_release);
    if (!options->like)
        return SLIMELM_OK;
    SLM_TRY(load_earlier(options->like, &earlier, ctx));
    slm_encoder old = interface_of(earlier);
    struct slm_interface like = {old.input_count, old.inputs, {0}};
    size_t count = slm_like_scale_count(model, old.input_count);
    for (int k = 0; k < 2; k++) {
        SLM_SCOPED(slm_program, p, slm_program_free);
        SLM_TRY(slm_lower(earlier, SLM_INT16 + k, &slm_default_options, &p, ctx));
        SLM_NEW(ctx, &arena, like.scales[k], count);
        for (size_t i = 0; i < count; i++)
            if (i >= old.input_count ? p.target_scales != NULL : p.port_scales != NULL)
                like.scales[k][i] =
                    i < old.input_count ? p.port_scales[i] : p.target_scales[i - old.input_count];
    }
    note_new_categories(&model->encoder, &old, ctx);
    if (!SLM_GIVEN(options, precision) && !model->budget)
        model->precision = earlier->precision;
    return slm_model_set_like(model, &like, ctx);
}

slimelm_status slm_train_like(slm_trainer *train, const slm_method *method,
                              const slimelm_table *table, const slm_roles *roles, slm_rows rows,
                              const slimelm_options *options, slimelm_model **out, slm_ctx *ctx)
{
    SLM_ARENA(arena);
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    slm_roles narrow = *roles;
    SLM_TRY(narrow_roles(table, options, &arena, &narrow, ctx));
    SLM_TRY(train(method, table, &narrow, rows, options, &model, ctx));
    SLM_TRY(slm_keep_interface(options, model, ctx));
    *out = model;
    model = NULL;
    return SLIMELM_OK;
}
