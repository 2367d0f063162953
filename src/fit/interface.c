#include "fit/interface.h"

#include "compile/program.h"
#include "data/recordings/timeline.h"
#include "data/recordings/windows.h"
#include "stage/encode/transform.h"
#include "stage/events/events.h"

#include <string.h>

/* The scales are those that an export of the earlier model has. */
static slimelm_status find_scales(slm_interface *earlier, int precision, slm_scale **out,
                                  slm_ctx *ctx)
{
    slimelm_model *model = earlier->model;
    size_t ports = earlier->port_count, count = slm_scale_count(model, ports);
    size_t first = slm_model_front(model) ? ports : 0;
    SLM_SCOPED(slm_program, p, slm_program_free);
    SLM_NEW(ctx, &model->memory, *out, count);
    if (first < count)
        SLM_TRY(slm_lower(model, precision, &slm_default_options, &p, ctx));
    for (size_t i = first; i < count; i++)
        if (i < ports ? p.port_scales : p.target_scales)
            (*out)[i] = i < ports ? p.port_scales[i] : p.target_scales[i - ports];
    return SLIMELM_OK;
}

slimelm_status slm_interface_load(const char *path, slm_interface *out, slm_ctx *ctx)
{
    slimelm_error err;
    slimelm_status status = slimelm_model_load(path, &out->model, &err);
    if (status != SLIMELM_OK)
        return slm_fail(ctx, status, "--like: %s", err.message);
    slimelm_model *model = out->model;
    *out = model->like ? *model->like : (slm_interface){0}; /* it may keep one in its turn */
    out->model = model;
    out->precision = model->precision;
    if (model->like)
        return SLIMELM_OK;
    out->ports = (slm_input *)slm_model_ports(model, &out->port_count);
    SLM_TRY(slm_index_ports(out, &model->memory, ctx));
    SLM_TRY(find_scales(out, SLM_INT16, &out->scales[0], ctx));
    return find_scales(out, SLM_INT8, &out->scales[1], ctx);
}

