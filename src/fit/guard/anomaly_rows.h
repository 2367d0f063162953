#ifndef SLM_FIT_GUARD_ANOMALY_ROWS_H
#define SLM_FIT_GUARD_ANOMALY_ROWS_H

#include "stage/encode/data.h"

/* Adds to `rows` those whose label is not roles->normal. No fold trains on them, so every fold of
 * a cross-validation can be tested on them all. */
slimelm_status slm_add_anomalies(const slimelm_table *table, const slm_roles *roles,
                                 slm_arena *arena, slm_rows *rows, slm_ctx *ctx);

#endif
