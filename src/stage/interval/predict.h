/* Prediction intervals at one level. */
#ifndef SLM_STAGE_INTERVAL_PREDICT_H
#define SLM_STAGE_INTERVAL_PREDICT_H

#include "model/model.h"

/* In the target's own units. For a prediction y and node outputs h, the bounds are y - w and y + w,
 * each raised to `floor`, where w is `per_error` x the row's extra error
 * (see below), plus the product of:
 *   slm_between_knots(at, half, knots, y);
 *   with `gain`, gain.[h 1], held between SLM_LEAST_GAIN and SLM_MOST_GAIN;
 *   with `covariance`, sqrt(noise + [h 1]' covariance [h 1]).
 * Where a channel has failed, they then move out to hold y and slm_fault_span. */
typedef struct {
    size_t knots; /* from 1 */
    double at[SLM_MOST_KNOTS], half[SLM_MOST_KNOTS];
    const double *gain, *covariance; /* the model's; at most one is set */
    double noise, per_error;
    double floor; /* -INFINITY for none */
} slm_interval_formula;

/* Fails unless the model has intervals, and the level lies between 0 and 1. */
slimelm_status slm_interval_formula_at(const slimelm_model *model, double level, size_t target,
                                       slm_interval_formula *out, slm_ctx *ctx);

/* slimelm_predict_interval, for some rows. */
slimelm_status slm_predict_interval(const slimelm_model *model, const slimelm_table *table,
                                    slm_rows rows, double level, double *lower, double *upper,
                                    slm_ctx *ctx);

/* How much an interval widens for an input that is missing, or outside its training range.
 *
 * Each input has a `missing_error`: the root mean square by which the predictions of training rows
 * move when it is taken as missing. A row's extra error is the sum of those errors, each times a
 * share: 1 if the input is missing or an unknown category, and otherwise its distance outside the
 * range, counted in SLM_RAMP_DEVIATIONS. A sum, unlike a root of squares, holds for correlated
 * inputs. */

/* An input that is this far outside its range counts as a missing one does. */
#define SLM_RAMP_DEVIATIONS 0.5

/* An input's extra error is `missing`, or `slope` x its distance from `low` to `high`. A category
 * has no slope, and is unknown outside its range. */
typedef struct {
    double low, high, slope, missing;
} slm_error_ramp;

slm_error_ramp slm_error_ramp_of(const slm_input *input);

/* The z with P(|Z| < z) = level for a standard normal Z. */
double slm_normal_quantile(double level);

#endif
