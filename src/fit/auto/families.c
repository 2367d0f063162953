/* The families are a constant, linear models, networks, boosted trees, and either kernel ridge or
 * a network of Gaussians. A family walks its weight decay up or down for as long as the out-of-fold
 * loss falls, and keeps its best member. The constants are tuned. */
#include "fit/auto/committee.h"

#include "base/parallel.h"
#include "fit/auto/cost.h"

#include <string.h>

/* A step must leave at most this share of the loss for a walk, or for boosting, to go on. */
#define PROGRESS 0.996
#define BOOSTING_PROGRESS 0.993

/* The length of training that starts from a neighbour on the walk. */
#define WARM_LENGTH 0.5
#define FRESH_LENGTH 0.8 /* and of one that starts afresh */

/* A walk multiplies or divides by a stride, for at most so many steps. */
#define NETWORK_STRIDE 3.5
#define LINEAR_STRIDE 5
#define NARROWER_KERNEL 2.5
#define WIDER_KERNEL 0.4
enum { LINEAR_STEPS = 9, NETWORK_STEPS = 7, SPARSE_STEPS = 4, KERNEL_STEPS = 3, SHORT_STEPS = 2 };

/* The most loss, over the best member's, at which it is worth doing each thing for a member. */
static const struct {
    double trying_variants, kernel_decay, tuning, blending, converging, sparse_walk, variant_walk;
} WORTH = {3, 1.6, 1.3, 1.2, 1.1, 1.08, 1.02};

/* Trees that start from a constant also choose features, so get more patience than those that
 * correct a network. Boosting goes on while `rounds` more like the last would come `within` the
 * best loss. */
static const struct {
    size_t depth;
    double rounds, within;
} FIRST_TREES = {6, 8, 1.4}, CORRECTIONS = {4, 4, 1.15};
enum { MOST_TREES = 800, MOST_RETRAININGS = 4 };

static slm_member *newest(slm_committee *c)
{
    return &c->member[c->count - 1];
}

static void drop_newest(slm_committee *c)
{
    slm_member_free(newest(c));
    c->member[--c->count] = (slm_member){0};
}

static double least_loss(const slm_committee *c)
{
    double least = INFINITY;
    for (size_t m = 0; m < c->count; m++)
        least = fmin(least, c->member[m].loss);
    return least;
}

typedef struct {
    slm_committee *committee;
    slm_member *first;
} training;

static slimelm_status train_fold(void *argument, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    const training *job = argument;
    const slm_dataset *dataset = job->committee->dataset;
    slm_member *member = job->first + task / dataset->folds;
    size_t k = task % dataset->folds, number = (size_t)(member - job->committee->member);
    slm_random random =
        slm_random_start(dataset->options->seed, "auto member", number * SLM_MAX_FOLDS + k);
    return slm_member_train(dataset, k, random, member, ctx);
}

/* Trains `count` members at once, and sets their losses. */
static slimelm_status train(slm_committee *c, slm_member *first, size_t count, slm_ctx *ctx)
{
    const slm_dataset *dataset = c->dataset;
    SLM_TRY(slm_parallel(ctx, NULL, count * dataset->folds, train_fold, &(training){c, first}));
    for (slm_member *member = first; member < first + count; member++) {
        if (member->settings.gamma > 0 && !slm_dataset_regresses(dataset))
            SLM_TRY(slm_calibrate(dataset, member, ctx));
        memcpy(c->held, member->held, dataset->held_length * sizeof *c->held);
        member->loss = slm_held_loss(dataset, c->held);
    }
    return SLIMELM_OK;
}

static slimelm_status add_members(slm_committee *c, const slm_settings *settings, size_t count,
                                  slm_ctx *ctx)
{
    SLM_TRY(slm_progress(ctx, "training larger models", 1 - exp(-(double)c->count / 8)));
    SLM_ASSERT(c->count + count <= SLM_MAX_MEMBERS);
    for (size_t m = 0; m < count; m++) {
        c->member[c->count++].settings = settings[m];
        SLM_NEW(ctx, &c->memory, newest(c)->held, c->dataset->held_length);
    }
    return train(c, newest(c) + 1 - count, count, ctx);
}

/* Boosts all folds in step, until the loss stops falling or cannot come near the best. */
static slimelm_status boost(slm_committee *c, slm_member *trees, slm_ctx *ctx)
{
    double most = MOST_TREES * sqrt(c->dataset->effort), before = trees->settings.start->loss;
    bool first = trees->settings.start == c->member;
    double floor = slm_row_loss(c->dataset, SLM_LOSS_FLOOR) * c->dataset->held_weight;
    while ((double)trees->forest[0].count < most &&
           trees->loss + floor < BOOSTING_PROGRESS * (before + floor) &&
           trees->loss - (first ? FIRST_TREES : CORRECTIONS).rounds * (before - trees->loss) <
               (first ? FIRST_TREES : CORRECTIONS).within * least_loss(c)) {
        before = trees->loss;
        SLM_TRY(train(c, trees, 1, ctx));
    }
    return SLIMELM_OK;
}

