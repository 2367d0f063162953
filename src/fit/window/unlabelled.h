/* The features by which a detector or a guard knows a window. */
#ifndef SLM_FIT_WINDOW_UNLABELLED_H
#define SLM_FIT_WINDOW_UNLABELLED_H

#include "fit/window/select.h"

typedef struct {
    const slm_window *window; /* every channel, and no features */
    const slm_mounts *mounts;
    const slimelm_table *table;
    slm_rows rows; /* healthy windows */
    const slm_pool *pool;
    const double *price; /* of each feature, above 0 */
    size_t most;
    uint64_t seed;
} slm_unlabelled;

/* Orders the features that best show made-up faults. The ranking has no fit. */
slimelm_status slm_rank_unlabelled(const slm_unlabelled *given, slm_ranking *out, slm_ctx *ctx);

/* Features that miss no sample of any channel: its mean, and its steepest rise and fall. Returns
 * their number, and writes them unless `out` is NULL. */
size_t slm_watching_features(const slm_front *front, slm_feature *out);

#endif
