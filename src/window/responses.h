/* The pool's value on each example, in a byte, so that a pass over all of them stays in the cache.
 */
#ifndef SLM_WINDOW_RESPONSES_H
#define SLM_WINDOW_RESPONSES_H

#include "window/pool.h"

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    size_t rows, real, width; /* examples, those of them that are real, and features */
    int8_t *z;                /* rows x width, row by row: (value - centre) x gain */
    double *centre, *gain;    /* the gain is 0 for a feature that the real examples share */
    double variance;          /* of a feature's z over the real examples, on average */
} slm_responses;

/* Sets each feature's limits `reach` standard deviations from its mean on the real examples. */
slimelm_status slm_responses_create(const slm_examples *examples, slm_pool *pool, double reach,
                                    slm_responses *out, slm_ctx *ctx);
void slm_responses_free(slm_responses *responses);

#endif
