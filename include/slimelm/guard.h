/* Noticing rows that are unlike those a model was trained on. */
#ifndef SLIMELM_GUARD_H
#define SLIMELM_GUARD_H

#include <slimelm/model.h>

SLIMELM_BEGIN

/* For a model trained with "guard", or with "task" anomaly, whose slimelm_predict gives the same
 * scores; otherwise SLIMELM_EMODEL. Fills `scores`, one for each row: above 1, the row is
 * unfamiliar. `shares` (rows x inputs, row by row) may be NULL. It gets each input's share of the
 * row's strangeness, in the order of the description's "inputs". */
SLIMELM_API slimelm_status slimelm_predict_strangeness(const slimelm_model *model,
                                                       const slimelm_table *table,
                                                       const slimelm_options *options,
                                                       double *scores, double *shares,
                                                       slimelm_error *err);

/* Fills `out` (rows x inputs, in the same order) with 1 where an input has failed as training never
 * showed, and otherwise with 0. A channel of a signal fails by being missing, stuck or saturated.
 * An input of a guard or an anomaly model fails by being missing. */
SLIMELM_API slimelm_status slimelm_predict_faults(const slimelm_model *model,
                                                  const slimelm_table *table,
                                                  const slimelm_options *options,
                                                  unsigned char *out, slimelm_error *err);

SLIMELM_END

#endif
