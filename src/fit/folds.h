/* The folds of a split, as lists of rows, for a search that goes back to them many times. */
#ifndef SLM_FIT_FOLDS_H
#define SLM_FIT_FOLDS_H

#include "data/split/split.h"

typedef struct {
    slm_rows train, test;
    size_t first; /* where its test rows start among `held` */
} slm_fold;

/* Zero is empty. */
typedef struct {
    slm_split split;
    size_t count;   /* 0 if nothing can be tested */
    slm_fold *fold; /* and one more, which trains on every row and tests none */
    slm_rows held;  /* each fold's test rows in turn */
} slm_folds;

slimelm_status slm_folds_create(const slm_data *data, slm_split_plan plan, slm_folds *out,
                                slm_ctx *ctx);

static inline void slm_folds_free(slm_folds *folds)
{
    slm_split_free(&folds->split);
    *folds = (slm_folds){0};
}

/* The rows of `all` whose places in it are `some`. */
slimelm_status slm_pick_rows(slm_rows all, slm_rows some, slm_arena *arena, slm_rows *out,
                             slm_ctx *ctx);

/* At most `count` of `rows` rows: one from each stretch, as tables are often sorted. */
slimelm_status slm_spread_rows(size_t rows, size_t count, slm_arena *arena, slm_rows *out,
                               slm_ctx *ctx);

#endif
