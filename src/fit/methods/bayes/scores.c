#include "fit/methods/bayes/scores.h"

#include "base/sort.h"

#include <string.h>

slimelm_status slm_scores_create(slm_head_kind head, size_t outputs, size_t pool_nodes,
                                 slm_scores *out, slm_ctx *ctx)
{
    *out = (slm_scores){.head = head, .pool_nodes = pool_nodes};
    size_t count = head == SLM_HEAD_PAIRWISE ? outputs * (outputs - 1) / 2 : outputs;
    SLM_NEW(ctx, &out->memory, out->each, count);
    out->count = count;
    return SLIMELM_OK;
}

void slm_scores_free(slm_scores *scores)
{
    for (size_t i = 0; i < scores->count; i++)
        slm_arena_free(&scores->each[i].memory);
    slm_arena_free(&scores->memory);
    *scores = (slm_scores){0};
}

slimelm_status slm_score_resize(slm_score *score, size_t count, slm_ctx *ctx)
{
    slm_arena_free(&score->memory);
    *score = (slm_score){0};
    SLM_NEW(ctx, &score->memory, score->node, count);
    SLM_NEW(ctx, &score->memory, score->weight, 2 * count);
    score->worth = score->weight + count;
    score->count = count;
    return SLIMELM_OK;
}

slimelm_status slm_score_take(slm_score *score, const slm_posterior *p, size_t first, size_t stride,
                              const size_t *node, slm_ctx *ctx)
{
    SLM_TRY(slm_score_resize(score, p->size / stride, ctx));
    score->fitted = true;
    for (size_t i = 0, k = first; i < score->count; i++, k += stride) {
        /* A softmax's weights can all shift together, which only the prior limits. */
        double shift = stride > 1 ? 1 / (p->alpha[k] * (double)stride) : 0;
        score->node[i] = node ? node[p->index[k]] : p->index[k];
        score->weight[i] = p->mean[k];
        score->worth[i] = p->mean[k] * p->mean[k] / fmax(p->variance[k] - shift, 1e-9 * shift);
    }
    return SLIMELM_OK;
}

slimelm_status slm_score_take_spread(slm_score *score, slm_posterior *p, slm_ctx *ctx)
{
    SLM_NEW(ctx, &score->memory, score->covariance, p->size * p->size);
    slm_posterior_cover(p);
    for (size_t i = 0; i < p->size; i++)
        memcpy(score->covariance + i * p->size, p->covariance + i * slm_dense_stride(p->size),
               p->size * sizeof *p->covariance);
    score->noise = 1 / p->beta;
    return SLIMELM_OK;
}

slimelm_status slm_score_rule_out(slm_score *score, int sign, size_t pool_nodes, slm_ctx *ctx)
{
    SLM_TRY(slm_score_resize(score, 1, ctx));
    score->node[0] = pool_nodes;
    score->weight[0] = sign * SLM_RULED_OUT;
    return SLIMELM_OK;
}

size_t slm_scores_nodes(const slm_scores *scores, size_t *node)
{
    memset(node, 0, scores->pool_nodes * sizeof *node);
    for (const slm_score *s = scores->each; s < scores->each + scores->count; s++)
        for (size_t k = 0; k < s->count; k++)
            if (s->node[k] < scores->pool_nodes)
                node[s->node[k]] = 1;
    size_t count = 0;
    for (size_t j = 0; j < scores->pool_nodes; j++)
        if (node[j])
            node[count++] = j;
    return count;
}

slimelm_status slm_scores_best_nodes(const slm_scores *scores, size_t *node, size_t count,
                                     size_t most, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    double *worth;
    slm_keyed *order;
    SLM_NEW(ctx, &scratch, worth, scores->pool_nodes + 1);
    SLM_NEW(ctx, &scratch, order, count);
    for (const slm_score *s = scores->each; s < scores->each + scores->count; s++)
        for (size_t k = 0; k < s->count; k++)
            worth[s->node[k]] += s->worth[k];
    for (size_t i = 0; i < count; i++)
        order[i] = (slm_keyed){-worth[node[i]], node[i]};
    slm_sort_keyed(order, count);
    for (size_t i = 0; i < most; i++) /* the best go back into the pool's order */
        order[i].key = 0;
    slm_sort_keyed(order, most);
    for (size_t i = 0; i < most; i++)
        node[i] = order[i].index;
    return SLIMELM_OK;
}

/* Adds a score, times `sign`, to a row of the head. `place` maps the pool to the model's nodes,
 * and the bias to one past them. */
static void add_to_head(slimelm_model *model, size_t row, const slm_score *score, double sign,
                        const size_t *place)
{
    const size_t nodes = model->layer.nodes;
    for (size_t k = 0; k < score->count; k++) {
        size_t j = place[score->node[k]];
        *(j < nodes ? model->head.weights + row * nodes + j : model->head.bias + row) +=
            sign * score->weight[k];
    }
}

static slimelm_status set_intervals(const slm_scores *scores, const size_t *place,
                                    slimelm_model *model, slm_ctx *ctx)
{
    const size_t size = model->layer.nodes + 1;
    slm_intervals *intervals = &model->intervals;
    SLM_NEW(ctx, &model->memory, intervals->noise, scores->count);
    SLM_NEW(ctx, &model->memory, intervals->covariance, slm_times(scores->count, size * size));
    for (size_t o = 0; o < scores->count; o++) {
        const slm_score *s = &scores->each[o];
        intervals->noise[o] = s->noise;
        for (size_t i = 0; i < s->count; i++)
            for (size_t j = 0; j < s->count; j++)
                intervals->covariance[(o * size + place[s->node[i]]) * size + place[s->node[j]]] =
                    s->covariance[i * s->count + j];
    }
    return SLIMELM_OK;
}

static void set_details(const slm_scores *scores, slimelm_model *model)
{
    double evidence = 0, nodes = 0, fitted = 0;
    for (const slm_score *s = scores->each; s < scores->each + scores->count; s++) {
        evidence += s->evidence;
        fitted += s->fitted;
        for (size_t k = 0; k < s->count; k++)
            nodes += s->node[k] < scores->pool_nodes;
    }
    if (!isnan(evidence))
        slm_model_set_detail(model, "log_evidence", evidence);
    if (scores->head == SLM_HEAD_PAIRWISE)
        slm_model_set_detail(model, "nodes_per_pair", nodes / fmax(fitted, 1));
}

slimelm_status slm_scores_to_model(const slm_scores *scores, const slm_layer *pool,
                                   slimelm_model *model, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t *node, *place;
    SLM_NEW(ctx, &scratch, node, pool->nodes);
    SLM_NEW(ctx, &scratch, place, pool->nodes + 1);
    size_t count = slm_scores_nodes(scores, node);
    for (size_t i = 0; i < count; i++)
        place[node[i]] = i;
    place[pool->nodes] = count;
    SLM_TRY(slm_model_set_nodes(model, pool, node, count, scores->head, ctx));
    const bool softmax = scores->head == SLM_HEAD_SOFTMAX;
    for (size_t row = 0; row < model->head.scores; row++) {
        add_to_head(model, row, &scores->each[row + softmax], 1, place);
        if (softmax)
            add_to_head(model, row, &scores->each[0], -1, place);
    }
    set_details(scores, model);
    return scores->head == SLM_HEAD_LINEAR ? set_intervals(scores, place, model, ctx) : SLIMELM_OK;
}
