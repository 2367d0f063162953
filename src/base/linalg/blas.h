/* BLAS and LAPACK on doubles. Matrices are column by column, with `ld` between columns; a matrix
 * stored row by row is its own transpose here. Symmetric and triangular ones use the upper half. */
#ifndef SLM_BASE_LINALG_BLAS_H
#define SLM_BASE_LINALG_BLAS_H

#include "base/memory.h"

/* Every public call that reaches BLAS says SLM_HOLD_BLAS() first. It keeps BLAS on one thread until
 * the scope ends, since its own threads would change the last bits and exceed --threads. */
#define SLM_HOLD_BLAS()                                                                            \
    __attribute__((cleanup(slm_blas_release), unused)) int blas_ = slm_blas_hold()
int slm_blas_hold(void);
void slm_blas_release(const int *held);

typedef enum { SLM_AS_IS, SLM_TRANSPOSED } slm_op;

/* C (m x n) = alpha op(A) op(B) + beta C, summing over k */
void slm_gemm(slm_op op_a, slm_op op_b, size_t m, size_t n, size_t k, double alpha, const double *a,
              size_t lda, const double *b, size_t ldb, double beta, double *c, size_t ldc);

/* y = alpha op(A) x + beta y, for A (m x n) */
void slm_gemv(slm_op op, size_t m, size_t n, double alpha, const double *a, size_t lda,
              const double *x, double beta, double *y);

/* C (n x n) = alpha A'A + beta C, for A (rows x n) */
void slm_syrk(size_t rows, size_t n, double alpha, const double *a, size_t lda, double beta,
              double *c, size_t ldc);

/* Copies the upper half to the lower. */
void slm_mirror(size_t n, double *a, size_t lda);

/* A becomes R, with R'R = A. Returns false, with A spoilt, if A is not positive definite. */
bool slm_cholesky(size_t n, double *a, size_t lda);

/* B (n x count) becomes op(R)^-1 B, or (R'R)^-1 B. */
void slm_triangular_solve(slm_op op, size_t n, size_t count, const double *r, size_t ldr, double *b,
                          size_t ldb);
void slm_cholesky_solve(size_t n, size_t count, const double *r, size_t ldr, double *b, size_t ldb);

/* R becomes R^-1, or the upper half of (R'R)^-1. Both return false for a zero on the diagonal. */
bool slm_triangular_invert(size_t n, double *r, size_t ldr);
bool slm_cholesky_invert(size_t n, double *r, size_t ldr);

/* R (n x n) becomes the triangular factor of R stacked on A (rows x n). A is spoilt. */
slimelm_status slm_qr_append(size_t rows, size_t n, double *r, size_t ldr, double *a, size_t lda,
                             slm_ctx *ctx);

/* QR of A (m x n) with column pivoting: A's upper half becomes R, whose diagonal falls in size, and
 * order[j] is the column of A in place j. */
slimelm_status slm_qr_pivoted(size_t m, size_t n, double *a, size_t lda, size_t *order,
                              slm_ctx *ctx);

/* A (n x n, symmetric) becomes its eigenvectors, a column each, by rising eigenvalue. */
slimelm_status slm_eigen(size_t n, double *a, size_t lda, double *values, slm_ctx *ctx);

/* Q'AQ is tridiagonal, with `diagonal` (n) and `beside` (n - 1). B (n x count) becomes Q'B, and the
 * symmetric A is spoilt. */
slimelm_status slm_tridiagonalise(size_t n, double *a, size_t lda, double *diagonal, double *beside,
                                  size_t count, double *b, size_t ldb, slm_ctx *ctx);

/* A = U diag(values) VT, with falling `values`. All three matrices are n x n, with no gaps. */
slimelm_status slm_svd(size_t n, const double *a, double *u, double *values, double *vt,
                       slm_ctx *ctx);

#endif
