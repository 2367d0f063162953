/* Splitting a table's rows, for what trains a whole model on each fold. */
#ifndef SLM_TRAIN_CV_FOLDS_H
#define SLM_TRAIN_CV_FOLDS_H

#include "validate/split.h"

/* Splits roles->rows by --folds and --seed. Fails unless there are two folds or more. */
slimelm_status slm_split_table(const slimelm_table *table, const slm_roles *roles,
                               const slimelm_options *options, slm_split *out, slm_ctx *ctx);

/* slm_split_fold for a split of `rows`, giving the table's row numbers. */
slimelm_status slm_table_fold(const slm_split *split, slm_rows rows, size_t fold, slm_arena *arena,
                              slm_rows *train, slm_rows *test, slm_ctx *ctx);

#endif
