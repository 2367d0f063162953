/* The families are a constant, linear models, networks, boosted trees, and either kernel ridge or
 * a network of Gaussians. A family walks its weight decay up or down for as long as the out-of-fold
 * loss falls, and keeps its best member. Tables of few values also get rules for exact logic. The
 * constants are tuned. */
#include "fit/auto/cost.h"
#include "fit/auto/roster.h"
#include "model/like.h"

/* A step must leave at most this share of the loss for a walk or Levenberg-Marquardt to go on. */
#define PROGRESS 0.996
#define CONVERGING_PROGRESS 0.95

/* The length of training that starts from a neighbour on the walk. */
#define WARM_LENGTH 0.5
#define FRESH_LENGTH 0.8 /* and of one that starts afresh */

/* A walk multiplies or divides by a stride, for at most so many steps. */
#define NETWORK_STRIDE 3.5
#define LINEAR_STRIDE 5
#define NARROWER_KERNEL 2.5
#define WIDER_KERNEL 0.4
#define GAUSSIAN_DECAY 0.3 /* beside the decay that suits softclips */
enum { LINEAR_STEPS = 9, NETWORK_STEPS = 7, SPARSE_STEPS = 4, KERNEL_STEPS = 3, SHORT_STEPS = 2 };

/* The most loss, over the best member's, at which it is worth doing each thing for a member. */
static const struct {
    double logic_walk, trying_variants, kernel_decay, tuning, blending, converging, sparse_walk,
        variant_walk;
} WORTH = {10, 3, 1.6, 1.3, 1.2, 1.1, 1.08, 1.02};

/* Trees that start from a constant also choose features, so get more patience than those that
 * correct a network. Boosting goes on while a round leaves under `progress` of the loss, and
 * `rounds` more like it would come `within` the best loss. */
typedef struct {
    size_t depth;
    double progress, rounds, within;
} boosting;
static const boosting FIRST_TREES = {6, 0.99, 5, 1.3}, CORRECTIONS = {4, 0.99, 4, 1.15},
                      FIRST_REGRESSION_TREES = {7, 0.994, 5, 1.3},
                      REGRESSION_CORRECTIONS = {4, 0.994, 4, 1.15};
enum { LEAST_TREES = 20, MOST_TREES = 600, MOST_RETRAININGS = 4 };

static double least_loss(const slm_committee *c)
{
    double least = INFINITY;
    for (size_t m = 0; m < c->count; m++)
        least = fmin(least, c->member[m].loss);
    return least;
}

/* Adds trees that correct `base`, until the loss stops falling or cannot come near the best. */
static slimelm_status add_trees(slm_committee *c, const slm_member *base, slm_ctx *ctx)
{
    const slm_dataset *dataset = c->dataset;
    bool first = base == c->member;
    boosting how = slm_dataset_regresses(dataset)
                       ? (first ? FIRST_REGRESSION_TREES : REGRESSION_CORRECTIONS)
                       : (first ? FIRST_TREES : CORRECTIONS);
    slm_settings settings = {
        .trees = LEAST_TREES, .depth = how.depth, .base = base, .screen = base->settings.screen};
    SLM_TRY(slm_add_members(c, &settings, 1, NULL, ctx));
    slm_member *trees = slm_newest(c);
    size_t folds = first ? dataset->folds : dataset->pilots;
    double floor = slm_row_loss(dataset, SLM_LOSS_FLOOR) *
                   (first ? dataset->held_weight : dataset->pilot_weight);
    for (double before = slm_member_loss(c, base, folds);;) {
        double loss = slm_member_loss(c, trees, folds), hope = 1 - how.rounds * (before / loss - 1);
        if ((double)trees->settings.trees >= MOST_TREES * sqrt(dataset->effort) ||
            !(loss + floor < how.progress * (before + floor)) ||
            !(hope * trees->loss < how.within * least_loss(c)))
            return SLIMELM_OK;
        before = loss;
        trees->settings.trees += slm_max(trees->settings.trees / 3, LEAST_TREES / 2);
        SLM_TRY(slm_train_members(c, trees, 1, NULL, ctx));
    }
}

