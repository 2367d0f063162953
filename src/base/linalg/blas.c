#include "base/linalg/blas.h"

#include <cblas.h>
#include <lapacke.h>
#include <pthread.h>
#include <string.h>

/* OpenBLAS's thread count is process-wide, so the first call in lowers it and the last one out
 * restores it. Its OpenMP build obeys each calling thread's own count instead. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t fork_handlers = PTHREAD_ONCE_INIT;
static int holders, host_threads;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

static void guard_fork(void)
{
    slm_around_fork(take_lock, drop_lock);
}

int slm_blas_hold(void)
{
    pthread_once(&fork_handlers, guard_fork);
    int openmp_threads = slm_set_openmp_threads(1);
    take_lock();
    if (holders++ == 0) {
        host_threads = openblas_get_num_threads();
        if (host_threads != 1)
            openblas_set_num_threads(1);
    }
    drop_lock();
    return openmp_threads;
}

void slm_blas_release(const int *held)
{
    take_lock();
    if (--holders == 0 && host_threads != 1)
        openblas_set_num_threads(host_threads);
    drop_lock();
    slm_set_openmp_threads(*held);
}

/* BLAS prints a complaint about a leading dimension of 0, even for an empty matrix. */
static int lead(size_t ld)
{
    return ld ? (int)ld : 1;
}

static enum CBLAS_TRANSPOSE as_cblas(slm_op op)
{
    return op == SLM_TRANSPOSED ? CblasTrans : CblasNoTrans;
}

void slm_gemm(slm_op op_a, slm_op op_b, size_t m, size_t n, size_t k, double alpha, const double *a,
              size_t lda, const double *b, size_t ldb, double beta, double *c, size_t ldc)
{
    if (m && n)
        cblas_dgemm(CblasColMajor, as_cblas(op_a), as_cblas(op_b), (int)m, (int)n, (int)k, alpha, a,
                    lead(lda), b, lead(ldb), beta, c, lead(ldc));
}

void slm_gemv(slm_op op, size_t m, size_t n, double alpha, const double *a, size_t lda,
              const double *x, double beta, double *y)
{
    if (m && n)
        cblas_dgemv(CblasColMajor, as_cblas(op), (int)m, (int)n, alpha, a, lead(lda), x, 1, beta, y,
                    1);
    else /* BLAS would leave y unscaled */
        for (size_t i = 0; i < (op == SLM_TRANSPOSED ? n : m); i++)
            y[i] = beta == 0 ? 0 : beta * y[i];
}

void slm_syrk(size_t rows, size_t n, double alpha, const double *a, size_t lda, double beta,
              double *c, size_t ldc)
{
    if (n)
        cblas_dsyrk(CblasColMajor, CblasUpper, CblasTrans, (int)n, (int)rows, alpha, a, lead(lda),
                    beta, c, lead(ldc));
}

void slm_mirror(size_t n, double *a, size_t lda)
{
    for (size_t j = 0; j < n; j++)
        for (size_t i = 0; i < j; i++)
            a[j + i * lda] = a[i + j * lda];
}

bool slm_cholesky(size_t n, double *a, size_t lda)
{
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', (int)n, a, lead(lda)) != 0)
        return false;
    return n == 0 || a[(n - 1) * (lda + 1)] > 0; /* OpenBLAS lets a NAN through */
}

void slm_triangular_solve(slm_op op, size_t n, size_t count, const double *r, size_t ldr, double *b,
                          size_t ldb)
{
    if (n && count == 1)
        cblas_dtrsv(CblasColMajor, CblasUpper, as_cblas(op), CblasNonUnit, (int)n, r, lead(ldr), b,
                    1);
    else if (n && count)
        cblas_dtrsm(CblasColMajor, CblasLeft, CblasUpper, as_cblas(op), CblasNonUnit, (int)n,
                    (int)count, 1, r, lead(ldr), b, lead(ldb));
}

void slm_cholesky_solve(size_t n, size_t count, const double *r, size_t ldr, double *b, size_t ldb)
{
    slm_triangular_solve(SLM_TRANSPOSED, n, count, r, ldr, b, ldb);
    slm_triangular_solve(SLM_AS_IS, n, count, r, ldr, b, ldb);
}

bool slm_triangular_invert(size_t n, double *r, size_t ldr)
{
    return LAPACKE_dtrtri_work(LAPACK_COL_MAJOR, 'U', 'N', (int)n, r, lead(ldr)) == 0;
}

bool slm_cholesky_invert(size_t n, double *r, size_t ldr)
{
    return LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'U', (int)n, r, lead(ldr)) == 0;
}

