/* Each target, or pair of classes, is fitted alone over the same candidates. To meet a cap on the
 * distinct nodes, the least useful are withdrawn and all are fitted again on the rest, so that one
 * score can take up a node that another has already paid for. */
#include "fit/methods/bayes/bayes.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "fit/methods/bayes/fast.h"
#include "fit/methods/bayes/softmax.h"
#include "fit/solve/least_squares/sums.h"

/* One fit of every score. */
typedef struct {
    const slm_bayes *plan;
    slm_scores *scores;
    size_t count, *node; /* the candidates, and then the bias, as numbers in the pool */
    bool own_rows;       /* each pair makes a design of its own */
    slm_design design;
    const slm_products *products; /* over the pool */
    slm_keyed *pairs; /* their places, by minus their rows, so that the largest start first */
    size_t *class_rows;
} fit;

slm_bayes slm_bayes_plan(const slm_problem *problem)
{
    const slimelm_options *options = problem->options;
    return (slm_bayes){.data = problem->data,
                       .pool = problem->pool,
                       .intercept = !options->no_intercept,
                       .fast = options->solver == SLM_SOLVER_FAST,
                       .keep = problem->keep};
}

/* Refuses work that cannot fit in memory, and uses fewer threads if that makes it fit. */
static slimelm_status claim_memory(const fit *f, double shared, double each, slm_ctx *ctx)
{
    const slm_bayes *plan = f->plan;
    if (shared + each * (double)ctx->threads < 1e6)
        return SLIMELM_OK;
    const char *advice = plan->on_rows ? "try --method sbelm, which needs no node for each row"
                         : plan->fast || plan->one_alpha || plan->softmax || f->count < 1000
                             ? "use fewer --nodes"
                             : "use fewer --nodes, or --solver fast";
    double spare = slm_memory_limit(ctx) - shared;
    if (spare < each)
        return slm_require_memory(ctx, shared + each, "this fit", advice);
    if (each * (double)ctx->threads > spare)
        ctx->threads = (size_t)(spare / each);
    return SLIMELM_OK;
}

static slimelm_status make_design(const slm_bayes *plan, const size_t *node, size_t count,
                                  const size_t *classes, slm_arena *arena, slm_design *out,
                                  slm_ctx *ctx)
{
    if (count == plan->pool->nodes)
        return slm_design_create(plan->pool, plan->data, classes, arena, out, ctx);
    SLM_SCOPED(slm_layer, nodes, slm_layer_free);
    SLM_TRY(slm_layer_select(plan->pool, node, count, &nodes, ctx));
    return slm_design_create(&nodes, plan->data, classes, arena, out, ctx);
}

static slimelm_status classify(const slm_bayes *plan, const slm_design *design, const size_t *node,
                               const size_t classes[2], slm_score *score, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    slm_logistic rows;
    SLM_SCOPED(slm_posterior, p, slm_posterior_free);
    size_t columns = design->nodes + plan->intercept;
    SLM_TRY(slm_logistic_create(design, classes, &memory, &rows, ctx));
    double alpha = 1 / (rows.total * rows.total); /* the published start, with w = 0 */
    SLM_TRY(slm_posterior_create(NULL, plan->fast ? 0 : columns, 1, alpha, &p, ctx));
    p.group = plan->one_alpha ? columns : 1;
    SLM_TRY(plan->fast ? slm_fast_classify(&rows, columns, &p, ctx)
                       : slm_fit_laplace(&rows.likelihood, &p, ctx));
    SLM_TRY(slm_score_take(score, &p, 0, 1, node, ctx));
    score->evidence = slm_posterior_occam(&p) - slm_logistic_loss(&rows, 0);
    return SLIMELM_OK;
}