/* A network whose decay was too strong for a small difference between inputs ends as a linear
 * model, and no further training bends it. */
static bool is_stuck_at_linear(const slm_committee *c, const slm_member *member)
{
    const double alike = 0.9;
    return member == c->network && slm_dataset_regresses(c->dataset) &&
           member->loss > alike * c->linear->loss;
}

/* Trains a neighbour of `member`, and keeps the better of the two in its place. `ratio` gets the
 * neighbour's loss over the member's.
 *
 * Classifiers that start afresh make different mistakes, so the first network's neighbours do so,
 * and stay for the blend if they come close. So do a stuck regression's with less decay, which is
 * then no more than suits the linear model. Others gain more from going on where the member
 * stopped. */
static slimelm_status challenge(slm_committee *c, slm_member *member, slm_settings settings,
                                double length, double *ratio, slm_ctx *ctx)
{
    bool escapes = is_stuck_at_linear(c, member) && !settings.rounds &&
                   settings.decay < member->settings.decay;
    bool afresh = escapes || (member == c->network && !slm_dataset_regresses(c->dataset));
    if (escapes)
        settings.decay = fmin(settings.decay, c->linear->settings.decay);
    settings.before = NULL;
    if (!afresh)
        SLM_COPY(ctx, &c->memory, settings.before, &member->settings, 1);
    settings.length = afresh ? FRESH_LENGTH : length;
    SLM_TRY(slm_add_members(c, &settings, 1, member, ctx));
    *ratio = slm_newest(c)->loss / member->loss;
    /* A network's further training is repeated on every other fold, so must be worth its time. */
    double needed = afresh || settings.gamma > 0 || !settings.nodes ? 1
                    : settings.rounds                               ? CONVERGING_PROGRESS
                                                                    : PROGRESS;
    if (*ratio < needed) {
        slm_member loser = *member;
        *member = *slm_newest(c);
        *slm_newest(c) = loser;
    }
    if (!afresh || slm_newest(c)->loss > WORTH.blending * member->loss)
        slm_drop_newest(c);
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

/* It grows as the root of the rows. A regression's stops sooner, as add_variants() asks for a
 * `factor` above 1 where that is likely to pay. */
static size_t network_width(const slm_batch *batch, double factor)
{
    enum { LEAST = 8, USUAL_LEAST = 12, MOST = 320, MOST_WEIGHTS = 5000 };
    static const struct {
        double rise, most; /* for one score */
    } regressor = {0.55, 40}, classifier = {0.4, 56};
    bool regresses = batch->loss == SLM_LOSS_SQUARED;
    double width = sqrt((double)batch->scores) *
                   fmin((regresses ? regressor : classifier).rise * sqrt((double)batch->rows),
                        (regresses ? regressor : classifier).most);
    double most = fmin(MOST, MOST_WEIGHTS / (double)(batch->features + 1));
    return (size_t)fmax(fmin(factor * fmax(width, USUAL_LEAST), most), LEAST);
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
    slm_settings linear = {.direct = true, .decay = 1, .length = 1};
    SLM_TRY(slm_add_members(c, &(slm_settings){.decay = 1, .length = 1}, 1, NULL, ctx));
    if (searching)
        linear.decay = like ? like->linear->settings.decay : 1 + linear_rise * crowding;
    SLM_TRY(slm_add_members(c, &linear, 1, NULL, ctx));
    c->linear = slm_newest(c);
    SLM_TRY(walk_decay(c, c->linear, !searching ? 0 : like ? SHORT_STEPS : LINEAR_STEPS, ctx));
    *loss = c->linear->loss;
    if (!searching)
        return SLIMELM_OK;
    slm_settings network = {
        .kind = SLM_NODE_SOFTCLIP, .decay = network_base + network_rise * crowding, .length = 1};
    network.nodes = network_width(&dataset->fold[0].train, 1);
    if (slm_dataset_regresses(dataset)) /* the decay that suits a fit follows its noise */
        network.decay = fmin(
            fmax(noise_factor * fmin(network.decay, most_before_noise) * *loss / c->member[0].loss,
                 least),
            most);
    SLM_TRY(slm_add_members(c, like ? &like->network->settings : &network, 1, NULL, ctx));
    c->network = slm_newest(c);
    *loss = fmin(*loss, c->network->loss);
    return SLIMELM_OK;
}

static slm_member *best_network(slm_committee *c)
{
    slm_member *best = c->network;
    for (slm_member *m = c->member; m < c->member + c->count; m++)
        if (!m->settings.trees && !m->settings.logic && !(m->settings.gamma > 0) &&
            m->loss < best->loss)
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
        SLM_TRY(slm_add_members(c, &settings, 1, NULL, ctx));
        best = slm_newest(c);
        settings.decay /= STRIDE;
    } else { /* a few rounds show whether convergence is the limit */
        slm_settings brief = settings;
        double gain;
        brief.rounds = (settings.rounds + 2) / 3;
        SLM_TRY(challenge(c, best, brief, 1, &gain, ctx));
        if (!(gain < CONVERGING_PROGRESS))
            return SLIMELM_OK;
        settings.decay /= STRIDE;
    }
    double ratio = 0, exact = 1e-4 / 4 * c->member[0].loss; /* an error of 0.5% of the spread */
    for (size_t step = 0; step < MOST_RETRAININGS && ratio < pays && best->loss > exact &&
                          is_close(c, best, WORTH.tuning);
         step++, settings.decay /= STRIDE)
        SLM_TRY(challenge(c, best, settings, 1, &ratio, ctx));
    return SLIMELM_OK;
}