/* Trains a neighbour of `member`, and keeps the better of the two in its place. `ratio` gets the
 * neighbour's loss over the member's.
 *
 * Classifiers that start afresh make different mistakes, so the first network's neighbours do so,
 * and stay for the blend if they come close. Others gain more from going on where the member
 * stopped. */
static slimelm_status challenge(slm_committee *c, slm_member *member, slm_settings settings,
                                double length, double *ratio, slm_ctx *ctx)
{
    bool afresh = member == c->network && !slm_dataset_regresses(c->dataset);
    settings.start = afresh ? NULL : member;
    settings.length = afresh ? FRESH_LENGTH : length;
    SLM_TRY(add_members(c, &settings, 1, ctx));
    *ratio = newest(c)->loss / member->loss;
    if (*ratio < 1) {
        slm_member loser = *member;
        *member = *newest(c);
        *newest(c) = loser;
    }
    if (!afresh || newest(c)->loss > WORTH.blending * member->loss)
        drop_newest(c);
    return SLIMELM_OK;
}

/* Moves a member's decay for at most `steps`. */
static slimelm_status walk_decay(slm_committee *c, slm_member *member, size_t steps, slm_ctx *ctx)
{
    const slm_dataset *dataset = c->dataset;
    double stride = member->settings.nodes ? NETWORK_STRIDE : LINEAR_STRIDE, ratio;
    /* With few rows for each feature, more decay is the likelier to help. */
    enum { AMPLE_ROWS = 100 };
    double factor =
        dataset->evidence < AMPLE_ROWS * (double)dataset->data.features ? stride : 1 / stride;
    for (bool may_turn = true; steps--; may_turn = false) {
        slm_settings settings = member->settings;
        settings.decay *= factor;
        SLM_TRY(challenge(c, member, settings, WARM_LENGTH, &ratio, ctx));
        if (ratio >= 1 && may_turn)
            factor = 1 / factor;
        else if (!(ratio < PROGRESS))
            break;
    }
    return SLIMELM_OK;
}

/* Whether a member is near enough to the best to be worth tuning. */
static bool is_close(const slm_committee *c, const slm_member *member, double ratio)
{
    return member->loss <= ratio * least_loss(c);
}

/* Walks the decay, and then the kernel's width. */
static slimelm_status tune_kernel(slm_committee *c, slm_member *best, slm_ctx *ctx)
{
    if (!is_close(c, best, WORTH.kernel_decay))
        return SLIMELM_OK;
    SLM_TRY(walk_decay(c, best, KERNEL_STEPS, ctx));
    double first = best->loss, ratio;
    for (int narrower = 1; narrower >= 0 && best->loss == first && is_close(c, best, WORTH.tuning);
         narrower--)
        for (int step = 0; step < KERNEL_STEPS; step++) {
            slm_settings settings = best->settings;
            settings.gamma *= narrower ? NARROWER_KERNEL : WIDER_KERNEL;
            settings.decay *= narrower ? 1 : WIDER_KERNEL;
            SLM_TRY(challenge(c, best, settings, WARM_LENGTH, &ratio, ctx));
            if (!(ratio < PROGRESS))
                break;
        }
    return SLIMELM_OK;
}

/* It grows as the root of the rows, and faster for a regression, whose targets say more. */
static size_t network_width(const slm_batch *batch)
{
    enum { LEAST = 8, USUAL_LEAST = 12, MOST_FOR_ONE_SCORE = 56, MOST = 320, MOST_WEIGHTS = 5000 };
    const double regressor = 0.9, classifier = 0.4;
    double scores = (double)batch->scores;
    double width = (batch->loss == SLM_LOSS_SQUARED ? regressor : classifier) *
                   sqrt((double)batch->rows * scores);
    double most = fmin(fmin(MOST_FOR_ONE_SCORE * sqrt(scores), MOST),
                       MOST_WEIGHTS / (double)(batch->features + 1));
    return (size_t)fmax(fmin(fmax(width, USUAL_LEAST), most), LEAST);
}

