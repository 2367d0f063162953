/* Removes from a model what no prediction reads, and checks what is left. */
#include "model/model.h"

#include <string.h>

/* Packs the kept columns of a matrix stored row by row, in place. */
static void keep_columns(double *matrix, size_t rows, size_t columns, const bool *keep)
{
    double *to = matrix;
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++)
            if (keep[j])
                *to++ = matrix[i * columns + j];
}

slimelm_status slm_model_drop_unused_nodes(slimelm_model *model, slm_ctx *ctx)
{
    SLM_FOR_STAGES(stage, model)
        if (stage->reads_nodes)
            return SLIMELM_OK;
    slm_layer *layer = &model->layer;
    size_t nodes = layer->nodes, scores = model->head.scores, count = 0;
    SLM_ARENA(scratch);
    bool *used;
    SLM_NEW(ctx, &scratch, used, nodes + 1);
    for (size_t s = 0; s < scores; s++)
        for (size_t j = 0; j < nodes; j++)
            used[j] |= model->head.weights[s * nodes + j] != 0;
    if (layer->rule)
        slm_rules_keep_parents(layer->rule, nodes, used);
    SLM_FOR_STAGES(stage, model)
        if (stage->keep_nodes)
            stage->keep_nodes(model, used);
    keep_columns(model->head.weights, scores, nodes, used);
    slm_intervals_keep(&model->intervals, scores, nodes, used);

    for (size_t j = 0; j < nodes; j++) {
        if (!used[j])
            continue;
        layer->kind[count] = layer->kind[j];
        layer->bias[count] = layer->bias[j];
        if (layer->rule)
            layer->rule[count] = layer->rule[j];
        memmove(layer->weights + count * layer->features, layer->weights + j * layer->features,
                layer->features * sizeof *layer->weights);
        if (model->kept)
            model->kept[count] = model->kept[j];
        count++;
    }
    layer->nodes = count;
    return SLIMELM_OK;
}

void slm_model_keep_features(slimelm_model *model, const bool *keep)
{
    slm_layer *layer = &model->layer;
    SLM_FOR_STAGES(stage, model)
        if (stage->keep_features)
            stage->keep_features(model, keep);
    for (size_t j = 0; j < layer->nodes; j++) /* with its feature gone, a link gives 0 */
        if (layer->kind[j] == SLM_NODE_INPUT && !keep[slm_node_feature(layer, j)])
            layer->kind[j] = SLM_NODE_LINEAR;
    for (size_t j = 0; layer->rule && j < layer->nodes; j++)
        if (!slm_rule_keep_features(&layer->rule[j], keep)) { /* and so does a rule */
            layer->kind[j] = SLM_NODE_LINEAR;
            layer->rule[j].count = 0;
        }
    keep_columns(layer->weights, layer->nodes, layer->features, keep);
    slm_encoder_keep(&model->encoder, keep);
    layer->features = model->encoder.features;
}

slimelm_status slm_model_drop_unused_features(slimelm_model *model, slm_ctx *ctx)
{
    SLM_FOR_STAGES(stage, model)
        if (stage->reads_features)
            return SLIMELM_OK;
    const slm_layer *layer = &model->layer;
    SLM_ARENA(scratch);
    bool *used;
    SLM_NEW(ctx, &scratch, used, layer->features);
    for (size_t j = 0; j < layer->nodes; j++)
        for (size_t k = 0; k < layer->features; k++)
            used[k] |= slm_node_reads(layer, j, k);
    slm_model_keep_features(model, used);
    return SLIMELM_OK;
}

static bool bounded(const double *values, size_t count, double least, double most)
{
    for (size_t i = 0; values && i < count; i++)
        if (!(values[i] >= least && values[i] <= most))
            return false;
    return true;
}

bool slm_model_is_sound(const slimelm_model *model)
{
    const double most = SLM_WEIGHT_LIMIT;
    const slm_layer *layer = &model->layer;
    size_t nodes = layer->nodes, scores = model->head.scores;
    for (size_t j = 0; j < nodes; j++)
        if (!slm_node_is_sound(layer, j))
            return false;
    return bounded(layer->weights, nodes * layer->features, -most, most) &&
           bounded(layer->bias, nodes, -most, most) &&
           bounded(model->head.weights, scores * nodes, -most, most) &&
           bounded(model->head.bias, scores, -most, most) &&
           slm_intervals_are_sound(&model->intervals, scores, nodes, most);
}
