/* What a regression model keeps for its prediction intervals. In the file, `intervals` has an array
 * for each field that is set, under its name; `at` is "knots", and `knots` is "knot_count". */
#ifndef SLM_STAGE_INTERVAL_INTERVALS_H
#define SLM_STAGE_INTERVAL_INTERVALS_H

#include "base/json.h"
#include "base/memory.h"

enum { SLM_QUANTILES = 200, SLM_MOST_KNOTS = 5 };

/* How far the nodes may narrow or widen an interval. */
#define SLM_LEAST_GAIN 0.35
#define SLM_MOST_GAIN 3.0

/* Zero is empty. All is in scaled target units but `floor`. At most one of `noise` and `quantiles`
 * is set, and each other array may be NULL. */
typedef struct {
    /* Bayesian: the variance is noise + [h 1]' covariance [h 1]. */
    double *noise;      /* for each target */
    double *covariance; /* targets x (nodes + 1) x (nodes + 1), both halves, the bias last */

    /* From out-of-sample residuals: at level (q + 1) / SLM_QUANTILES, the half width is
     * quantiles[q] x spread(prediction) x gain.[h 1], with the last within its limits. */
    double *quantiles; /* targets x SLM_QUANTILES */
    size_t knots;
    double *at, *spread; /* targets x knots: predictions that do not fall, and the spread there */
    double *gain;        /* targets x (nodes + 1), the bias last */

    double *floor; /* for each target, in its own units: no bound is lower. Negative for none */
} slm_intervals;

static inline bool slm_has_intervals(const slm_intervals *intervals)
{
    return intervals->noise || intervals->quantiles;
}

/* The value at `x` of a function that is linear between knots, and constant outside them. */
double slm_between_knots(const double *at, const double *value, size_t knots, double x);

/* Replaces each array by a copy in `arena`. */
slimelm_status slm_intervals_own(slm_intervals *intervals, size_t targets, size_t nodes,
                                 slm_arena *arena, slm_ctx *ctx);

/* Keeps the nodes where `keep` is true. */
void slm_intervals_keep(slm_intervals *intervals, size_t targets, size_t nodes, const bool *keep);

/* Whether no number is out of range, given the largest weight that a model may hold. */
bool slm_intervals_are_sound(const slm_intervals *intervals, size_t targets, size_t nodes,
                             double most);

/* Returns NULL if there is no memory. */
json_t *slm_intervals_to_json(const slm_intervals *intervals, size_t targets, size_t nodes);
slimelm_status slm_intervals_from_json(const json_t *object, size_t targets, size_t nodes,
                                       slm_arena *arena, slm_intervals *out, slm_ctx *ctx);

#endif
