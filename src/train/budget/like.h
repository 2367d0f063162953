/* Training with --like, so that firmware written for an earlier model runs this one. */
#ifndef SLM_TRAIN_BUDGET_LIKE_H
#define SLM_TRAIN_BUDGET_LIKE_H

#include "model/like.h"

/* Leaves in `roles`, which is a shallow copy, only the earlier model's inputs. Refuses other
 * targets or classes. */
slimelm_status slm_roles_like(const slimelm_table *table, const slimelm_options *options,
                              slm_arena *arena, slm_roles *roles, slm_ctx *ctx);

/* Gives the model the earlier one's interface, and its precision unless one was given. Both calls
 * do nothing without --like. */
slimelm_status slm_keep_interface(const slimelm_options *options, slimelm_model *model,
                                  slm_ctx *ctx);

#endif
