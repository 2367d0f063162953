#include "fit/solve/network/grow.h"

#include "fit/solve/network/gradient.h"

#include <string.h>

enum { BLOCKS = 6 }; /* enough rows for about a tenth of each figure */

void slm_batch_exchange(slm_batch *batch, size_t feature)
{
    for (size_t b = 0; b < batch->blocks; b++) {
        float *block = batch->x + b * (batch->features + 2) * SLM_BLOCK;
        float *x = block + (feature + 1) * SLM_BLOCK;
        float *squares = block + (batch->features + 1) * SLM_BLOCK;
        for (size_t r = 0, half = slm_block_rows(batch, b) / 2; r < half; r++) {
            float first = x[r], second = x[r + half];
            x[r] = second;
            x[r + half] = first;
            squares[r] += second * second - first * first;
            squares[r + half] -= second * second - first * first;
        }
    }
}

slimelm_status slm_net_reliance(const slm_net *net, const slm_batch *batch, const size_t *end,
                                size_t count, double *out, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    slm_batch rows = slm_batch_view(batch, 0, BLOCKS);
    size_t length = slm_score_count(&rows);
    float *scores, *own;
    double total = 0;
    SLM_COPY(ctx, &memory, rows.x, batch->x, rows.blocks * (rows.features + 2) * SLM_BLOCK);
    SLM_NEW(ctx, &memory, scores, length);
    SLM_TRY(slm_net_add_scores(net, &rows, 1, scores, ctx));
    SLM_COPY(ctx, &memory, own, scores, length);
    slm_batch_predictions(&rows, own);
    rows.t = own;
    double least = slm_batch_loss(&rows, scores);
    for (size_t i = 0; i < rows.rows; i++)
        total += rows.weight[i];
    for (size_t i = 0, first = 0; i < count; i++) {
        size_t last = end ? end[i] : i + 1;
        for (size_t f = first; f < last; f++)
            slm_batch_exchange(&rows, f);
        SLM_TRY(slm_net_add_scores(net, &rows, 1, memset(scores, 0, length * sizeof *scores), ctx));
        out[i] = fmax(slm_batch_loss(&rows, scores) - least, 0) / total;
        for (; first < last; first++)
            slm_batch_exchange(&rows, first);
    }
    return SLIMELM_OK;
}
