#include "train/window/linear.h"

#include "nodes/draw.h"
#include "solve/calibration.h"
#include "train/recipe/recipe.h"

slimelm_status slm_linear_trial(const slm_window_search *search, size_t count, slm_trial *out,
                                slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_data *held = &search->held;
    double *scores;
    SLM_NEW(ctx, &scratch, scores, held->rows * held->outputs);
    SLM_TRY(slm_held_scores(search, count, scores, ctx));
    *out =
        (slm_trial){.nodes = count, .numbers = (count + 1) * (held->outputs - (held->classes > 0))};
    slm_score_linear_fit(held, scores, out);
    return SLIMELM_OK;
}

/* The search fitted the responses' z. The encoder scales the same features in its own way. */
static slimelm_status fit_features(const slm_window_linear *own, const slm_encoder *encoder,
                                   double *weights, double *bias, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_responses *responses = &own->search->responses;
    const slm_path *path = slm_final_path(own->search);
    double *fitted;
    SLM_NEW(ctx, &scratch, fitted, path->outputs * own->count);
    slm_path_fit(path, own->count, fitted, bias);
    for (const slm_input *in = encoder->inputs; in < encoder->inputs + encoder->input_count; in++) {
        size_t j = in->column - own->first, f = path->kept[j];
        for (size_t k = 0; k < path->outputs; k++) {
            double slope = fitted[k * own->count + j] * responses->gain[f];
            weights[k * encoder->features + in->feature] = in->scale == 0 ? 0 : slope / in->scale;
            bias[k] += slope * ((in->scale == 0 ? in->mean : in->offset) - responses->centre[f]);
        }
    }
    return SLIMELM_OK;
}

static slimelm_status fit(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    const slm_window_linear *own = (const slm_window_linear *)problem->method;
    SLM_SCOPED(slm_layer, links, slm_layer_free);
    slm_data held = own->search->held;
    size_t features = model->encoder.features;
    double *weights, *bias, *scores;
    SLM_TRY(slm_layer_create(features, features, &links, ctx));
    slm_draw_inputs(&links);
    SLM_NEW(ctx, &links.memory, weights, held.outputs * features);
    SLM_NEW(ctx, &links.memory, bias, held.outputs);
    SLM_NEW(ctx, &links.memory, scores, held.rows * held.outputs);
    SLM_TRY(fit_features(own, &model->encoder, weights, bias, ctx));
    SLM_TRY(slm_held_scores(own->search, own->count, scores, ctx));
    held.x = NULL;
    SLM_TRY(
        slm_finish_linear_fit(model, &links, NULL, features, weights, bias, &held, scores, ctx));
    return slm_rank_inputs(model, problem->data, ctx);
}

slm_window_linear slm_window_linear_method(const slm_method *like, const slm_window_search *search,
                                           size_t count, size_t first)
{
    slm_window_linear own = {*like, search, count, first};
    own.method.fit = fit;
    return own;
}
