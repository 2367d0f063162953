#include "stage/decision/decision.h"

#include "base/store.h"

slimelm_status slm_model_set_decision(slimelm_model *model, const double *factors, slm_ctx *ctx)
{
    struct slm_decision decision;
    SLM_COPY(ctx, &model->memory, decision.factor, factors, model->encoder.class_count);
    SLM_COPY(ctx, &model->memory, model->decision, &decision, 1);
    return SLIMELM_OK;
}

static json_t *save(const slimelm_model *model)
{
    json_t *factors = json_object();
    for (size_t c = 0; c < model->encoder.class_count; c++)
        slm_json_set(&factors, model->encoder.classes[c], json_real(model->decision->factor[c]));
    return factors;
}

static slimelm_status load(const json_t *object, slimelm_model *model, slm_ctx *ctx)
{
    if (model->encoder.task != SLM_TASK_CLASSIFICATION)
        return slm_damaged(ctx, "decision");
    SLM_ARENA(scratch);
    double *factors;
    SLM_NEW(ctx, &scratch, factors, model->encoder.class_count);
    for (size_t c = 0; c < model->encoder.class_count; c++) {
        factors[c] = json_number_value(json_object_get(object, model->encoder.classes[c]));
        if (!(factors[c] >= 1 / SLM_MOST_FACTOR && factors[c] <= SLM_MOST_FACTOR))
            return slm_damaged(ctx, "decision");
    }
    return slm_model_set_decision(model, factors, ctx);
}

static void describe(const slimelm_model *model, json_t **summary)
{
    slm_json_set(summary, "decision", save(model));
}

const slm_stage slm_stage_decision = {
    .name = "decision", .save = save, .load = load, .describe = describe};

size_t slimelm_decide(const slimelm_model *model, const double *probabilities)
{
    return slm_weighted_best(slm_decision_factors(model), probabilities,
                             model->encoder.class_count);
}
