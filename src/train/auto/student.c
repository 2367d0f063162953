/* The search for a small model that predicts as the committee does.
 *
 * The candidates are a linear model, and networks that grow until their cost (see cost.c) has
 * twice failed to fall. The cheapest drops features and is trained to the end, and must then beat
 * a constant. */
#include "train/auto/student.h"

#include "solve/network/grow.h"
#include "solve/network/optimiser.h"
#include "train/auto/cost.h"
#include "train/auto/estimate.h"
#include "train/auto/pool.h"
#include "train/auto/prune.h"

#include <string.h>

enum {
    USUAL_NODES = 360, /* the most, without --keep or more effort */
    ADAM_BLOCKS = 20,  /* fewer are left to L-BFGS alone */
    FINAL_LENGTH = 5,  /* of the last training, beside a step of growth */
    DEFEATS = 3        /* in a row, after which a kind of node is tried no more */
};

static const slm_dataset *dataset_of(const slm_student *s)
{
    return s->committee->dataset;
}

/* Direct links count as nodes, but under a byte budget by the bytes that they take. */
static bool within_limit(const slimelm_options *options, const slm_net *net)
{
    size_t d = net->features;
    if (!SLM_GIVEN(options, keep) || slm_head_width(net) - 1 <= options->keep)
        return true;
    return SLM_GIVEN(options, max_bytes) && net->direct &&
           d * (net->scores + 1) <= options->keep * (d + net->scores + 3);
}

/* `length` scales the work. The committee's predictions have no noise, so need little decay,
 * unless a classifier is large enough to learn the transfer set by heart. Squared loss repays
 * closer convergence than log loss does. */
static slimelm_status train(const slm_student *s, const slm_transfer *transfer, slm_net *net,
                            double length, slm_ctx *ctx)
{
    const slm_committee *c = s->committee;
    const slm_dataset *dataset = c->dataset;
    double blocks = (double)transfer->train.blocks, nodes = (double)net->nodes;
    double work = length * dataset->effort * (dataset->data.classes ? 1 : 2.2);
    slm_plan plan = {.decay = c->member[net->nodes && c->tanh ? c->tanh : c->linear].settings.decay,
                     .rate = 0.02 / sqrt(fmax(nodes / 64, 1)),
                     .iterations = net->nodes ? (size_t)(80 * work) : 100,
                     .tolerance = 3e-5 / length,
                     .lenient = true,
                     .fix_nodes = !dataset->options->refine,
                     .seed = dataset->options->seed + slm_net_length(net)};
    if (dataset->options->distil)
        plan.decay = fmin(plan.decay, 1) *
                     (dataset->data.classes ? 0.06 * fmin(fmax(pow(nodes / 160, 2), 1), 5) : 0.1);
    if (net->nodes && blocks >= ADAM_BLOCKS) {
        plan.steps = (size_t)(120 * work * sqrt(blocks * (1 + nodes / 48)));
        plan.iterations = (size_t)((dataset->data.classes ? 400 : 1000) * work / blocks);
    }
    return slm_net_fit(net, &transfer->train, &plan, ctx);
}

/* Trains and scores a candidate, and keeps a copy if it is the best so far. */
static slimelm_status try_net(slm_student *s, const slm_transfer *transfer, slm_net *net,
                              double length, double *cost, slm_ctx *ctx)
{
    slm_trial trial;
    SLM_TRY(train(s, transfer, net, length, ctx));
    SLM_TRY(slm_estimate_trial(s->committee, transfer, net, &trial, ctx));
    *cost = slm_trial_cost(dataset_of(s), &trial);
    if (!within_limit(dataset_of(s)->options, net))
        return SLIMELM_OK;
    if (s->trial_count < SLM_MAX_TRIALS)
        s->trials[s->trial_count++] = trial;
    if (s->best.p && !(*cost < s->cost))
        return SLIMELM_OK;
    s->cost = *cost;
    s->chosen = trial;
    slm_net_free(&s->best);
    return slm_net_copy(net, 0, &s->best, ctx);
}

static slimelm_status try_without_nodes(slm_student *s, bool direct, slm_ctx *ctx)
{
    SLM_SCOPED(slm_net, net, slm_net_free);
    double cost;
    SLM_TRY(
        slm_net_create(0, s->transfer.train.features, s->transfer.train.scores, direct, &net, ctx));
    return try_net(s, &s->transfer, &net, 1, &cost, ctx);
}

