/* Drawing candidate nodes. */
#ifndef SLM_STAGE_NODES_DRAW_H
#define SLM_STAGE_NODES_DRAW_H

#include "base/options.h"
#include "base/random.h"
#include "stage/encode/data.h"
#include "stage/nodes/layer.h"

typedef struct {
    bool direct;  /* the features come first, as nodes */
    size_t nodes; /* to draw */
    slm_node_kind kind;
    bool pairs;   /* drawn between pairs of rows, and not uniformly */
    double scale; /* of the weights, or 0 to suit the rows */
    uint64_t seed;
} slm_pool_plan;

slm_pool_plan slm_pool_plan_of(const slimelm_options *options);

/* Drawn uniformly, a smaller pool is the start of a larger one. */
slimelm_status slm_draw_pool(const slm_data *data, slm_pool_plan plan, slm_layer *out,
                             slm_ctx *ctx);

/* The default --weight-scale, from the sums over features of their variances and squared means. */
double slm_default_weight_scale(slm_node_kind kind, size_t features, double variance,
                                double squared_mean);

/* These fill every node of `nodes`, which may be a view. */

/* Node j passes on feature j. */
void slm_draw_inputs(slm_layer *nodes);

/* Weights and bias from U[-scale, scale]. A Gaussian's centre is from U[-1, 1], and its b from
 * U(0, scale^2). */
void slm_draw_uniform(slm_layer *nodes, slm_node_kind kind, double scale, slm_random *random);

/* Each node separates a pair of rows that are near each other and differ in target (Bolager et
 * al., NeurIPS 2023). Slopes are multiplied by `scale`. */
slimelm_status slm_draw_pairs(slm_layer *nodes, slm_node_kind kind, double scale,
                              const slm_data *data, slm_random *random, slm_ctx *ctx);

#endif