static slimelm_status fit_pair(void *job, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    const fit *f = job;
    const slm_data *data = f->plan->data;
    size_t place = f->pairs[task].index, classes[2];
    slm_pair_classes(data->classes, place, classes);
    slm_score *score = &f->scores->each[place];
    int first = f->class_rows[classes[0]] > 0, second = f->class_rows[classes[1]] > 0;
    if (!first || !second)
        return slm_score_rule_out(score, first - second, f->plan->pool->nodes, ctx);
    if (!f->own_rows)
        return classify(f->plan, &f->design, f->node, classes, score, ctx);

    SLM_ARENA(scratch);
    slm_design design;
    size_t *node, count = 0;
    SLM_NEW(ctx, &scratch, node, (size_t)-f->pairs[task].key + 1);
    for (size_t i = 0; i < data->rows; i++)
        if ((size_t)data->label[i] == classes[0] || (size_t)data->label[i] == classes[1])
            node[count++] = i;
    node[count] = f->plan->pool->nodes;
    SLM_TRY(make_design(f->plan, node, count, classes, &scratch, &design, ctx));
    return classify(f->plan, &design, node, classes, score, ctx);
}

static slimelm_status fit_pairs(fit *f, slm_ctx *ctx)
{
    const slm_data *data = f->plan->data;
    SLM_ARENA(memory);
    SLM_NEW(ctx, &memory, f->class_rows, data->classes);
    SLM_NEW(ctx, &memory, f->pairs, slm_max(f->scores->count, 1));
    for (size_t i = 0; i < data->rows; i++)
        f->class_rows[data->label[i]]++;
    for (size_t i = 0, next = 0; i < data->classes; i++)
        for (size_t j = i + 1; j < data->classes; j++, next++)
            f->pairs[next] = (slm_keyed){-(double)(f->class_rows[i] + f->class_rows[j]), next};
    slm_sort_keyed(f->pairs, f->scores->count);

    f->own_rows = f->plan->on_rows && f->count == data->rows;
    size_t rows = (size_t)-f->pairs[0].key, nodes = f->own_rows ? rows : f->count;
    size_t size = f->plan->fast ? slm_min(nodes, SLM_FAST_USUAL_SIZE) : nodes + 1;
    double design = slm_design_bytes(f->own_rows ? rows : data->rows, nodes, data->features);
    double each = slm_posterior_bytes(size) + slm_logistic_bytes(rows, size) +
                  (f->plan->fast ? slm_fast_bytes(rows, nodes, size) : 0);
    slm_ctx local = *ctx;
    if (f->scores->count == 1) /* its threads share one pair's memory */
        SLM_TRY(claim_memory(f, design + each, 0, &local));
    else
        SLM_TRY(claim_memory(f, f->own_rows ? 0 : design, each + f->own_rows * design, &local));
    if (!f->own_rows)
        SLM_TRY(make_design(f->plan, f->node, f->count, NULL, &memory, &f->design, ctx));
    return slm_parallel(&local, "fitting", f->scores->count, fit_pair, f);
}

static slimelm_status fit_softmax(fit *f, slm_ctx *ctx)
{
    const slm_data *data = f->plan->data;
    SLM_ARENA(memory);
    slm_softmax rows;
    SLM_SCOPED(slm_posterior, p, slm_posterior_free);
    SLM_TRY(claim_memory(f,
                         slm_design_bytes(data->rows, f->count, data->features) +
                             slm_softmax_bytes(data->rows, f->count + 1, data->classes),
                         0, ctx));
    SLM_TRY(make_design(f->plan, f->node, f->count, NULL, &memory, &f->design, ctx));
    SLM_TRY(slm_softmax_create(&f->design, data->classes, &memory, &rows, ctx));
    SLM_TRY(slm_posterior_create(NULL, f->count + f->plan->intercept, rows.classes,
                                 1 / (rows.total * rows.total), &p, ctx));
    SLM_TRY(slm_fit_laplace(&rows.likelihood, &p, ctx));
    for (size_t c = 0; c < data->classes; c++)
        SLM_TRY(slm_score_rule_out(&f->scores->each[c], -1, f->plan->pool->nodes, ctx));
    for (size_t c = 0; c < rows.classes; c++)
        SLM_TRY(
            slm_score_take(&f->scores->each[rows.present[c]], &p, c, rows.classes, f->node, ctx));
    f->scores->each[rows.present[0]].evidence = slm_posterior_occam(&p) - rows.loss;
    return SLIMELM_OK;
}

