#include "fit/guard/inputs.h"

#include "fit/budget.h"

/* `place` has the new number of each old feature. */
static slimelm_status widen_layer(slm_layer *layer, const size_t *place, size_t features,
                                  slm_ctx *ctx)
{
    double *weights;
    SLM_NEW(ctx, &layer->memory, weights, slm_times(layer->nodes, features));
    for (size_t j = 0; j < layer->nodes; j++) {
        for (size_t k = 0; k < layer->features; k++)
            weights[j * features + place[k]] = layer->weights[j * layer->features + k];
        for (size_t t = 0; layer->rule && t < layer->rule[j].count; t++)
            layer->rule[j].test[t].feature = place[layer->rule[j].test[t].feature];
    }
    layer->weights = weights;
    layer->features = features;
    return SLIMELM_OK;
}

static slimelm_status widen(const slm_encoder *all, slimelm_model *model, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    SLM_SCOPED(slm_encoder, wide, slm_encoder_free);
    slm_encoder *own = &model->encoder, merged = *own; /* borrowed */
    const slm_input *kept = own->inputs, *end = kept + own->input_count;
    size_t *place;
    SLM_NEW(ctx, &scratch, place, own->features);
    SLM_COPY(ctx, &scratch, merged.inputs, all->inputs, all->input_count);
    merged.input_count = all->input_count;
    merged.features = 0;
    for (slm_input *in = merged.inputs; in < merged.inputs + merged.input_count; in++) {
        in->importance = 0;
        if (kept < end && kept->column == in->column) {
            *in = *kept++;
            for (size_t k = 0; k < in->width; k++)
                place[in->feature + k] = merged.features + k;
        }
        in->feature = merged.features;
        merged.features += in->width;
    }
    SLM_TRY(slm_encoder_copy(&merged, &wide, ctx));
    SLM_TRY(widen_layer(&model->layer, place, merged.features, ctx));
    merged = *own;
    *own = wide;
    wide = merged; /* to be freed */
    return SLIMELM_OK;
}

static slimelm_status has_room(const slm_problem *problem, const slimelm_model *model, bool *room,
                               slm_ctx *ctx)
{
    SLM_SCOPED(slimelm_model *, copy, slm_model_release);
    double ratio;
    SLM_TRY(slm_model_copy(model, &copy, ctx));
    SLM_TRY(widen(&problem->examples->encoder, copy, ctx));
    SLM_TRY(slm_candidate_use(problem, copy, &ratio, ctx));
    *room = ratio <= 1;
    return SLIMELM_OK;
}

slimelm_status slm_restore_inputs(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    const slm_encoder *all = &problem->examples->encoder;
    bool radial = false, room = true;
    if (model->encoder.input_count == all->input_count)
        return SLIMELM_OK;
    for (size_t j = 0; j < model->layer.nodes; j++)
        radial |= slm_node_type_of(&model->layer, j)->form == SLM_FORM_RADIAL;
    if (!radial && slm_has_budget(problem->options))
        SLM_TRY(has_room(problem, model, &room, ctx));
    if (!radial && room)
        return widen(all, model, ctx);
    slm_note(ctx, "the guard watches only what the model reads, since %s",
             radial ? "Gaussian nodes can leave no input unread; --select-inputs no keeps them all"
                    : "the budget has no room for more");
    return SLIMELM_OK;
}
