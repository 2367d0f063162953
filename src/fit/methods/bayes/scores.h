/* What a Bayesian fit leaves: a few weights for each target, pair of classes or class. */
#ifndef SLM_FIT_METHODS_BAYES_SCORES_H
#define SLM_FIT_METHODS_BAYES_SCORES_H

#include "fit/methods/bayes/posterior.h"
#include "model/model.h"

typedef struct {
    slm_arena memory;
    bool fitted; /* false where a class has no rows */
    size_t count;
    size_t *node; /* in the pool; the pool's size stands for the bias */
    double *weight;
    double *worth;             /* (weight / its posterior deviation)^2 */
    double evidence;           /* its logarithm, or NAN if not known */
    double noise, *covariance; /* regression: 1/beta, and S (count x count) */
} slm_score;

/* Zero is empty. A softmax has a score for every class. */
typedef struct {
    slm_arena memory;
    slm_head_kind head;
    size_t count, pool_nodes;
    slm_score *each;
} slm_scores;

slimelm_status slm_scores_create(slm_head_kind head, size_t outputs, size_t pool_nodes,
                                 slm_scores *out, slm_ctx *ctx);
void slm_scores_free(slm_scores *scores);

/* Makes room for `count` weights. */
slimelm_status slm_score_resize(slm_score *score, size_t count, slm_ctx *ctx);

/* Takes every `stride`th weight of a solved posterior, from `first`. Its column k is the pool's
 * node[k], or k if `node` is NULL. */
slimelm_status slm_score_take(slm_score *score, const slm_posterior *p, size_t first, size_t stride,
                              const size_t *node, slm_ctx *ctx);

/* Adds what a regression's intervals need. */
slimelm_status slm_score_take_spread(slm_score *score, slm_posterior *p, slm_ctx *ctx);

/* For a class with no rows: constant log odds that all but rule it out. `sign` is 1, 0 or -1. */
#define SLM_RULED_OUT 20.0
slimelm_status slm_score_rule_out(slm_score *score, int sign, size_t pool_nodes, slm_ctx *ctx);

/* Lists in rising order the nodes that any score reads. `node` has room for the pool. */
size_t slm_scores_nodes(const slm_scores *scores, size_t *node);

/* Keeps the `most` of node[0..count) that are worth most over all scores, in rising order. */
slimelm_status slm_scores_best_nodes(const slm_scores *scores, size_t *node, size_t count,
                                     size_t most, slm_ctx *ctx);

/* Sets the model's nodes, head, intervals and details. */
slimelm_status slm_scores_to_model(const slm_scores *scores, const slm_layer *pool,
                                   slimelm_model *model, slm_ctx *ctx);

#endif
