#include "model/metrics/anomaly.h"

#include "model/metrics/auc.h"

bool slm_add_anomaly_metrics(json_t **root, const slm_outcomes *o)
{
    SLM_ARENA(scratch);
    slm_ranked *rows = slm_alloc(&scratch, o->rows, sizeof *rows);
    double weight[2] = {0}, flagged[2] = {0};
    size_t anomalies = 0;
    if (!rows)
        return false;
    for (size_t i = 0; i < o->rows; i++) {
        bool anomaly = o->truth[i] == 1;
        anomalies += anomaly;
        weight[anomaly] += o->weight[i];
        flagged[anomaly] += o->predicted[i] > 1 ? o->weight[i] : 0;
    }
    slm_json_set(root, "anomalies", slm_json_count(anomalies));
    slm_json_set(root, "false_alarms", slm_json_number(flagged[0] / weight[0]));
    slm_json_set(root, "recall", slm_json_number(flagged[1] / weight[1]));
    slm_json_set(root, "auc", slm_json_number(slm_auc(o, 0, 0, 1, rows)));
    return true;
}
