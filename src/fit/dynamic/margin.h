/* An error that lasts is one error, however many rows show it. A width that holds 90% of a few such
 * errors holds fewer of the next, so it needs a margin, as in Student's prediction interval. */
#ifndef SLM_FIT_DYNAMIC_MARGIN_H
#define SLM_FIT_DYNAMIC_MARGIN_H

#include "fit/dynamic/held.h"

/* How many independent errors one output's held-out rows are worth, to measure their spread. */
slimelm_status slm_count_independent(const slm_series *series, const slm_held_rows *held,
                                     size_t output, double *out, slm_ctx *ctx);

/* The factor for an interval of this level that was fitted to so many. */
double slm_margin(double independent, double level);

#endif
