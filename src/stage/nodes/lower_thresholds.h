/* Where a program's rules divide its own, rounded features. */
#ifndef SLM_STAGE_NODES_LOWER_THRESHOLDS_H
#define SLM_STAGE_NODES_LOWER_THRESHOLDS_H

#include "compile/program.h"

/* Fills a threshold for each rule. `hidden` must have its steps from inputs to features. */
slimelm_status slm_lower_thresholds(const slm_program *program, double *thresholds, slm_ctx *ctx);

#endif
