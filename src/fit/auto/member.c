#include "fit/auto/member.h"

#include "base/linalg/cholesky.h"
#include "base/simd/kernels.h"
#include "fit/solve/network/gradient.h"
#include "fit/solve/network/optimiser.h"

/* All tuned. */
enum {
    ADAM_BLOCKS = 12, /* fewer are left to L-BFGS */
    SPARSE_ROUNDS = 4
};
#define TOLERANCE 1e-4
#define RATE 0.03
#define FIRST_SPARSE_DECAY 0.3F /* loose, to let curves show before features are dropped */
#define FAIR_GAIN 0.15

/* One step of reweighted ridge towards a sparse prior (Chartrand and Yin 2008): a weight gets more
 * decay the smaller its feature's weights are in all nodes, or the smaller it is itself. The powers
 * are tuned. `size` is work space. */
static void reweight_decay(const slm_net *net, slm_prior prior, float *size, float *decay_scale)
{
    const float group_power = 1.5F, most = 1e4F, single_power = 0.3F, single_scale = 0.3F,
                least_weight = 0.01F;
    size_t d = net->features, sums = slm_net_sums(net);
    double sum = 0, squares = 0;
    for (size_t f = 0; f < d; f++) {
        size[f] = 1e-12F;
        for (size_t u = 0; u < sums; u++)
            size[f] += slm_net_sum(net, u)[f + 1] * slm_net_sum(net, u)[f + 1];
        squares += size[f];
        sum += size[f] = sqrtf(size[f]);
    }
    for (size_t f = 0; f < d; f++) {
        float group = fminf(powf((float)(squares / sum) / size[f], group_power), most);
        float single = single_scale * powf(group, single_power);
        for (size_t u = 0; u < sums; u++) {
            const float *w = slm_net_sum(net, u) + f + 1;
            decay_scale[w - net->p] =
                prior == SLM_PRIOR_FEATURES ? group : single / (fabsf(*w) + least_weight);
        }
    }
    for (size_t k = 0; k < net->scores; k++)
        for (size_t at = slm_head_at(net, k) + net->nodes, j = 0; j < net->rules; j++)
            decay_scale[at + j] = 1 / (fabsf(net->p[at + j]) + least_weight);
}

/* Adam's steps grow as the root of the rows, so a larger table gets fewer passes. The counts and
 * the rate are tuned. */
static slm_plan plan_for(const slm_settings *settings, const slm_batch *batch, double effort)
{
    enum { LINEAR = 60, LOGIC = 120, CLASSIFIER = 80, REGRESSOR = 280 }; /* iterations of L-BFGS */
    enum { WARM_BLOCKS = 600, FINAL_BLOCKS = 500 }; /* or the blocks that they read in all */
    enum { CLASSIFIER_STEPS = 220, REGRESSOR_STEPS = 300, USUAL_NODES = 64 };
    slm_plan plan = {.decay = settings->decay, .rounds = settings->rounds, .tolerance = TOLERANCE};
    double work = effort * settings->length, breadth = (double)settings->nodes / USUAL_NODES;
    if (settings->rounds && settings->before) { /* Adam would undo what convergence there is */
        plan.iterations = (size_t)(work * WARM_BLOCKS) / (batch->blocks + 1);
    } else if (!settings->nodes) {
        plan.iterations = (size_t)((settings->logic ? LOGIC : LINEAR) * settings->length);
    } else if (batch->blocks < ADAM_BLOCKS) {
        plan.iterations =
            (size_t)(work * (batch->loss == SLM_LOSS_SQUARED ? REGRESSOR : CLASSIFIER));
    } else {
        plan.steps =
            (size_t)(work * (batch->loss == SLM_LOSS_SQUARED ? REGRESSOR_STEPS : CLASSIFIER_STEPS) *
                     sqrt((double)batch->blocks * (1 + breadth)));
        if (batch->loss == SLM_LOSS_SQUARED)
            plan.iterations = (size_t)(work * FINAL_BLOCKS) / batch->blocks;
        plan.rate = RATE / pow(fmax(breadth, 1), 0.25);
    }
    return plan;
}

