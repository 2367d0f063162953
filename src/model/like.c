#include "model/like.h"

#include "device/table.h"
#include "model/format.h"

#include <string.h>

slimelm_status slm_index_ports(slm_interface *kept, slm_arena *arena, slm_ctx *ctx)
{
    for (size_t i = 0; i < kept->port_count; i++) {
        size_t k = slm_index_add(&kept->names, arena, kept->ports[i].name);
        if (k != i)
            return k == SIZE_MAX ? slm_no_memory(ctx) : slm_damaged(ctx, "inputs");
    }
    return SLIMELM_OK;
}

bool slm_may_call(const slm_interface *like, const char *name)
{
    for (const slm_operation *op = slm_ops_8; slm_kept_terms(like) && op->name; op++)
        if (strcmp(op->name, name) == 0)
            return like->image.calls[op->number];
    return true;
}

static json_t *terms_to_json(const slm_image_terms *terms)
{
    json_t *numbers = json_array();
    for (size_t k = 0; k < SLM_LENGTH(terms->calls); k++)
        if (terms->calls[k])
            slm_json_push(&numbers, slm_json_count(k));
    json_t *object =
        json_pack("{sI sb sb sb}", "memory", (json_int_t)terms->memory, "long_indexes",
                  terms->long_indexes, "guard", terms->guard, "learner", terms->learner);
    slm_json_set(&object, "operations", numbers);
    return object;
}

static slimelm_status load_terms(const json_t *object, slm_image_terms *out, slm_ctx *ctx)
{
    const json_t *list;
    size_t count;
    SLM_TRY(slm_load_count(object, "memory", UINT16_MAX, &out->memory, ctx));
    SLM_TRY(slm_load_list(object, "operations", SLM_LENGTH(out->calls), &list, &count, ctx));
    for (size_t k = 0; k < count; k++) {
        json_int_t number = json_integer_value(json_array_get(list, k));
        if (number < 1 || number > UINT8_MAX)
            return slm_damaged(ctx, "operations");
        out->calls[number] = true;
    }
    out->long_indexes = json_is_true(json_object_get(object, "long_indexes"));
    out->guard = json_is_true(json_object_get(object, "guard"));
    out->learner = json_is_true(json_object_get(object, "learner"));
    return SLIMELM_OK;
}

static json_t *to_json(const slimelm_model *model, const slm_interface *like)
{
    json_t *object = json_object(), *inputs = json_array();
    for (const slm_input *in = like->ports; in < like->ports + like->port_count; in++) {
        json_t *each = json_pack("{ss sI}", "name", in->name, "column", (json_int_t)in->column);
        if (in->kind == SLM_INPUT_CATEGORY) {
            slm_json_set(&each, "categories", slm_json_strings(in->categories, in->category_count));
        } else {
            slm_json_set(&each, "min", json_real(in->min));
            slm_json_set(&each, "max", json_real(in->max));
            slm_json_set(&each, "date", json_boolean(in->date));
        }
        slm_json_push(&inputs, each);
    }
    slm_json_set(&object, "inputs", inputs);
    for (size_t k = 0; k < 2; k++) {
        json_t *list = json_array();
        for (size_t i = 0; i < slm_scale_count(model, like->port_count); i++) {
            slm_json_push(&list, json_real(like->scales[k][i].offset));
            slm_json_push(&list, json_integer(like->scales[k][i].exponent));
        }
        slm_json_set(&object, slm_precision_names[SLM_INT16 + k], list);
    }
    if (slm_kept_terms(like))
        slm_json_set(&object, "image", terms_to_json(&like->image));
    return object;
}

static slimelm_status load_input(const json_t *object, slm_arena *arena, slm_input *in,
                                 slm_ctx *ctx)
{
    SLM_TRY(slm_load_string(object, "name", arena, &in->name, ctx));
    SLM_TRY(slm_load_count(object, "column", SLM_MAX_COLUMNS, &in->column, ctx));
    if (!json_object_get(object, "categories")) {
        in->date = json_is_true(json_object_get(object, "date"));
        SLM_TRY(slm_load_number(object, "min", &in->min, ctx));
        return slm_load_number(object, "max", &in->max, ctx);
    }
    in->kind = SLM_INPUT_CATEGORY;
    return slm_load_labels(object, "categories", INT32_MAX, arena, &in->categories,
                           &in->category_count, ctx);
}

