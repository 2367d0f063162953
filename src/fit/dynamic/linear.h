/* The search's linear fits of filters that are chosen from the pool. */
#ifndef SLM_FIT_DYNAMIC_LINEAR_H
#define SLM_FIT_DYNAMIC_LINEAR_H

#include "fit/dynamic/candidates.h"

/* The circuit of a linear design, as a fold would make it. */
slimelm_status slm_fit_filters(slm_dynamic_search *search, const slm_candidate_circuit *design,
                               size_t fold, slm_circuit *out, slm_ctx *ctx);

/* Adds them to the candidates. `best` gets the design, and the loss, that others should start from.
 */
slimelm_status slm_try_linear_fits(slm_dynamic_search *search, slm_candidate_circuit *best,
                                   slm_ctx *ctx);

/* For a log in blocks: how many times larger a linear design's errors on the latest rows are when
 * it learns only from the earliest, if they clearly are; and otherwise 1. */
slimelm_status slm_measure_drift(slm_dynamic_search *search, const slm_candidate_circuit *design,
                                 double *out, slm_ctx *ctx);

#endif
