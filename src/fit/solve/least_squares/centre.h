/* Centring and weighing one column of H or T. `weight` may be NULL. */
#ifndef SLM_FIT_SOLVE_LEAST_SQUARES_CENTRE_H
#define SLM_FIT_SOLVE_LEAST_SQUARES_CENTRE_H

#include "stage/nodes/layer.h"

#include <math.h>

/* Of at least one value. It is exact if they are all the same. */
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
