/* LAPACK's divide and conquer fails on rare matrices that differ between processors, so here it is
 * made to fail, after spoiling its input as the real one does. */
#include "support/support.h"

#include "base/linalg/blas.h"
#include "base/random.h"

#include <lapacke.h>
#include <string.h>

enum { N = 40, RANK = 7 };

static bool failing;
static int failures;

__typeof__(LAPACKE_dgesdd_work) __real_LAPACKE_dgesdd_work, __wrap_LAPACKE_dgesdd_work;
__typeof__(LAPACKE_dsyevd_work) __real_LAPACKE_dsyevd_work, __wrap_LAPACKE_dsyevd_work;

static int fail_to_converge(double *a)
{
    memset(a, 0, sizeof(double[N * N]));
    return ++failures;
}

int __wrap_LAPACKE_dgesdd_work(int layout, char job, int m, int n, double *a, int lda, double *s,
                               double *u, int ldu, double *vt, int ldvt, double *work, int room,
                               int *integers)
{
    return failing && room > 0 ? fail_to_converge(a)
                               : __real_LAPACKE_dgesdd_work(layout, job, m, n, a, lda, s, u, ldu,
                                                            vt, ldvt, work, room, integers);
}

int __wrap_LAPACKE_dsyevd_work(int layout, char job, char half, int n, double *a, int lda,
                               double *values, double *work, int room, int *integers,
                               int integer_room)
{
    return failing ? fail_to_converge(a)
                   : __real_LAPACKE_dsyevd_work(layout, job, half, n, a, lda, values, work, room,
                                                integers, integer_room);
}

static void fill_with_low_rank(double a[N * N])
{
    double thin[RANK * N];
    slm_random random = slm_random_start(1, "test", 0);
    for (int i = 0; i < RANK * N; i++)
        thin[i] = slm_random_uniform(&random, -1, 1);
    slm_syrk(RANK, N, 1, thin, RANK, 0, a, N);
    slm_mirror(N, a, N);
}

static void the_factors_multiply_back_either_way(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    double a[N * N] = {0}, u[N * N], vt[N * N], vectors[N * N], singular[N], values[N];
    fill_with_low_rank(a);
    for (int attempt = 0; attempt < 2; attempt++) {
        failing = attempt;
        memcpy(vectors, a, sizeof a);
        assert_ok(slm_svd(N, a, u, singular, vt, ctx));
        assert_ok(slm_eigen(N, vectors, N, values, ctx));
        for (int cell = 0; cell < N * N; cell++) {
            int i = cell % N, j = cell / N;
            double by_svd = 0, by_eigen = 0;
            for (int k = 0; k < N; k++) {
                by_svd += u[i + k * N] * singular[k] * vt[k + j * N];
                by_eigen += vectors[i + k * N] * values[k] * vectors[j + k * N];
            }
            assert_near(by_svd, a[cell], 1e-12);
            assert_near(by_eigen, a[cell], 1e-12);
        }
    }
    assert_int_equal(failures, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_factors_multiply_back_either_way)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
