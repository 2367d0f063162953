/* What the methods that rank nodes share: a pool, the ranking, and the PRESS statistic.
 *
 * PRESS is the mean of (e_i / (1 - P_ii))^2 for the hat matrix P, which is the error of leaving out
 * one row at a time. A row of weight w is w rows, so only one of them is left out. */
#ifndef SLM_FIT_METHODS_RANKING_RANKING_H
#define SLM_FIT_METHODS_RANKING_RANKING_H

#include "fit/methods/stepwise/stepwise.h"

/* The inputs, then tanh nodes and Gaussians on training rows in equal numbers. With
 * --activation or --draw pairs it is the usual pool instead. */
slimelm_status slm_draw_mixed_pool(const slm_problem *problem, slm_layer *out, slm_ctx *ctx);

enum { SLM_PRESS_BLOCK = 256 };

/* A block of rows. Matrices are column by column, with `rows` between columns. */
typedef struct {
    size_t rows;
    double *h, *t;  /* centred: the factor's nodes in order of entry, and the targets */
    double *weight; /* of each row */
    double *unit;   /* the weight that is left out of it */
    double base;    /* P_ii for unit weight with no nodes, which is due to the intercept */
} slm_press_block;

typedef void slm_press_fn(void *job, slm_press_block *block);

/* Shows `visit` every row, in order. */
slimelm_status slm_press_rows(const slm_problem *problem, const slm_factor *factor,
                              slm_press_fn *visit, void *job, slm_ctx *ctx);

/* The block's weighted sum of squared leave-one-out errors, from residuals (rows x outputs) and
 * from the nodes' part of P_ii at unit weight. */
double slm_press_sum(const slm_press_block *block, const double *residual, size_t outputs,
                     const double *leverage);

/* Ranks nodes by multiresponse sparse regression, which for one target is LARS. Makes the pool's
 * factor, with up to `limit` nodes entered in order of rank. */
slimelm_status slm_mrsr(const slm_problem *problem, slm_reduction reduction, size_t limit,
                        slm_factor *factor, slm_ctx *ctx);

/* The least-squares fits along that ranking. */
slm_grow_fn slm_grow_by_mrsr;

#endif
