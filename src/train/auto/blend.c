/* Stacking (Wolpert 1992; Breiman 1996): the members' shares a >= 0 minimise the loss of the
 * out-of-fold scores sum(a_m s_m), plus a ridge term that spreads the shares among equals. They
 * need not add up to 1, so the same fit calibrates the probabilities. The search is over u, with
 * a = u^2. */
#include "train/auto/blend.h"

#include "solve/network/gradient.h"
#include "solve/network/lbfgs.h"

#include <string.h>

typedef struct {
    slm_committee *committee;
    double ridge;
} blending;

double slm_held_loss(const slm_dataset *dataset, float *scores)
{
    double loss = 0;
    for (size_t k = 0; k < dataset->folds; k++)
        loss += slm_batch_loss(&dataset->fold[k].held, scores + dataset->fold[k].first);
    return loss;
}

static double loss_at(slm_committee *c, const slm_member *member, float factor)
{
    for (size_t i = 0; i < c->dataset->held_length; i++)
        c->held[i] = factor * member->held[i];
    /* The small ridge keeps the factor finite when every row is right. */
    return slm_held_loss(c->dataset, c->held) + 0.002 * factor * factor;
}

void slm_calibrate(slm_committee *c, slm_member *member)
{
    float factor = 6;
    double least = loss_at(c, member, factor);
    for (int halving = 0; halving < 5; halving++)
        for (int side = 0; side < 2; side++) {
            float stride = 2;
            for (int i = 0; i < halving; i++)
                stride = sqrtf(stride);
            float tried = side ? factor * stride : factor / stride;
            double loss = loss_at(c, member, tried);
            factor = loss < least ? tried : factor;
            least = fmin(least, loss);
        }
    for (size_t i = 0; i < c->dataset->held_length; i++)
        member->held[i] *= factor;
    for (slm_net *net = member->net; net < member->net + c->dataset->folds; net++)
        for (size_t i = slm_head_at(net, 0); i < slm_net_length(net); i++)
            net->p[i] *= factor;
}

static void mix(slm_committee *c)
{
    size_t length = c->dataset->held_length;
    memset(c->held, 0, length * sizeof *c->held);
    for (size_t m = 0; m < c->count; m++)
        slm_passes()->axpy(c->member[m].share, c->member[m].held, c->held, length);
}

static double evaluate(void *user, const float *u, float *gradient)
{
    const blending *job = user;
    slm_committee *c = job->committee;
    for (size_t m = 0; m < c->count; m++)
        c->member[m].share = u[m] * u[m];
    mix(c);
    double value = slm_held_loss(c->dataset, c->held);
    for (size_t m = 0; m < c->count; m++) {
        double share = c->member[m].share;
        double slope = slm_passes()->dot(c->held, c->member[m].held, c->dataset->held_length);
        value += 0.5 * job->ridge * share * share;
        gradient[m] = (float)(2 * u[m] * (slope + job->ridge * share));
    }
    return value;
}

static slimelm_status fit_shares(slm_committee *c, double least, slm_ctx *ctx)
{
    const slm_batch *held = &c->dataset->fold[0].held;
    /* The ridge is a prior's, so for squared loss it is in units of the noise's variance. */
    double unit = held->loss == SLM_LOSS_SQUARED
                      ? 2 * least / c->dataset->held_weight / (double)held->scores
                      : 1;
    blending job = {c, 4 * unit};
    float u[SLM_MAX_MEMBERS], sum = 0;
    for (size_t m = 0; m < c->count; m++)
        sum += u[m] = (float)pow((least + 1e-30) / (c->member[m].loss + 1e-30), 4);
    for (size_t m = 0; m < c->count; m++)
        u[m] = sqrtf(u[m] / sum);
    slm_objective objective = {c->count, evaluate, &job, NULL, 60, 1e-6};
    for (int pass = 0; pass < 2; pass++) {
        float most = 0;
        for (size_t m = 0; m < c->count; m++)
            most = fmaxf(most, fabsf(u[m]));
        for (size_t m = 0; m < c->count; m++) /* slight members are not worth running */
            u[m] = fabsf(u[m]) < (pass ? 0.2F : 1e-3F) * most ? 0 : u[m];
        SLM_TRY(slm_lbfgs(&objective, u, ctx));
    }
    for (size_t m = 0; m < c->count; m++)
        c->member[m].share = u[m] * u[m];
    return SLIMELM_OK;
}

static void choose_only(slm_committee *c, size_t chosen)
{
    for (size_t m = 0; m < c->count; m++)
        c->member[m].share = m == chosen;
}

/* The summed out-of-fold loss at the present shares. */
static double blended_loss(slm_committee *c)
{
    mix(c);
    return slm_held_loss(c->dataset, c->held);
}

slimelm_status slm_committee_blend(slm_committee *c, slm_ctx *ctx)
{
    const slm_dataset *dataset = c->dataset;
    if (dataset->held_weight == 0) { /* nothing can be validated: trust the linear model */
        choose_only(c, c->count - 1);
        return SLIMELM_OK;
    }
    double least = INFINITY, constant = c->member[0].loss;
    for (size_t m = 0; m < c->count; m++)
        least = fmin(least, c->member[m].loss);
    SLM_TRY(fit_shares(c, least, ctx));
    /* A gain in log likelihood over the constant that the choice among members could explain. */
    double loss = blended_loss(c), cells = dataset->held_weight * (double)dataset->data.outputs;
    double gain = dataset->data.classes ? constant - loss : cells / 2 * log(constant / loss);
    c->constant = !(gain > fmin(3, dataset->held_weight / 6));
    if (c->constant)
        choose_only(c, 0);
    c->loss = blended_loss(c) / dataset->held_weight;
    mix(c);
    return SLIMELM_OK;
}

slimelm_status slm_committee_scores(const slm_committee *c, size_t fold, const slm_batch *batch,
                                    float *scores, slm_ctx *ctx)
{
    for (const slm_member *m = c->member; m < c->member + c->count; m++)
        if (m->share > 0)
            SLM_TRY(m->settings.trees
                        ? slm_forest_add_scores(&c->forest[fold], 0, batch, m->share, scores, ctx)
                        : slm_net_add_scores(&m->net[fold], batch, m->share, scores, ctx));
    return SLIMELM_OK;
}
