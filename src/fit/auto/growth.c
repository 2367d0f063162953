/* Each step adds softclips, rules or Gaussians: whichever did most for the cost when it was last
 * tried. Gains shrink as a network grows, so this is nearly the choice that trying all three would
 * make. The constants are tuned. */
#include "fit/auto/growth.h"

#include "fit/solve/network/grow.h"
#include "model/like.h"

/* The most, without --keep or more effort. A large table may have a rule for every few rows. */
enum { USUAL_NODES = 360, USUAL_RULES = 400, ROWS_A_RULE = 25, MOST_RULES = 800 };
enum { RULE_BLOCKS = 48, LEAST_NEW_RULES = 6, FIRST_RULES_PART = 6 };

/* The search for a pruning that fits a budget, which ends once this share of it is used. */
enum { BUDGET_TRIES = 7, MOST_SQUEEZES = 8, FIRST_STRENGTH = 8, STRENGTH_STRIDE = 4 };
#define FULL_USE 0.96

/* A candidate's size is expected to be the last one's times the first, plus the second. */
#define STEP_GROWTH 1.4
enum { BASE_SIZE = 50 };

/* Lengths of training. */
#define CLASSIFIER_NODES_LENGTH 0.7
#define RULES_LENGTH 0.4
#define LOGIC_LENGTH 3
#define PRUNED_LENGTH 0.25

/* Pruning is offered this many times what size is worth, as training wins some of the loss back. */
#define PRUNING_STRENGTH 1.5

/* A family that a growth does not start with waits until the others gain less than this. */
#define LATER 0.004

/* A family is dropped once a step gains less than this share of the loss is worth. */
#define SLIGHT 0.002

/* A steep fall in cost for one step, and a wide gap to the committee. */
#define STEEP 0.03
#define FAR_BEHIND 0.3

/* Some problems, such as parity, yield nothing until there are enough nodes for all of them. So a
 * growth that is far behind goes on doubling up to this many, whatever it gains. */
enum { PATIENT_NODES = 32 };

/* The fewest nodes whose gain says what more of them would give. */
enum { TELLING_NODES = 4 };

/* Takes up to `count` nodes from the members, more from those with larger shares. Returns how many.
 */
static size_t borrow(const slm_committee *c, slm_node_kind kind, size_t count, slm_random *random,
                     slm_net *pool)
{
    const double sure_share = 0.5, least_share = 0.02;
    size_t filled = 0, tries_a_node = 50;
    for (size_t tries = 0; filled < count && tries < tries_a_node * count; tries++) {
        const slm_member *m = &c->member[slm_random_below(random, c->count)];
        size_t fold = slm_random_below(random, m->share > 0 ? m->folds : c->dataset->pilots);
        const slm_net *net = &m->net[fold];
        if (slm_random_uniform(random, 0, sure_share) > m->share + least_share)
            continue;
        if (net->nodes && net->kind[0] == kind)
            slm_net_copy_node(net, slm_random_below(random, net->nodes), pool, filled++);
    }
    return filled;
}

/* Nodes to grow from: most from the committee, unless --refine is off, and the rest drawn. */
static slimelm_status make_pool(const slm_committee *committee, slm_node_kind kind, size_t size,
                                slm_random *random, slm_net *pool, slm_ctx *ctx)
{
    const slm_dataset *dataset = committee->dataset;
    const slm_data *sample = &dataset->fold[0].sample;
    SLM_TRY(slm_net_create(size, sample->features, slm_scores_for(sample), false, pool, ctx));
    size_t first =
        dataset->options->refine ? borrow(committee, kind, size * 3 / 4, random, pool) : 0;
    size_t middle = (first + size) / 2;
    SLM_TRY(slm_dataset_draw(dataset, sample, kind, 1, random, pool, first, middle - first, ctx));
    return slm_dataset_draw(dataset, sample, kind, 2, random, pool, middle, size - middle, ctx);
}

