#ifndef SLM_REPORT_MULTILABEL_H
#define SLM_REPORT_MULTILABEL_H

#include "report/report.h"

/* The scores of all the labels together, and of each. */
void slm_report_labels(slm_report *report);

#endif