void slm_interface_free(slm_interface *earlier)
{
    slimelm_model_free(earlier->model);
    *earlier = (slm_interface){0};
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

slimelm_status slm_interface_narrow(const slm_interface *earlier, const slimelm_table *table,
                                    slm_arena *arena, slm_roles *roles, slm_ctx *ctx)
{
    bool front = slm_model_front(earlier->model) != NULL;
    SLM_TRY(check_outputs(table, roles, earlier->model, ctx));
    if (front != (slm_table_windows(table) != NULL))
        return slm_fail(ctx, SLIMELM_EINVAL, "--like names a model %s --window",
                        front ? "with a" : "that has no");
    const struct slm_events *events = earlier->model->events;
    const char *background = events ? earlier->model->encoder.classes[events->background] : NULL;
    if (!background && roles->background)
        return slm_fail(ctx, SLIMELM_EINVAL, "--like names a model that has no events");
    if (background && (!roles->background || strcmp(background, roles->background) != 0))
        return slm_fail(ctx, SLIMELM_EINVAL, "--like needs the earlier --background '%.60s'",
                        background);
    if (front)
        return SLIMELM_OK;
    const slm_roles all = *roles;
    SLM_NEW(ctx, arena, roles->inputs, all.input_count);
    SLM_NEW(ctx, arena, roles->kinds, all.input_count);
    roles->input_count = 0;
    for (size_t i = 0; i < all.input_count; i++) {
        const char *name = slm_column_name(table, all.inputs[i]);
        const slm_input *input = slm_port_named(earlier, name);
        if (!input) {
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
    if (roles->input_count == 0 && earlier->port_count > 0)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "the data has none of the inputs that --like needs, such as '%s'",
                        earlier->names.text[0]);
    return SLIMELM_OK;
}

slimelm_status slm_keep_channels(const slm_interface *earlier, slm_front *front, slm_ctx *ctx)
{
    const slm_front *old = slm_model_front(earlier->model);
    if (front->rate > 0 && old->rate > 0 && fabs(front->rate / old->rate - 1) > SLM_RATE_TOLERANCE)
        return slm_fail(
            ctx, SLIMELM_EINVAL,
            "--like needs the earlier rate, and these windows are at %g Hz; resample them "
            "to %.9g Hz, or give a row for each sample",
            front->rate, old->rate);
    front->has_one_rate = old->has_one_rate && old->rate > 0;
    front->rate = old->rate > 0 ? old->rate : front->rate;
    if (front->length != old->length || front->hop != old->hop)
        return slm_fail(ctx, SLIMELM_EINVAL, "--like needs the earlier --window %zu and --hop %zu",
                        old->length, old->hop);
    slm_channel *end = front->channels + front->channel_count;
    for (size_t c = 0; c < old->channel_count; c++) { /* each is swapped into its earlier place */
        const slm_channel *was = &old->channels[c];
        slm_channel *own = front->channels + c;
        while (own < end && strcmp(own->name, was->name) != 0)
            own++;
        if (own == end)
            return slm_fail(ctx, SLIMELM_EDATA,
                            "the data has no channel '%.80s', which --like needs", was->name);
        if (slm_reach_in(own, was) > 4) /* too far for peaks, or for what a mounting adds */
            return slm_fail(ctx, SLIMELM_EDATA,
                            "'%.80s' now runs from %g to %g, far past the scale that --like keeps; "
                            "give it in the earlier unit, or leave out --like",
                            own->name, own->min, own->max);
        slm_channel kept = *own;
        if (!earlier->frees_scales) {
            kept.offset = was->offset;
            kept.scale = was->scale;
            kept.rest = slm_channel_sample(was, slm_channel_needs_double(was),
                                           own->offset + own->rest / own->scale);
        }
        *own = front->channels[c];
        front->channels[c] = kept;
    }
    if (old->channel_count < front->channel_count)
        slm_note(ctx, "--like leaves out the channels that the earlier model does not take");
    front->channel_count = old->channel_count;
    front->fixed = true;
    return SLIMELM_OK;
}

static bool has_category(const slm_input *port, const char *category)
{
    return slm_find_label(category, port->categories, port->category_count) >= 0;
}

static void note_new_categories(const slm_interface *earlier, const slm_encoder *own, slm_ctx *ctx)
{
    for (const slm_input *in = own->inputs; in < own->inputs + own->input_count; in++) {
        const slm_input *was = slm_port_named(earlier, in->name);
        size_t c = 0;
        while (was && c < in->category_count && has_category(was, in->categories[c]))
            c++;
        if (was && c < in->category_count)
            slm_note(ctx,
                     "'%s' has a new category, '%s'; with --like, the export takes such a category "
                     "as unknown",
                     in->name, in->categories[c]);
    }
}

static void keep_categories(slm_input *input, const slm_input *was)
{
    size_t kept = 0;
    for (size_t c = 0; c < input->category_count; c++)
        if (has_category(was, input->categories[c])) {
            input->categories[kept] = input->categories[c];
            input->slot[kept++] = input->slot[c];
        }
    input->category_count = kept;
}

slimelm_status slm_forget_new_categories(const slm_interface *earlier, slm_encoder *encoder,
                                         slm_ctx *ctx)
{
    SLM_ARENA(arena);
    bool *keep;
    note_new_categories(earlier, encoder, ctx);
    SLM_NEW(ctx, &arena, keep, encoder->features);
    for (slm_input *in = encoder->inputs; in < encoder->inputs + encoder->input_count; in++) {
        const slm_input *was = slm_port_named(earlier, in->name);
        if (was)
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

slimelm_status slm_model_keep_interface(slimelm_model *model, const slm_interface *earlier,
                                        slm_ctx *ctx)
{
    note_new_categories(earlier, &model->encoder, ctx);
    return slm_model_set_like(model, earlier, ctx);
}