static slimelm_status fit_target(void *job, size_t target, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    const fit *f = job;
    const slm_bayes *plan = f->plan;
    const size_t columns = f->count + plan->intercept;
    SLM_SCOPED(slm_posterior, p, slm_posterior_free);
    slm_target_sums sums;
    SLM_TRY(slm_posterior_create(f->node, f->products ? columns : 0, 1, 0, &p, ctx));
    if (f->products) {
        sums = slm_products_load(f->products, target, &p);
        p.group = plan->one_alpha ? columns : 1;
        p.beta = slm_first_beta(&sums);
        for (size_t k = 0; k < columns; k++)
            p.alpha[k] = 1 / (sums.total * sums.total * slm_target_variance(&sums));
        SLM_TRY(slm_fit_gaussian(&p, &sums, ctx));
    } else {
        SLM_TRY(slm_fast_regress(&f->design, columns, plan->data->t + target, plan->data->outputs,
                                 &sums, &p, ctx));
    }
    slm_score *score = &f->scores->each[target];
    SLM_TRY(slm_score_take(score, &p, 0, 1, f->products ? NULL : f->node, ctx));
    score->evidence = slm_posterior_occam(&p) + slm_gaussian_fit(&p, &sums);
    return slm_score_take_spread(score, &p, ctx);
}

static slimelm_status fit_targets(fit *f, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    slm_ctx local = *ctx;
    if (f->products) {
        double held = slm_sums_bytes(0, f->products->nodes, f->products->targets);
        SLM_TRY(claim_memory(f, held, slm_posterior_bytes(f->count + 1), &local));
    } else {
        const slm_data *data = f->plan->data;
        size_t size = slm_min(f->count, SLM_FAST_USUAL_SIZE);
        SLM_TRY(claim_memory(f, slm_design_bytes(data->rows, f->count, data->features),
                             slm_posterior_bytes(size) + slm_fast_bytes(data->rows, f->count, size),
                             &local));
        SLM_TRY(make_design(f->plan, f->node, f->count, NULL, &memory, &f->design, ctx));
    }
    return slm_parallel(&local, "fitting", f->scores->count, fit_target, f);
}

static slimelm_status fit_within_cap(const slm_bayes *plan, const slm_products *products,
                                     slm_scores *scores, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t *node, count = plan->pool->nodes;
    SLM_NEW(ctx, &scratch, node, count + 1);
    for (size_t j = 0; j < count; j++)
        node[j] = j;
    for (;;) {
        node[count] = plan->pool->nodes;
        fit f = {
            .plan = plan, .scores = scores, .count = count, .node = node, .products = products};
        SLM_TRY(scores->head == SLM_HEAD_LINEAR    ? fit_targets(&f, ctx)
                : scores->head == SLM_HEAD_SOFTMAX ? fit_softmax(&f, ctx)
                                                   : fit_pairs(&f, ctx));
        size_t used = slm_scores_nodes(scores, node);
        if (used <= plan->keep)
            return SLIMELM_OK;
        count = slm_max(plan->keep, used * 4 / 5);
        SLM_TRY(slm_scores_best_nodes(scores, node, used, count, ctx));
    }
}

slimelm_status slm_bayes_scores_from(const slm_bayes *plan, const slm_products *products,
                                     slm_scores *out, slm_ctx *ctx)
{
    SLM_TRY(slm_scores_create(SLM_HEAD_LINEAR, products->targets, plan->pool->nodes, out, ctx));
    return fit_within_cap(plan, products, out, ctx);
}

slimelm_status slm_bayes_scores(const slm_bayes *plan, slm_scores *out, slm_ctx *ctx)
{
    const slm_data *data = plan->data;
    const size_t nodes = plan->pool->nodes;
    if (!data->classes && !plan->fast) {
        SLM_ARENA(memory);
        slm_products products;
        double bytes =
            slm_sums_bytes(data->rows, nodes, data->outputs) + slm_posterior_bytes(nodes + 1);
        SLM_TRY(claim_memory(&(fit){.plan = plan, .count = nodes}, bytes, 0, ctx));
        SLM_TRY(slm_products_create(plan->pool, data, &memory, &products, ctx));
        return slm_bayes_scores_from(plan, &products, out, ctx);
    }
    slm_head_kind head = !data->classes  ? SLM_HEAD_LINEAR
                         : plan->softmax ? SLM_HEAD_SOFTMAX
                                         : SLM_HEAD_PAIRWISE;
    SLM_TRY(slm_scores_create(head, data->outputs, nodes, out, ctx));
    return fit_within_cap(plan, NULL, out, ctx);
}
