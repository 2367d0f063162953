/* What device/window.h costs on a board. */
#ifndef SLM_STAGE_WINDOW_COST_H
#define SLM_STAGE_WINDOW_COST_H

#include "compile/cost.h"

#include <stdbool.h>

/* One feature of a plan: its numbers, and the instructions that it takes. */
slm_cost slm_window_feature_cost(slm_board board, int statistic, int size, int count);

/* The bytes of code that any plan needs, with or without bands. */
double slm_window_code_bytes(slm_board board, bool bands);

/* Resetting a stream, and pushing the samples from one answer to the next. */
slm_cost slm_stream_cost(slm_board board, size_t length, size_t hop, size_t channels);

#endif