static slimelm_status fit_network(const slm_settings *settings, const slm_batch *rows,
                                  slm_plan plan, slm_net *net, slm_ctx *ctx)
{
    if (settings->prior == SLM_PRIOR_SMALL)
        return slm_net_fit(net, rows, &plan, ctx);
    SLM_ARENA(memory);
    float *decay_scale, *size;
    SLM_NEW(ctx, &memory, size, net->features);
    SLM_NEW(ctx, &memory, decay_scale, slm_net_length(net));
    for (size_t i = 0; i < slm_net_length(net); i++)
        decay_scale[i] = settings->nodes ? FIRST_SPARSE_DECAY : 1;
    plan.decay_scale = decay_scale;
    /* A trained network has found its features, and converges further in one long descent. */
    size_t rounds = settings->before && settings->nodes ? 1 : SPARSE_ROUNDS;
    if (rounds > 1) {
        plan.steps /= 3;
        plan.iterations /= 3;
        plan.rounds /= SPARSE_ROUNDS;
    }
    for (size_t round = 0; round < rounds; round++, plan.seed++) {
        if (round || settings->before)
            reweight_decay(net, settings->prior, size, decay_scale);
        SLM_TRY(slm_net_fit(net, rows, &plan, ctx));
    }
    return SLIMELM_OK;
}

/* Keeps the features whose gain beyond chance is a fair part of a typical useful feature's; or all,
 * if none has any. */
static void screen(const float *excess, size_t features, bool *keep)
{
    double sum = 0, squares = 0;
    for (size_t f = 0; f < features; f++) {
        sum += sqrtf(excess[f]);
        squares += excess[f];
    }
    for (size_t f = 0; f < features; f++)
        keep[f] = sqrtf(excess[f]) * sum >= FAIR_GAIN * squares;
}

static slm_random stream_of(const slm_dataset *dataset, const slm_settings *settings, size_t k)
{
    return slm_random_start(dataset->options->seed, "auto member",
                            settings->stream * SLM_MAX_FOLDS + k);
}

/* `from` is the network that the settings `before` gave, or NULL if it is yet to be trained. */
static slimelm_status train_network(const slm_dataset *dataset, size_t k,
                                    const slm_settings *settings, const slm_net *from, slm_net *net,
                                    slm_ctx *ctx)
{
    const slm_dataset_fold *fold = &dataset->fold[k];
    const slm_batch *rows = &fold->train;
    slm_random random = stream_of(dataset, settings, k);
    if (settings->before) {
        SLM_TRY(from ? slm_net_copy(from, 0, 0, net, ctx)
                     : train_network(dataset, k, settings->before, NULL, net, ctx));
    } else if (settings->logic) {
        SLM_TRY(slm_net_of_logic(settings->logic, rows, &dataset->edges, net, ctx));
    } else {
        SLM_TRY(slm_net_create(settings->nodes, rows->features, rows->scores, settings->direct, net,
                               ctx));
        SLM_TRY(slm_dataset_draw(dataset, &fold->sample, settings->kind, 1, &random, net, 0,
                                 net->nodes, ctx));
    }
    slm_plan plan = plan_for(settings, rows, dataset->effort);
    plan.seed = slm_random_bits(&random);
    if (!settings->screen)
        return fit_network(settings, rows, plan, net, ctx);

    SLM_SCOPED(slm_batch, few, slm_batch_free);
    const bool *keep = settings->screen->screened + k * rows->features;
    SLM_TRY(slm_batch_narrow(rows, keep, &few, ctx));
    SLM_TRY(slm_net_narrow(net, keep, ctx));
    /* Nodes that were drawn for all the features regain their slope. */
    float gain = sqrtf((float)rows->features / (float)slm_max(net->features, 1));
    for (size_t i = 0; i < slm_node_at(net, net->nodes) && !settings->before; i++)
        net->p[i] *= i % (net->features + 2) ? gain : 1;
    SLM_TRY(fit_network(settings, &few, plan, net, ctx));
    return slm_net_widen(net, keep, rows->features, ctx);
}

/* Kernel ridge regression as a network: with K_ij = exp(-gamma |x_i - x_j|^2), row weights W and
 * centred targets T, the head is (K + decay W^-1)^-1 T. It is hard to beat on few rows of many
 * features. Class scores come out as differences of probabilities, and need a temperature. */
