#include "fit/auto/pool.h"

/* Takes up to `count` nodes from the members, each with a chance of twice its share, and
 * at least 4%. Returns how many. */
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
        if (net->nodes && net->kind[0] == kind)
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