slimelm_status slm_committee_start(const slm_dataset *dataset, const slm_committee *like,
                                   slm_committee *c, double *loss, slm_ctx *ctx)
{
    /* The first decays rise with the features that there are for each row. */
    const double linear_rise = 50, network_base = 0.5, network_rise = 20;
    const double noise_factor = 10, most_before_noise = 1.5, least = 0.01, most = 10;
    c->dataset = dataset;
    SLM_NEW(ctx, &c->memory, c->member, SLM_MAX_MEMBERS);
    SLM_NEW(ctx, &c->memory, c->held, dataset->held_length);
    bool searching = dataset->data.features && dataset->held_weight > 0;
    double crowding = (double)dataset->data.features / dataset->evidence;
    slm_settings first[] = {
        {.decay = 1, .length = 1},
        {.direct = true, .decay = searching ? 1 + linear_rise * crowding : 1, .length = 1}};
    if (like)
        first[1].decay = like->linear->settings.decay;
    SLM_TRY(add_members(c, first, 2, ctx));
    c->linear = newest(c);
    SLM_TRY(walk_decay(c, c->linear, !searching ? 0 : like ? SHORT_STEPS : LINEAR_STEPS, ctx));
    *loss = c->linear->loss;
    if (!searching)
        return SLIMELM_OK;
    slm_settings network = {
        .kind = SLM_NODE_SOFTCLIP, .decay = network_base + network_rise * crowding, .length = 1};
    network.nodes = network_width(&dataset->fold[0].train);
    if (slm_dataset_regresses(dataset)) /* the decay that suits a fit follows its noise */
        network.decay = fmin(
            fmax(noise_factor * fmin(network.decay, most_before_noise) * *loss / c->member[0].loss,
                 least),
            most);
    SLM_TRY(add_members(c, like ? &like->network->settings : &network, 1, ctx));
    c->network = newest(c);
    *loss = fmin(*loss, c->network->loss);
    return SLIMELM_OK;
}

static slm_member *best_network(slm_committee *c)
{
    slm_member *best = c->network;
    for (slm_member *m = c->member; m < c->member + c->count; m++)
        if (!m->settings.depth && !(m->settings.gamma > 0) && m->loss < best->loss)
            best = m;
    return best;
}

/* A smooth regression can rest on a plateau for longer than a first training lasts, so a network
 * that leads the committee is trained on for as long as that pays. */
static slimelm_status persist(slm_committee *c, slm_ctx *ctx)
{
    slm_member *best = best_network(c);
    if (!slm_dataset_regresses(c->dataset) || !best->settings.nodes || !is_close(c, best, 1))
        return SLIMELM_OK;
    double ratio = 0, pays = 0.98, length = 2;
    for (size_t step = 0; step < MOST_RETRAININGS && ratio < pays; step++)
        SLM_TRY(challenge(c, best, best->settings, length, &ratio, ctx));
    return SLIMELM_OK;
}

/* A regression with little noise is limited by convergence, so its best network is trained on, at
 * ever less decay, for as long as that pays well. One that is too large for that gets a smaller
 * rival. Eight bits could not hold the large weights that this brings. */
static slimelm_status converge(slm_committee *c, slm_ctx *ctx)
{
    enum { PARAMETERS = 500, ROUNDS = 8, RIVAL_STRIDE = 4, STRIDE = 5 };
    const double little_noise = 0.08, pays = 0.85; /* shares of the constant's and the last loss */
    const slm_dataset *dataset = c->dataset;
    slm_member *best = best_network(c);
    slm_settings settings = best->settings;
    size_t nodes = PARAMETERS / (dataset->data.features + dataset->scores + 1);
    if (!slm_dataset_regresses(dataset) || !settings.nodes || nodes < 2 ||
        !is_close(c, best, WORTH.converging) || best->loss > little_noise * c->member[0].loss ||
        dataset->problem->precision == SLM_INT8)
        return SLIMELM_OK;
    settings.rounds = (size_t)(ROUNDS * sqrt(dataset->effort));
    if (settings.nodes > nodes * 3 / 2) {
        settings = (slm_settings){.kind = SLM_NODE_SOFTCLIP,
                                  .nodes = nodes,
                                  .decay = settings.decay / RIVAL_STRIDE,
                                  .length = 1,
                                  .rounds = settings.rounds};
        SLM_TRY(add_members(c, &settings, 1, ctx));
        best = newest(c);
        settings.decay /= STRIDE;
    }
    double ratio = 0, exact = 1e-4 / 4 * c->member[0].loss; /* an error of 0.5% of the spread */
    for (size_t step = 0; step < MOST_RETRAININGS && ratio < pays && best->loss > exact &&
                          is_close(c, best, WORTH.tuning);
         step++, settings.decay /= STRIDE)
        SLM_TRY(challenge(c, best, settings, 1, &ratio, ctx));
    return SLIMELM_OK;
}

/* Relatives of the network, trained side by side: on the features that the trees favour, of
 * Gaussians, and with few weights in each node; and a sparse linear model. */
