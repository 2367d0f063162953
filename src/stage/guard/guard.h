/* The guard: a score for how unlike the training rows a row is. An anomaly model is an encoder and
 * a guard, with no nodes.
 *
 * The features are first shrunk along a few directions in which normal rows vary most,
 * z <- z - shrink (u.z) u for each u in turn, so that a small step the wrong way counts for as much
 * as a long one the usual way. The score is the distance from z to the nearest centre, divided by
 * the radius. Above 1, the row is unfamiliar. */
#ifndef SLM_STAGE_GUARD_GUARD_H
#define SLM_STAGE_GUARD_GUARD_H

#include "model/predict.h"

enum { SLM_MAX_CENTRES = 4096, SLM_MAX_DIRECTIONS = 64 };

/* Training makes a direction's numbers whole 128ths, and a shrink whole 256ths, as bytes hold them.
 */
struct slm_guard {
    size_t features, direction_count, centre_count;
    double *directions; /* direction_count x features */
    double *shrinks;
    double *centres; /* centre_count x features, already shrunk */
    /* Beside a model, classes differ in spread, so each centre's distance is first divided by its
     * reach, in whole 256ths. NULL in an anomaly model, whose scores rank rows better without. */
    double *reaches;
    double radius;
    double false_alarms; /* the share of new normal rows that should lie beyond it */
};

/* z for one row's features. */
void slm_guard_place(const struct slm_guard *guard, const double *x, double *z);

/* The distance from z to the nearest centre, whose number goes in `nearest` unless that is NULL. */
double slm_guard_distance(const struct slm_guard *guard, const double *z, size_t *nearest);

/* The scores of a block of features (features x rows). `work` holds 2 x features numbers. */
void slm_guard_scores(const struct slm_guard *guard, const double *x, size_t rows, double *work,
                      double *out);

static inline size_t slm_guard_numbers(const struct slm_guard *guard)
{
    return (guard->direction_count + guard->centre_count) * guard->features +
           guard->direction_count + (guard->reaches ? guard->centre_count : 0) + 1;
}

/* slimelm_predict_strangeness, for some rows. The shares are the encoder's inputs'. */
slimelm_status slm_guard_rows(const slimelm_model *model, const slimelm_table *table, slm_rows rows,
                              double *scores, double *shares, slm_ctx *ctx);

#endif
