/* What least squares needs from the rows. With A = [1 H T], each row times the root of its weight,
 * that is A'A, or the triangular factor of A where no ridge term makes up for the squared condition
 * number. Both add up over rows, so this serves threads, streams, updates and clusters alike. */
#ifndef SLM_FIT_SOLVE_LEAST_SQUARES_SUMS_H
#define SLM_FIT_SOLVE_LEAST_SQUARES_SUMS_H

#include "stage/encode/data.h"
#include "stage/nodes/layer.h"

typedef struct {
    size_t nodes, outputs;
    bool intercept;       /* without one, A's first column is zero */
    bool triangular;      /* `matrix` is the factor, not A'A */
    double *matrix;       /* the upper half, column by column, of side 1 + nodes + outputs */
    double weight;        /* of the rows in `matrix` */
    const double *origin; /* taken from each column of H and T, so that less cancels; or NULL */
} slm_sums;

static inline size_t slm_sums_side(const slm_sums *sums)
{
    return 1 + sums->nodes + sums->outputs;
}

/* The memory that slm_sums_add takes on one thread, with the matrix itself. */
double slm_sums_bytes(size_t rows, size_t nodes, size_t outputs);

/* Folds in rows, a block at a time. `weight` has one for each row of `data`, or is NULL for 1. */
slimelm_status slm_sums_add(slm_sums *sums, const slm_layer *pool, const slm_data *data,
                            slm_rows rows, const double *weight, slm_ctx *ctx);

/* `other` is a matrix like the sums' own. */
slimelm_status slm_sums_merge(slm_sums *sums, const double *other, slm_ctx *ctx);

#endif
