/* The committee's members: a constant, linear models, and networks of tanh and of Gaussian nodes,
 * each trained once for every fold. Each family walks its weight decay up or down for as long as
 * the out-of-fold loss falls, and every member met on the way stays available to the blend. */
#include "train/auto.h"

#include "core/parallel.h"
#include "methods/network/gradient.h"

#include <string.h>

/* Members 0 to 2, which slm_committee_start trains. */
enum { CONSTANT, FIRST_LINEAR, FIRST_TANH };

typedef struct {
    const slm_study *study;
    slm_member *member;
    size_t number;
} training;

/* One step of reweighted ridge towards a sparse group prior: a feature that has small weights in
 * all nodes gets more decay. */
static void stiffen(const slm_net *net, float *stiffness)
{
    size_t d = net->features;
    double sum = 0, squares = 0;
    for (size_t f = 0; f < d; f++) {
        float size = 1e-12F;
        for (size_t j = 0; j < net->nodes; j++)
            size += net->p[slm_node_at(net, j) + 1 + f] * net->p[slm_node_at(net, j) + 1 + f];
        for (size_t k = 0; net->direct && k < net->scores; k++) {
            float link = net->p[slm_head_at(net, k) + net->nodes + 1 + f];
            size += link * link;
        }
        stiffness[f] = sqrtf(size);
        sum += stiffness[f];
        squares += size;
    }
    for (size_t f = 0; f < d; f++)
        stiffness[f] = fminf(powf((float)(squares / sum) / stiffness[f], 1.5), 1e4F);
}

static slm_plan member_plan(const slm_study *study, const slm_design *design,
                            const slm_batch *batch)
{
    slm_plan plan = {.decay = design->decay, .rate = 0.03, .tolerance = 1e-4};
    double blocks = (double)batch->blocks;
    if (!design->nodes) {
        plan.iterations = 100;
        plan.tolerance = 1e-4;
    } else if (blocks < 12) {
        plan.steps = 0;
        plan.iterations = (size_t)(study->effort * (batch->loss == SLM_LOSS_SQUARED ? 300 : 100));
    } else {
        plan.steps = (size_t)(study->effort * 400 * sqrt(blocks));
        plan.iterations = 0;
    }
    return plan;
}

static slimelm_status train_fold(void *job, size_t k, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    const training *t = job;
    const slm_study_fold *fold = &t->study->fold[k];
    const slm_design *design = &t->member->design;
    slm_net *net = &t->member->net[k];
    slm_random random =
        slm_random_start(t->study->options->seed, "auto member", t->number * SLM_MAX_FOLDS + k);
    SLM_TRY(slm_net_create(design->nodes, fold->train.features, fold->train.scores, design->direct,
                           net, ctx));
    SLM_TRY(slm_study_draw(t->study, &fold->sample, design->kind,
                           design->kind == SLM_NODE_TANH ? 1 : 1, &random, net, 0, net->nodes,
                           ctx));
    slm_plan plan = member_plan(t->study, design, &fold->train);
    float *stiffness;
    SLM_NEW(ctx, &net->memory, stiffness, net->features);
    size_t rounds = design->sparse ? 4 : 1;
    plan.steps /= slm_min(rounds, 3);
    plan.iterations /= slm_min(rounds, 3);
    for (size_t round = 0; round < rounds; round++) {
        if (round) {
            stiffen(net, stiffness);
            plan.stiffness = stiffness;
        }
        plan.seed = slm_random_bits(&random);
        SLM_TRY(slm_net_fit(net, &fold->train, &plan, ctx));
    }
    return slm_net_add_scores(net, &fold->held, 1, t->member->held + fold->first, ctx);
}

static slimelm_status add_member(slm_committee *c, slm_design design, slm_ctx *ctx)
{
    const slm_study *study = c->study;
    training job = {study, &c->member[c->count], c->count};
    SLM_TRY(slm_progress(ctx, "training larger models", 1 - exp(-(double)c->count / 10)));
    c->count++;
    job.member->design = design;
    SLM_NEW(ctx, &c->memory, job.member->held, study->held_length);
    SLM_TRY(slm_parallel(ctx, NULL, study->folds, train_fold, &job));
    memcpy(c->held, job.member->held, study->held_length * sizeof *c->held);
    job.member->loss = slm_held_loss(study, c->held);
    return SLIMELM_OK;
}

