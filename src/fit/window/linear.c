#include "fit/window/search.h"

#include "fit/recipe/recipe.h"
#include "fit/solve/calibration.h"
#include "stage/nodes/draw.h"

static double unexplained_share(const slm_data *held, const double *scores)
{
    double error = 0, variance = 1e-100, total = slm_total_weight(held);
    for (size_t k = 0; k < held->outputs; k++) {
        double mean = 0;
        for (size_t i = 0; i < held->rows; i++)
            mean += slm_weight(held, i) * slm_target_value(held, i, k) / total;
        for (size_t i = 0; i < held->rows; i++) {
            double target = slm_target_value(held, i, k);
            error += slm_weight(held, i) * pow(target - scores[i * held->outputs + k], 2);
            variance += slm_weight(held, i) * pow(target - mean, 2);
        }
    }
    return error / variance;
}

slimelm_status slm_linear_trial(const slm_window_search *search, size_t count, size_t first,
                                slm_trial *out, double *unexplained, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_data *held = &search->held;
    double *scores;
    SLM_NEW(ctx, &scratch, scores, held->rows * held->outputs);
    SLM_TRY(slm_held_scores(search, count, first, scores, ctx));
    *unexplained = unexplained_share(held, scores);
    *out = (slm_trial){.nodes = count, .accuracy = NAN};
    slm_score_task_fit(search->task, held, scores, out);
    return SLIMELM_OK;
}

/* The search fitted the responses' z. The encoder scales the same features in its own way. */
static slimelm_status fit_features(const slm_window_search *search, const slm_encoder *encoder,
                                   size_t count, double *weights, double *bias, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_responses *responses = &search->responses;
    const slm_ranking *ranking = slm_final_ranking(search);
    double *fitted;
    SLM_NEW(ctx, &scratch, fitted, ranking->outputs * count);
    slm_ranking_fit(ranking, count, fitted, bias);
    for (const slm_input *in = encoder->inputs; in < encoder->inputs + count; in++) {
        size_t j = in->feature, f = ranking->kept[j];
        for (size_t k = 0; k < ranking->outputs; k++) {
            double slope = fitted[k * count + j] * responses->gain[f];
            weights[k * encoder->features + in->feature] = in->scale == 0 ? 0 : slope / in->scale;
            bias[k] += slope * ((in->scale == 0 ? in->mean : in->offset) - responses->centre[f]);
        }
    }
    return SLIMELM_OK;
}

slimelm_status slm_fit_linear(const slm_window_search *search, const slm_problem *problem,
                              slimelm_model *model, slm_ctx *ctx)
{
    SLM_SCOPED(slm_layer, links, slm_layer_free);
    slm_data held = search->held;
    /* Any features beyond the ranking's are for a guard. */
    size_t features = model->encoder.features, count = problem->examples->front_size;
    double *weights, *bias, *scores;
    SLM_TRY(slm_layer_create(features, features, &links, ctx));
    slm_draw_inputs(&links);
    SLM_NEW(ctx, &links.memory, weights, held.outputs * features);
    SLM_NEW(ctx, &links.memory, bias, held.outputs);
    SLM_NEW(ctx, &links.memory, scores, held.rows * held.outputs);
    SLM_TRY(fit_features(search, &model->encoder, count, weights, bias, ctx));
    SLM_TRY(slm_held_scores(search, count, 0, scores, ctx));
    held.x = NULL;
    SLM_TRY(
        slm_finish_linear_fit(model, &links, NULL, features, weights, bias, &held, scores, ctx));
    return slm_rank_inputs(model, problem->data, ctx);
}
