/* The sums of rows that are never all together, with what validation needs of them.
 *
 * Validation needs rows too, so a bounded sample is kept out of the sums until the end. It holds
 * the distinct rows whose hashes are least, and so does not depend on how the rows were ordered or
 * cut into batches. */
#ifndef SLM_FIT_SOLVE_LEAST_SQUARES_STATISTICS_H
#define SLM_FIT_SOLVE_LEAST_SQUARES_STATISTICS_H

#include "base/json.h"
#include "fit/solve/least_squares/record.h"
#include "fit/solve/least_squares/sums.h"

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    slm_sums sums;     /* of every row but the sample's */
    slm_data sample;   /* by rising key; a repeated row is held once, with the total weight */
    double *keys;      /* in the sample's memory */
    double rows;       /* added so far, and discounted by forgetting as the weights are */
    slm_record record; /* of the rows that were in the sums when a model file was read */
} slm_statistics;

/* Of all the rows. */
static inline double slm_statistics_weight(const slm_statistics *statistics)
{
    return statistics->sums.weight + slm_total_weight(&statistics->sample);
}

/* `like` gives the shape of the rows, and the class weights. */
slimelm_status slm_statistics_start(const slm_layer *pool, const slm_data *like, bool intercept,
                                    bool triangular, slm_statistics *out, slm_ctx *ctx);

/* Each row multiplies the weight of all before it by `forget`. */
slimelm_status slm_statistics_add(slm_statistics *statistics, const slm_layer *pool,
                                  const slm_data *data, double forget, slm_ctx *ctx);

/* Both have the same pool and shape. */
slimelm_status slm_statistics_merge(slm_statistics *statistics, const slm_layer *pool,
                                    const slm_statistics *other, slm_ctx *ctx);

/* Adds a class with no rows so far, and a class weight of 1. `moved` gives each old class's new
 * number, and then the new class's. */
slimelm_status slm_statistics_add_class(slm_statistics *statistics, const size_t *moved,
                                        slm_ctx *ctx);

/* Loading fills statistics that have been started with the same shape. */
json_t *slm_statistics_to_json(const slm_statistics *statistics);
slimelm_status slm_statistics_from_json(const json_t *object, slm_statistics *out, slm_ctx *ctx);

void slm_statistics_free(slm_statistics *statistics);

#endif
