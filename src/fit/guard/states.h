/* What a detector's training rows hold: a few operating states, and perhaps some faults. */
#ifndef SLM_FIT_GUARD_STATES_H
#define SLM_FIT_GUARD_STATES_H

#include "base/memory.h"

/* Rows of numbers, row by row. */
typedef struct {
    const double *x;
    size_t rows, features;
} slm_points;

/* Windows are already varied as runs are, so more of their groups can be states. */
enum { SLM_MOST_STATES_OF_ROWS = 6, SLM_MOST_STATES_OF_WINDOWS = 12 };

/* Numbers each row's state, from 0, and gives how many there are. A state is a good share of the
 * rows, which a clear gap parts from the others. More than `most` such groups are taken for
 * runs that each differ a little, and not for states. */
slimelm_status slm_find_states(slm_points points, size_t most, int32_t *state, size_t *count,
                               slm_ctx *ctx);

/* How far most values lie from the median of their state, as a standard deviation would say it for
 * a bell curve. A few far ones change nothing. `values` are `stride` apart, and `work` has room for
 * twice `rows`. */
double slm_spread_in_states(const double *values, size_t stride, const int32_t *state, size_t rows,
                            double *work);

/* Marks the few rows that a clear gap parts from every state, if there are more than `harmless`.
 * The long tail of a healthy state has no such gap. The features have a variance near 1. */
slimelm_status slm_find_strays(slm_points points, const int32_t *state, size_t harmless,
                               bool *stray, size_t *count, slm_ctx *ctx);

#endif