/* Kernel ridge, if the rows are few enough. It cannot move or widen its centres, so a few Gaussians
 * that can are tried too. */
static slimelm_status add_kernels(slm_committee *c, slm_ctx *ctx)
{
    const double sharpness = 1.5, least_noise = 0.01;
    const slm_dataset *dataset = c->dataset;
    slm_settings kernels[] = {
        {.kind = SLM_NODE_GAUSSIAN,
         .nodes = dataset->scores + 1,
         .decay = GAUSSIAN_DECAY,
         .length = 1},
        {.kind = SLM_NODE_GAUSSIAN,
         .nodes = c->network->settings.nodes,
         .gamma = sharpness / slm_mean_distance(&dataset->fold[dataset->folds - 1].sample),
         .decay = fmin(fmax(least_loss(c) / c->member[0].loss, least_noise), 1) / 2}};
    SLM_TRY(slm_add_members(c, kernels, SLM_LENGTH(kernels), NULL, ctx));
    return tune_kernel(c, slm_newest(c), ctx);
}

/* Relatives of the network, trained side by side: on the features that the trees favour, with few
 * weights in each node, and of Gaussians, which earn a share only among classes; and a sparse
 * linear model. */
static slimelm_status add_variants(slm_committee *c, bool gaussians, slm_ctx *ctx)
{
    enum { VARIANTS = 4 };
    size_t d = c->dataset->data.features, count = 0;
    slm_settings network = c->network->settings, variant[VARIANTS];
    network.before = NULL;
    network.length = 1;
    const double wider = 1.6; /* for a regression that is smooth enough to beat the trees */
    if (slm_dataset_regresses(c->dataset) && c->network->loss < c->trees->loss)
        network.nodes = network_width(&c->dataset->fold[0].train, wider);
    double kept = 0;
    for (size_t f = 0; f < d; f++)
        kept += c->trees->screened[f] / (double)d;
    variant[count] = network;
    variant[count].screen = c->trees;
    variant[count].prior = SLM_PRIOR_FEATURES;
    variant[count++].decay = fmax(network.decay * kept, fmin(network.decay, 1)) / 2;
    /* Where trees are far ahead, only a network on their features may catch up. */
    if (is_close(c, c->network, WORTH.trying_variants) ||
        c->network->loss > c->member[0].loss / 2) {
        variant[count] = network;
        variant[count].prior = SLM_PRIOR_WEIGHTS;
        variant[count++].decay /= 2;
        if (gaussians) {
            variant[count] = network;
            variant[count].kind = SLM_NODE_GAUSSIAN;
            variant[count++].decay *= GAUSSIAN_DECAY;
        }
        if (c->linear->loss <= WORTH.tuning * c->network->loss)
            variant[count++] = (slm_settings){.direct = true,
                                              .prior = SLM_PRIOR_FEATURES,
                                              .decay = c->linear->settings.decay,
                                              .length = 1};
    }
    slm_member *first = slm_newest(c) + 1;
    SLM_TRY(slm_add_members(c, variant, count, NULL, ctx));
    for (slm_member *m = first; m < first + count; m++)
        if (is_close(c, m, m->settings.nodes ? WORTH.variant_walk : WORTH.sparse_walk))
            SLM_TRY(walk_decay(c, m, m->settings.nodes ? SHORT_STEPS : SPARSE_STEPS, ctx));
    return SLIMELM_OK;
}

