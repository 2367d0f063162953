/* The committee fits a little noise on every feature, and a student gets closer to it by doing so
 * too. Only real rows can tell. The features that the student relies on too little to be sure of
 * are shuffled together among the held rows. If the committee is right about them, its loss rises
 * by as much as its predictions move; if they are useless, it does not rise. Many weak but real
 * features pass this test together, though none would alone. */
#include "fit/auto/candidate.h"

#include "fit/solve/network/grow.h"

#include <string.h>

/* Both are log likelihoods, summed over the rows: a reliance that chance would seldom give, which
 * is about four standard errors; and the odds, of e to 1, on which a suspect feature goes. */
#define SURE 8
#define MARGIN 1.0

/* A suspect has under a tenth of the largest reliance. One fold's members move further than their
 * mean does, so even real features give only a part of the expected rise: at least a fifth. */
enum { RELIANCE_PART = 10, RISE_PART = 5 };

static slimelm_status score(const slm_committee *c, size_t fold, const slm_batch *rows,
                            slm_arena *memory, float **scores, slm_ctx *ctx)
{
    slm_bins bins;
    SLM_TRY(slm_bins_create(&c->dataset->edges, rows, memory, &bins, ctx));
    SLM_NEW(ctx, memory, *scores, slm_score_count(rows));
    return slm_committee_add_scores(c, fold, rows, &bins, *scores, ctx);
}

static slimelm_status add_rise(const slm_batch *rows, const float *before, const float *after,
                               double *rise, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    float *scores;
    SLM_COPY(ctx, &memory, scores, after, slm_score_count(rows));
    *rise += slm_batch_loss(rows, scores);
    *rise -= slm_batch_loss(rows, memcpy(scores, before, slm_score_count(rows) * sizeof *scores));
    return SLIMELM_OK;
}

/* Adds one fold's rise in loss: against the truth, and against the committee's own predictions. */
static slimelm_status exchange_fold(const slm_committee *c, size_t fold, const bool *suspect,
                                    double *real, double *expected, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    const slm_batch *held = &c->dataset->fold[fold].held;
    slm_batch rows = slm_batch_view(held, 0, held->blocks);
    float *before, *after, *own;
    SLM_COPY(ctx, &memory, rows.x, held->x, rows.blocks * (rows.features + 2) * SLM_BLOCK);
    for (size_t f = 0; f < rows.features; f++)
        if (suspect[f])
            slm_batch_exchange(&rows, f);
    SLM_TRY(score(c, fold, held, &memory, &before, ctx));
    SLM_TRY(score(c, fold, &rows, &memory, &after, ctx));
    SLM_TRY(add_rise(&rows, before, after, real, ctx));
    SLM_COPY(ctx, &memory, own, before, slm_score_count(held));
    slm_batch_predictions(held, own);
    rows.t = own;
    return add_rise(&rows, before, after, expected, ctx);
}

slimelm_status slm_find_useless(const slm_teacher *teacher, const slm_candidate *candidate,
                                bool *useless, double *worth, slm_ctx *ctx)
{
    const slm_committee *c = teacher->committee;
    const slm_dataset *dataset = c->dataset;
    const slm_net *net = &candidate->net;
    SLM_SCOPED(slm_batch, check, slm_batch_free);
    double *reliance, total = 0, real = 0, expected = 0;
    bool *suspect;
    *worth = 0;
    SLM_TRY(slm_batch_narrow(&teacher->transfer.check, candidate->keep, &check, ctx));
    SLM_NEW(ctx, &check.memory, reliance, net->features);
    SLM_NEW(ctx, &check.memory, suspect, dataset->data.features);
    SLM_TRY(slm_net_reliance(net, &check, NULL, net->features, reliance, ctx));
    /* Squared loss is a log likelihood in units of the noise's variance. */
    double unit = slm_dataset_regresses(dataset) ? 2 * c->loss / (double)dataset->scores : 1,
           most = 0;
    for (size_t f = 0; f < net->features; f++)
        most = fmax(most, reliance[f]);
    slm_candidate_features(teacher, candidate, suspect);
    for (size_t f = 0, own = 0; f < dataset->data.features; f++)
        if (suspect[f]) {
            useless[own] =
                reliance[own] < fmin(SURE * unit / dataset->evidence, most / RELIANCE_PART);
            suspect[f] = useless[own];
            total += suspect[f] ? reliance[own] : 0;
            own++;
        }
    if (!(total > 0) || dataset->held_weight == 0)
        return SLIMELM_OK;
    for (size_t k = 0; k < dataset->folds; k++)
        SLM_TRY(exchange_fold(c, k, suspect, &real, &expected, ctx));
    if (real < expected / RISE_PART + MARGIN * unit)
        *worth = total / 2 + 2 * MARGIN * unit / dataset->evidence;
    return SLIMELM_OK;
}