static slimelm_status fit_kernel(const slm_data *data, double gamma, double decay, bool sigmoids,
                                 slm_net *out, slm_ctx *ctx)
{
    enum { LEAST_EXPONENT = -40 }; /* keeps slow subnormal numbers out of the factor */
    SLM_ARENA(memory);
    size_t n = data->rows, d = data->features, scores = slm_scores_for(data);
    double *r, *a, *size, total = slm_total_weight(data);
    SLM_TRY(slm_net_create(n, d, scores, false, out, ctx));
    SLM_NEW(ctx, &memory, a, n);
    SLM_NEW(ctx, &memory, r, n * n);
    SLM_NEW(ctx, &memory, size, n);
    slm_syrk(d, n, gamma, data->x, d, 0, r, n);
    for (size_t j = 0; j < n; j++) {
        double *column = r + j * n;
        size[j] = column[j];
        for (size_t i = 0; i <= j; i++) {
            double exponent = 2 * column[i] - size[i] - size[j];
            column[i] = exponent > LEAST_EXPONENT ? exponent : LEAST_EXPONENT;
        }
        slm_kernels()->exp(column, j + 1);
        column[j] += decay / slm_weight(data, j);
    }
    bool factored;
    SLM_TRY(slm_cholesky_parallel(n, r, NULL, &factored, ctx));
    SLM_TRY(slm_poll(ctx));
    for (size_t j = 0; j < n; j++) {
        float *p = out->p + slm_node_at(out, j);
        out->kind[j] = SLM_NODE_GAUSSIAN;
        for (size_t f = 0; f < d; f++)
            p[f + 1] = (float)data->x[j * d + f];
        p[d + 1] = (float)sqrt(gamma);
    }
    for (size_t k = 0; k < scores; k++) {
        float *head = out->p + slm_head_at(out, k);
        double mean = 0;
        for (size_t j = 0; j < n; j++) {
            a[j] = slm_target_value(data, j, k + data->outputs - scores) - (sigmoids ? 0.5 : 0);
            mean += slm_weight(data, j) * a[j] / total;
        }
        head[n] = (float)mean;
        if (!factored) /* the member stays a constant */
            continue;
        for (size_t j = 0; j < n; j++)
            a[j] -= mean;
        slm_cholesky_solve(n, 1, r, n, a, n);
        for (size_t j = 0; j < n; j++)
            head[j] = (float)a[j];
    }
    return SLIMELM_OK;
}

static slimelm_status train_trees(const slm_dataset *dataset, size_t k, slm_member *member,
                                  slm_ctx *ctx)
{
    const slm_settings *settings = &member->settings;
    const slm_dataset_fold *fold = &dataset->fold[k];
    slm_forest *forest = &member->forest[k];
    float *held = member->held + fold->first;
    size_t grown = forest->count, d = dataset->data.features;
    if (!grown) {
        SLM_TRY(slm_net_copy(&settings->base->net[k], 0, 0, &member->net[k], ctx));
        SLM_TRY(slm_forest_create(&fold->train, &fold->train_bins, settings->depth,
                                  stream_of(dataset, settings, k), forest, ctx));
        forest->allowed = settings->screen ? settings->screen->screened + k * d : NULL;
        SLM_TRY(slm_net_add_scores(&member->net[k], &fold->train, 1, forest->scores, ctx));
        SLM_TRY(slm_net_add_scores(&member->net[k], &fold->held, 1, held, ctx));
    }
    SLM_TRY(slm_forest_grow(forest, settings->trees - grown, ctx));
    screen(forest->excess, d, member->screened + k * d);
    return slm_forest_add_scores(forest, grown, &fold->held, &fold->held_bins, 1, held, ctx);
}

slimelm_status slm_member_train(const slm_dataset *dataset, size_t k, const slm_member *earlier,
                                slm_member *member, slm_ctx *ctx)
{
    const slm_settings *settings = &member->settings;
    const slm_dataset_fold *fold = &dataset->fold[k];
    slm_net *net = &member->net[k];
    if (settings->trees)
        return train_trees(dataset, k, member, ctx);
    SLM_TRY(settings->gamma > 0
                ? fit_kernel(&fold->sample, settings->gamma, settings->decay,
                             dataset->loss == SLM_LOSS_LOGISTIC, net, ctx)
                : train_network(dataset, k, settings, earlier ? &earlier->net[k] : NULL, net, ctx));
    return slm_net_add_scores(net, &fold->held, 1, member->held + fold->first, ctx);
}

void slm_member_temper(const slm_dataset *dataset, size_t k, slm_member *member)
{
    slm_net *net = &member->net[k];
    float *held = member->held + dataset->fold[k].first;
    for (size_t i = 0; i < slm_score_count(&dataset->fold[k].held); i++)
        held[i] *= member->temperature;
    for (size_t i = slm_head_at(net, 0); i < slm_net_length(net); i++)
        net->p[i] *= member->temperature;
}

void slm_member_free(slm_member *member)
{
    for (size_t k = 0; k < SLM_MAX_FOLDS; k++) {
        slm_net_free(&member->net[k]);
        slm_forest_free(&member->forest[k]);
    }
}
