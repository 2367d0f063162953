/* Choosing kernel ELM's width and ridge term. */
#ifndef SLM_FIT_METHODS_KERNEL_TUNE_H
#define SLM_FIT_METHODS_KERNEL_TUNE_H

#include "base/options.h"
#include "stage/encode/data.h"

/* Rows that were held out, and their scores (rows x outputs) in `held`'s memory. Zero is empty. */
typedef struct {
    slm_data held;
    double *scores;
} slm_kernel_test;

static inline void slm_kernel_test_free(slm_kernel_test *test)
{
    slm_data_free(&test->held);
}

/* Sets `gamma` and `lambda`: as they were given, or else to the least leave-one-out loss on
 * `sample`. It costs several eigendecompositions of the sample's kernel matrix. With a `test` to
 * fill, whole folds are left out. */
slimelm_status slm_kernel_tune(const slm_data *sample, const slimelm_options *options,
                               slm_kernel_test *test, double *gamma, double *lambda, slm_ctx *ctx);

#endif
