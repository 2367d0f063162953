/* Training one network of the committee on one fold. */
#include "train/auto/auto.h"

enum {
    ADAM_BLOCKS = 12, /* fewer are left to L-BFGS */
    SPARSE_ROUNDS = 5
};

/* Where the weights on the features start, for each node and then each score's direct links. */
static size_t weights_at(const slm_net *net, size_t unit)
{
    return 1 + (unit < net->nodes ? slm_node_at(net, unit)
                                  : slm_head_at(net, unit - net->nodes) + net->nodes);
}

/* One step of reweighted ridge towards a sparse prior: a weight gets more decay the smaller its
 * feature's weights are in all nodes, or the smaller it is itself. `size` is work space. */
static void stiffen(const slm_net *net, slm_prior prior, float *size, float *stiffness)
{
    size_t d = net->features, units = net->nodes + (net->direct ? net->scores : 0);
    double sum = 0, squares = 0;
    for (size_t f = 0; f < d; f++) {
        size[f] = 1e-12F;
        for (size_t u = 0; u < units; u++)
            size[f] += net->p[weights_at(net, u) + f] * net->p[weights_at(net, u) + f];
        squares += size[f];
        sum += size[f] = sqrtf(size[f]);
    }
    for (size_t f = 0; f < d; f++) {
        float group = fminf(powf((float)(squares / sum) / size[f], 1.5F), 1e4F);
        float single = 0.3F * powf(group, 0.3F);
        for (size_t u = 0; u < units; u++) {
            size_t at = weights_at(net, u) + f;
            stiffness[at] =
                prior == SLM_PRIOR_FEATURES ? group : single / (fabsf(net->p[at]) + 0.01F);
        }
    }
}

/* Adam's steps grow as the root of the rows, so a larger table gets fewer passes. */
static slm_plan plan_for(const slm_blueprint *design, const slm_batch *batch, double effort)
{
    slm_plan plan = {.decay = design->decay, .tolerance = 1e-4};
    effort *= design->thorough ? 4 : 1;
    double breadth = (double)design->nodes / 64;
    if (!design->nodes) {
        plan.iterations = 100;
    } else if (batch->blocks < ADAM_BLOCKS) {
        plan.iterations = (size_t)(effort * (batch->loss == SLM_LOSS_SQUARED ? 300 : 100));
    } else {
        plan.steps = (size_t)(effort * 300 * sqrt((double)batch->blocks * (1 + breadth)));
        if (batch->loss == SLM_LOSS_SQUARED)
            plan.iterations = (size_t)(effort * (design->thorough ? 3000 : 1000)) / batch->blocks;
        plan.rate = 0.03 / pow(fmax(breadth, 1), 0.25);
    }
    return plan;
}

slimelm_status slm_fit_network(const slm_study *study, const slm_study_fold *fold,
                               const slm_blueprint *design, slm_random random, slm_net *net,
                               slm_ctx *ctx)
{
    SLM_ARENA(memory);
    const slm_batch *rows = &fold->train;
    SLM_TRY(slm_net_create(design->nodes, rows->features, rows->scores, design->direct, net, ctx));
    SLM_TRY(
        slm_study_draw(study, &fold->sample, design->kind, 1, &random, net, 0, net->nodes, ctx));
    slm_plan plan = plan_for(design, rows, study->effort);
    plan.seed = slm_random_bits(&random);
    if (design->prior == SLM_PRIOR_SMALL)
        return slm_net_fit(net, rows, &plan, ctx);

    float *stiffness, *size;
    SLM_NEW(ctx, &memory, size, net->features);
    SLM_NEW(ctx, &memory, stiffness, slm_net_length(net));
    for (size_t i = 0; i < slm_net_length(net); i++) /* loose at first, to let curves show */
        stiffness[i] = design->nodes ? 0.3F : 1;
    plan.stiffness = stiffness;
    plan.steps /= 3;
    plan.iterations /= 3;
    for (size_t round = 0; round < SPARSE_ROUNDS; round++, plan.seed++) {
        SLM_TRY(slm_net_fit(net, rows, &plan, ctx));
        stiffen(net, design->prior, size, stiffness);
    }
    return SLIMELM_OK;
}
