/* Kernels for the Bayesian methods, whose matrices are mostly too small for BLAS to pay.
 *
 * A square matrix of `size` is row by row, with slm_dense_stride(size) between rows and room for as
 * many rows. What lies outside size x size is scratch. */
#ifndef SLM_FIT_METHODS_BAYES_DENSE_H
#define SLM_FIT_METHODS_BAYES_DENSE_H

#include "base/simd/isa.h"

#include <stdbool.h>
#include <stddef.h>

/* Whole vectors on every instruction set, and never a stride that maps rows to one cache set. */
static inline size_t slm_dense_stride(size_t size)
{
    size_t stride = (size + 7) / 8 * 8;
    return stride % 64 ? stride : stride + 8;
}

/* Some rows of some columns of H: column k starts at h + index[k] * ld. */
typedef struct {
    const double *h;
    size_t ld, rows, count;
    const size_t *index;
} slm_columns;

/* The rows of scratch that `gram` needs, each of slm_dense_stride(count) numbers. */
enum { SLM_GRAM_ROWS = 96 };

typedef struct {
    /* out = Hw */
    void (*combine)(const slm_columns *h, const double *w, double *out);
    /* out += H'r */
    void (*correlate)(const slm_columns *h, const double *r, double *out);
    /* out += diag(H' diag(r) H) */
    void (*energy)(const slm_columns *h, const double *r, double *out);
    /* The upper half of G += H' diag(weight b) H, over the rows where b > least. `weight` may be
     * NULL. */
    void (*gram)(const slm_columns *h, const double *b, const double *weight, double least,
                 double *scratch, double *g);

    /* For rows of one class, whose `sign` is 1 (t = 1) or -1 (t = 0), and y = sigmoid(z): sets
     * residual = weight (t - y) and b = y (1 - y), and returns the sum of weight b. */
    double (*respond)(const double *z, double sign, const double *weight, size_t rows,
                      double *residual, double *b);
    /* Adds the log likelihood's first derivative along d at z + length d to out[0], and its negated
     * second derivative to out[1]. */
    void (*slope)(const double *z, const double *d, double length, double sign,
                  const double *weight, size_t rows, double out[2]);

    /* With U'U = beta G + diag(alpha), sets X = U^-T, so that the inverse is X'X. `u` is scratch.
     * Returns false if the matrix is not positive definite. */
    bool (*inverse_root)(size_t size, const double *g, double beta, const double *alpha, double *u,
                         double *x);
    /* mean = X'Xb, and variance = diag(X'X). Both have room for a whole stride. */
    void (*moments)(size_t size, const double *x, const double *b, double *mean, double *variance);
    /* S = X'X, both halves */
    void (*square)(size_t size, const double *x, double *s);
    /* S += scale vv', where v has room for a whole stride */
    void (*rank_one)(size_t size, double scale, const double *v, double *s);
} slm_dense_table;

SLM_DECLARE_PER_ISA(slm_dense_table, slm_dense);

#endif
