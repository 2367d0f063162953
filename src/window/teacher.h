/* Ridge regression on the whole pool, as MiniRocket's classifier is. It is too large for a device,
 * and serves to label the made-up windows. It is solved in the dual, over the real examples. */
#ifndef SLM_WINDOW_TEACHER_H
#define SLM_WINDOW_TEACHER_H

#include "window/responses.h"

typedef struct {
    const slm_responses *responses;
    size_t outputs;
    const double *targets; /* real x outputs, row by row */
    const double *weight;  /* for each real example; about 1 on average */
    double *gram;          /* real x real: the examples' products, about 1 on the diagonal */
} slm_teacher;

/* Fills in the Gram matrix, in `arena`. */
slimelm_status slm_teacher_start(slm_teacher *teacher, slm_arena *arena, slm_ctx *ctx);

/* Learns from the real examples `train`, and writes scores (outputs for each): for every example,
 * or for the real ones alone. */
slimelm_status slm_teach(const slm_teacher *teacher, slm_rows train, double ridge, bool made_up,
                         double *scores, slm_ctx *ctx);

#endif
