/* Choosing the committee's members, each of which is trained once for every fold.
 *
 * The families are a constant, linear models, tanh networks, boosted trees, and either kernel ridge
 * or Gaussian networks. A family walks its weight decay up or down for as long as the out-of-fold
 * loss falls, and every member met on the way stays available to the blend. */
#include "train/auto/committee.h"

#include "core/parallel.h"
#include "solve/network/gradient.h"
#include "train/auto/kernel.h"

#include <string.h>

/* A step must leave at most this share of the loss for the walk to go on. */
#define PROGRESS 0.997

static slm_member *newest(slm_committee *c)
{
    return &c->member[c->count - 1];
}

static double least_loss(const slm_committee *c)
{
    double least = INFINITY;
    for (size_t m = 0; m < c->count; m++)
        least = fmin(least, c->member[m].loss);
    return least;
}

/* Trains the newest member, or adds a third to its trees. */
static slimelm_status train_fold(void *job, size_t k, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    slm_committee *c = job;
    slm_member *member = newest(c);
    const slm_dataset_fold *fold = &c->dataset->fold[k];
    float *held = member->held + fold->first;
    slm_random random =
        slm_random_start(c->dataset->options->seed, "auto member", c->count * SLM_MAX_FOLDS + k);
    if (member->settings.trees) {
        slm_forest *forest = &c->forest[k];
        size_t first = forest->count;
        if (!first)
            SLM_TRY(slm_forest_create(&fold->train, random, forest, ctx));
        SLM_TRY(slm_forest_grow(forest, slm_max(first / 3, 20), ctx));
        return slm_forest_add_scores(forest, first, &fold->held, 1, held, ctx);
    }
    slm_net *net = &member->net[k];
    SLM_TRY(member->settings.gamma > 0
                ? slm_fit_kernel(&fold->sample, member->settings.gamma, member->settings.decay, net,
                                 ctx)
                : slm_fit_network(c->dataset, fold, &member->settings, random, net, ctx));
    return slm_net_add_scores(net, &fold->held, 1, held, ctx);
}

static slimelm_status train_newest(slm_committee *c, slm_ctx *ctx)
{
    const slm_dataset *dataset = c->dataset;
    slm_member *member = newest(c);
    SLM_TRY(slm_parallel(ctx, NULL, dataset->folds, train_fold, c));
    if (member->settings.gamma > 0 && dataset->data.classes)
        slm_calibrate(c, member);
    memcpy(c->held, member->held, dataset->held_length * sizeof *c->held);
    member->loss = slm_held_loss(dataset, c->held);
    return SLIMELM_OK;
}

static slimelm_status add_member(slm_committee *c, slm_settings settings, slm_ctx *ctx)
{
    SLM_TRY(slm_progress(ctx, "training larger models", 1 - exp(-(double)c->count / 10)));
    c->member[c->count++].settings = settings;
    SLM_NEW(ctx, &c->memory, newest(c)->held, c->dataset->held_length);
    return train_newest(c, ctx);
}

/* Boosts all folds in step, until the loss stops falling or cannot come near the best. */
static slimelm_status add_trees(slm_committee *c, slm_ctx *ctx)
{
    double rival = least_loss(c), most = 400 * sqrt(c->dataset->effort);
    SLM_TRY(add_member(c, (slm_settings){.trees = true}, ctx));
    for (bool hopeful = true; hopeful && (double)c->forest[0].count < most;) {
        double before = newest(c)->loss;
        SLM_TRY(train_newest(c, ctx));
        double loss = newest(c)->loss;
        hopeful = loss < PROGRESS * before && loss - 10 * (before - loss) < 1.5 * rival;
    }
    return SLIMELM_OK;
}

/* Walks the decay from member `*best`'s, for at most `steps`, and leaves the best in `*best`. */
static slimelm_status walk_decay(slm_committee *c, size_t *best, size_t steps, slm_ctx *ctx)
{
    const slm_data *data = &c->dataset->data;
    slm_settings settings = c->member[*best].settings;
    double stride = settings.nodes ? 3 : 5;
    /* With few rows for each feature, more decay is the likelier to help. */
    double factor = data->rows < 100 * data->features ? stride : 1 / stride;
    for (bool may_turn = true; steps--; may_turn = false) {
        settings.decay = c->member[*best].settings.decay * factor;
        SLM_TRY(add_member(c, settings, ctx));
        double ratio = newest(c)->loss / c->member[*best].loss;
        if (ratio < 1)
            *best = c->count - 1;
        if (ratio >= 1 && may_turn)
            factor = 1 / factor;
        else if (!(ratio < PROGRESS))
            break;
    }
    return SLIMELM_OK;
}

static slimelm_status add_family(slm_committee *c, slm_settings settings, size_t steps,
                                 size_t *best, slm_ctx *ctx)
{
    *best = c->count;
    SLM_TRY(add_member(c, settings, ctx));
    return walk_decay(c, best, steps, ctx);
}

/* A family that is tuned only if it starts close to the best so far. */
static slimelm_status add_variant(slm_committee *c, slm_settings settings, size_t steps,
                                  slm_ctx *ctx)
{
    size_t best = c->count;
    SLM_TRY(add_member(c, settings, ctx));
    return walk_decay(c, &best, newest(c)->loss > 1.08 * least_loss(c) ? 0 : steps, ctx);
}

