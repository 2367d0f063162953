#include "fit/solve/network/batch.h"

#include "base/parallel.h"

#include <string.h>

slm_loss slm_loss_for(const slm_data *data)
{
    return !data->classes       ? SLM_LOSS_SQUARED
           : data->classes == 2 ? SLM_LOSS_LOGISTIC
                                : SLM_LOSS_SOFTMAX;
}

size_t slm_scores_for(const slm_data *data)
{
    return data->classes == 2 ? 1 : data->outputs;
}

slimelm_status slm_batch_create(size_t rows, size_t features, size_t scores, slm_loss loss,
                                slm_batch *out, slm_ctx *ctx)
{
    *out = (slm_batch){.rows = rows, .features = features, .scores = scores, .loss = loss};
    out->blocks = (rows + SLM_BLOCK - 1) / SLM_BLOCK;
    SLM_NEW(ctx, &out->memory, out->x, slm_times(out->blocks * SLM_BLOCK, features + 2));
    SLM_NEW(ctx, &out->memory, out->t, slm_score_count(out));
    SLM_NEW(ctx, &out->memory, out->weight, out->blocks * SLM_BLOCK);
    return SLIMELM_OK;
}

void slm_batch_set_row(slm_batch *batch, size_t row, const double *x, double weight)
{
    float *to = batch->x + slm_place(row, batch->features + 2);
    double squares = 0;
    to[0] = 1;
    for (size_t f = 0; f < batch->features; f++) {
        to[(f + 1) * SLM_BLOCK] = (float)x[f];
        squares += x[f] * x[f];
    }
    to[(batch->features + 1) * SLM_BLOCK] = (float)squares;
    batch->weight[row] = (float)weight;
    batch->total += weight;
}

typedef struct {
    const slm_data *data;
    const size_t *index;
    const slm_batch *from;
    const bool *keep;
    slm_batch *out;
} copying;

static slimelm_status copy_rows(void *argument, size_t first, size_t end, slm_ctx *ctx)
{
    const copying *job = argument;
    const slm_data *data = job->data;
    slm_batch out = slm_batch_view(job->out, first, end - first);
    size_t start = first * SLM_BLOCK, skipped = data->outputs - out.scores;
    for (size_t i = 0; i < out.rows; i++) {
        size_t row = job->index ? job->index[start + i] : start + i;
        slm_batch_set_row(&out, i, data->x + row * data->features, slm_weight(data, row));
        float *t = out.t + slm_place(i, out.scores);
        for (size_t k = 0; k < out.scores; k++)
            t[k * SLM_BLOCK] = (float)slm_target_value(data, row, k + skipped);
    }
    return slm_poll(ctx);
}

slimelm_status slm_batch_from_data(const slm_data *data, const size_t *index, size_t count,
                                   slm_batch *out, slm_ctx *ctx)
{
    SLM_TRY(slm_batch_create(count, data->features, slm_scores_for(data), slm_loss_for(data), out,
                             ctx));
    for (size_t i = 0; i < count; i++)
        out->total += slm_weight(data, index ? index[i] : i);
    return slm_parallel_spans(ctx, out->blocks, (out->features + 2) * SLM_BLOCK, copy_rows,
                              &(copying){.data = data, .index = index, .out = out});
}

static slimelm_status copy_lines(void *argument, size_t first, size_t end, slm_ctx *ctx)
{
    const copying *job = argument;
    slm_batch from = slm_batch_view(job->from, first, end - first);
    slm_batch out = slm_batch_view(job->out, first, end - first);
    memcpy(out.t, from.t, slm_score_count(&from) * sizeof *out.t);
    memcpy(out.weight, from.weight, from.rows * sizeof *out.weight);
    for (size_t b = 0; b < from.blocks; b++) {
        float *to = out.x + b * (out.features + 2) * SLM_BLOCK;
        float *squares = to + (out.features + 1) * SLM_BLOCK;
        for (size_t line = 0; line <= from.features; line++) {
            if (line && !job->keep[line - 1])
                continue;
            const float *x = slm_block_x(&from, b) + line * SLM_BLOCK;
            memcpy(to, x, SLM_BLOCK * sizeof *to);
            if (line)
                for (size_t r = 0; r < SLM_BLOCK; r++)
                    squares[r] += x[r] * x[r];
            to += SLM_BLOCK;
        }
    }
    return slm_poll(ctx);
}

slimelm_status slm_batch_narrow(const slm_batch *from, const bool *keep, slm_batch *out,
                                slm_ctx *ctx)
{
    size_t kept = 0;
    for (size_t f = 0; f < from->features; f++)
        kept += keep[f];
    SLM_TRY(slm_batch_create(from->rows, kept, from->scores, from->loss, out, ctx));
    out->total = from->total;
    return slm_parallel_spans(ctx, out->blocks, (kept + 2) * SLM_BLOCK, copy_lines,
                              &(copying){.from = from, .keep = keep, .out = out});
}

double slm_batch_loss(const slm_batch *batch, float *scores)
{
    double sum = 0;
    for (size_t b = 0; b < batch->blocks; b++) {
        size_t first = b * SLM_BLOCK * batch->scores;
        sum += slm_passes()->loss(batch->loss, batch->scores, slm_block_rows(batch, b),
                                  batch->t + first, batch->weight + b * SLM_BLOCK, scores + first);
    }
    return sum;
}

void slm_batch_predictions(const slm_batch *batch, float *scores)
{
    if (batch->loss == SLM_LOSS_SQUARED)
        return;
    float ones[SLM_BLOCK];
    for (size_t r = 0; r < SLM_BLOCK; r++)
        ones[r] = 1;
    /* At weight 1, every loss has the derivative prediction - target. */
    size_t length = batch->scores * SLM_BLOCK;
    for (size_t b = 0; b < batch->blocks; b++, scores += length) {
        const float *t = batch->t + b * length;
        (void)slm_passes()->loss(batch->loss, batch->scores, SLM_BLOCK, t, ones, scores);
        for (size_t i = 0; i < length; i++)
            scores[i] = t[i] < 0 ? 0 : scores[i] + t[i];
    }
}

void slm_batch_free(slm_batch *batch)
{
    slm_arena_free(&batch->memory);
    *batch = (slm_batch){0};
}
