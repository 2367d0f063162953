/* Training one network of the committee on one fold. */
#include "train/auto/member.h"

#include "solve/network/optimiser.h"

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
static void reweight_decay(const slm_net *net, slm_prior prior, float *size, float *decay_scale)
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
            decay_scale[at] =
                prior == SLM_PRIOR_FEATURES ? group : single / (fabsf(net->p[at]) + 0.01F);
        }
    }
}

/* Adam's steps grow as the root of the rows, so a larger table gets fewer passes. */
static slm_plan plan_for(const slm_settings *settings, const slm_batch *batch, double effort)
{
    slm_plan plan = {.decay = settings->decay, .tolerance = 1e-4};
    effort *= settings->thorough ? 4 : 1;
    double breadth = (double)settings->nodes / 64;
    if (!settings->nodes) {
        plan.iterations = 100;
    } else if (batch->blocks < ADAM_BLOCKS) {
        plan.iterations = (size_t)(effort * (batch->loss == SLM_LOSS_SQUARED ? 300 : 100));
    } else {
        plan.steps = (size_t)(effort * 300 * sqrt((double)batch->blocks * (1 + breadth)));
        if (batch->loss == SLM_LOSS_SQUARED)
            plan.iterations = (size_t)(effort * (settings->thorough ? 3000 : 1000)) / batch->blocks;
        plan.rate = 0.03 / pow(fmax(breadth, 1), 0.25);
    }
    return plan;
}

slimelm_status slm_fit_network(const slm_dataset *dataset, const slm_dataset_fold *fold,
                               const slm_settings *settings, slm_random random, slm_net *net,
                               slm_ctx *ctx)
{
    SLM_ARENA(memory);
    const slm_batch *rows = &fold->train;
    SLM_TRY(
        slm_net_create(settings->nodes, rows->features, rows->scores, settings->direct, net, ctx));
    SLM_TRY(slm_dataset_draw(dataset, &fold->sample, settings->kind, 1, &random, net, 0, net->nodes,
                             ctx));
    slm_plan plan = plan_for(settings, rows, dataset->effort);
    plan.seed = slm_random_bits(&random);
    if (settings->prior == SLM_PRIOR_SMALL)
        return slm_net_fit(net, rows, &plan, ctx);

    float *decay_scale, *size;
    SLM_NEW(ctx, &memory, size, net->features);
    SLM_NEW(ctx, &memory, decay_scale, slm_net_length(net));
    for (size_t i = 0; i < slm_net_length(net); i++) /* loose at first, to let curves show */
        decay_scale[i] = settings->nodes ? 0.3F : 1;
    plan.decay_scale = decay_scale;
    plan.steps /= 3;
    plan.iterations /= 3;
    for (size_t round = 0; round < SPARSE_ROUNDS; round++, plan.seed++) {
        SLM_TRY(slm_net_fit(net, rows, &plan, ctx));
        reweight_decay(net, settings->prior, size, decay_scale);
    }
    return SLIMELM_OK;
}
