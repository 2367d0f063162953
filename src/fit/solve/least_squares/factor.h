/* A least-squares system, and a QR factor of it that takes one node at a time.
 *
 * H (rows x nodes) and T (rows x outputs) are centred if there is an intercept, and each row is
 * multiplied by the root of its weight. They are held as a short matrix [A B] whose columns have
 * the same inner products, so that no later step costs more for having many rows. */
#ifndef SLM_FIT_SOLVE_LEAST_SQUARES_FACTOR_H
#define SLM_FIT_SOLVE_LEAST_SQUARES_FACTOR_H

#include "stage/encode/data.h"
#include "stage/nodes/layer.h"

#include <math.h>

/* Summing H'H is several times faster than QR, but cannot tell apart columns that differ by less
 * than 1e-5 of their length. */
typedef enum { SLM_BY_QR, SLM_BY_GRAM } slm_reduction;

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    size_t height, nodes, outputs;
    double total; /* the rows' weight */
    /* [A B], column by column. With `size` nodes entered, the first `size` rows are coordinates
     * in their span, and the rows below are what they leave unexplained. */
    double *a;
    double *mean, *square; /* of each column: what centring took, and its squared length */
    double *negligible;    /* a node that adds no more squared length than this is dependent */
    double *correlation;   /* nodes x outputs: h_j'E, for the residual E of the nodes entered */
    size_t size;
    size_t *order; /* the nodes entered */
    bool *closed;  /* entered, or found dependent */
} slm_factor;

/* Of the whole pool, with no node entered. */
slimelm_status slm_factor_create(const slm_layer *pool, const slm_data *data, bool intercept,
                                 slm_reduction reduction, slm_factor *out, slm_ctx *ctx);

/* Of a copy of [A B] itself. A node is dependent once `share` of its squared length is left. */
slimelm_status slm_factor_of_matrix(const double *a, size_t height, size_t nodes, size_t outputs,
                                    double share, slm_factor *out, slm_ctx *ctx);

/* Of the nodes index[0..count) of a factor (all if NULL), renumbered, and with none entered. A
 * `lambda` above 0 stacks them on its root times I, so that least squares gives the ridge fit. */
slimelm_status slm_factor_select(const slm_factor *from, const size_t *index, size_t count,
                                 double lambda, slm_factor *out, slm_ctx *ctx);
void slm_factor_free(slm_factor *factor);

static inline double *slm_factor_column(const slm_factor *factor, size_t column)
{
    return factor->a + column * factor->height;
}

/* Enters a node by one Householder reflection. One that depends on those entered is refused, and
 * closed for good. */
bool slm_factor_append(slm_factor *factor, size_t node);

/* The node of least finite `cost` that would not be refused, or factor->nodes. */
size_t slm_factor_least(slm_factor *factor, const double *cost);

/* Offers the nodes index[0..count) in turn (or 0, 1, ... if NULL) until `limit` have entered. */
slimelm_status slm_factor_extend(slm_factor *factor, const size_t *index, size_t count,
                                 size_t limit, slm_ctx *ctx);

/* The squared error that the first `size` nodes entered leave in one output, or in all. */
double slm_factor_output_error(const slm_factor *factor, size_t size, size_t output);
double slm_factor_error(const slm_factor *factor, size_t size);

/* Whether those nodes leave only rounding error. */
bool slm_factor_exact(const slm_factor *factor, size_t size);

/* Their least-squares weights (outputs x size, row by row) and biases. */
void slm_factor_solve(const slm_factor *factor, size_t size, double *weights, double *bias);

/* Copies out their triangle R (size x size) and right side Z (size x outputs). */
void slm_factor_triangle(const slm_factor *factor, size_t size, double *r, double *z);

/* Of at least one value, and exact if all are the same. Here and below, `weight` may be NULL. */
static inline double slm_weighted_mean(const double *values, const double *weight, size_t count)
{
    double sum = 0, total = 0;
    for (size_t i = 0; i < count; i++) {
        double w = weight ? weight[i] : 1;
        sum += w * (values[i] - values[0]);
        total += w;
    }
    return values[0] + sum / total;
}

/* Subtracts `mean`, and multiplies by the root of each weight. */
static inline void slm_centre(double *values, double mean, const double *weight, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] -= mean;
    for (size_t i = 0; weight && i < count; i++)
        values[i] *= sqrt(weight[i]);
}

/* The squared length at or below which a centred column counts as constant. An input may be in any
 * units. A drawn node's outputs are of order 1, and less variation than this would need output
 * weights that single precision cannot use. */
static inline double slm_constant_below(slm_node_kind kind, double mean, double total_weight)
{
    return total_weight * (kind == SLM_NODE_INPUT ? 1e-26 * mean * mean : 1e-11);
}

#endif
