/* Ranking nodes by multiresponse sparse regression, which for one target is LARS. */
#ifndef SLM_FIT_METHODS_RANKING_MRSR_H
#define SLM_FIT_METHODS_RANKING_MRSR_H

#include "fit/methods/stepwise/stepwise.h"

/* Makes the pool's factor, with up to `limit` nodes entered in order of rank. */
slimelm_status slm_mrsr(const slm_problem *problem, slm_reduction reduction, size_t limit,
                        slm_factor *out, slm_ctx *ctx);

/* The least-squares fits along that ranking. */
slm_grow_fn slm_grow_by_mrsr;

#endif
