/* An error that lasts is one error, however many rows show it. */
#ifndef SLM_FIT_DYNAMIC_INDEPENDENT_H
#define SLM_FIT_DYNAMIC_INDEPENDENT_H

#include "fit/dynamic/held.h"

/* How many independent errors one output's held-out rows are worth, for slm_margin. */
slimelm_status slm_count_independent(const slm_series *series, const slm_held_rows *held,
                                     size_t output, double *out, slm_ctx *ctx);

#endif
