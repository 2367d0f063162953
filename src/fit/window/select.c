/* The pool is far too wide for its matrix of products, which the stepwise methods work on. So this
 * is a Cholesky factorisation that makes only the columns it pivots on, each by one pass over the
 * responses. With d a feature's unexplained variance (plus the ridge) and c its products with the
 * residuals, adding it lowers the penalised error by |c|^2 / d. */
#include "fit/window/select.h"

#include "base/linalg/blas.h"
#include "base/simd/kernels.h"

void slm_ranking_free(slm_ranking *ranking)
{
    slm_arena_free(&ranking->memory);
    *ranking = (slm_ranking){0};
}

typedef struct {
    slm_arena memory;
    const slm_selection *s;
    size_t rows, width;
    double total;   /* of the weights */
    double squares; /* the targets' variance, summed */
    double *factor; /* for each row */
    double *mean, *unexplained;
    double *products; /* outputs x width */
    double *columns;  /* most x width: the rows of the factor, over all the features */
    bool *open;       /* channels that a kept feature reads */
} search;

static void search_free(search *s)
{
    slm_arena_free(&s->memory);
}

/* The weighted mean, over the rows, of s->factor times each feature's z or its square. */
static slimelm_status project(const search *s, bool squared, double *out, slm_ctx *ctx)
{
    SLM_TRY(slm_project(s->s->responses->by_feature, s->factor, s->rows, squared, out, ctx));
    for (size_t f = 0; f < s->width; f++)
        out[f] /= s->total;
    return SLIMELM_OK;
}

static slimelm_status start(search *s, slm_ranking *ranking, slm_ctx *ctx)
{
    const slm_selection *given = s->s;
    for (size_t i = 0; i < s->rows; i++) {
        s->factor[i] = given->weight[i];
        s->total += given->weight[i];
    }
    SLM_TRY(project(s, false, s->mean, ctx));
    SLM_TRY(project(s, true, s->unexplained, ctx));
    double ridge = given->ridge * given->responses->variance + 1e-3;
    for (size_t f = 0; f < s->width; f++)
        s->unexplained[f] = fmax(s->unexplained[f] - s->mean[f] * s->mean[f], 0) + ridge;
    for (size_t k = 0; k < given->outputs; k++) {
        double mean = 0;
        for (size_t i = 0; i < s->rows; i++)
            mean += given->weight[i] * given->targets[i * given->outputs + k] / s->total;
        for (size_t i = 0; i < s->rows; i++) {
            double gap = given->targets[i * given->outputs + k] - mean;
            s->factor[i] = given->weight[i] * gap;
            s->squares += given->weight[i] * gap * gap / s->total;
        }
        ranking->target_mean[k] = mean;
        SLM_TRY(project(s, false, s->products + k * s->width, ctx));
    }
    return SLIMELM_OK;
}

static int channels_opened(const search *s, const slm_feature *feature)
{
    int count = 0;
    for (int k = 0; k < slm_feature_taps(feature); k++) {
        int first = 0;
        while (feature->taps[first].channel != feature->taps[k].channel)
            first++;
        count += first == k && !s->open[feature->taps[k].channel];
    }
    return count;
}

/* The feature of most gain for its price, or SIZE_MAX if none gains. The first pays no penalty. */
static size_t best_feature(const search *s, bool first)
{
    const slm_selection *given = s->s;
    size_t best = SIZE_MAX;
    double most = 0, penalty = given->channel_penalty * s->squares;
    for (size_t f = 0; f < s->width; f++) {
        double gain = 0;
        for (size_t k = 0; k < given->outputs; k++)
            gain += s->products[k * s->width + f] * s->products[k * s->width + f];
        gain /= s->unexplained[f];
        if (gain <= most * given->price[f] || !(gain > 1e-9 * s->squares))
            continue;
        gain -= penalty * (channels_opened(s, &given->pool->features[f]) - first);
        if (gain / given->price[f] > most) {
            most = gain / given->price[f];
            best = f;
        }
    }
    return best;
}

