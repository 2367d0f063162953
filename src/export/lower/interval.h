/* PREFIX_interval, for export --interval. It is in floating point at every precision. */
#ifndef SLM_EXPORT_LOWER_INTERVAL_H
#define SLM_EXPORT_LOWER_INTERVAL_H

#include "export/lower/program.h"

slimelm_status slm_lower_interval(slm_program *program, double level, slm_ctx *ctx);

#endif