static slimelm_status load_scales(const json_t *object, const char *key, size_t count,
                                  slm_arena *arena, slm_scale **out, slm_ctx *ctx)
{
    double *values;
    SLM_TRY(slm_load_array(object, key, 2 * count, arena, &values, ctx));
    SLM_NEW(ctx, arena, *out, count);
    for (size_t k = 0; k < count; k++) {
        if (!(fabs(values[2 * k]) <= 3.1e38 && fabs(values[2 * k + 1]) <= 120))
            return slm_damaged(ctx, key);
        (*out)[k] = (slm_scale){(float)values[2 * k], (int)values[2 * k + 1]};
    }
    return SLIMELM_OK;
}

static slimelm_status load(const json_t *object, slimelm_model *model, slm_ctx *ctx)
{
    slm_interface like = {0};
    const json_t *list;
    SLM_TRY(slm_load_list(object, "inputs", SLM_MAX_COLUMNS, &list, &like.port_count, ctx));
    SLM_NEW(ctx, &model->memory, like.ports, like.port_count);
    for (size_t i = 0; i < like.port_count; i++)
        SLM_TRY(load_input(json_array_get(list, i), &model->memory, &like.ports[i], ctx));
    SLM_TRY(slm_index_ports(&like, &model->memory, ctx));
    slm_front *front = slm_model_front(model);
    size_t count;
    const slm_input *own = slm_model_ports(model, &count);
    for (size_t i = 0; i < count; i++) {
        const slm_input *port = slm_port_named(&like, own[i].name);
        if (!port || port->kind != own[i].kind || (front && port != &like.ports[i]))
            return slm_damaged(ctx, "like");
    }
    if (front && count != like.port_count)
        return slm_damaged(ctx, "like");
    if (front)
        front->fixed = true;
    for (size_t k = 0; k < 2; k++)
        SLM_TRY(load_scales(object, slm_precision_names[SLM_INT16 + k],
                            slm_scale_count(model, like.port_count), &model->memory,
                            &like.scales[k], ctx));
    if (json_object_get(object, "image"))
        SLM_TRY(load_terms(json_object_get(object, "image"), &like.image, ctx));
    SLM_COPY(ctx, &model->memory, model->like, &like, 1);
    return SLIMELM_OK;
}

static json_t *save(const slimelm_model *model)
{
    return to_json(model, model->like);
}

const slm_stage slm_stage_like = {.name = "like", .save = save, .load = load};

slimelm_status slm_model_set_like(slimelm_model *model, const slm_interface *kept, slm_ctx *ctx)
{
    json_auto_t *object = to_json(model, kept);
    return object ? load(object, model, ctx) : slm_no_memory(ctx);
}

/* A category that the model never saw sets no feature. */
static slimelm_status reorder_categories(const slm_input *earlier, const slm_input *own,
                                         slm_arena *arena, slm_input *to, slm_ctx *ctx)
{
    to->categories = earlier->categories;
    to->category_count = earlier->category_count;
    SLM_NEW(ctx, arena, to->slot, to->category_count);
    if (to->values)
        SLM_NEW(ctx, arena, to->values, to->category_count);
    for (size_t c = 0; c < to->category_count; c++) {
        double index =
            own ? slm_find_label(to->categories[c], own->categories, own->category_count) : -1;
        to->slot[c] = own && index >= 0 ? own->slot[(size_t)index] : -1;
        if (own && index >= 0 && to->values)
            to->values[c] = own->values[(size_t)index];
    }
    return SLIMELM_OK;
}

slimelm_status slm_model_as_like(const slimelm_model *model, slm_arena *arena,
                                 const slimelm_model **out, slm_ctx *ctx)
{
    const slm_interface *like = model->like;
    *out = model;
    if (slm_model_front(model))
        return SLIMELM_OK;
    slimelm_model *view;
    const slm_input **own; /* for each port, or NULL */
    SLM_COPY(ctx, arena, view, model, 1);
    SLM_NEW(ctx, arena, own, like->port_count);
    SLM_NEW(ctx, arena, view->encoder.inputs, like->port_count);
    view->encoder.input_count = like->port_count;
    for (size_t i = 0; i < model->encoder.input_count; i++)
        own[slm_port_named(like, model->encoder.inputs[i].name) - like->ports] =
            &model->encoder.inputs[i];
    for (size_t i = 0; i < like->port_count; i++) {
        const slm_input *earlier = &like->ports[i];
        view->encoder.inputs[i] = own[i] ? *own[i] : *earlier;
        if (earlier->kind == SLM_INPUT_CATEGORY)
            SLM_TRY(reorder_categories(earlier, own[i], arena, &view->encoder.inputs[i], ctx));
    }
    *out = view;
    return SLIMELM_OK;
}
