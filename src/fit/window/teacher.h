/* Ridge regression on the whole pool, as MiniRocket's classifier is. It is too large for a device,
 * and serves to label the made-up windows. It is solved in the dual, over the real examples. */
#ifndef SLM_FIT_WINDOW_TEACHER_H
#define SLM_FIT_WINDOW_TEACHER_H

#include "fit/window/responses.h"

/* What every fold's teacher learns from. */
typedef struct {
    const slm_responses *responses;
    size_t outputs;
    const double *targets; /* real x outputs, row by row */
    const double *weight;  /* for each real example; about 1 on average */
    const double *trust;   /* for each feature: its prior variance, before any label is seen */
} slm_teaching;

/* Sets `trust`, from the kind of each feature and how little the made-up changes move it. */
void slm_trust_features(const slm_window_set *examples, const slm_pool *pool,
                        const slm_responses *responses, double *trust);

/* Zero is empty. It borrows the teaching and the rows. */
typedef struct {
    slm_arena memory;
    const slm_teaching *teaching;
    slm_rows train;    /* among the real examples */
    int16_t *emphasis; /* each feature's prior variance, in units of `scale` */
    double scale;
    float *gram; /* train x train, the upper half: their products, about 1 on the diagonal */
} slm_pool_teacher;

slimelm_status slm_pool_teacher_create(const slm_teaching *teaching, slm_rows train,
                                       slm_pool_teacher *out, slm_ctx *ctx);
void slm_pool_teacher_free(slm_pool_teacher *teacher);

/* Writes every example's scores (rows x outputs, row by row). */
slimelm_status slm_pool_teach(const slm_pool_teacher *teacher, double ridge, double *scores,
                              slm_ctx *ctx);

#endif
