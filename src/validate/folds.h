/* Splitting rows for cross-validation. */
#ifndef SLM_VALIDATE_FOLDS_H
#define SLM_VALIDATE_FOLDS_H

#include "encode/data.h"

/* Fold f tests part f and trains on the others. In time order there is one more part: fold f tests
 * part f + 1 and trains on those before it. No part is empty. */
typedef struct {
    slm_rows rows;
    size_t count;
    size_t *part; /* for each of the rows */
    bool time_order;
} slm_folds;

/* Splits roles->rows by --folds, --group, --time-order and --seed. Unless in time order, each class
 * is spread over the folds as evenly as the groups allow. */
slimelm_status slm_make_folds(const slimelm_table *table, const slm_roles *roles,
                              const slimelm_options *options, slm_arena *arena, slm_folds *out,
                              slm_ctx *ctx);

/* One fold's rows, in the table's order. */
slimelm_status slm_fold_rows(const slm_folds *folds, size_t fold, slm_arena *arena, slm_rows *train,
                             slm_rows *test, slm_ctx *ctx);

#endif
