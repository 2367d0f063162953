#include "model/model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const slm_part_names[SLM_PARTS] = {
#define PART(name) #name,
#include "model/parts.def"
#undef PART
};

const slm_part *const slm_parts[SLM_PARTS] = {
#define PART(name) &slm_part_##name,
#include "model/parts.def"
#undef PART
};

const slm_part *slm_model_part(const slimelm_model *model, size_t index)
{
    static const slm_part absent;
    const void *const pointers[SLM_PARTS] = {
#define PART(name) model->name,
#include "model/parts.def"
#undef PART
    };
    return pointers[index] ? slm_parts[index] : &absent;
}

slimelm_status slm_model_create(slimelm_model **out, slm_ctx *ctx)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return slm_no_memory(ctx);
    (*out)->precision = SLM_FLOAT;
    return SLIMELM_OK;
}

void slimelm_model_free(slimelm_model *model)
{
    if (!model)
        return;
    for (size_t p = 0; p < SLM_PARTS; p++)
        if (slm_model_part(model, p)->free)
            slm_parts[p]->free(model);
    slm_encoder_free(&model->encoder);
    slm_layer_free(&model->layer);
    slm_arena_free(&model->memory);
    free(model);
}

#define COPY_IF_SET(field, count)                                                                  \
    do {                                                                                           \
        if (from->field)                                                                           \
            SLM_COPY(ctx, &to->memory, to->field, from->field, count);                             \
    } while (0)

slimelm_status slm_model_copy(const slimelm_model *from, slimelm_model **out, slm_ctx *ctx)
{
    SLM_SCOPED(slimelm_model *, to, slm_model_release);
    SLM_TRY(slm_model_create(&to, ctx));
    *to = *from;
    to->memory = (slm_arena){0};
    to->encoder = (slm_encoder){0};
    to->layer = (slm_layer){0};
#define PART(name) to->name = NULL;
#include "model/parts.def"
#undef PART
    size_t nodes = from->layer.nodes, scores = from->head.scores;
    SLM_TRY(slm_encoder_copy(&from->encoder, &to->encoder, ctx));
    SLM_TRY(slm_layer_select(&from->layer, NULL, nodes, &to->layer, ctx));
    COPY_IF_SET(head.weights, scores * nodes);
    COPY_IF_SET(head.bias, scores);
    SLM_TRY(slm_intervals_own(&to->intervals, scores, nodes, &to->memory, ctx));
    SLM_TRY(slm_scoring_own(&to->scoring, to->encoder.class_count, &to->memory, ctx));
    COPY_IF_SET(kept, nodes);
    COPY_IF_SET(trials, from->trial_count);
    for (size_t p = 0; p < SLM_PARTS; p++) {
        if (!slm_model_part(from, p)->save)
            continue;
        json_auto_t *saved = slm_parts[p]->save(from);
        SLM_TRY(saved ? slm_parts[p]->load(saved, to, ctx) : slm_no_memory(ctx));
    }
    *out = to;
    to = NULL;
    return SLIMELM_OK;
}

const slm_head_type slm_head_types[SLM_HEAD_KINDS] = {
    [SLM_HEAD_LINEAR] = {"linear", SLM_TASK_REGRESSION},
    [SLM_HEAD_SOFTMAX] = {"softmax", SLM_TASK_CLASSIFICATION},
    [SLM_HEAD_PAIRWISE] = {"pairwise", SLM_TASK_CLASSIFICATION},
    [SLM_HEAD_SIGMOIDS] = {"sigmoids", SLM_TASK_MULTILABEL},
    [SLM_HEAD_SCORE] = {"score", SLM_TASK_ANOMALY},
};

size_t slm_head_scores(slm_head_kind head, size_t outputs)
{
    return head == SLM_HEAD_SCORE      ? 0
           : head == SLM_HEAD_SOFTMAX  ? outputs - 1
           : head == SLM_HEAD_PAIRWISE ? outputs * (outputs - 1) / 2
                                       : outputs;
}

slimelm_status slm_model_set_nodes(slimelm_model *model, const slm_layer *pool, const size_t *index,
                                   size_t count, slm_head_kind head, slm_ctx *ctx)
{
    size_t scores = slm_head_scores(head, slm_encoder_outputs(&model->encoder)), *kept;
    slm_head fresh = {.kind = head, .scores = scores};
    SLM_NEW(ctx, &model->memory, fresh.weights, slm_times(scores, count));
    SLM_NEW(ctx, &model->memory, fresh.bias, scores);
    SLM_NEW(ctx, &model->memory, kept, count);
    for (size_t j = 0; j < count; j++)
        kept[j] = index ? index[j] : j;

    SLM_SCOPED(slm_layer, layer, slm_layer_free); /* `pool` may be the model's own layer */
    SLM_TRY(slm_layer_select(pool, index, count, &layer, ctx));
    slm_layer old = model->layer;
    model->layer = layer;
    layer = old;
    model->head = fresh;
    model->kept = kept;
    model->intervals = (slm_intervals){0};
    return SLIMELM_OK;
}

void slm_model_set_detail(slimelm_model *model, const char *name, double value)
{
    size_t i = 0;
    while (i < model->detail_count && strcmp(model->details[i].name, name) != 0)
        i++;
    if (i == SLM_MAX_DETAILS || !isfinite(value))
        return;
    snprintf(model->details[i].name, sizeof model->details[i].name, "%s", name);
    model->details[i].value = value;
    model->detail_count = slm_max(model->detail_count, i + 1);
}

size_t slm_model_numbers(const slimelm_model *model)
{
    size_t count = 0, nodes = model->layer.nodes;
    for (size_t p = 0; p < SLM_PARTS; p++)
        if (slm_model_part(model, p)->numbers)
            count += slm_parts[p]->numbers(model);
    for (size_t j = 0; j < nodes; j++)
        count += slm_node_numbers(&model->layer, j);
    for (size_t s = 0; s < model->head.scores; s++) {
        count += model->head.bias[s] != 0;
        for (size_t j = 0; j < nodes; j++)
            count += model->head.weights[s * nodes + j] != 0;
    }
    return count;
}

size_t slimelm_model_classes(const slimelm_model *model)
{
    return model->encoder.class_count;
}

size_t slimelm_model_outputs(const slimelm_model *model)
{
    return slm_encoder_outputs(&model->encoder);
}

size_t slimelm_model_nodes(const slimelm_model *model)
{
    return model->layer.nodes;
}

const char *slimelm_model_output_name(const slimelm_model *model, size_t output)
{
    const slm_encoder *encoder = &model->encoder;
    if (output >= slm_encoder_outputs(encoder))
        return NULL;
    if (encoder->task == SLM_TASK_ANOMALY)
        return "score";
    return encoder->task == SLM_TASK_CLASSIFICATION ? encoder->classes[output]
                                                    : encoder->targets[output].name;
}
