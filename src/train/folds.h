/* Splitting a table's rows, for what trains a whole model on each fold. */
#ifndef SLM_TRAIN_FOLDS_H
#define SLM_TRAIN_FOLDS_H

#include "base/parallel.h"
#include "data/split/split.h"
#include "model/metrics/outcomes.h"
#include "train/driver.h"

/* slm_split_create for some of roles->rows. */
slimelm_status slm_split_rows(const slimelm_table *table, const slm_roles *roles, slm_rows rows,
                              slm_split_plan plan, slm_split *out, slm_ctx *ctx);

/* Splits roles->rows by --folds and --seed. Fails unless there are two folds or more. */
slimelm_status slm_split_table(const slimelm_table *table, const slm_roles *roles,
                               const slimelm_options *options, slm_split *out, slm_ctx *ctx);

/* What the rows that a split holds out are, as a model records it. */
slm_scored_on slm_scored_by(const slm_roles *roles, const slm_split *split);

/* Runs a task for each fold of `rows` rows: side by side, or in turn if the rows are many. */
slimelm_status slm_run_folds(size_t rows, size_t tasks, slm_task_fn *run, void *job, slm_ctx *ctx);

/* Trains on each fold of a split of `rows`, and gathers all their test rows' predictions. */
slimelm_status slm_predict_folds(const slm_training *training, const slm_split *split,
                                 slm_rows rows, slm_outcomes *out, slm_ctx *ctx);

/* slm_split_fold for a split of `rows`, giving the table's row numbers. */
slimelm_status slm_table_fold(const slm_split *split, slm_rows rows, size_t fold, slm_arena *arena,
                              slm_rows *train, slm_rows *test, slm_ctx *ctx);

#endif
