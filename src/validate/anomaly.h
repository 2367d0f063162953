/* Scores of an anomaly model. */
#ifndef SLM_VALIDATE_ANOMALY_H
#define SLM_VALIDATE_ANOMALY_H

#include "core/json.h"
#include "validate/outcomes.h"

/* Adds `anomalies`, `false_alarms`, `recall` and `auc`. Returns false if there is no memory. */
bool slm_add_anomaly_metrics(json_t **root, const slm_outcomes *outcomes);

#endif
