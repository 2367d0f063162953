/* Rows in single precision, laid out in the blocks that the passes read. */
#ifndef SLM_FIT_SOLVE_NETWORK_BATCH_H
#define SLM_FIT_SOLVE_NETWORK_BATCH_H

#include "fit/solve/network/passes.h"
#include "stage/encode/data.h"

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    size_t rows, blocks, features, scores;
    slm_loss loss;
    float *x;      /* features + 2 lines a block: ones, the features, and their sum of squares */
    float *t;      /* `scores` lines a block */
    float *weight; /* for each row */
    double total;  /* of the weights */
} slm_batch;

/* Where a row's entry in line 0 is, in an array of `lines` lines a block. */
static inline size_t slm_place(size_t row, size_t lines)
{
    return row / SLM_BLOCK * lines * SLM_BLOCK + row % SLM_BLOCK;
}

static inline size_t slm_block_rows(const slm_batch *batch, size_t block)
{
    return slm_min(batch->rows - block * SLM_BLOCK, SLM_BLOCK);
}

static inline const float *slm_block_x(const slm_batch *batch, size_t block)
{
    return batch->x + block * (batch->features + 2) * SLM_BLOCK;
}

/* The length of an array that is laid out like the targets. */
static inline size_t slm_score_count(const slm_batch *batch)
{
    return batch->blocks * SLM_BLOCK * batch->scores;
}

/* Up to `count` blocks from block `first`, borrowed. It keeps the whole batch's `total`. */
static inline slm_batch slm_batch_view(const slm_batch *batch, size_t first, size_t count)
{
    slm_batch view = *batch;
    view.memory = (slm_arena){0};
    view.blocks = slm_min(count, batch->blocks - first);
    view.rows = slm_min(view.blocks * SLM_BLOCK, batch->rows - first * SLM_BLOCK);
    view.x += first * (batch->features + 2) * SLM_BLOCK;
    view.t += first * batch->scores * SLM_BLOCK;
    view.weight += first * SLM_BLOCK;
    return view;
}

/* The loss and number of scores that suit the data. Two classes take one score. */
slm_loss slm_loss_for(const slm_data *data);
size_t slm_scores_for(const slm_data *data);

/* Rows of zeros and of weight 0. */
slimelm_status slm_batch_create(size_t rows, size_t features, size_t scores, slm_loss loss,
                                slm_batch *out, slm_ctx *ctx);
void slm_batch_set_row(slm_batch *batch, size_t row, const double *x, double weight);

/* The rows index[0..count) of `data`, or the first `count` if `index` is NULL. */
slimelm_status slm_batch_from_data(const slm_data *data, const size_t *index, size_t count,
                                   slm_batch *out, slm_ctx *ctx);

/* The same rows with only the features where `keep` is true. */
slimelm_status slm_batch_narrow(const slm_batch *from, const bool *keep, slm_batch *out,
                                slm_ctx *ctx);

/* The weighted loss of `scores`, which are replaced by its derivatives. */
double slm_batch_loss(const slm_batch *batch, float *scores);

/* Scores become what they predict for the targets: probabilities, or themselves. */
void slm_batch_predictions(const slm_batch *batch, float *scores);

void slm_batch_free(slm_batch *batch);

#endif
