/* The pool of a kernel method: a node exp(-gamma |x - c|^2) centred on each training row c. */
#ifndef SLM_FIT_METHODS_KERNEL_POOL_H
#define SLM_FIT_METHODS_KERNEL_POOL_H

#include "base/options.h"
#include "stage/encode/data.h"
#include "stage/nodes/layer.h"

/* Node j is centred on row j. */
slimelm_status slm_kernel_pool(const slm_data *data, double gamma, slm_layer *out, slm_ctx *ctx);

void slm_kernel_set_gamma(slm_layer *pool, double gamma);

/* Where a search for gamma starts: 1 over the mean squared distance between rows, by their
 * weights, or 1 if all rows are the same. The best is usually 1/16 to 16 times this. */
double slm_kernel_start_gamma(const slm_data *data);

/* Sets kernel ELM's `gamma` and `lambda`: as they were given, or else to the least leave-one-out
 * loss on `sample`. It costs several eigendecompositions of the sample's kernel matrix. Given
 * `held`, it leaves out whole folds, and gives their rows and `scores` (rows x outputs). */
slimelm_status slm_kernel_tune(const slm_data *sample, const slimelm_options *options,
                               slm_data *held, double *scores, double *gamma, double *lambda,
                               slm_ctx *ctx);

#endif
