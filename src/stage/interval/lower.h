/* PREFIX_interval, for export --interval. It is in floating point at every precision. */
#ifndef SLM_STAGE_INTERVAL_LOWER_H
#define SLM_STAGE_INTERVAL_LOWER_H

#include "compile/program.h"

slimelm_status slm_lower_interval(slm_program *program, double level, slm_ctx *ctx);

#endif
