/* The driver: front, encoder, method and side stages, within the budgets. It knows the stages only
 * by their rows in fit/fitters.c. scores.h adds those that are set on held-out rows. */
#ifndef SLM_TRAIN_DRIVER_H
#define SLM_TRAIN_DRIVER_H

#include "fit/examples.h"
#include "train/spec.h"

/* A training that can be run again on other rows. It borrows everything. */
typedef struct {
    const slimelm_table *table;
    const slm_roles *roles;
    const slm_spec *spec;
    bool frees_scales; /* of the channels that --like keeps */
} slm_training;

/* Gives the columns their roles. A front may point `table` at one that it cuts, which the roles
 * own. If `more_to_come`, the rows are only the first that the model will learn from. */
slimelm_status slm_prepare_table(const slimelm_table **table, const slimelm_options *options,
                                 bool more_to_come, slm_roles *out, slm_ctx *ctx);

/* Trains on some of roles->rows. The caller holds BLAS. */
slimelm_status slm_train_rows(const slm_training *training, slm_rows rows, slimelm_model **out,
                              slm_ctx *ctx);

/* The same for examples that are already encoded, with a spec that is settled for them. */
slimelm_status slm_train_examples(const slm_spec *spec, const slm_examples *examples,
                                  slimelm_model **out, slm_ctx *ctx);

#endif
