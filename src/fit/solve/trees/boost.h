/* Gradient-boosted trees, which teach `auto` the sharp steps that networks are slow to find. */
#ifndef SLM_FIT_SOLVE_TREES_BOOST_H
#define SLM_FIT_SOLVE_TREES_BOOST_H

#include "base/random.h"
#include "fit/solve/trees/bins.h"

enum { SLM_MAX_TREES = 1000 };

/* Branch j moves the rows of leaf `from` that are above the bin to a new leaf, j + 1. */
typedef struct {
    uint32_t feature;
    uint8_t bin, from;
} slm_branch;

typedef struct {
    size_t branches;
    slm_branch *branch;
    float *leaf; /* each leaf's scores */
} slm_tree;

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    const slm_batch *batch; /* borrowed */
    const slm_bins *bins;   /* borrowed */
    slm_random random;
    size_t depth, count; /* the depth is at most 8, as a tree's leaves are numbered in a byte */
    slm_tree *tree;
    float *scores; /* of the batch's rows so far; the caller may set them before the first tree */
    const bool *allowed; /* the features that it may cut, or NULL for all; the caller may set it */
    float *gain;         /* each feature's, summed over the branches */
    float *excess;       /* the part of that which chance would seldom give */
} slm_forest;

slimelm_status slm_forest_create(const slm_batch *batch, const slm_bins *bins, size_t depth,
                                 slm_random random, slm_forest *out, slm_ctx *ctx);
void slm_forest_free(slm_forest *forest);

/* Adds `more` trees, up to SLM_MAX_TREES in all. */
slimelm_status slm_forest_grow(slm_forest *forest, size_t more, slm_ctx *ctx);

/* scores += share x the scores of the trees from `first` on. The last block's spare places stay as
 * they are, since products run over whole blocks. */
slimelm_status slm_forest_add_scores(const slm_forest *forest, size_t first, const slm_batch *batch,
                                     const slm_bins *bins, float share, float *scores,
                                     slm_ctx *ctx);

#endif
