/* From a model to the program that a device runs. The caller holds BLAS. */
#ifndef SLM_COMPILE_LOWER_H
#define SLM_COMPILE_LOWER_H

#include "compile/program.h"

/* Of `options`, it reads those that shape an export. */
slimelm_status slm_lower(const slimelm_model *model, int precision, const slimelm_options *options,
                         slm_program *out, slm_ctx *ctx);

#endif
