/* The small-matrix kernels against plain loops, on every instruction set and at awkward sizes. */
#include "support/support.h"

#include "base/memory.h"
#include "base/random.h"
#include "fit/methods/bayes/dense.h"

static const size_t SIZES[] = {1, 2, 3, 4, 5, 8, 11, 13, 24, 25, 37, 64, 67};
enum { ROWS = 211, MOST = 72 };

typedef struct {
    slm_arena memory;
    size_t index[MOST], stride;
    slm_columns h;
    double *weight, *b, *vector, *g;
} problem;

static void problem_free(problem *p)
{
    slm_arena_free(&p->memory);
}

static double *filled(problem *p, size_t count, double low, double high)
{
    double *values = slm_alloc(&p->memory, count, sizeof *values);
    require(values, "out of memory\n");
    slm_random random = slm_random_start(count, "test", (uint64_t)high);
    for (size_t i = 0; i < count; i++)
        values[i] = low == high ? low : slm_random_uniform(&random, low, high);
    return values;
}

static double at(const problem *p, size_t row, size_t k)
{
    return p->h.h[p->index[k] * ROWS + row];
}

static void make(problem *p, size_t size)
{
    p->stride = slm_dense_stride(size);
    for (size_t k = 0; k < size; k++)
        p->index[k] = MOST - 1 - k;
    p->h = (slm_columns){filled(p, (size_t)ROWS * MOST, -1, 1), ROWS, ROWS, size, p->index};
    p->weight = filled(p, ROWS, 1, 3);
    p->b = filled(p, ROWS, 0, 1);
    p->vector = filled(p, p->stride, 1, 2);
    p->g = filled(p, p->stride * p->stride, 0, 0);
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < size; j++)
            for (size_t r = 0; r < ROWS; r++)
                if (p->b[r] > 0.3)
                    p->g[i * p->stride + j] += p->weight[r] * p->b[r] * at(p, r, i) * at(p, r, j);
}

static void for_each(void (*check)(const slm_dense_table *, problem *))
{
    for (int isa = 0; isa <= (int)slm_best_isa(); isa++)
        for (size_t s = 0; s < SLM_LENGTH(SIZES); s++) {
            SLM_SCOPED(problem, p, problem_free);
            make(&p, SIZES[s]);
            check(slm_dense_for(isa), &p);
        }
}

static void check_products(const slm_dense_table *dense, problem *p)
{
    const size_t size = p->h.count;
    double *z = filled(p, ROWS, NAN, NAN), *sum = filled(p, size, 1, 1);
    double *square = filled(p, size, 1, 1), *g = filled(p, p->stride * p->stride, 0, 0);
    dense->combine(&p->h, p->vector, z);
    dense->correlate(&p->h, p->b, sum);
    dense->energy(&p->h, p->b, square);
    dense->gram(&p->h, p->b, p->weight, 0.3, filled(p, SLM_GRAM_ROWS * p->stride, NAN, NAN), g);
    for (size_t k = 0; k < size; k++) {
        for (size_t r = 0; r < ROWS; r++) {
            z[r] -= at(p, r, k) * p->vector[k];
            sum[k] -= at(p, r, k) * p->b[r];
            square[k] -= at(p, r, k) * at(p, r, k) * p->b[r];
        }
        assert_near(sum[k], 1, 1e-12);
        assert_near(square[k], 1, 1e-12);
        for (size_t j = k; j < size; j++)
            assert_near(g[k * p->stride + j], p->g[k * p->stride + j], 1e-11);
    }
    for (size_t r = 0; r < ROWS; r++)
        assert_near(z[r], 0, 1e-12);
}

static void check_inverse(const slm_dense_table *dense, problem *p)
{
    const size_t size = p->h.count, ld = p->stride;
    const double *alpha = p->vector;
    double *s = filled(p, ld * ld, NAN, NAN), *x = filled(p, ld * ld, NAN, NAN);
    double *mean = filled(p, ld, NAN, NAN), *variance = filled(p, ld, NAN, NAN);
    assert_true(dense->inverse_root(size, p->g, 2, alpha, s, x));
    dense->moments(size, x, p->b, mean, variance);
    dense->square(size, x, s);
    for (size_t i = 0; i < size; i++) {
        assert_near(variance[i], s[i * ld + i], 1e-14);
        for (size_t j = 0; j < size; j++) {
            double product = alpha[i] * s[i * ld + j];
            for (size_t k = 0; k < size; k++)
                product += 2 * p->g[i * ld + k] * s[k * ld + j];
            assert_near(product, i == j, 1e-12);
            mean[i] -= s[i * ld + j] * p->b[j];
        }
        assert_near(mean[i], 0, 1e-14);
    }
    double corner = s[size - 1];
    dense->rank_one(size, 3, alpha, s);
    assert_near(s[size - 1], corner + 3 * alpha[0] * alpha[size - 1], 1e-13);
    assert_false(dense->inverse_root(size, p->g, -2, alpha, s, x));
}

static void check_logistic(const slm_dense_table *dense, problem *p)
{
    const size_t rows = p->h.count;
    double *z = filled(p, rows, -40, 40), *residual = filled(p, rows, NAN, NAN);
    double *b = filled(p, rows, NAN, NAN), slope[2] = {0};
    double mass = dense->respond(z, -1, p->weight, rows, residual, b);
    dense->slope(z, p->vector, 0.5, 1, NULL, rows, slope);
    for (size_t i = 0; i < rows; i++) {
        double y = 1 / (1 + exp(-z[i])), moved = 1 / (1 + exp(-z[i] - 0.5 * p->vector[i]));
        assert_near(residual[i] / y, -p->weight[i], 1e-13);
        assert_near(b[i] * (1 + exp(z[i])) / y, 1, 1e-13);
        mass -= p->weight[i] * b[i];
        slope[0] -= p->vector[i] * (1 - moved);
        slope[1] -= p->vector[i] * p->vector[i] * moved * (1 - moved);
    }
    assert_near(mass, 0, 1e-13);
    assert_near(slope[0], 0, 1e-12);
    assert_near(slope[1], 0, 1e-12);
}

static void products_with_columns(void **state)
{
    (void)state;
    for_each(check_products);
}

static void the_inverse_is_one(void **state)
{
    (void)state;
    for_each(check_inverse);
}

static void logistic_rows_keep_their_digits_in_the_tails(void **state)
{
    (void)state;
    for_each(check_logistic);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_with_columns),
        cmocka_unit_test(the_inverse_is_one),
        cmocka_unit_test(logistic_rows_keep_their_digits_in_the_tails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