/* Rules for exact logic, if the trees gained most from features of few values. */
static slimelm_status add_logic(slm_committee *c, slm_ctx *ctx)
{
    const double least_share = 0.7, cover_decay = 0.03, pairs_decay = 0.3;
    const slm_dataset *dataset = c->dataset;
    const float *gain = c->trees->forest[0].gain;
    double all = 0, discrete = 0;
    for (size_t f = 0; f < dataset->data.features; f++) {
        all += gain[f];
        discrete += dataset->edges.distinct[f] <= SLM_LOGIC_VALUES ? gain[f] : 0;
    }
    if (!dataset->data.classes || !(discrete > least_share * all) ||
        !slm_may_call(dataset->problem->like, "rule_nodes_q"))
        return SLIMELM_OK;
    slm_settings logic[] = {
        {.logic = SLM_COVER, .decay = cover_decay, .length = 1},
        {.logic = SLM_PAIRS, .prior = SLM_PRIOR_WEIGHTS, .decay = pairs_decay, .length = 1}};
    SLM_TRY(slm_add_members(c, logic, SLM_LENGTH(logic), NULL, ctx));
    for (slm_member *m = slm_newest(c) - 1; m <= slm_newest(c); m++) {
        if (m->net[0].rules && is_close(c, m, WORTH.logic_walk))
            SLM_TRY(walk_decay(c, m, SPARSE_STEPS, ctx));
        if (m->net[0].rules && (!c->logic || m->loss < c->logic->loss))
            c->logic = m;
    }
    return SLIMELM_OK;
}

slimelm_status slm_committee_finish(slm_committee *c, slm_ctx *ctx)
{
    if (!c->network)
        return slm_complete_members(c, ctx);
    const slm_dataset_fold *last = &c->dataset->fold[c->dataset->folds - 1];
    bool few_rows = last->sample.rows == last->train.rows;
    SLM_TRY(walk_decay(c, c->network, NETWORK_STEPS, ctx));
    if (few_rows)
        SLM_TRY(add_kernels(c, ctx));
    SLM_TRY(add_trees(c, c->member, ctx));
    c->trees = slm_newest(c);
    SLM_TRY(add_logic(c, ctx));
    SLM_TRY(add_variants(c, !few_rows && !slm_dataset_regresses(c->dataset), ctx));
    SLM_TRY(persist(c, ctx));
    SLM_TRY(converge(c, ctx));
    slm_member *best = best_network(c);
    SLM_TRY(add_trees(c, best, ctx));
    if (!(slm_newest(c)->loss < PROGRESS * best->loss)) /* they would only add noise */
        slm_drop_newest(c);
    SLM_TRY(slm_complete_members(c, ctx));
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
