/* Gradient-boosted trees, which teach `auto` the sharp steps that networks are slow to find. */
#ifndef SLM_SOLVE_TREES_H
#define SLM_SOLVE_TREES_H

#include "core/random.h"
#include "solve/network/batch.h"

enum { SLM_MAX_TREES = 1000 };

/* A row goes to branch `next` if its feature is at most `threshold`, and to `next` + 1 otherwise.
 * With no `next`, this is a leaf and `feature` is its number. */
typedef struct {
    uint32_t feature, next;
    float threshold;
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
    slm_random random;
    size_t count, bins;
    slm_tree *tree;
    uint8_t *bin;  /* rows x features */
    float *edge;   /* features x bins: the top of each bin */
    size_t *edges; /* for each feature */
    float *scores; /* of the batch's rows, so far */
} slm_forest;

slimelm_status slm_forest_create(const slm_batch *batch, slm_random random, slm_forest *out,
                                 slm_ctx *ctx);
void slm_forest_free(slm_forest *forest);

/* Adds `more` trees, up to SLM_MAX_TREES in all. */
slimelm_status slm_forest_grow(slm_forest *forest, size_t more, slm_ctx *ctx);

/* scores += share x the scores of the trees from `first` on. */
slimelm_status slm_forest_add_scores(const slm_forest *forest, size_t first, const slm_batch *batch,
                                     float share, float *scores, slm_ctx *ctx);

#endif
