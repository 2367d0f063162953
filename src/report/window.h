/* The report's plots of windows. */
#ifndef SLM_REPORT_WINDOW_H
#define SLM_REPORT_WINDOW_H

#include "report/report.h"

/* Adds typical windows, and those that the model gets most wrong or finds strangest. */
slimelm_status slm_report_windows(slm_report *report, slm_ctx *ctx);

#endif
