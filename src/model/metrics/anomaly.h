/* Scores of an anomaly model. */
#ifndef SLM_MODEL_METRICS_ANOMALY_H
#define SLM_MODEL_METRICS_ANOMALY_H

#include "base/json.h"
#include "model/metrics/outcomes.h"

/* Adds `anomalies`, `false_alarms`, `recall` and `auc`. Returns false if there is no memory. */
bool slm_add_anomaly_metrics(json_t **root, const slm_outcomes *outcomes);

#endif
