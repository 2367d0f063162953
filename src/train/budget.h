/* The budget loop: the most accurate model whose whole export fits every limit. */
#ifndef SLM_TRAIN_BUDGET_H
#define SLM_TRAIN_BUDGET_H

#include "train/attempt.h"

/* One attempt, if that fits or there is no budget. A budget that is too small for any model is
 * refused with SLIMELM_ELIMIT, and the message names a size that is enough. */
slimelm_status slm_fit_budget(const slm_spec *spec, const slm_problem *problem, slm_attempt *out,
                              slm_ctx *ctx);

/* The size of the problem's side stage `index`: its usual one, or as much as there is room for. */
slimelm_status slm_size_side_stage(const slm_problem *problem, size_t index, slimelm_model *model,
                                   size_t *size, slm_ctx *ctx);

/* Checks a model that has been through both, and records in it what it was trained to fit. */
slimelm_status slm_record_budget(const slm_problem *problem, size_t pending, slimelm_model *model,
                                 slm_ctx *ctx);

#endif
