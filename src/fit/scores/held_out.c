#include "fit/scores/held_out.h"

#include "fit/scores/spread.h"
#include "model/metrics/metrics.h"
#include "model/metrics/outcomes.h"

static slimelm_status set_class_scores(slimelm_model *model, const slm_outcomes *o, slm_ctx *ctx)
{
    SLM_NEW(ctx, &model->memory, model->scoring.by_class, o->classes);
    slm_class_scores(o, model->scoring.by_class);
    return SLIMELM_OK;
}

slimelm_status slm_model_set_held_out(slimelm_model *model, const slm_data *held,
                                      const double *predicted, slm_ctx *ctx)
{
    if (model->encoder.task == SLM_TASK_MULTILABEL)
        return SLIMELM_OK;
    if (!held->classes)
        return slm_fit_intervals(model, held, predicted, ctx);
    SLM_SCOPED(slm_outcomes, o, slm_outcomes_free);
    o = (slm_outcomes){.rows = held->rows, .classes = held->classes};
    SLM_COPY(ctx, &o.memory, o.predicted, predicted, held->rows * held->classes);
    SLM_NEW(ctx, &o.memory, o.truth, held->rows);
    SLM_NEW(ctx, &o.memory, o.weight, held->rows);
    for (size_t i = 0; i < held->rows; i++) { /* precision is of the classes as they really come */
        o.truth[i] = held->label[i];
        o.weight[i] =
            slm_weight(held, i) / (held->class_weight ? held->class_weight[held->label[i]] : 1);
    }
    return set_class_scores(model, &o, ctx);
}

slimelm_status slm_model_state_scores(slimelm_model *model, const slm_outcomes *o, slm_ctx *ctx)
{
    model->validated = true;
    model->validation = (slm_trial){
        .nodes = model->layer.nodes, .numbers = slm_model_numbers(model), .accuracy = NAN};
    if (o->classes) {
        model->validation.accuracy = slm_accuracy(o);
        model->validation.loss = slm_log_loss(o);
        return set_class_scores(model, o, ctx);
    }
    if (model->encoder.task == SLM_TASK_MULTILABEL) {
        model->validation.loss = slm_multilabel_log_loss(o);
        return SLIMELM_OK;
    }
    if (model->encoder.task == SLM_TASK_ANOMALY) {
        json_auto_t *metrics = slm_metrics(o, &model->encoder);
        return metrics ? slm_scoring_from_json(metrics, &model->encoder, &model->memory,
                                               &model->scoring, ctx)
                       : slm_no_memory(ctx);
    }
    double sum = 0;
    for (size_t t = 0; t < o->targets; t++)
        sum += slm_squared_error(o, t) / pow(model->encoder.targets[t].scale, 2);
    model->validation.loss = sqrt(sum / (double)o->targets);
    return SLIMELM_OK;
}

void slm_model_state_no_score(slimelm_model *model)
{
    model->validated = false;
    model->scoring = (slm_scoring){0};
    model->trial_count = 0;
}
