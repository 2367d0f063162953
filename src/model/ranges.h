/* What an integer export needs to know beyond the weights: how large the nodes' outputs get on real
 * rows. In the file that is "reach", which is left out if it is all 0. A model of format 1, or a
 * streamed one, has no such part, and is bounded by the corners of its inputs' ranges. */
#ifndef SLM_MODEL_RANGES_H
#define SLM_MODEL_RANGES_H

#include "model/model.h"

/* Firmware holds a value as (raw - offset) 2^exponent. */
typedef struct {
    double offset;
    int exponent;
} slm_scale;

struct slm_ranges {
    /* For each node, twice the largest size of its output on the training rows; or 0, if its
     * activation or its feature bounds it already. */
    size_t nodes;
    double *reach;
};

/* The reach of a node, or 0 if none is known. */
static inline double slm_node_reach(const slimelm_model *model, size_t node)
{
    const struct slm_ranges *r = model->ranges;
    return r && r->nodes == model->layer.nodes ? r->reach[node] : 0;
}

#endif