static slimelm_status add_nodes(const slm_teacher *t, slm_growth *g, slm_node_kind kind,
                                size_t more, slm_ctx *ctx)
{
    const slm_batch *rows = &t->transfer.train;
    enum {
        BLOCKS = 8,
        NODES_A_BLOCK = 16,
        SAMPLING = 16,
        MOST_SAMPLED = 32,
        POOL = 64,
        CHOICES = 3
    };
    size_t blocks =
        BLOCKS + g->net.nodes / NODES_A_BLOCK + slm_min(rows->blocks / SAMPLING, MOST_SAMPLED);
    SLM_SCOPED(slm_net, pool, slm_net_free);
    SLM_TRY(make_pool(t->committee, kind, POOL + CHOICES * more, &g->random, &pool, ctx));
    SLM_TRY(slm_net_narrow(&pool, t->relevant, ctx));
    SLM_TRY(slm_net_grow(&g->net, &pool, more, rows, blocks, ctx));
    return slm_student_train(
        t, &g->net, slm_dataset_regresses(t->committee->dataset) ? 1 : CLASSIFIER_NODES_LENGTH,
        ctx);
}

/* A rule that would be the first to read a feature must earn half of that feature's size too. */
static slimelm_status add_rules(const slm_teacher *t, slm_growth *g, size_t more, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    float *merit;
    SLM_NEW(ctx, &memory, merit, g->net.features);
    for (size_t f = 0; f < g->net.features; f++) {
        double extra = g->last.keep[f] ? 0 : t->sizes.byte * t->sizes.feature[f] / 2;
        merit[f] = t->cuttable[f] ? (float)(t->sizes.rule / (t->sizes.rule + extra)) : 0;
    }
    /* More rules have smaller regions, so need more rows. */
    slm_batch rows = slm_batch_view(&t->transfer.train, 0, RULE_BLOCKS + (g->net.rules + more) / 2);
    SLM_TRY(slm_net_add_rules(&g->net, more, &rows, &t->bins, merit, ctx));
    return slm_student_train(t, &g->net, RULES_LENGTH, ctx);
}

/* How many to add: half as many again, or as many again while the cost falls steeply; and more if
 * the family is a small part of the model. */
static size_t step_size(const slm_teacher *t, const slm_growth *g, slm_family next)
{
    const slm_dataset *dataset = t->committee->dataset;
    const double least_part = 0.25,
                 stretch = 1.4; /* by which a step may grow to take all the room */
    bool rules = next == SLM_RULES;
    double share = g->promise[next] > STEEP || g->stalled ? 1 : 0.5;
    double own = (double)(rules ? g->net.rules : g->net.nodes);
    double part = (double)g->net.rules * t->sizes.rule / g->last.size;
    double more = share * own / sqrt(fmax(rules ? part : 1 - part, least_part));
    more = fmax(more, !rules ? 1 + (own > 1)
                             : fmax(LEAST_NEW_RULES,
                                    own > 0 ? 0 : g->last.size / t->sizes.rule / FIRST_RULES_PART));
    double most =
        rules ? fmin(fmax(dataset->evidence / ROWS_A_RULE, USUAL_RULES), MOST_RULES) : USUAL_NODES;
    double room = dataset->problem->keep != SLM_ANY_SIZE
                      ? (double)dataset->problem->keep - (double)(slm_head_width(&g->net) - 1)
                      : sqrt(dataset->effort) * most - own;
    return (size_t)fmax(stretch * more > room ? room : round(more), 0);
}

/* One that fits is better than one that does not, unless it is a constant. */
static bool is_nearer(const slm_candidate *c, const slm_candidate *other)
{
    return c->use > 0 &&
           (c->use <= 1 ? other->use > 1 || c->cost < other->cost : c->use < other->use);
}

/* Bisects for the least strength at which `last` is pruned to within the budget. The growth goes on
 * unpruned, for a larger network has better parts to choose from. */
static slimelm_status squeeze(const slm_teacher *t, slm_growth *g, slm_ctx *ctx)
{
    SLM_SCOPED(slm_candidate, large, slm_candidate_free);
    SLM_TRY(slm_candidate_copy(t, &g->last, &large, ctx));
    double low = 0, high = 0, next = g->squeezes++ ? g->strength : FIRST_STRENGTH;
    for (size_t tries = 0; tries < BUDGET_TRIES; tries++) {
        SLM_SCOPED(slm_candidate, c, slm_candidate_free);
        SLM_TRY(slm_candidate_create(t, &large.net, large.keep,
                                     (slm_pruning){large.size, next, RULES_LENGTH, 0, NULL}, &c,
                                     ctx));
        *(c.use > 1 ? &low : &high) = next;
        if (is_nearer(&c, &g->last)) {
            SLM_TRY(slm_candidate_copy(t, &c, &g->last, ctx));
            g->strength = next;
        }
        if (c.use <= 1 && c.use > FULL_USE)
            break;
        next = low > 0 && high > 0 ? sqrt(low * high)
               : low > 0           ? STRENGTH_STRIDE * low
                                   : high / STRENGTH_STRIDE;
    }
    return SLIMELM_OK;
}