static slimelm_status add_variants(slm_committee *c, slm_ctx *ctx)
{
    const slm_dataset *dataset = c->dataset;
    const slm_dataset_fold *fold = &dataset->fold[dataset->folds - 1];
    enum { SCREENED, KERNEL, ADDITIVE, SPARSE_LINEAR, VARIANTS };
    const double gaussian_decay = 0.3, kernel_sharpness = 1.5, least_noise = 0.01;
    slm_settings network = c->network->settings, variant[VARIANTS];
    network.start = NULL;
    network.length = 1;
    variant[KERNEL] = variant[SCREENED] = variant[ADDITIVE] = network;
    variant[KERNEL].kind = SLM_NODE_GAUSSIAN;
    variant[KERNEL].decay *= gaussian_decay;
    if (fold->sample.rows == fold->train.rows) {
        variant[KERNEL].gamma = kernel_sharpness / slm_mean_distance(&fold->sample);
        variant[KERNEL].decay = fmin(fmax(least_loss(c) / c->member[0].loss, least_noise), 1) / 2;
    }
    variant[SCREENED].screen = c->trees;
    variant[SCREENED].prior = SLM_PRIOR_FEATURES;
    variant[ADDITIVE].prior = SLM_PRIOR_WEIGHTS;
    double kept = 0;
    for (size_t f = 0; f < dataset->data.features; f++)
        kept += c->trees->screened[0][f] / (double)dataset->data.features;
    variant[SCREENED].decay = fmax(network.decay * kept, fmin(network.decay, 1)) / 2;
    variant[ADDITIVE].decay = network.decay / 2;
    variant[SPARSE_LINEAR] = c->linear->settings;
    variant[SPARSE_LINEAR].start = NULL;
    variant[SPARSE_LINEAR].length = 1;
    variant[SPARSE_LINEAR].prior = SLM_PRIOR_FEATURES;
    /* Where trees are far ahead, only a network on their features may catch up. */
    size_t count =
        !is_close(c, c->network, WORTH.trying_variants) && c->network->loss < c->member[0].loss / 2
            ? 1
            : VARIANTS - (c->linear->loss > WORTH.tuning * c->network->loss);
    slm_member *first = newest(c) + 1;
    SLM_TRY(add_members(c, variant, count, ctx));
    for (size_t v = 0; v < count; v++) {
        slm_member *best = first + v;
        SLM_TRY(best->settings.gamma > 0 ? tune_kernel(c, best, ctx)
                : is_close(c, best, v == SPARSE_LINEAR ? WORTH.sparse_walk : WORTH.variant_walk)
                    ? walk_decay(c, best, v == SPARSE_LINEAR ? SPARSE_STEPS : SHORT_STEPS, ctx)
                    : SLIMELM_OK);
    }

    if (variant[KERNEL].gamma >
        0) { /* kernel ridge cannot move or widen its centres, so a few that can are tried too */
        slm_settings clusters = {.kind = SLM_NODE_GAUSSIAN,
                                 .nodes = dataset->scores + 1,
                                 .decay = gaussian_decay,
                                 .length = 1};
        SLM_TRY(add_members(c, &clusters, 1, ctx));
    }
    return SLIMELM_OK;
}

slimelm_status slm_committee_finish(slm_committee *c, slm_ctx *ctx)
{
    if (!c->network)
        return slm_committee_blend(c, ctx);
    const slm_dataset *dataset = c->dataset;
    SLM_TRY(walk_decay(c, c->network, NETWORK_STEPS, ctx));
    SLM_TRY(
        add_members(c, &(slm_settings){.start = c->member, .depth = FIRST_TREES.depth}, 1, ctx));
    c->trees = newest(c);
    SLM_TRY(boost(c, c->trees, ctx));
    SLM_TRY(slm_member_screen(dataset, c->trees, &c->memory, ctx));
    SLM_TRY(add_variants(c, ctx));
    SLM_TRY(persist(c, ctx));
    SLM_TRY(converge(c, ctx));
    slm_member *best = best_network(c);
    slm_settings corrections = {
        .start = best, .screen = best->settings.screen, .depth = CORRECTIONS.depth};
    SLM_TRY(add_members(c, &corrections, 1, ctx));
    SLM_TRY(boost(c, newest(c), ctx));
    if (!(newest(c)->loss < PROGRESS * best->loss)) /* they would only add noise */
        drop_newest(c);
    SLM_TRY(slm_committee_blend(c, ctx));
    c->exacting = best->settings.rounds > 0;
    if (c->exacting)
        c->network = best;
    return SLIMELM_OK;
}

void slm_committee_free(slm_committee *committee)
{
    for (size_t m = 0; m < committee->count; m++)
        slm_member_free(&committee->member[m]);
    slm_arena_free(&committee->memory);
    *committee = (slm_committee){0};
}
