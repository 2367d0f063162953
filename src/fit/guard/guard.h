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

typedef enum {
    SLM_GUARD_FRUGAL,   /* it takes the fewest centres that will do; the others take all they may */
    SLM_GUARD_THOROUGH, /* for a table */
    SLM_GUARD_OF_SIGNAL /* for a front's features */
} slm_guard_kind;

typedef struct {
    slm_guard_kind kind;
    size_t vectors;        /* the most centres and directions together */
    const int32_t *states; /* of each row, so that no fold is left without one; or NULL */
    size_t more_rounds;    /* the data's `x` goes on with so many varied copies of all its rows */
} slm_guard_shape;

/* Gives the model a guard for `data`, which its own encoder made. `seen` may be NULL. */
slimelm_status slm_fit_guard(const slm_data *data, const slimelm_options *options,
                             slm_guard_shape shape, slimelm_model *model, slm_distances *seen,
                             slm_ctx *ctx);

/* Each feature's variance among rows that lie near one another, as a share of the features' mean.
 */
slimelm_status slm_local_variances(const slm_data *data, uint64_t seed, double *out, slm_ctx *ctx);

#endif
