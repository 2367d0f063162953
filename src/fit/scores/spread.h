/* Fitting a model's intervals to its out-of-sample residuals. */
#ifndef SLM_FIT_SCORES_SPREAD_H
#define SLM_FIT_SCORES_SPREAD_H

#include "model/model.h"
#include "stage/encode/data.h"

/* The regression half of slm_model_set_held_out. It keeps any floors. */
slimelm_status slm_fit_intervals(slimelm_model *model, const slm_data *held,
                                 const double *predicted, slm_ctx *ctx);

/* Keeps the intervals of each target that is skewed and never negative in `data` so too. */
slimelm_status slm_set_interval_floors(slimelm_model *model, const slm_data *data, slm_ctx *ctx);

#endif