static slimelm_status add(search *s, size_t chosen, slm_ranking *ranking, slm_ctx *ctx)
{
    const slm_selection *given = s->s;
    const slm_kernel_table *kernels = slm_kernels();
    size_t step = ranking->count++, width = s->width;
    double *column = s->columns + step * width, pivot = sqrt(s->unexplained[chosen]);
    for (size_t i = 0; i < s->rows; i++)
        s->factor[i] = given->weight[i] * slm_vector(given->responses->by_feature, chosen)[i];
    SLM_TRY(project(s, false, column, ctx));
    kernels->axpy(-s->mean[chosen], s->mean, column, width);
    for (size_t k = 0; k < step; k++) {
        ranking->factor[step * ranking->most + k] = s->columns[k * width + chosen];
        kernels->axpy(-s->columns[k * width + chosen], s->columns + k * width, column, width);
    }
    ranking->factor[step * ranking->most + step] = pivot;
    for (size_t f = 0; f < width; f++) {
        column[f] /= pivot;
        double left = s->unexplained[f] - column[f] * column[f];
        s->unexplained[f] = left > 1e-3 ? left : INFINITY;
    }
    s->unexplained[chosen] = INFINITY;
    for (size_t k = 0; k < given->outputs; k++) {
        double share = s->products[k * width + chosen] / pivot;
        ranking->rotated[k * ranking->most + step] = share;
        kernels->axpy(-share, column, s->products + k * width, width);
    }
    ranking->kept[step] = chosen;
    ranking->mean[step] = s->mean[chosen];
    const slm_feature *feature = &given->pool->features[chosen];
    for (int k = 0; k < slm_feature_taps(feature); k++)
        s->open[feature->taps[k].channel] = true;
    return SLIMELM_OK;
}

slimelm_status slm_select_features(const slm_selection *selection, slm_ranking *out, slm_ctx *ctx)
{
    SLM_SCOPED(search, s, search_free);
    size_t most = selection->most, outputs = selection->outputs;
    s = (search){.s = selection, .rows = selection->responses->rows};
    s.width = selection->responses->width;
    *out = (slm_ranking){.most = most, .outputs = outputs};
    SLM_NEW(ctx, &out->memory, out->kept, most);
    SLM_NEW(ctx, &out->memory, out->factor, most * most);
    SLM_NEW(ctx, &out->memory, out->rotated, most * outputs);
    SLM_NEW(ctx, &out->memory, out->mean, most);
    SLM_NEW(ctx, &out->memory, out->target_mean, outputs);
    SLM_NEW(ctx, &s.memory, s.factor, s.rows);
    SLM_NEW(ctx, &s.memory, s.mean, s.width);
    SLM_NEW(ctx, &s.memory, s.unexplained, s.width);
    SLM_NEW(ctx, &s.memory, s.products, outputs * s.width);
    SLM_NEW(ctx, &s.memory, s.columns, most * s.width);
    SLM_NEW(ctx, &s.memory, s.open, selection->channels);
    SLM_TRY(start(&s, out, ctx));
    while (out->count < most) {
        SLM_TRY(slm_poll(ctx));
        size_t chosen = best_feature(&s, !out->count);
        if (chosen == SIZE_MAX)
            break;
        SLM_TRY(add(&s, chosen, out, ctx));
    }
    return SLIMELM_OK;
}

void slm_ranking_fit(const slm_ranking *ranking, size_t count, double *weights, double *bias)
{
    for (size_t k = 0; k < ranking->outputs; k++)
        for (size_t j = 0; j < count; j++)
            weights[k * count + j] = ranking->rotated[k * ranking->most + j];
    if (count)
        slm_triangular_solve(SLM_AS_IS, count, ranking->outputs, ranking->factor, ranking->most,
                             weights, count);
    for (size_t k = 0; k < ranking->outputs; k++) {
        bias[k] = ranking->target_mean[k];
        for (size_t j = 0; j < count; j++)
            bias[k] -= weights[k * count + j] * ranking->mean[j];
    }
}
