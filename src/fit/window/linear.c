#include "fit/window/search.h"

#include "fit/recipe/recipe.h"
#include "fit/solve/calibration.h"
#include "stage/nodes/draw.h"

/* Platt scaling (Platt 1999) for one label: the slope and offset that turn its held-out scores into
 * log odds, by Newton's method on targets that stop short of 0 and 1. Returns the mean log loss. */
static double fit_odds(const slm_data *held, const double *scores, size_t label, double line[2])
{
    double yes = 0, total = slm_total_weight(held), loss = 0;
    for (size_t i = 0; i < held->rows; i++)
        yes += slm_weight(held, i) * slm_target_value(held, i, label);
    line[0] = held->rows ? 0 : 4; /* with nothing held out, the slope of a sigmoid's middle */
    line[1] = held->rows ? log((yes + 1) / (total - yes + 1)) : -2;
    for (int step = 0; held->rows && step < 40; step++) {
        double g[2] = {0}, h[3] = {1e-3, 0, 1e-3};
        loss = 0;
        for (size_t i = 0; i < held->rows; i++) {
            double s = scores[i * held->outputs + label], w = slm_weight(held, i);
            double p = 1 / (1 + exp(-line[0] * s - line[1])), curve = w * p * (1 - p);
            bool on = slm_target_value(held, i, label) > 0;
            double error = w * (p - (on ? (yes + 1) / (yes + 2) : 1 / (total - yes + 2)));
            loss -= w * log(fmax(on ? p : 1 - p, 1e-6)) / total;
            g[0] += error * s;
            g[1] += error;
            h[0] += curve * s * s;
            h[1] += curve * s;
            h[2] += curve;
        }
        double determinant = h[0] * h[2] - h[1] * h[1];
        double move[2] = {(h[2] * g[0] - h[1] * g[1]) / determinant,
                          (h[0] * g[1] - h[1] * g[0]) / determinant};
        double damping = fmax(1, (fabs(move[0]) + fabs(move[1])) / 2);
        line[0] -= move[0] / damping;
        line[1] -= move[1] / damping;
    }
    return loss;
}

static slimelm_status finish_labels(slimelm_model *model, const slm_layer *links,
                                    const double *weights, const double *bias, const slm_data *held,
                                    const double *scores, slm_ctx *ctx)
{
    SLM_TRY(slm_model_set_nodes(model, links, NULL, links->nodes, SLM_HEAD_SIGMOIDS, ctx));
    model->validated = held->rows > 0;
    model->validation = (slm_trial){.accuracy = NAN};
    for (size_t k = 0; k < held->outputs; k++) {
        double line[2];
        model->validation.loss += fit_odds(held, scores, k, line) / (double)held->outputs;
        model->head.bias[k] = line[0] * bias[k] + line[1];
        for (size_t j = k * links->nodes; j < (k + 1) * links->nodes; j++)
            model->head.weights[j] = line[0] * weights[j];
    }
    return SLIMELM_OK;
}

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
    if (search->task != SLM_TASK_MULTILABEL)
        slm_score_linear_fit(held, scores, out);
    for (size_t k = 0; k < held->outputs && search->task == SLM_TASK_MULTILABEL; k++)
        out->loss += fit_odds(held, scores, k, (double[2]){0}) / (double)held->outputs;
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
    SLM_TRY(search->task == SLM_TASK_MULTILABEL
                ? finish_labels(model, &links, weights, bias, &held, scores, ctx)
                : slm_finish_linear_fit(model, &links, NULL, features, weights, bias, &held, scores,
                                        ctx));
    return slm_rank_inputs(model, problem->data, ctx);
}
