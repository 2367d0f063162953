/* Every instruction set that this processor has, against plain C and libm. */
#include "support/support.h"

#include "base/random.h"
#include "base/simd/kernels.h"

#include <string.h>

enum { MOST = 41 };

static void fill(double *values, size_t count, double reach, uint64_t seed)
{
    slm_random random = slm_random_start(seed, "test", 0);
    for (size_t i = 0; i < count; i++)
        values[i] = slm_random_uniform(&random, -reach, reach);
}

static double logistic(double z)
{
    return 1 / (1 + exp(-z));
}

static double relu(double z)
{
    return fmax(z, 0);
}

static void check_map(void (*kernel)(double *, size_t), double (*expected)(double), double reach)
{
    for (size_t count = 0; count < MOST; count++) {
        double in[MOST], out[MOST];
        fill(in, MOST, reach, count);
        memcpy(out, in, sizeof in);
        kernel(out, count);
        for (size_t i = 0; i < MOST; i++) {
            double wanted = i < count ? expected(in[i]) : in[i];
            assert_near(out[i], wanted, 5e-16 * fmax(1, fabs(wanted)));
        }
    }
}

static void activations_match_libm(void **state)
{
    (void)state;
    for (slm_isa isa = 0; isa <= slm_best_isa(); isa++) {
        const slm_kernel_table *kernels = slm_kernels_for(isa);
        const double reaches[] = {1e-9, 3, 40, 1e30};
        for (size_t r = 0; r < 4; r++) {
            check_map(kernels->sigmoid, logistic, reaches[r]);
            check_map(kernels->tanh, tanh, reaches[r]);
            check_map(kernels->relu, relu, reaches[r]);
            check_map(kernels->exp, exp, fmin(reaches[r], 299));
        }
    }
}

static void vector_operations_match_loops(void **state)
{
    (void)state;
    for (slm_isa isa = 0; isa <= slm_best_isa(); isa++)
        for (size_t count = 0; count < MOST; count++) {
            const slm_kernel_table *kernels = slm_kernels_for(isa);
            double a[MOST], b[MOST], x[MOST], y[MOST], dot = 0;
            fill(a, MOST, 1, 1);
            fill(b, MOST, 1, 2);
            memcpy(x, a, sizeof a);
            memcpy(y, b, sizeof b);
            kernels->axpy(2, x, y, count);
            kernels->rotate(x, y, 0.6, 0.8, count);
            for (size_t i = 0; i < MOST; i++) {
                dot += i < count ? a[i] * b[i] : 0;
                assert_near(x[i], i < count ? 0.6 * a[i] - 0.8 * (b[i] + 2 * a[i]) : a[i], 1e-14);
                assert_near(y[i], i < count ? 0.8 * a[i] + 0.6 * (b[i] + 2 * a[i]) : b[i], 1e-14);
            }
            assert_near(kernels->dot(a, b, count), dot, 1e-13);
        }
}

static void check_projection(const slm_kernel_table *kernels, size_t units, size_t inputs,
                             size_t rows)
{
    static double w[MOST * MOST], bias[MOST], x[MOST * MOST], affine[MOST * MOST],
        radial[MOST * MOST];
    fill(w, units * inputs, 1, 1);
    fill(bias, units, 1, 2);
    fill(x, inputs * rows, 1, 3);
    kernels->affine(w, bias, units, inputs, x, rows, affine);
    kernels->radial(w, bias, units, inputs, x, rows, radial);
    for (size_t j = 0; j < units; j++)
        for (size_t i = 0; i < rows; i++) {
            double sum = bias[j], distance = 0;
            for (size_t k = 0; k < inputs; k++) {
                sum += w[j * inputs + k] * x[k * rows + i];
                distance += pow(w[j * inputs + k] - x[k * rows + i], 2);
            }
            assert_near(affine[j * rows + i], sum, 1e-13);
            assert_near(radial[j * rows + i], -bias[j] * distance, 1e-13);
        }
}

static void projections_match_loops(void **state)
{
    (void)state;
    for (slm_isa isa = 0; isa <= slm_best_isa(); isa++)
        for (size_t rows = 1; rows < MOST; rows++)
            for (size_t inputs = 0; inputs < MOST; inputs += 13)
                check_projection(slm_kernels_for(isa), 1 + rows % 10, inputs, rows);
}

static void check_rows_alone(void (*project)(const double *, const double *, size_t, size_t,
                                             const double *, size_t, double *),
                             size_t units, size_t inputs, size_t rows)
{
    static double w[MOST * MOST], bias[MOST], x[MOST * MOST], together[MOST * MOST];
    fill(w, units * inputs, 1, 1);
    fill(bias, units, 1, 2);
    fill(x, inputs * rows, 1, 3);
    project(w, bias, units, inputs, x, rows, together);
    for (size_t i = 0; i < rows; i++) {
        double row[MOST], alone[MOST];
        for (size_t k = 0; k < inputs; k++)
            row[k] = x[k * rows + i];
        project(w, bias, units, inputs, row, 1, alone);
        for (size_t j = 0; j < units; j++)
            assert_memory_equal(&alone[j], &together[j * rows + i], sizeof *alone);
    }
}

static void check_values_alone(void (*kernel)(double *, size_t), uint64_t seed)
{
    double alone[MOST], together[MOST];
    fill(alone, MOST, 5, seed);
    memcpy(together, alone, sizeof alone);
    kernel(together, MOST);
    for (size_t i = 0; i < MOST; i++)
        kernel(alone + i, 1);
    assert_memory_equal(alone, together, sizeof alone);
}

static void a_row_has_the_same_bits_in_any_batch(void **state)
{
    (void)state;
    for (slm_isa isa = 0; isa <= slm_best_isa(); isa++)
        for (size_t rows = 2; rows < MOST; rows++) {
            const slm_kernel_table *kernels = slm_kernels_for(isa);
            for (size_t inputs = 1; inputs < MOST; inputs += 13) {
                check_rows_alone(kernels->affine, MOST - rows, inputs, rows);
                check_rows_alone(kernels->radial, MOST - rows, inputs, rows);
            }
            check_values_alone(kernels->sigmoid, rows);
            check_values_alone(kernels->tanh, rows);
            check_values_alone(kernels->exp, rows);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(activations_match_libm),
        cmocka_unit_test(vector_operations_match_loops),
        cmocka_unit_test(projections_match_loops),
        cmocka_unit_test(a_row_has_the_same_bits_in_any_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
