/* How a student will do on new rows, without training it again for every fold.
 *
 * If the committee's predictions were the truth, a student's expected loss would be the
 * committee's plus the divergence between them. The first is measured out of fold, and the second
 * on made-up rows that the student has not seen, where it has little noise. */
#include "train/auto/estimate.h"

#include "solve/network/gradient.h"
#include "train/auto/cost.h"

/* The share of a row's target that lies on the class that `s` favours. */
static double credit(size_t scores, const float *s, const float *t)
{
    if (scores == 1)
        return *s > 0 ? *t : 1 - *t;
    size_t best = 0;
    for (size_t k = SLM_BLOCK; k < scores * SLM_BLOCK; k += SLM_BLOCK)
        best = s[k] > s[best] ? k : best;
    return t[best];
}

/* The weighted accuracy of `scores`, summed; with NULL, the most that the targets allow. */
static double summed_accuracy(const slm_batch *batch, const float *scores)
{
    double sum = 0;
    for (size_t i = 0; i < batch->rows; i++) {
        size_t at = slm_place(i, batch->scores);
        const float *t = batch->t + at;
        sum += batch->weight[i] * (scores               ? credit(batch->scores, scores + at, t)
                                   : batch->scores == 1 ? fmaxf(*t, 1 - *t)
                                                        : credit(batch->scores, t, t));
    }
    return sum;
}

static double held_accuracy(const slm_committee *committee)
{
    const slm_dataset *dataset = committee->dataset;
    double sum = 0;
    for (size_t k = 0; k < dataset->folds; k++)
        sum += summed_accuracy(&dataset->fold[k].held, committee->held + dataset->fold[k].first);
    return dataset->held_weight > 0 ? sum / dataset->held_weight : 1;
}

slimelm_status slm_estimate_trial(const slm_committee *committee, const slm_transfer *transfer,
                                  const slm_net *net, slm_trial *out, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    const slm_batch *check = &transfer->check;
    float *scores;
    SLM_NEW(ctx, &memory, scores, slm_score_count(check));
    SLM_TRY(slm_net_add_scores(net, check, 1, scores, ctx));
    size_t width = slm_head_width(net);
    size_t head_rows = net->scores - (check->loss == SLM_LOSS_SOFTMAX); /* class 0 needs none */
    *out = (slm_trial){.nodes = width - 1, .accuracy = NAN};
    out->numbers = net->nodes * (net->features + 1) + head_rows * width;
    if (check->loss != SLM_LOSS_SQUARED) {
        double lost = summed_accuracy(check, NULL) - summed_accuracy(check, scores);
        out->accuracy = fmax(held_accuracy(committee) - lost / check->total, 0);
    }
    double gap = fmax(slm_batch_loss(check, scores) - transfer->floor, 0) / check->total;
    out->loss = slm_reported_loss(committee->dataset, transfer->loss + gap);
    return SLIMELM_OK;
}

/* Each out-of-fold residual, plus the student's departure from the committee on one made-up row. */
slimelm_status slm_estimate_intervals(const slm_committee *committee, const slm_transfer *transfer,
                                      const slm_net *net, slimelm_model *model, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    const slm_dataset *dataset = committee->dataset;
    const slm_batch *check = &transfer->check;
    size_t targets = check->scores, count = 0;
    double shrink = committee->loss > 0 ? sqrt(transfer->loss / committee->loss) : 1;
    float *scores;
    double *residuals, *weight;
    SLM_NEW(ctx, &memory, scores, slm_score_count(check));
    SLM_NEW(ctx, &memory, residuals, dataset->data.rows * targets);
    SLM_NEW(ctx, &memory, weight, dataset->data.rows);
    SLM_TRY(slm_net_add_scores(net, check, 1, scores, ctx));
    for (size_t k = 0; k < dataset->folds; k++) {
        const slm_batch *held = &dataset->fold[k].held;
        const float *predicted = committee->held + dataset->fold[k].first;
        for (size_t i = 0; i < held->rows; i++, count++) {
            size_t at = slm_place(i, targets), made = slm_place(count % check->rows, targets);
            weight[count] = held->weight[i];
            for (size_t o = 0; o < targets; o++, at += SLM_BLOCK, made += SLM_BLOCK)
                residuals[count * targets + o] =
                    shrink * (held->t[at] - predicted[at]) + check->t[made] - scores[made];
        }
    }
    if (!count) { /* a single row: all that is known is the targets' scale */
        weight[count++] = 1;
        for (size_t o = 0; o < targets; o++)
            residuals[o] = 1;
    }
    return slm_model_set_residuals(model, residuals, weight, count, ctx);
}