static slimelm_status outcome(int info, const char *what, slm_ctx *ctx)
{
    return info ? slm_fail(ctx, SLIMELM_ENUMERIC, "the %s failed (LAPACK code %d)", what, info)
                : SLIMELM_OK;
}

/* Enough workspace, for each row or column, for LAPACK to use its blocked code. */
enum { BLOCK = 32 };

slimelm_status slm_qr_append(size_t rows, size_t n, double *r, size_t ldr, double *a, size_t lda,
                             slm_ctx *ctx)
{
    if (!rows || !n)
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    size_t block = slm_min(n, BLOCK);
    double *work;
    SLM_NEW(ctx, &scratch, work, 2 * block * n);
    return outcome(LAPACKE_dtpqrt_work(LAPACK_COL_MAJOR, (int)rows, (int)n, 0, (int)block, r,
                                       lead(ldr), a, lead(lda), work, (int)block, work + block * n),
                   "QR factorisation", ctx);
}

slimelm_status slm_qr_pivoted(size_t m, size_t n, double *a, size_t lda, size_t *order,
                              slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t room = (n + 1) * (BLOCK + 3);
    double *work;
    int *pivots;
    SLM_NEW(ctx, &scratch, work, room + n);
    SLM_NEW(ctx, &scratch, pivots, n);
    int info = LAPACKE_dgeqp3_work(LAPACK_COL_MAJOR, (int)m, (int)n, a, lead(lda), pivots,
                                   work + room, work, (int)room);
    for (size_t j = 0; j < n; j++)
        order[j] = (size_t)pivots[j] - 1;
    return outcome(info, "pivoted QR factorisation", ctx);
}

/* Divide and conquer is the fastest way to eigenvalues and singular values, but now and then it
 * fails to converge on a matrix of low rank. QR iteration then starts again from a copy. */

slimelm_status slm_eigen(size_t n, double *a, size_t lda, double *values, slm_ctx *ctx)
{
    if (!n)
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    size_t room = 1 + (6 + BLOCK) * n + 2 * n * n, integer_room = 3 + 5 * n;
    size_t extent = lda * (n - 1) + n;
    double *work, *copy;
    int *integers;
    SLM_NEW(ctx, &scratch, work, room);
    SLM_NEW(ctx, &scratch, integers, integer_room);
    SLM_COPY(ctx, &scratch, copy, a, extent);
    int info = LAPACKE_dsyevd_work(LAPACK_COL_MAJOR, 'V', 'U', (int)n, a, lead(lda), values, work,
                                   (int)room, integers, (int)integer_room);
    if (info > 0) {
        memcpy(a, copy, extent * sizeof *a);
        info = LAPACKE_dsyev_work(LAPACK_COL_MAJOR, 'V', 'U', (int)n, a, lead(lda), values, work,
                                  (int)room);
    }
    return outcome(info, "eigendecomposition", ctx);
}

slimelm_status slm_tridiagonalise(size_t n, double *a, size_t lda, double *diagonal, double *beside,
                                  size_t count, double *b, size_t ldb, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t room = (slm_max(n, count) + 1) * BLOCK;
    double *work;
    SLM_NEW(ctx, &scratch, work, room + n);
    int info = LAPACKE_dsytrd_work(LAPACK_COL_MAJOR, 'U', (int)n, a, lead(lda), diagonal, beside,
                                   work + room, work, (int)room);
    if (info == 0)
        info = LAPACKE_dormtr_work(LAPACK_COL_MAJOR, 'L', 'U', 'T', (int)n, (int)count, a,
                                   lead(lda), work + room, b, lead(ldb), work, (int)room);
    return outcome(info, "tridiagonal reduction", ctx);
}

slimelm_status slm_svd(size_t n, const double *a, double *u, double *values, double *vt,
                       slm_ctx *ctx)
{
    if (!n)
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    const int side = (int)n;
    double room, *work, *copy;
    int *integers;
    SLM_NEW(ctx, &scratch, integers, 8 * n);
    SLM_COPY(ctx, &scratch, copy, a, n * n);
    LAPACKE_dgesdd_work(LAPACK_COL_MAJOR, 'S', side, side, copy, side, values, u, side, vt, side,
                        &room, -1, integers);
    SLM_NEW(ctx, &scratch, work, (size_t)room);
    int info = LAPACKE_dgesdd_work(LAPACK_COL_MAJOR, 'S', side, side, copy, side, values, u, side,
                                   vt, side, work, (int)room, integers);
    if (info > 0) {
        memcpy(copy, a, n * n * sizeof *a);
        info = LAPACKE_dgesvd_work(LAPACK_COL_MAJOR, 'S', 'S', side, side, copy, side, values, u,
                                   side, vt, side, work, (int)room);
    }
    return outcome(info, "singular value decomposition", ctx);
}
