/* A pass is dear, so each step runs the whole search for the precisions on the pass's quadratic.
 * That may go further than the quadratic holds. The next pass therefore also sums the loss at
 * shorter steps, and if one of those is clearly better the weights go back to it. Classes that
 * are nearly separable may never settle; they end at the best weights whose loss was summed. */
#include "base/parallel.h"
#include "fit/methods/bayes/bayes.h"
#include "fit/methods/bayes/laplace.h"
#include "fit/methods/bayes/passes.h"

#include <string.h>

enum {
    MOST_WIDE_STEPS = 3, /* for which pruned nodes stay candidates, while the drift is large */
    MOST_IDLE = 3
};
#define NEAR 0.1     /* the drift that is not large */
#define ARRIVED 0.01 /* the drift of a step that needs no check */
#define CHARGE 2     /* for a weight, in units of loss: about what the evidence asks */

/* Pruning raises the loss a little, so a step stands up to RISE times the least, plus SLACK. */
#define RISE 1.2
#define SLACK 10

static void put_upper_half(const double *half, size_t size, double *matrix)
{
    for (size_t i = 0; i < size; half += size - i, i++)
        memcpy(matrix + i * (slm_dense_stride(size) + 1), half, (size - i) * sizeof *half);
}

/* Empties the sums, and unless the part stays `wide` drops the columns that nothing uses. */
static void renew(const slm_pass *pass, slm_pass_part *part, bool wide)
{
    size_t count = 0;
    for (size_t k = 0; k < part->count; k++)
        if (part->weight[k] != 0 ||
            (!part->done && (wide || part->from[k] != 0 || part->best[k] != 0))) {
            part->node[count] = part->node[k];
            part->weight[count] = part->weight[k];
            part->best[count] = part->best[k];
            part->from[count++] = part->from[k];
        }
    part->count = count;
    part->sum_count = slm_pass_sum_count(pass, part, count);
    memset(part->sums, 0, part->sum_count * sizeof *part->sums);
}

/* Weight k where loss i was summed. */
static double weight_at(const slm_pass_part *part, int i, size_t k)
{
    double length = slm_pass_length(i);
    return (1 - length) * part->from[k] + length * part->weight[k];
}

/* Keeps the best weights seen. */
static void review(slm_pass_part *part, bool first)
{
    double least = INFINITY;
    int place = 0;
    for (int i = 0; i < SLM_PASS_LOSSES; i++) {
        double cost = part->sums[SLM_PASS_LOSS + i];
        for (size_t k = 0; k < part->count; k++)
            cost += weight_at(part, i, k) != 0 ? CHARGE : 0;
        if (cost < least) {
            least = cost;
            place = i;
        }
    }
    part->idle = first || least < part->cost - 1 ? 0 : part->idle + 1;
    if (first || least < part->cost) {
        part->cost = least;
        for (size_t k = 0; k < part->count; k++)
            part->best[k] = weight_at(part, place, k);
    }
}

/* The place of the least loss short of the start, or 0 if the whole step did nearly as well. */
static int retreat(const slm_pass_part *part)
{
    const double *loss = part->sums + SLM_PASS_LOSS;
    int place = 1;
    for (int i = 2; i + 1 < SLM_PASS_LOSSES; i++)
        place = loss[i] < loss[place] ? i : place;
    return loss[0] <= RISE * loss[place] + SLACK ? 0 : place;
}

/* Moves to the result of the search on the quadratic, and gives that step's drift. */
static slimelm_status search(slm_pass_part *part, double *drift, slm_ctx *ctx)
{
    SLM_SCOPED(slm_posterior, p, slm_posterior_free);
    const double *sums = part->sums, total = sums[SLM_PASS_TOTALS] + sums[SLM_PASS_TOTALS + 1];
    bool settled;
    SLM_TRY(slm_posterior_create(NULL, part->count, 1, 1 / (total * total), &p, ctx));
    memcpy(p.mean, part->weight, part->count * sizeof *p.mean);
    memcpy(p.moment, sums + SLM_PASS_GRADIENT, part->count * sizeof *p.moment);
    put_upper_half(sums + SLM_PASS_GRADIENT + part->count, part->count, p.gram);
    slm_posterior_anchor(&p, sums[SLM_PASS_MASS]);
    SLM_TRY(slm_posterior_solve(&p, ctx));
    SLM_TRY(slm_run_rounds(&p, INFINITY, SLM_MOST_ROUNDS, &settled, ctx));
    *drift = slm_posterior_drift(&p);
    memcpy(part->from, part->weight, part->count * sizeof *part->from);
    memset(part->weight, 0, part->count * sizeof *part->weight);
    for (size_t k = 0; k < p.size; k++)
        part->weight[p.index[k]] = p.mean[k];
    part->steps++;
    return SLIMELM_OK;
}

