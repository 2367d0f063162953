/* How much an interval widens for an input that is missing, or outside its training range.
 *
 * Each input has a `missing_error`: the root mean square by which the predictions of training rows
 * move when it is taken as missing. A row's extra error is the sum of those errors, each times a
 * share: 1 if the input is missing or an unknown category, and otherwise its distance outside the
 * range, counted in SLM_RAMP_DEVIATIONS. A sum, unlike a root of squares, holds for correlated
 * inputs. */
#ifndef SLM_STAGE_INTERVAL_EXTRA_ERROR_H
#define SLM_STAGE_INTERVAL_EXTRA_ERROR_H

#include "model/model.h"

/* An input that is this far outside its range counts as a missing one does. */
#define SLM_RAMP_DEVIATIONS 0.5

/* An input's extra error is `missing`, or `slope` x its distance from `low` to `high`. A category
 * has no slope, and is unknown outside its range. */
typedef struct {
    double low, high, slope, missing;
} slm_error_ramp;

slm_error_ramp slm_error_ramp_of(const slm_input *input);

/* For one row of slm_read_inputs' values, in scaled targets. */
double slm_extra_error(const slm_encoder *encoder, const double *raw);

#endif
