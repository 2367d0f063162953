/* Training a guard, alone or beside a model. */
#ifndef SLM_FIT_GUARD_GUARD_H
#define SLM_FIT_GUARD_GUARD_H

#include "model/model.h"
#include "stage/encode/data.h"
#include "stage/guard/guard.h"

/* The distances of rows that the centres were not fitted to. */
typedef struct {
    double mean, variance;
} slm_distances;

/* Gives the model a guard for `data`, which its own encoder made. Its centres and directions
 * together number at most `vectors`. If the rows have `states`, no fold is left without one. That
 * and `seen` may be NULL. */
slimelm_status slm_fit_guard(const slm_data *data, const int32_t *states,
                             const slimelm_options *options, size_t vectors, slimelm_model *model,
                             slm_distances *seen, slm_ctx *ctx);

#endif
