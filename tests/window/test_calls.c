/* Windows through the public calls. */
#include "support/support.h"

#include "base/random.h"

#include <string.h>

enum { WINDOWS = 30, CHANNELS = 2, SAMPLES = 16, EACH = CHANNELS * SAMPLES };

static double x[WINDOWS * EACH], y[WINDOWS];

static slimelm_table *table_of(const char *const *names, size_t channels, size_t samples)
{
    slimelm_table *table;
    assert_ok(slimelm_table_create(WINDOWS, &table, &test_error));
    assert_ok(slimelm_table_add_windows(table, names, x, channels, samples, &test_error));
    assert_ok(slimelm_table_add_numbers(table, "y", y, 1, &test_error));
    return table;
}

/* The class is the pace of a tone in the second channel. */
static int train(void **state)
{
    slm_random random = slm_random_start(0, "test", 0);
    for (size_t k = 0; k < (size_t)WINDOWS * EACH; k++) {
        y[k / EACH] = (double)(k / EACH % 2);
        x[k] = slm_random_uniform(&random, -0.3, 0.3) +
               (k % EACH < SAMPLES ? 0 : sin((0.4 + y[k / EACH]) * (double)k));
    }
    x[EACH + SAMPLES] = x[EACH + SAMPLES + 5] = NAN;
    slimelm_table *table = table_of((const char *[]){"noise", "tone"}, CHANNELS, SAMPLES);
    assert_ok(slimelm_train(table, NULL, (slimelm_model **)state, &test_error));
    slimelm_table_free(table);
    return 0;
}

static int release(void **state)
{
    slimelm_model_free(*state);
    return 0;
}

static void arrays_and_a_long_table_give_the_same_answers(void **state)
{
    const slimelm_model *model = *state;
    double whole[2 * WINDOWS], cut[4 * WINDOWS], columns[CHANNELS][WINDOWS * SAMPLES];
    slimelm_table *arrays = table_of(NULL, CHANNELS, SAMPLES), *samples, *windows;
    assert_int_equal(slimelm_model_window(model), SAMPLES);
    assert_ok(slimelm_predict(model, arrays, NULL, whole, &test_error));
    for (size_t i = 0; i < WINDOWS; i++)
        assert_true(whole[2 * i + (size_t)y[i]] > 0.5);

    for (size_t k = 0; k < (size_t)WINDOWS * EACH; k++)
        columns[k % EACH / SAMPLES][k / EACH * SAMPLES + k % SAMPLES] = x[k];
    assert_ok(slimelm_table_create((size_t)WINDOWS * SAMPLES, &samples, &test_error));
    assert_ok(slimelm_table_add_numbers(samples, "tone", columns[1], 1, &test_error));
    assert_ok(slimelm_table_add_numbers(samples, "noise", columns[0], 1, &test_error));
    assert_int_equal(slimelm_predict(model, samples, NULL, cut, &test_error), SLIMELM_EINVAL);
    assert_non_null(strstr(test_error.message, "slimelm_table_windows"));
    assert_ok(slimelm_table_windows(model, samples, NULL, &windows, &test_error));
    slimelm_table_free(samples);
    memset(columns, 0, sizeof columns); /* nothing of them is borrowed */
    assert_int_equal(slimelm_table_rows(windows), 2 * WINDOWS - 1);
    assert_ok(slimelm_predict(model, windows, NULL, cut, &test_error));
    for (size_t i = 2; i < WINDOWS; i++)
        assert_near(cut[4 * i], whole[2 * i], 1e-12);
    slimelm_table_free(windows);
    slimelm_table_free(arrays);
}

static void windows_of_another_shape_are_refused(void **state)
{
    double out[2 * WINDOWS];
    slimelm_table *shorter = table_of(NULL, CHANNELS, SAMPLES / 2);
    slimelm_table *renamed = table_of((const char *[]){"a", "b"}, CHANNELS, SAMPLES);
    assert_int_equal(slimelm_predict(*state, shorter, NULL, out, &test_error), SLIMELM_EDATA);
    assert_int_equal(slimelm_predict(*state, renamed, NULL, out, &test_error), SLIMELM_EDATA);
    assert_int_equal(slimelm_predict_array(*state, x, 1, EACH, out, &test_error), SLIMELM_EINVAL);
    assert_int_equal(slimelm_table_add_windows(shorter, NULL, x, 1, 4, &test_error),
                     SLIMELM_EINVAL);
    slimelm_table_free(shorter);
    slimelm_table_free(renamed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_and_a_long_table_give_the_same_answers),
        cmocka_unit_test(windows_of_another_shape_are_refused),
    };
    return cmocka_run_group_tests(tests, train, release);
}
