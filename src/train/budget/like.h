/* Training with --like, so that firmware written for an earlier model runs this one. */
#ifndef SLM_TRAIN_BUDGET_LIKE_H
#define SLM_TRAIN_BUDGET_LIKE_H

#include "fit/interface.h"
#include "fit/methods/method.h"

typedef slimelm_status slm_trainer(const slm_method *method, const slimelm_table *table,
                                   const slm_roles *roles, slm_rows rows,
                                   const slimelm_options *options, slimelm_model **out,
                                   slm_ctx *ctx);

/* Trains on the earlier model's inputs alone, and keeps its interface. Refuses other targets or
 * classes. */
slimelm_status slm_train_like(slm_trainer *train, const slm_method *method,
                              const slimelm_table *table, const slm_roles *roles, slm_rows rows,
                              const slimelm_options *options, slimelm_model **out, slm_ctx *ctx);

/* Firmware cannot name a category that the earlier model lacked, so a new encoder takes it as
 * unknown too. It does nothing without --like. */
slimelm_status slm_forget_categories_like(const slimelm_options *options, slm_encoder *encoder,
                                          slm_ctx *ctx);

/* Gives the model the earlier one's interface, and its precision unless one was given. It does
 * nothing without --like. */
slimelm_status slm_keep_interface(const slimelm_options *options, slimelm_model *model,
                                  slm_ctx *ctx);

#endif
