/* Choosing kernel ELM's width and ridge term. */
#ifndef SLM_METHODS_KERNEL_TUNE_H
#define SLM_METHODS_KERNEL_TUNE_H

#include "core/options.h"
#include "encode/data.h"

/* Sets whichever of `gamma` and `lambda` were not given, to the least leave-one-out loss on
 * `sample`. It costs several eigendecompositions of the sample's kernel matrix. */
slimelm_status slm_kernel_tune(const slm_data *sample, slimelm_options *options, slm_ctx *ctx);

#endif