typedef struct {
    slm_net net;
    double cost;
    slm_random random;
    size_t defeats[2]; /* of tanh nodes, and of Gaussians */
} growth;

static void growth_free(growth *g)
{
    slm_net_free(&g->net);
}

/* Adds `more` nodes, of whichever kind does better. */
static slimelm_status enlarge(slm_student *s, growth *g, size_t more, slm_ctx *ctx)
{
    static const slm_node_kind kinds[] = {SLM_NODE_TANH, SLM_NODE_GAUSSIAN};
    const slm_batch *rows = &s->transfer.train;
    size_t blocks = 8 + g->net.nodes / 16 + slm_min(rows->blocks / 16, 32), winner = 0;
    SLM_SCOPED(slm_net, larger, slm_net_free);
    for (size_t k = 0; k < SLM_LENGTH(kinds); k++) {
        if (g->defeats[k] >= DEFEATS)
            continue;
        SLM_SCOPED(slm_net, pool, slm_net_free);
        SLM_SCOPED(slm_net, next, slm_net_free);
        double cost;
        SLM_TRY(slm_make_pool(s->committee, kinds[k], 4 * (24 + more), &g->random, &pool, ctx));
        SLM_TRY(slm_net_grow(&g->net, &pool, more, rows, blocks, &next, ctx));
        SLM_TRY(try_net(s, &s->transfer, &next, 1, &cost, ctx));
        if (!larger.p || cost < g->cost) {
            g->cost = cost;
            winner = k;
            slm_net_move(&next, &larger);
        }
    }
    g->defeats[winner] = 0;
    g->defeats[!winner]++;
    slm_net_move(&larger, &g->net);
    return SLIMELM_OK;
}

/* Whether Gaussians have a fair share among the committee's nonlinear members. */
static bool uses_gaussians(const slm_committee *c)
{
    double gaussian = 0, all = 0;
    for (const slm_member *m = c->member; m < c->member + c->count; m++) {
        all += m->settings.nodes || m->settings.trees ? m->share : 0;
        gaussian += m->settings.kind == SLM_NODE_GAUSSIAN ? m->share : 0;
    }
    return gaussian > 0.2 * all;
}

/* Whether even a perfect copy of the committee would cost too much with this many nodes. */
static bool out_of_reach(const slm_student *s, size_t nodes)
{
    const slm_batch *rows = &s->transfer.train;
    slm_trial ideal = {.nodes = nodes, .numbers = nodes * (rows->features + rows->scores)};
    ideal.loss = slm_reported_loss(dataset_of(s), s->transfer.loss);
    return slm_trial_cost(dataset_of(s), &ideal) > s->cost;
}

/* Each step adds 40%, or doubles the nodes while the cost falls steeply. */
static slimelm_status grow(slm_student *s, slm_ctx *ctx)
{
    const slm_dataset *dataset = dataset_of(s);
    size_t most = SLM_GIVEN(dataset->options, keep) ? dataset->options->keep
                                                    : (size_t)(USUAL_NODES * sqrt(dataset->effort));
    SLM_SCOPED(growth, g, growth_free);
    g.random = slm_random_start(dataset->options->seed, "auto student", 0);
    g.defeats[1] = uses_gaussians(s->committee) ? 0 : DEFEATS;
    SLM_TRY(
        slm_net_create(0, dataset->data.features, s->transfer.train.scores, false, &g.net, ctx));
    SLM_TRY(train(s, &s->transfer, &g.net, 1, ctx));
    double least = INFINITY;
    bool steep = false;
    for (size_t rises = 0, nodes = 0; nodes < most && rises < 2; nodes = g.net.nodes) {
        size_t more = steep ? nodes : slm_max((nodes * 2 + 2) / 5, 1);
        if (nodes + more + more / 2 > most)
            more = most - nodes;
        if (out_of_reach(s, nodes + more))
            break;
        SLM_TRY(slm_progress(ctx, "growing a small model", log1p(nodes) / log1p(most)));
        SLM_TRY(enlarge(s, &g, more, ctx));
        steep = nodes && g.cost < least - 0.1;
        rises = g.cost < least - 3e-4 ? 0 : rises + 1;
        least = fmin(least, g.cost);
    }
    return SLIMELM_OK;
}

