/* The scale of the rows' weights. A row of weight w counts as w rows, so the scale decides how much
 * a prior or a ridge term matters, and where a method stops. */
#ifndef SLM_FIT_WEIGHTS_H
#define SLM_FIT_WEIGHTS_H

#include "fit/methods/method.h"

/* What to multiply weights by, if `rows` of them above 0 add up to `total`. A mean below 1 shows
 * that they are shares and not counts, and is raised to 1. Refuses a scale that would mislead the
 * method and cannot be changed. `options` are as the user gave them. */
slimelm_status slm_weight_factor(const slm_method *method, const slimelm_options *options,
                                 double total, size_t rows, double *factor, slm_ctx *ctx);

static inline void slm_scale_weights(slm_data *data, double factor)
{
    for (size_t i = 0; data->weight && i < data->rows; i++)
        data->weight[i] *= factor;
}

#endif
