/* Events in a program: the detector that ends `push`. */
#ifndef SLM_STAGE_EVENTS_LOWER_H
#define SLM_STAGE_EVENTS_LOWER_H

#include "compile/check.h"
#include "compile/program.h"

/* Gives the stream the detector's state, unless it has that, and has `reset` clear it. */
const slm_array *slm_detector_state(slm_program *program);

/* The stage's `lower` and `check`. */
slimelm_status slm_lower_events(slm_program *program, slm_ctx *ctx);
slimelm_status slm_check_events(const slm_checked *checked, json_t **summary, slm_ctx *ctx);

#endif
