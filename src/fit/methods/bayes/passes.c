/* The sums of one pass. passes_step.c acts on them. */
#include "fit/methods/bayes/passes.h"

#include "base/parallel.h"
#include "base/simd/kernels.h"
#include "fit/methods/bayes/bayes.h"
#include "fit/methods/bayes/logistic.h"

#include <string.h>

size_t slm_pass_sum_count(const slm_pass *pass, const slm_pass_part *part, size_t count)
{
    size_t size = pass->classes ? count : pass->pool_nodes + 1 + pass->targets;
    size_t half = size * (size + 1) / 2;
    return !pass->classes ? half : part->done ? 0 : SLM_PASS_GRADIENT + count + half;
}

slimelm_status slm_pass_resize(const slm_pass *pass, slm_pass_part *part, size_t count,
                               slm_ctx *ctx)
{
    slm_arena_free(&part->memory);
    part->count = part->sum_count = 0;
    SLM_NEW(ctx, &part->memory, part->node, count);
    SLM_NEW(ctx, &part->memory, part->weight, count);
    SLM_NEW(ctx, &part->memory, part->from, count);
    SLM_NEW(ctx, &part->memory, part->best, count);
    SLM_NEW(ctx, &part->memory, part->sums, slm_pass_sum_count(pass, part, count));
    part->count = count;
    part->sum_count = slm_pass_sum_count(pass, part, count);
    return SLIMELM_OK;
}

void slm_pass_free(slm_pass *pass)
{
    for (size_t i = 0; i < pass->part_count; i++)
        slm_arena_free(&pass->parts[i].memory);
    slm_arena_free(&pass->memory);
    *pass = (slm_pass){0};
}

/* Each pair starts at the sample's weights, but with every node as a candidate, since more rows
 * support more nodes. Under a cap the candidates are the nodes that the sample kept. */
static slimelm_status start_pairs(const slm_bayes *plan, slm_pass *pass, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    SLM_SCOPED(slm_scores, scores, slm_scores_free);
    size_t *node, *place, count = pass->pool_nodes;
    SLM_TRY(slm_bayes_scores(plan, &scores, ctx));
    SLM_NEW(ctx, &scratch, node, count + 1);
    SLM_NEW(ctx, &scratch, place, count + 1);
    for (size_t j = 0; j < count; j++)
        node[j] = j;
    if (plan->keep < count)
        count = slm_scores_nodes(&scores, node);
    node[count] = pass->pool_nodes;
    count += pass->intercept;
    for (size_t k = 0; k < count; k++)
        place[node[k]] = k;
    SLM_TRY(slm_require_memory(ctx, sizeof(double) * (double)scores.count * (double)(count * count),
                               "a pass of this fit", "use fewer --nodes"));
    for (size_t i = 0; i < pass->part_count; i++) {
        const slm_score *score = &scores.each[i];
        slm_pass_part *part = &pass->parts[i];
        SLM_TRY(slm_pass_resize(pass, part, count, ctx));
        memcpy(part->node, node, count * sizeof *node);
        for (size_t k = 0; score->fitted && k < score->count; k++)
            part->weight[place[score->node[k]]] = score->weight[k];
    }
    return SLIMELM_OK;
}

slimelm_status slm_pass_start(const slm_problem *problem, slm_pass *out, slm_ctx *ctx)
{
    const slm_bayes plan = slm_bayes_plan(problem);
    const size_t classes = plan.data->classes, parts = classes ? classes * (classes - 1) / 2 : 1;
    *out = (slm_pass){.pool_nodes = plan.pool->nodes,
                      .classes = classes,
                      .targets = classes ? 0 : plan.data->outputs,
                      .keep = slm_min(plan.keep, plan.pool->nodes),
                      .intercept = plan.intercept};
    SLM_NEW(ctx, &out->memory, out->parts, parts);
    out->part_count = parts;
    if (classes)
        return start_pairs(&plan, out, ctx);
    SLM_TRY(slm_require_memory(ctx, slm_posterior_bytes(out->pool_nodes + 1 + out->targets),
                               "a pass of this fit", "use fewer --nodes"));
    return slm_pass_resize(out, out->parts, 0, ctx);
}

static void take_upper_half(const double *matrix, size_t size, double *out)
{
    for (size_t i = 0; i < size; out += size - i, i++)
        memcpy(out, matrix + i * (slm_dense_stride(size) + 1), (size - i) * sizeof *out);
}

typedef struct {
    const slm_pass *pass;
    slm_design design;
    double **sums; /* of this batch, for each part */
} feeding;