/* Walks the decay, then the kernel's width, then the decay again. */
static slimelm_status add_kernels(slm_committee *c, slm_ctx *ctx)
{
    const slm_data *rows = &c->dataset->fold[0].sample;
    slm_settings settings = {.kind = SLM_NODE_GAUSSIAN, .nodes = rows->rows, .decay = 0.1};
    settings.gamma = 1.5 / slm_mean_distance(rows);
    size_t best;
    SLM_TRY(add_family(c, settings, 3, &best, ctx));
    size_t first = best;
    if (c->member[best].loss > 1.4 * least_loss(c))
        return SLIMELM_OK;
    for (int narrower = 1; narrower >= 0 && best == first; narrower--)
        for (int step = 0; step < 3; step++) {
            settings = c->member[best].settings;
            settings.gamma *= narrower ? 2.5 : 0.4;
            settings.decay *= narrower ? 1 : 0.4;
            SLM_TRY(add_member(c, settings, ctx));
            if (!(newest(c)->loss < c->member[best].loss))
                break;
            best = c->count - 1;
        }
    return walk_decay(c, &best, best == first ? 0 : 3, ctx);
}

/* A regression with little noise is limited by convergence, so its best network gets longer. */
static slimelm_status add_thorough(slm_committee *c, slm_ctx *ctx)
{
    const slm_member *best = &c->member[c->tanh];
    for (const slm_member *m = best; m < c->member + c->count; m++)
        if (m->settings.kind == SLM_NODE_TANH && m->loss < best->loss)
            best = m;
    if (c->dataset->data.classes || best->loss > c->member[c->linear].loss / 2 ||
        best->loss > 1.2 * least_loss(c))
        return SLIMELM_OK;
    slm_settings settings = best->settings;
    settings.thorough = true;
    settings.nodes += settings.nodes / 2;
    return add_member(c, settings, ctx);
}

/* As the root of what there is to learn from, of which a measurement holds more than a class. */
static size_t network_width(const slm_batch *batch)
{
    double scores = (double)batch->scores;
    double width =
        (batch->loss == SLM_LOSS_SQUARED ? 0.8 : 0.4) * sqrt((double)batch->rows * scores);
    double most = fmin(fmin(64 * sqrt(scores), 320), 8000 / (double)(batch->features + 1));
    return (size_t)fmax(fmin(fmax(width, 12), most), 8);
}

slimelm_status slm_committee_start(const slm_dataset *dataset, const slm_committee *like,
                                   slm_committee *c, double *loss, slm_ctx *ctx)
{
    c->dataset = dataset;
    SLM_NEW(ctx, &c->memory, c->held, dataset->held_length);
    SLM_TRY(add_member(c, (slm_settings){.decay = 1}, ctx));
    bool searching = dataset->data.features && dataset->held_weight > 0;
    slm_settings settings = {.direct = true, .decay = 1};
    SLM_TRY(add_family(c, like ? like->member[like->linear].settings : settings, searching ? 10 : 0,
                       &c->linear, ctx));
    *loss = c->member[c->linear].loss;
    if (!searching)
        return SLIMELM_OK;
    settings = (slm_settings){.kind = SLM_NODE_TANH, .decay = 0.5};
    settings.nodes = network_width(&dataset->fold[0].train);
    if (!dataset->data.classes) /* the decay that suits a fit is in proportion to its noise */
        settings.decay = fmin(fmax(5 * *loss / c->member[0].loss, 0.01), 10);
    SLM_TRY(add_family(c, like ? like->member[like->tanh].settings : settings, like ? 0 : 6,
                       &c->tanh, ctx));
    *loss = fmin(*loss, c->member[c->tanh].loss);
    return SLIMELM_OK;
}

slimelm_status slm_committee_finish(slm_committee *c, slm_ctx *ctx)
{
    if (!c->tanh)
        return slm_committee_blend(c, ctx);
    SLM_TRY(add_trees(c, ctx));
    slm_settings linear = c->member[c->linear].settings, tanh = c->member[c->tanh].settings;
    slm_settings gaussian = {
        .kind = SLM_NODE_GAUSSIAN, .nodes = tanh.nodes, .decay = 0.3 * tanh.decay};
    linear.prior = tanh.prior = SLM_PRIOR_FEATURES;
    tanh.decay /= 2;
    SLM_TRY(add_variant(c, linear, 4, ctx));
    SLM_TRY(add_variant(c, tanh, 2, ctx));
    tanh.prior = SLM_PRIOR_WEIGHTS;
    SLM_TRY(add_variant(c, tanh, 2, ctx));
    SLM_TRY(add_thorough(c, ctx));
    const slm_dataset_fold *fold = &c->dataset->fold[0];
    SLM_TRY(fold->sample.rows == fold->train.rows ? add_kernels(c, ctx)
                                                  : add_variant(c, gaussian, 2, ctx));
    return slm_committee_blend(c, ctx);
}

void slm_committee_free(slm_committee *committee)
{
    for (size_t k = 0; k < SLM_MAX_FOLDS; k++) {
        for (size_t m = 0; m < committee->count; m++)
            slm_net_free(&committee->member[m].net[k]);
        slm_forest_free(&committee->forest[k]);
    }
    slm_arena_free(&committee->memory);
    committee->count = 0;
}