static slimelm_status prune(const slm_teacher *t, slm_growth *g, double size, slm_ctx *ctx)
{
    size_t rounds = t->committee->exacting ? 2 : 0;
    SLM_TRY(slm_candidate_create_safely(
        t, &g->net, NULL, (slm_pruning){size, PRUNING_STRENGTH, PRUNED_LENGTH, rounds, NULL},
        &g->last, ctx));
    return g->last.use > 1 ? squeeze(t, g, ctx) : SLIMELM_OK;
}

/* Firmware for an earlier image may lack a family's operation, and no Gaussian is monotone. */
static bool is_allowed(const slm_teacher *t, slm_family family)
{
    static const char *const ops[SLM_FAMILIES] = {[SLM_SOFTCLIPS] = "softclip_nodes_q",
                                                  [SLM_RULES] = "rule_nodes_q",
                                                  [SLM_GAUSSIANS] = "gaussian_nodes_q"};
    return !(t->direction && family == SLM_GAUSSIANS) &&
           slm_may_call(t->committee->dataset->problem->like, ops[family]);
}

/* The rules of the committee's best logic, found again on all the real rows. */
static slimelm_status find_logic(const slm_teacher *t, slm_net *out, slm_ctx *ctx)
{
    const slm_data *data = &t->committee->dataset->data;
    SLM_SCOPED(slm_batch, wide, slm_batch_free);
    SLM_SCOPED(slm_batch, real, slm_batch_free);
    SLM_TRY(slm_batch_from_data(data, NULL, data->rows, &wide, ctx));
    SLM_TRY(slm_batch_narrow(&wide, t->relevant, &real, ctx));
    return slm_net_of_logic(t->committee->logic->settings.logic, &real, t->bins.edges, out, ctx);
}

static slimelm_status first_network(const slm_teacher *t, slm_start start, slm_net *out,
                                    slm_ctx *ctx)
{
    const slm_batch *rows = &t->transfer.train;
    if (start == SLM_EXACT) {
        SLM_TRY(slm_net_copy(&t->committee->network->net[0], 0, 0, out, ctx));
        return slm_net_narrow(out, t->relevant, ctx);
    }
    SLM_TRY(start == SLM_LOGICAL
                ? find_logic(t, out, ctx)
                : slm_net_create(0, rows->features, rows->scores, start == SLM_LINEAR, out, ctx));
    return slm_student_train(t, out, start == SLM_LOGICAL ? LOGIC_LENGTH : 1, ctx);
}

slimelm_status slm_growth_start(const slm_teacher *t, slm_start start, slm_growth *g, slm_ctx *ctx)
{
    static const double promises[SLM_STARTS][SLM_FAMILIES] = {
        [SLM_SMOOTH] = {INFINITY, LATER, -INFINITY},
        [SLM_STEPPED] = {INFINITY, INFINITY, -INFINITY},
        [SLM_CLUSTERED] = {LATER, LATER, INFINITY},
        [SLM_LINEAR] = {-INFINITY, INFINITY, -INFINITY},
        [SLM_LOGICAL] = {LATER, LATER, -INFINITY},
        [SLM_EXACT] = {-INFINITY, -INFINITY, -INFINITY}};
    const slm_dataset *dataset = t->committee->dataset;
    *g = (slm_growth){.growing = true,
                      .start = start,
                      .random = slm_random_start(dataset->options->seed, "auto student", start)};
    for (slm_family f = 0; f < SLM_FAMILIES; f++)
        g->promise[f] = is_allowed(t, f) ? promises[start][f] : -INFINITY;
    if (!t->cuttable)
        g->promise[SLM_RULES] = -INFINITY;
    SLM_TRY(first_network(t, start, &g->net, ctx));
    double size =
        BASE_SIZE + 2 * (double)slm_net_length(&g->net) + t->sizes.rule * (double)g->net.rules;
    SLM_TRY(prune(t, g, size, ctx));
    g->least = g->last.cost;
    g->growing = g->last.use <= 1;
    return SLIMELM_OK;
}

static slm_family most_promising(const slm_growth *g)
{
    slm_family best = 0;
    for (slm_family f = best; f < SLM_FAMILIES; f++)
        best = g->promise[f] > g->promise[best] ? f : best;
    return best;
}