/* Tries the best model without up to `*most` features. Sets `*most` to 0 when none should go. */
static slimelm_status drop_features(slm_student *s, size_t *most, slm_ctx *ctx)
{
    SLM_SCOPED(slm_net, net, slm_net_free);
    SLM_SCOPED(slm_transfer, transfer, slm_transfer_free);
    SLM_ARENA(memory);
    size_t d = s->best.features;
    bool *keep;
    SLM_NEW(ctx, &memory, keep, d);
    /* Three times what one feature's numbers are worth, as training wins some of the loss back. */
    double allowance = 3 * slm_size_worth(dataset_of(s), &s->chosen) / (double)(d + s->best.scores);
    SLM_TRY(slm_prune_features(&s->best, &s->transfer.train, allowance, *most, keep, &net, ctx));
    double before = s->cost, cost = before;
    if (net.features < d) {
        SLM_TRY(slm_transfer_narrow(&s->transfer, keep, &transfer, ctx));
        SLM_TRY(try_net(s, &transfer, &net, 1, &cost, ctx));
    }
    if (!(s->cost < before)) {
        *most = (d - net.features) / 2;
        return SLIMELM_OK;
    }
    for (size_t f = 0, i = 0; f < dataset_of(s)->data.features; f++)
        s->keep[f] = s->keep[f] && keep[i++];
    slm_transfer wider = s->transfer;
    s->transfer = transfer;
    transfer = wider;
    *most = slm_min(*most, net.features / 2);
    return SLIMELM_OK;
}

/* Growth trains briefly, which favours large regressions: given longer, a fifth of the nodes can
 * often go. The rest are chosen afresh from among the best model's own. */
static slimelm_status try_fewer_nodes(slm_student *s, slm_ctx *ctx)
{
    SLM_SCOPED(slm_net, empty, slm_net_free);
    SLM_SCOPED(slm_net, net, slm_net_free);
    const slm_batch *rows = &s->transfer.train;
    slm_plan head_only = {.decay = 0.01, .iterations = 30, .fix_nodes = true};
    double cost;
    SLM_TRY(slm_net_create(0, rows->features, rows->scores, false, &empty, ctx));
    SLM_TRY(slm_net_grow(&empty, &s->best, s->best.nodes * 4 / 5, rows, 16, &net, ctx));
    SLM_TRY(slm_net_fit(&net, rows, &head_only, ctx));
    return try_net(s, &s->transfer, &net, FINAL_LENGTH, &cost, ctx);
}

static slimelm_status finish(slm_student *s, slm_ctx *ctx)
{
    SLM_SCOPED(slm_net, net, slm_net_free);
    double cost;
    SLM_TRY(slm_progress(ctx, "finishing the model", 0));
    for (size_t most = dataset_of(s)->options->select_inputs ? s->best.features / 2 : 0; most;)
        SLM_TRY(drop_features(s, &most, ctx));
    SLM_TRY(slm_progress(ctx, "finishing the model", 0.5));
    SLM_TRY(slm_net_copy(&s->best, 0, &net, ctx));
    SLM_TRY(try_net(s, &s->transfer, &net, FINAL_LENGTH, &cost, ctx));
    return dataset_of(s)->data.classes || s->best.nodes < 2 ? SLIMELM_OK : try_fewer_nodes(s, ctx);
}

slimelm_status slm_student_search(const slm_committee *committee, slm_student *s, slm_ctx *ctx)
{
    size_t d = committee->dataset->data.features;
    s->committee = committee;
    s->cost = INFINITY;
    SLM_NEW(ctx, &s->memory, s->keep, d);
    memset(s->keep, true, d * sizeof *s->keep);
    SLM_TRY(slm_transfer_create(committee, &s->transfer, ctx));
    if (d && !committee->constant) {
        SLM_TRY(try_without_nodes(s, true, ctx));
        SLM_TRY(grow(s, ctx));
    }
    if (s->best.p)
        SLM_TRY(finish(s, ctx));
    return try_without_nodes(s, false, ctx);
}

void slm_student_free(slm_student *student)
{
    slm_transfer_free(&student->transfer);
    slm_net_free(&student->best);
    slm_arena_free(&student->memory);
}
