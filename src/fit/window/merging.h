/* The default for --mounting: loose, unless the task is about the sensor's angle. */
#ifndef SLM_FIT_WINDOW_MERGING_H
#define SLM_FIT_WINDOW_MERGING_H

#include "fit/window/search.h"

/* Windows that have no sensor of three axes stay fixed, whatever this gives. */
slimelm_status slm_choose_mounting(const slm_problem *problem, slm_mounting *out, slm_ctx *ctx);

#endif
