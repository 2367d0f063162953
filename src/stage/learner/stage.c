/* The learner as a stage of a model. */
#include "base/store.h"
#include "device/learn_normal.h"
#include "stage/learner/learner.h"

static json_t *save(const slimelm_model *model)
{
    const struct slm_learner *l = model->learner;
    json_t *object = json_pack("{sf sf}", "factory_rows", l->factory_rows, "forget", l->forget);
    slm_json_set(&object, "state", slm_store_array(l->state, slm_learner_state_count(model)));
    if (model->encoder.task == SLM_TASK_ANOMALY) {
        slm_json_set(&object, "centres", slm_json_count(l->centres));
        return object;
    }
    size_t lines = slm_learner_lines(model);
    slm_json_set(&object, "nodes", slm_json_count(l->nodes));
    slm_json_set(&object, "columns", slm_json_count(l->columns));
    slm_json_set(&object, "weights",
                 slm_store_array(l->weights, lines * (model->encoder.features + l->nodes)));
    slm_json_set(&object, "bias", slm_store_array(l->bias, lines));
    if (l->start) {
        slm_json_set(&object, "start",
                     slm_store_array(l->start, model->encoder.class_count * l->columns));
        slm_json_set(&object, "temperature", slm_json_number(l->temperature));
    }
    return object;
}

/* Single precision must hold every number. */
static slimelm_status load_array(const json_t *object, const char *key, size_t count,
                                 slimelm_model *model, double **out, slm_ctx *ctx)
{
    SLM_TRY(slm_load_array(object, key, count, &model->memory, out, ctx));
    for (size_t i = 0; i < count; i++)
        if (!(fabs((*out)[i]) < 1e30))
            return slm_damaged(ctx, key);
    return SLIMELM_OK;
}

static slimelm_status load_head(const json_t *object, slimelm_model *model, slm_ctx *ctx)
{
    struct slm_learner *l = model->learner;
    SLM_TRY(slm_load_count(object, "nodes", model->layer.nodes, &l->nodes, ctx));
    SLM_TRY(slm_load_count(object, "columns", SLM_MAX_COLUMNS_LEARNT, &l->columns, ctx));
    if (l->columns == 0 || model->head.kind == SLM_HEAD_PAIRWISE)
        return slm_damaged(ctx, "learner");
    size_t lines = slm_learner_lines(model), width = model->encoder.features + l->nodes;
    SLM_TRY(load_array(object, "weights", lines * width, model, &l->weights, ctx));
    SLM_TRY(load_array(object, "bias", lines, model, &l->bias, ctx));
    if (model->head.kind != SLM_HEAD_SOFTMAX)
        return SLIMELM_OK;
    SLM_TRY(load_array(object, "start", model->encoder.class_count * l->columns, model, &l->start,
                       ctx));
    SLM_TRY(slm_load_number(object, "temperature", &l->temperature, ctx));
    return l->temperature >= 0 && l->temperature < 1e6 ? SLIMELM_OK
                                                       : slm_damaged(ctx, "temperature");
}

/* Whether what the runtime divides by, roots, or takes as an index is in range. */
static bool is_sound_state(const slimelm_model *model)
{
    const struct slm_learner *l = model->learner;
    const double *state = l->state;
    if (model->encoder.task == SLM_TASK_ANOMALY) {
        bool sound = state[0] >= 0 && state[2] >= 0 && state[4] > 1e-30;
        for (size_t j = 0; j < l->centres; j++) {
            const double *centre = state + SLM_RT_NORMAL_HEADER + j * (2 + model->encoder.features);
            sound &= centre[0] >= 0 && centre[1] >= 0;
        }
        return sound;
    }
    size_t outputs = slm_encoder_outputs(&model->encoder);
    bool sound = state[0] >= 0 && state[0] <= (double)l->columns;
    for (size_t j = 0, at = 2 + outputs; j < l->columns; at += l->columns + outputs - j++)
        sound &= l->factory_rows + state[at] > 0;
    return sound;
}

static slimelm_status load(const json_t *object, slimelm_model *model, slm_ctx *ctx)
{
    SLM_NEW(ctx, &model->memory, model->learner, 1);
    struct slm_learner *l = model->learner;
    SLM_TRY(slm_load_number(object, "factory_rows", &l->factory_rows, ctx));
    SLM_TRY(slm_load_number(object, "forget", &l->forget, ctx));
    if (model->encoder.task == SLM_TASK_ANOMALY)
        SLM_TRY(slm_load_count(object, "centres", SLM_MAX_CENTRES, &l->centres, ctx));
    else
        SLM_TRY(load_head(object, model, ctx));
    SLM_TRY(load_array(object, "state", slm_learner_state_count(model), model, &l->state, ctx));
    bool sound = l->factory_rows > 1e-6 && l->factory_rows < 1e12 &&
                 l->forget >= SLM_LEAST_FORGET && l->forget <= 1 &&
                 (l->columns || (l->centres && model->guard)) && is_sound_state(model);
    return sound ? SLIMELM_OK : slm_damaged(ctx, "learner");
}

static void describe(const slimelm_model *model, json_t **summary)
{
    size_t bytes = 2 * sizeof(uint32_t) + sizeof(float) * slm_learner_state_count(model);
    slm_json_set(summary, "updatable", json_true());
    slm_json_set(summary, "learner",
                 json_pack("{sf sf sI}", "factory_rows", model->learner->factory_rows, "forget",
                           model->learner->forget, "state_bytes", (json_int_t)bytes));
}

const slm_stage slm_stage_learner = {.name = "learner",
                                     .save = save,
                                     .load = load,
                                     .describe = describe,
                                     .lower = slm_lower_learner,
                                     .check = slm_check_learner,
                                     .reads_nodes = true,
                                     .reads_features = true};
