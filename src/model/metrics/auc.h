#ifndef SLM_MODEL_METRICS_AUC_H
#define SLM_MODEL_METRICS_AUC_H

#include "model/metrics/outcomes.h"

/* Room for one row. */
typedef struct {
    double score, inside, outside; /* the row's weight is in one of the last two */
} slm_ranked;

/* What has no meaning, for want of rows of one kind, is NAN. */
typedef struct {
    double auc; /* the chance that a positive row outranks another, ties counting half */
    double average_precision;
    size_t points;
} slm_curve;

/* Ranks the rows by an `output`; those whose `target` is `positive` are inside. Leaves in `scratch`
 * a point for each distinct score, falling, with the weights of the rows at or above it. */
slm_curve slm_rank(const slm_outcomes *outcomes, size_t output, size_t target, double positive,
                   slm_ranked *scratch);

static inline double slm_auc(const slm_outcomes *outcomes, size_t output, size_t target,
                             double positive, slm_ranked *scratch)
{
    return slm_rank(outcomes, output, target, positive, scratch).auc;
}

#endif
