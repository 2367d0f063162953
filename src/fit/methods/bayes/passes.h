/* SBELM by passes over rows that are never together, as on a cluster or in a very large file.
 *
 *   slm_pass_start(&problem, &pass);      from a bounded sample, and the pool
 *   while (!pass.done) {
 *       slm_pass_feed(&pass, ...);        every row once; copies may be fed apart and merged
 *       slm_pass_step(&pass);             moves the weights, and empties the sums
 *   }
 *   slm_pass_finish(&pass, pool, model);
 *
 * The caller keeps the encoder and the pool, and sees to it that all copies use the same ones.
 * Regression takes one pass and is exact. Classes that overlap take 2 to 4, and nearly separable
 * ones up to SLM_MOST_PASSES, though a pair that is done costs nothing more. */
#ifndef SLM_FIT_METHODS_BAYES_PASSES_H
#define SLM_FIT_METHODS_BAYES_PASSES_H

#include "base/json.h"
#include "fit/methods/method.h"

enum { SLM_MOST_PASSES = 12 };

/* The loss is summed at the weights, then at 1/2, 1/4, ... of the way there, then at the start. */
enum { SLM_PASS_LOSSES = 8 };

static inline double slm_pass_length(int place)
{
    return place + 1 < SLM_PASS_LOSSES ? ldexp(1, -place) : 0;
}

/* The places in a pair's sums. The gradient follows, and then the negated Hessian's upper half. */
enum {
    SLM_PASS_TOTALS = 0, /* of each class's row weights */
    SLM_PASS_MASS = 2,   /* of weight y (1 - y) */
    SLM_PASS_LOSS = 3,
    SLM_PASS_GRADIENT = SLM_PASS_LOSS + SLM_PASS_LOSSES
};

/* One pair of classes. Regression has one of these, whose sums are the upper half of Z'Z for
 * Z = [H 1 T], and whose columns are empty. */
typedef struct {
    slm_arena memory;
    bool done;      /* later passes leave it alone */
    size_t steps;   /* accepted so far */
    size_t count;   /* of columns */
    size_t *node;   /* rising; the pool's size stands for the bias */
    double *weight; /* where the sums are taken */
    double *from;   /* where the step that led there began */
    double *best;   /* the weights of least cost so far: their loss, plus a charge for each */
    double cost;
    size_t idle; /* passes since the cost fell */
    size_t sum_count;
    double *sums;
} slm_pass_part;

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    bool done;
    size_t number; /* of passes completed */
    size_t rows;   /* fed in this pass; once done, in the last one */

    size_t pool_nodes, classes, targets, keep;
    bool intercept;
    size_t part_count;
    slm_pass_part *parts;
} slm_pass;

/* `problem` holds the sample. It honours --keep and --no-intercept. */
slimelm_status slm_pass_start(const slm_problem *problem, slm_pass *out, slm_ctx *ctx);
void slm_pass_free(slm_pass *pass);

/* `batch` may have no rows, and may lack classes. On failure the sums are as they were. */
slimelm_status slm_pass_feed(slm_pass *pass, const slm_layer *pool, const slm_data *batch,
                             slm_ctx *ctx);

/* Refuses, with SLIMELM_EINVAL, sums that were taken at other weights or in another pass. */
slimelm_status slm_pass_merge(slm_pass *into, const slm_pass *from, slm_ctx *ctx);

slimelm_status slm_pass_step(slm_pass *pass, slm_ctx *ctx);

/* As a method's `fit`, for a pass that is done. */
slimelm_status slm_pass_finish(const slm_pass *pass, const slm_layer *pool, slimelm_model *model,
                               slm_ctx *ctx);

/* Exact. Saving returns NULL if there is no memory; loading checks every size and index, and
 * refuses with SLIMELM_EMODEL. */
json_t *slm_pass_to_json(const slm_pass *pass);
slimelm_status slm_pass_from_json(const json_t *json, slm_pass *out, slm_ctx *ctx);

/* For the family's own files: gives a part `count` columns and empty sums, all zero. */
slimelm_status slm_pass_resize(const slm_pass *pass, slm_pass_part *part, size_t count,
                               slm_ctx *ctx);
size_t slm_pass_sum_count(const slm_pass *pass, const slm_pass_part *part, size_t count);

#endif