/* Walks the decay from member `*best`'s, for at most `steps`, and leaves the best in `*best`. */
static slimelm_status walk_decay(slm_committee *c, size_t *best, size_t steps, slm_ctx *ctx)
{
    const slm_data *data = &c->study->data;
    slm_design design = c->member[*best].design;
    /* With few rows for each weight, more decay is the likelier to help. */
    double stride = design.nodes ? 3 : 5;
    double factor = data->rows < 100 * data->features ? stride : 1 / stride;
    for (size_t step = 0, turns = 0; step < steps && c->count < SLM_MAX_MEMBERS - 8; step++) {
        design.decay = c->member[*best].design.decay * factor;
        SLM_TRY(add_member(c, design, ctx));
        double ratio = c->member[c->count - 1].loss / c->member[*best].loss;
        if (ratio < 1)
            *best = c->count - 1;
        if (ratio < 0.997)
            turns = 1;
        else if (ratio < 1 || turns++)
            break;
        else
            factor = 1 / factor;
    }
    return SLIMELM_OK;
}

static size_t network_width(const slm_study *study)
{
    const slm_batch *batch = &study->fold[0].train;
    double scores = (double)batch->scores * (batch->loss == SLM_LOSS_SQUARED ? 4 : 1);
    double width = 0.4 * sqrt((double)batch->rows * scores);
    double most =
        fmin(fmin(256, 64 * sqrt((double)batch->scores)), 8000 / (double)(batch->features + 1));
    return (size_t)fmax(fmin(width, most), 8);
}

slimelm_status slm_committee_start(const slm_study *study, slm_committee *out, double *loss,
                                   slm_ctx *ctx)
{
    out->study = study;
    SLM_NEW(ctx, &out->memory, out->held, study->held_length);
    SLM_TRY(add_member(out, (slm_design){.decay = 1}, ctx));
    SLM_TRY(add_member(out, (slm_design){.direct = true, .decay = 1}, ctx));
    *loss = out->member[FIRST_LINEAR].loss;
    if (!study->data.features || study->held_weight == 0)
        return SLIMELM_OK;
    slm_design tanh = {SLM_NODE_TANH, network_width(study), 0, false, 0.5};
    SLM_TRY(add_member(out, tanh, ctx));
    *loss = fmin(*loss, out->member[FIRST_TANH].loss);
    return SLIMELM_OK;
}

static slimelm_status add_family(slm_committee *c, slm_design design, size_t steps, slm_ctx *ctx)
{
    size_t best = c->count;
    SLM_TRY(add_member(c, design, ctx));
    return walk_decay(c, &best, steps, ctx);
}

slimelm_status slm_committee_finish(slm_committee *c, slm_ctx *ctx)
{
    if (c->count > FIRST_TANH) {
        size_t linear = FIRST_LINEAR, tanh = FIRST_TANH;
        SLM_TRY(walk_decay(c, &linear, 10, ctx));
        SLM_TRY(walk_decay(c, &tanh, 6, ctx));
        slm_design design = c->member[linear].design;
        design.sparse = true;
        if (1)
            SLM_TRY(add_family(c, design, 4, ctx));
        design = c->member[tanh].design;
        design.sparse = true;
        if (1)
            SLM_TRY(add_family(c, design, 0, ctx));
        design = c->member[tanh].design;
        design.kind = SLM_NODE_GAUSSIAN;
        design.decay *= 0.3;
        design.nodes *= 1;
        if (1)
            SLM_TRY(add_family(c, design, 4, ctx));
        design = c->member[tanh].design;
        design.kind = SLM_NODE_RELU;
        if (0)
            SLM_TRY(add_family(c, design, 2, ctx));
    }
    return slm_committee_blend(c, ctx);
}

void slm_committee_free(slm_committee *committee)
{
    for (size_t m = 0; m < committee->count; m++)
        for (size_t k = 0; k < SLM_MAX_FOLDS; k++)
            slm_net_free(&committee->member[m].net[k]);
    slm_arena_free(&committee->memory);
    committee->count = 0;
}