bool slm_is_far_behind(const slm_teacher *t, const slm_growth *g, double cost)
{
    const slm_dataset *dataset = t->committee->dataset;
    double loss = slm_reported_loss(dataset, t->transfer.loss);
    return cost > slm_model_cost(dataset, loss, g->last.size, g->last.trial.numbers) + FAR_BEHIND;
}

/* By how much the last candidate's loss is above the committee's. */
static double gap_of(const slm_teacher *t, const slm_growth *g)
{
    return g->last.trial.loss - slm_reported_loss(t->committee->dataset, t->transfer.loss);
}

/* The least fall in cost for which a family is tried again. */
static double least_gain(const slm_teacher *t, const slm_candidate *c)
{
    const slm_dataset *dataset = t->committee->dataset;
    double loss = c->trial.loss, rise = SLIGHT * (loss + SLM_LOSS_FLOOR);
    return c->size < SLM_SMALL_SIZE
               ? -INFINITY
               : slm_model_cost(dataset, loss + rise, 1, 0) - slm_model_cost(dataset, loss, 1, 0);
}

/* Sets the promises after a step of one family. `undone` is whether pruning took most of it back,
 * and `left` is the share of the gap to the committee that it left. */
static void revise_promises(const slm_teacher *t, slm_growth *g, slm_family last, bool undone,
                            double left)
{
    double least = least_gain(t, &g->last);
    bool failed = !(g->gain > SLM_COST_NOISE);
    /* What another family could gain shrinks with the gap. A few nodes are no guide to more. */
    for (slm_family f = 0; f < SLM_FAMILIES && left > 0; f++)
        if (g->known[f] && g->promise[f] > 0) {
            g->promise[f] *= fmin(left, 1);
            g->promise[f] = g->promise[f] < least ? -INFINITY : g->promise[f];
        }
    if (!(g->gain < least) && !(failed && g->failed[last]) && !(undone && g->gain < LATER))
        g->promise[last] = g->gain;
    g->known[last] = last == SLM_RULES || g->net.nodes >= TELLING_NODES;
    g->failed[last] = failed;
    g->failures = failed ? g->failures + 1 : 0;
    g->stalled =
        g->gain < STEEP && g->net.nodes < PATIENT_NODES && slm_is_far_behind(t, g, g->least);
    if (!g->stalled)
        return;
    g->failed[last] = false;
    g->failures = 0;
    g->promise[last] = fmin(g->promise[last], 0);
    if (is_allowed(t, SLM_SOFTCLIPS)) /* a smooth growth leaves rules to its rivals meanwhile */
        g->promise[SLM_SOFTCLIPS] =
            fmax(g->promise[SLM_SOFTCLIPS], g->start == SLM_SMOOTH ? 2 * LATER : LATER / 2);
}

slimelm_status slm_growth_step(const slm_teacher *t, slm_growth *g, slm_ctx *ctx)
{
    slm_family next = most_promising(g);
    size_t more = g->promise[next] > -INFINITY ? step_size(t, g, next) : 0;
    size_t units = slm_net_units(&g->net), survivors = slm_net_units(&g->last.net);
    double gap = gap_of(t, g);
    if (more)
        SLM_TRY(next == SLM_RULES
                    ? add_rules(t, g, more, ctx)
                    : add_nodes(t, g, next == SLM_GAUSSIANS ? SLM_NODE_GAUSSIAN : SLM_NODE_SOFTCLIP,
                                more, ctx));
    g->promise[next] = -INFINITY;
    if (slm_net_units(&g->net) > units) {
        SLM_TRY(prune(t, g, STEP_GROWTH * g->last.size + BASE_SIZE, ctx));
        g->gain = g->least - g->last.cost;
        g->least = fmin(g->least, g->last.cost);
        g->steps++;
        revise_promises(t, g, next, more >= 4 && slm_net_units(&g->last.net) < survivors + more / 3,
                        gap > 0 ? gap_of(t, g) / gap : 1);
    }
    g->growing = g->promise[most_promising(g)] > (g->failures < 2 ? -INFINITY : LATER / 2) &&
                 g->last.use <= 1 && g->squeezes < MOST_SQUEEZES;
    return SLIMELM_OK;
}

void slm_growth_free(slm_growth *growth)
{
    slm_net_free(&growth->net);
    slm_candidate_free(&growth->last);
    growth->growing = false;
}