static slimelm_status step_pair(void *job, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    const slm_pass *pass = job;
    slm_pass_part *part = &pass->parts[task];
    if (part->done)
        return SLIMELM_OK;
    int first = part->sums[SLM_PASS_TOTALS] > 0, second = part->sums[SLM_PASS_TOTALS + 1] > 0;
    if (!first || !second) {
        part->done = true;
        SLM_TRY(slm_pass_resize(pass, part, 1, ctx));
        part->node[0] = pass->pool_nodes;
        part->weight[0] = (first - second) * SLM_RULED_OUT;
        return SLIMELM_OK;
    }
    review(part, pass->number == 0);
    int place = retreat(part);
    double drift = INFINITY;
    if (pass->number + 1 >= SLM_MOST_PASSES || part->idle >= MOST_IDLE) {
        memcpy(part->weight, part->best, part->count * sizeof *part->best);
        part->done = true;
    } else if (place > 0) {
        for (size_t k = 0; k < part->count; k++)
            part->weight[k] = weight_at(part, place, k);
    } else {
        bool good = part->sums[SLM_PASS_LOSS] <= part->cost;
        SLM_TRY(search(part, &drift, ctx));
        part->done = good && drift < ARRIVED;
    }
    renew(pass, part, place > 0 || (drift > NEAR && part->steps < MOST_WIDE_STEPS));
    return SLIMELM_OK;
}

slimelm_status slm_pass_step(slm_pass *pass, slm_ctx *ctx)
{
    if (pass->done)
        return slm_fail(ctx, SLIMELM_EINVAL, "the fit is complete, and needs no more passes");
    if (!pass->rows)
        return slm_fail(ctx, SLIMELM_EDATA, "no rows were fed in this pass");
    if (pass->classes)
        SLM_TRY(slm_parallel(ctx, "fitting", pass->part_count, step_pair, pass));
    pass->number++;
    pass->done = true;
    for (size_t i = 0; pass->classes && i < pass->part_count; i++)
        pass->done &= pass->parts[i].done;
    if (!pass->done)
        pass->rows = 0;
    return SLIMELM_OK;
}

static slimelm_status regression_scores(const slm_pass *pass, const slm_layer *pool,
                                        slm_scores *out, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    const size_t size = pool->nodes + 1 + pass->targets, stride = slm_dense_stride(size);
    slm_products products = {.nodes = pool->nodes, .targets = pass->targets};
    SLM_NEW(ctx, &memory, products.z, stride * stride);
    put_upper_half(pass->parts[0].sums, size, products.z);
    slm_bayes plan = {.pool = pool, .intercept = pass->intercept, .keep = pass->keep};
    return slm_bayes_scores_from(&plan, &products, out, ctx);
}

static slimelm_status pair_scores(const slm_pass *pass, slm_scores *out, slm_ctx *ctx)
{
    SLM_TRY(slm_scores_create(SLM_HEAD_PAIRWISE, pass->classes, pass->pool_nodes, out, ctx));
    for (size_t i = 0; i < pass->part_count; i++) {
        const slm_pass_part *part = &pass->parts[i];
        slm_score *score = &out->each[i];
        SLM_TRY(slm_score_resize(score, part->count, ctx));
        memcpy(score->node, part->node, part->count * sizeof *part->node);
        memcpy(score->weight, part->weight, part->count * sizeof *part->weight);
        score->fitted = part->cost > 0;
        score->evidence = NAN;
    }
    return SLIMELM_OK;
}

slimelm_status slm_pass_finish(const slm_pass *pass, const slm_layer *pool, slimelm_model *model,
                               slm_ctx *ctx)
{
    if (!pass->done)
        return slm_fail(ctx, SLIMELM_EINVAL, "the fit needs another pass over the rows");
    if (pool->nodes != pass->pool_nodes ||
        slm_encoder_outputs(&model->encoder) != pass->classes + pass->targets)
        return slm_fail(ctx, SLIMELM_EINVAL, "the encoder or nodes are not those of this fit");
    SLM_SCOPED(slm_scores, scores, slm_scores_free);
    SLM_TRY(pass->classes ? pair_scores(pass, &scores, ctx)
                          : regression_scores(pass, pool, &scores, ctx));
    SLM_TRY(slm_scores_to_model(&scores, pool, model, ctx));
    slm_model_set_detail(model, "passes", (double)pass->number);
    return SLIMELM_OK;
}