static slimelm_status sum_pair(void *job, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    const feeding *f = job;
    const slm_pass_part *part = &f->pass->parts[task];
    if (part->done)
        return SLIMELM_OK;
    size_t pair[2];
    slm_pair_classes(f->pass->classes, task, pair);
    SLM_ARENA(memory);
    slm_logistic rows;
    SLM_SCOPED(slm_posterior, p, slm_posterior_free);
    SLM_TRY(slm_logistic_create(&f->design, pair, &memory, &rows, ctx));
    if (!rows.rows)
        return SLIMELM_OK;
    SLM_TRY(slm_posterior_create(part->node, part->count, 1, 0, &p, ctx));
    memcpy(p.mean, part->weight, part->count * sizeof *p.mean);
    rows.bound_outliers = true;
    SLM_TRY(rows.likelihood.expand(&rows.likelihood, &p, 0, ctx));

    double *sums = f->sums[task];
    for (size_t side = 0; side < 2; side++)
        sums[SLM_PASS_TOTALS + side] =
            slm_design_total(&f->design, rows.first[side], rows.count[side]);
    sums[SLM_PASS_MASS] = p.mass;
    for (size_t k = 0; k < part->count; k++) {
        sums[SLM_PASS_GRADIENT + k] = p.moment[k] - p.pull[k];
        p.work[k] = part->from[k] - part->weight[k];
    }
    take_upper_half(p.gram, part->count, sums + SLM_PASS_GRADIENT + part->count);
    SLM_TRY(rows.likelihood.aim(&rows.likelihood, &p, p.work, ctx));
    for (int i = 0; i < SLM_PASS_LOSSES; i++)
        sums[SLM_PASS_LOSS + i] = slm_logistic_loss(&rows, 1 - slm_pass_length(i));
    return SLIMELM_OK;
}

slimelm_status slm_pass_feed(slm_pass *pass, const slm_layer *pool, const slm_data *batch,
                             slm_ctx *ctx)
{
    if (pass->done)
        return slm_fail(ctx, SLIMELM_EINVAL, "the fit is complete, and takes no more rows");
    if (pool->nodes != pass->pool_nodes || batch->classes != pass->classes ||
        batch->outputs != pass->classes + pass->targets)
        return slm_fail(ctx, SLIMELM_EINVAL, "the rows or nodes are not those of this fit");
    SLM_ARENA(scratch);
    feeding f = {.pass = pass};
    SLM_NEW(ctx, &scratch, f.sums, slm_max(pass->part_count, 1));
    for (size_t i = 0; i < pass->part_count; i++)
        SLM_NEW(ctx, &scratch, f.sums[i], pass->parts[i].sum_count);
    if (pass->classes) {
        SLM_TRY(slm_design_create(pool, batch, NULL, &scratch, &f.design, ctx));
        SLM_TRY(slm_parallel(ctx, NULL, pass->part_count, sum_pair, &f));
    } else {
        slm_products products;
        SLM_TRY(slm_products_create(pool, batch, &scratch, &products, ctx));
        take_upper_half(products.z, pool->nodes + 1 + pass->targets, f.sums[0]);
    }
    for (size_t i = 0; i < pass->part_count; i++)
        slm_kernels()->axpy(1, f.sums[i], pass->parts[i].sums, pass->parts[i].sum_count);
    pass->rows += batch->rows;
    return SLIMELM_OK;
}

static bool same_point(const slm_pass_part *a, const slm_pass_part *b)
{
    if (a->done != b->done || a->count != b->count)
        return false;
    for (size_t k = 0; k < a->count; k++)
        if (a->node[k] != b->node[k] || a->weight[k] != b->weight[k] || a->from[k] != b->from[k])
            return false;
    return true;
}

slimelm_status slm_pass_merge(slm_pass *into, const slm_pass *from, slm_ctx *ctx)
{
    bool same = !into->done && !from->done && into->number == from->number &&
                into->pool_nodes == from->pool_nodes && into->classes == from->classes &&
                into->targets == from->targets && into->intercept == from->intercept;
    for (size_t i = 0; same && i < into->part_count; i++)
        same = same_point(&into->parts[i], &from->parts[i]);
    if (!same)
        return slm_fail(ctx, SLIMELM_EINVAL, "the sums are not from the same pass of one fit");
    for (size_t i = 0; i < into->part_count; i++)
        slm_kernels()->axpy(1, from->parts[i].sums, into->parts[i].sums, into->parts[i].sum_count);
    into->rows += from->rows;
    return SLIMELM_OK;
}
