/* The calls from features to the nodes' outputs. */
#include "compile/stages.h"

static slimelm_status add_input_nodes(slm_program *p, slm_ctx *ctx)
{
    slm_run run = p->nodes_of[SLM_NODE_INPUT];
    if (run.count == 0 || p->h == p->x)
        return SLIMELM_OK;
    size_t *pick;
    slm_argument from[2];
    SLM_NEW(ctx, &p->memory, pick, run.count);
    for (size_t j = 0; j < run.count; j++)
        pick[j] = slm_node_feature(&p->layer, run.first + j);
    SLM_TRY(slm_positions(p, "pick", p->x, pick, run.count, from, ctx));
    slm_statement *call = SLM_CALL(p, p->hidden, slm_twin(p, "input_nodes"), from[0], from[1],
                                   run.count, SLM_AT(p->h, run.first));
    if (!from[1].array && run.count > 2) /* compilers make that of the loop */
        slm_add_extra(call, (slm_work){"memcpy", .calls = 1});
    return SLIMELM_OK;
}

static slimelm_status add_rules(slm_program *p, const double *thresholds, slm_ctx *ctx)
{
    slm_run run = p->nodes_of[SLM_NODE_RULE];
    if (run.count == 0)
        return SLIMELM_OK;
    slm_array *region, *feature, *threshold;
    size_t depth = 0;
    SLM_TRY(
        slm_constants(p, "region", "what each rule divides", SLM_C_UINT8, run.count, &region, ctx));
    SLM_TRY(slm_constants(p, "tested", "the feature that it tests", SLM_C_INDEX, run.count,
                          &feature, ctx));
    SLM_TRY(slm_constants_from(p, "threshold", "what that must pass", p->x->type, thresholds,
                               run.count, &threshold, ctx));
    for (size_t j = 0; j < run.count; j++) {
        const slm_rule *rule = &p->layer.rule[run.first + j];
        const slm_test *test = &rule->test[rule->count - 1];
        depth = slm_max(depth, rule->count);
        region->values[j] = rule->count < 2 ? 0 : (double)(2 * rule->count - 2 - test[-1].above);
        feature->values[j] = (double)test->feature;
    }
    slm_array *open = slm_buffer(p, "open", SLM_C_UINT8, 2 * depth + 1);
    SLM_CALL(p, p->hidden, slm_twin(p, "rule_nodes"), p->x, region, feature, threshold, open,
             run.count, SLM_AT(p->h, run.first), p->gain ? p->node_gain[run.first] : 1);
    return SLIMELM_OK;
}

slimelm_status slm_lower_shared_nodes(slm_program *p, slm_ctx *ctx)
{
    double *thresholds;
    SLM_NEW(ctx, &p->memory, thresholds, p->nodes_of[SLM_NODE_RULE].count);
    if (p->nodes_of[SLM_NODE_RULE].count > 0)
        SLM_TRY(slm_lower_thresholds(p, thresholds, ctx));
    p->node_sums.from = p->x;
    p->node_sums.to = p->h;
    if (p->node_sums.rows > 0)
        SLM_TRY(slm_lower_sums(p, p->hidden, &p->node_sums, ctx));
    for (slm_node_kind kind = 0; kind < SLM_NODE_KINDS; kind++) {
        const slm_node_type *how = slm_node_types[kind];
        slm_run run = p->nodes_of[kind];
        if (how->form == SLM_FORM_AFFINE && how->function && run.count > 0)
            SLM_CALL(p, p->hidden, slm_twin(p, how->function), run.count, SLM_AT(p->h, run.first));
    }
    SLM_TRY(add_input_nodes(p, ctx));
    return add_rules(p, thresholds, ctx);
}

slimelm_status slm_lower_real_nodes(slm_program *p, slm_ctx *ctx)
{
    const slm_layer *layer = &p->layer;
    slm_c_type real = slm_real_type(p);
    p->node_sums.weights = layer->weights;
    SLM_TRY(slm_constants_from(p, "bias", "each node's bias", real, layer->bias, p->node_sums.rows,
                               &p->node_sums.bias, ctx));
    SLM_TRY(slm_lower_shared_nodes(p, ctx));

    slm_run run = p->nodes_of[SLM_NODE_GAUSSIAN];
    if (run.count == 0)
        return SLIMELM_OK;
    slm_array *centres, *width;
    SLM_TRY(slm_constants_from(p, "gaussian", "each Gaussian's centre", real,
                               layer->weights + run.first * layer->features,
                               run.count * layer->features, &centres, ctx));
    SLM_TRY(slm_constants_from(p, "gaussian_width", "how fast it falls", real,
                               layer->bias + run.first, run.count, &width, ctx));
    SLM_CALL(p, p->hidden, "gaussian_nodes", p->x, centres, width, layer->features, run.count,
             SLM_AT(p->h, run.first));
    return SLIMELM_OK;
}
