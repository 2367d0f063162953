/* Programs in float or double. */
#ifndef SLM_EXPORT_REAL_H
#define SLM_EXPORT_REAL_H

#include "export/program.h"

/* Adds the arrays. Refuses, with SLIMELM_ELIMIT, a constant that is too large for a float. */
slimelm_status slm_real_fill(slm_program *program, slm_ctx *ctx);

slimelm_status slm_real_run(const slm_program *program, const double *raw, size_t rows, double *out,
                            slm_ctx *ctx);

#endif
