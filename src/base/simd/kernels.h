/* Vector kernels on doubles: `slm_kernels()->sigmoid(values, count)`. */
#ifndef SLM_BASE_SIMD_KERNELS_H
#define SLM_BASE_SIMD_KERNELS_H

#include "base/simd/isa.h"

#include <stddef.h>

typedef struct {
    /* In place. exp stops at e^-300 and e^300, so that products of results stay clear of
     * overflow, and of subnormal numbers, which are slow. */
    void (*exp)(double *values, size_t count);
    void (*sigmoid)(double *values, size_t count);
    void (*tanh)(double *values, size_t count);
    void (*relu)(double *values, size_t count);

    double (*dot)(const double *a, const double *b, size_t count);
    /* y += scale x */
    void (*axpy)(double scale, const double *x, double *y, size_t count);
    /* x, y = cosine x - sine y, sine x + cosine y */
    void (*rotate)(double *x, double *y, double cosine, double sine, size_t count);

    /* For `w` (units x inputs) and `x` (inputs x rows), both row by row, fill `out` (units x rows)
     * with bias + w.x, or with -gamma |x - w|^2. They cost nothing to start, unlike BLAS, and a
     * row's results have the same bits wherever it stands, among any number of rows. */
    void (*affine)(const double *w, const double *bias, size_t units, size_t inputs,
                   const double *x, size_t rows, double *out);
    void (*radial)(const double *w, const double *gamma, size_t units, size_t inputs,
                   const double *x, size_t rows, double *out);
} slm_kernel_table;

SLM_DECLARE_PER_ISA(slm_kernel_table, slm_kernels);

#endif
