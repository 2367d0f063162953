/* The report's sections on a guard, alone or beside a model. */
#ifndef SLM_REPORT_ANOMALY_H
#define SLM_REPORT_ANOMALY_H

#include "report/report.h"

/* An anomaly model's heading and scores. */
void slm_report_anomaly_scores(slm_report *report);

/* The scores over the rows, and the strangest rows. */
slimelm_status slm_report_strangeness(slm_report *report, slm_ctx *ctx);

#endif
