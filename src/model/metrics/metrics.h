/* Every score of a model on some rows. */
#ifndef SLM_MODEL_METRICS_METRICS_H
#define SLM_MODEL_METRICS_METRICS_H

#include "base/json.h"
#include "model/metrics/outcomes.h"

/* What `slimelm eval --json` prints, or NULL if there is no memory. An undefined score is null. */
json_t *slm_metrics(const slm_outcomes *outcomes, const slm_encoder *encoder);

/* Sets KEY to the first target's value, and KEY_by_target to all of them by name. */
void slm_set_by_target(json_t **object, const char *key, const slm_encoder *encoder,
                       const double *values);

#endif
