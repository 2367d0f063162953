/* An anomaly model needs no labels, but heeds those that a later table has. */
#ifndef SLM_MODEL_METRICS_ANOMALY_LABELS_H
#define SLM_MODEL_METRICS_ANOMALY_LABELS_H

#include "stage/encode/encoder.h"

/* Sets `out`, which borrows from `encoder` and `target`, to read the table's labels: in the column
 * that the call's --target and --normal give, or else in the one that training had, or else none.
 * For another task it is the encoder as it is. */
slimelm_status slm_find_labels(const slm_encoder *encoder, const slimelm_table *table,
                               slm_target *target, slm_encoder *out, slm_ctx *ctx);

#endif
