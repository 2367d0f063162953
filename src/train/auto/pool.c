/* The candidates that a student grows from. */
#include "train/auto/pool.h"

/* A tanh step at one of the trees' splits, more often an early one. Its slope is anywhere from
 * gentle to about as sharp as the feature's bins. */
static bool draw_step(const slm_forest *forest, slm_random *random, slm_net *pool, size_t place)
{
    const slm_tree *tree = &forest->tree[slm_random_below(random, forest->count)];
    size_t reach = 1 + slm_random_below(random, tree->branches);
    slm_branch branch = tree->branch[slm_random_below(random, reach)];
    if (!branch.next)
        return false;
    double sharpest = fmax((double)forest->edges[branch.feature], 4);
    float *p = pool->p + slm_node_at(pool, place);
    pool->kind[place] = SLM_NODE_TANH;
    p[1 + branch.feature] = (float)(2 * pow(sharpest / 2, slm_random_uniform(random, 0, 1)));
    p[0] = -branch.threshold * p[1 + branch.feature];
    return true;
}

/* Takes up to `count` nodes from the members, by their shares. Returns how many. */
static size_t borrow(const slm_committee *c, slm_node_kind kind, size_t count, slm_random *random,
                     slm_net *pool)
{
    size_t filled = 0;
    for (size_t tries = 0; filled < count && tries < 50 * count; tries++) {
        const slm_member *m = &c->member[slm_random_below(random, c->count)];
        size_t fold = slm_random_below(random, c->dataset->folds);
        const slm_net *net = &m->net[fold];
        if (slm_random_uniform(random, 0, 0.5) > m->share + 0.02)
            continue;
        if (m->settings.trees && kind == SLM_NODE_TANH)
            filled += draw_step(&c->forest[fold], random, pool, filled);
        else if (net->nodes && m->settings.kind == kind)
            slm_net_copy_node(net, slm_random_below(random, net->nodes), pool, filled++);
    }
    return filled;
}

slimelm_status slm_make_pool(const slm_committee *committee, slm_node_kind kind, size_t size,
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
