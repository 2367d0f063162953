/* The precision of a model that has a budget of flash or instructions. */
#ifndef SLM_TRAIN_BUDGET_CHOOSE_H
#define SLM_TRAIN_BUDGET_CHOOSE_H

#include "data/roles/roles.h"
#include "model/model.h"

typedef slimelm_status slm_rows_trainer(const slimelm_table *table, const slm_roles *roles,
                                        slm_rows rows, const slimelm_options *options,
                                        slimelm_model **out, slm_ctx *ctx);

/* Calls `train` once if the precision is given, or if there is no such budget. Otherwise it trains
 * for int8, and then for wider precisions for as long as rounding spoils the model. It gives the
 * model whose export is best, or fails if no export would hold its model. */
slimelm_status slm_train_choosing_precision(slm_rows_trainer *train, const slimelm_table *table,
                                            const slm_roles *roles, slm_rows rows,
                                            const slimelm_options *options, slimelm_model **out,
                                            slm_ctx *ctx);

#endif
