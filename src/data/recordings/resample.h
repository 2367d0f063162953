/* Even samples at one rate, from samples at another or from uneven ones. */
#ifndef SLM_DATA_RECORDINGS_RESAMPLE_H
#define SLM_DATA_RECORDINGS_RESAMPLE_H

#include "base/memory.h"

/* A rate may be raised this many times, or lowered this many. A signal that was sampled still more
 * slowly has lost nearly all that a model reads. */
enum { SLM_MOST_RAISED = 8, SLM_MOST_LOWERED = 256 };

/* Where the new samples lie, counting the steps of the old: at first + k / ratio. */
typedef struct {
    double first, ratio;
    size_t count;
} slm_grid;

/* How many new samples at each end depend on what lies beyond it. */
size_t slm_filter_reach(double ratio);

/* `in` has `count` values, and none missing. They lie at rising `places`, or at 0, 1, 2... if that
 * is NULL. What a lower rate cannot hold is filtered out. Whole numbers stay whole, as a sensor's
 * counts would. */
slimelm_status slm_resample(const double *in, const double *places, size_t count, slm_grid grid,
                            double *out, slm_ctx *ctx);

#endif
