/* Features as bytes, for finding splits by histograms. */
#ifndef SLM_FIT_SOLVE_TREES_BINS_H
#define SLM_FIT_SOLVE_TREES_BINS_H

#include "fit/solve/network/batch.h"

enum { SLM_BINS = 256 };

/* A feature of few values has empty bins between them, so that its values stay
 * apart when neighbouring bins are merged. */
typedef struct {
    size_t features;
    float *top;       /* features x SLM_BINS: the largest value of each bin */
    size_t *distinct; /* the bins that each feature fills */
} slm_edges;

/* Each edge lies midway between two values of the first rows. */
slimelm_status slm_edges_find(const slm_data *data, slm_arena *arena, slm_edges *out, slm_ctx *ctx);
slimelm_status slm_edges_narrow(const slm_edges *from, const bool *keep, slm_arena *arena,
                                slm_edges *out, slm_ctx *ctx);

/* A batch's rows, twice over. */
typedef struct {
    const slm_edges *edges; /* borrowed */
    uint8_t *by_row;        /* rows x features */
    uint8_t *by_block;      /* a line of SLM_BLOCK for each feature, block after block */
} slm_bins;

slimelm_status slm_bins_create(const slm_edges *edges, const slm_batch *batch, slm_arena *arena,
                               slm_bins *out, slm_ctx *ctx);

#endif
