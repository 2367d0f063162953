#include "fit/window/latest.h"

#define LATEST_RIDGE 1e-4

typedef struct {
    slm_arena memory;
    size_t count;
    slm_ranking *rankings; /* for each fold, and for all the rows */
} alternative;

static void free_alternative(alternative *a)
{
    for (size_t f = 0; f < a->count; f++)
        slm_ranking_free(&a->rankings[f]);
    slm_arena_free(&a->memory);
}

static void swap_rankings(slm_window_search *s, alternative *a)
{
    for (size_t f = 0; f < a->count; f++) {
        slm_ranking own = s->choices[f].ranking;
        s->choices[f].ranking = a->rankings[f];
        a->rankings[f] = own;
    }
}

/* The least squared error on the tested rows, over some numbers of features. */
static slimelm_status least_error(const slm_window_search *s, double *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_data *held = &s->held;
    double *scores;
    SLM_NEW(ctx, &scratch, scores, held->rows * held->outputs);
    *out = INFINITY;
    for (size_t count = 1; count < 2 * slm_final_ranking(s)->count; count *= 2) {
        double error = 0;
        SLM_TRY(slm_held_scores(s, count, 0, scores, ctx));
        for (size_t k = 0; k < held->rows * held->outputs; k++)
            error += slm_weight(held, k / held->outputs) * pow(scores[k] - held->t[k], 2);
        *out = fmin(*out, error);
    }
    return SLIMELM_OK;
}

slimelm_status slm_try_latest_samples(slm_window_search *s, slm_ctx *ctx)
{
    SLM_SCOPED(alternative, a, free_alternative);
    size_t rows = s->responses.rows, outputs = s->data.outputs;
    double *targets, *weight, *price, before, after;
    if (!s->pool.latest || !s->held.rows || s->rounds)
        return SLIMELM_OK;
    SLM_NEW(ctx, &a.memory, a.rankings, s->folds.count + 1);
    SLM_NEW(ctx, &a.memory, targets, rows * outputs);
    SLM_NEW(ctx, &a.memory, price, s->pool.count);
    for (size_t k = 0; k < s->data.rows * outputs; k++)
        targets[k] = s->data.t[k];
    for (size_t k = 0; k < s->pool.count; k++)
        price[k] = k + s->pool.latest < s->pool.count ? INFINITY : 1;
    while (a.count <= s->folds.count) {
        slm_rows train = s->folds.fold[a.count].train;
        SLM_NEW(ctx, &a.memory, weight, rows);
        for (size_t i = 0; i < train.count; i++)
            weight[slm_row(train, i)] = s->data.weight[slm_row(train, i)];
        slm_selection selection = {.pool = &s->pool,
                                   .responses = &s->responses,
                                   .channels = s->window.front.channel_count,
                                   .outputs = outputs,
                                   .targets = targets,
                                   .weight = weight,
                                   .price = price,
                                   .ridge = LATEST_RIDGE,
                                   .most = slm_min(s->pool.latest, slm_final_ranking(s)->most)};
        SLM_TRY(slm_select_features(&selection, &a.rankings[a.count++], ctx));
    }
    SLM_TRY(least_error(s, &before, ctx));
    swap_rankings(s, &a);
    SLM_TRY(least_error(s, &after, ctx));
    if (!(after < before))
        swap_rankings(s, &a);
    return SLIMELM_OK;
}
