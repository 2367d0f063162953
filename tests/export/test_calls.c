/* The public export calls. */
#include "support/support.h"

#include <string.h>

static int train(void **state)
{
    static const double x[] = {0, 1, 2, 3, 4, 5}, y[] = {0, 0, 0, 1, 1, 1};
    slimelm_options *options = test_options("method=relm nodes=3 lambda=0.1");
    assert_ok(slimelm_train_array(x, 6, 1, y, 1, options, (slimelm_model **)state, &test_error));
    slimelm_options_free(options);
    return 0;
}

static int release(void **state)
{
    slimelm_model_free(*state);
    return 0;
}

static void the_path_chooses_the_files_and_the_prefix(void **state)
{
    char *bytes, *header;
    size_t size;
    assert_ok(slimelm_export(*state, NULL, NULL, &bytes, &size, &header, &test_error));
    assert_null(header);
    assert_int_equal(size, strlen(bytes));
    assert_non_null(strstr(bytes, "static inline int model_predict("));
    slimelm_free(bytes);

    assert_ok(slimelm_export(*state, "a.b/fan.c", NULL, &bytes, &size, &header, &test_error));
    assert_non_null(strstr(bytes, "#include \"fan.h\""));
    assert_non_null(strstr(header, "\nint fan_predict("));
    slimelm_free(bytes);
    slimelm_free(header);

    assert_ok(slimelm_export(*state, "fan.ONNX", NULL, &bytes, &size, NULL, &test_error));
    assert_true(strlen(bytes) < size);
    size_t at = 0;
    while (at + 7 <= size && memcmp(bytes + at, "Softmax", 7) != 0)
        at++;
    assert_true(at + 7 <= size);
    slimelm_free(bytes);
}

static void wrong_arguments_are_refused_and_give_nothing(void **state)
{
    char unset, *bytes = &unset, *header = &unset;
    size_t size;
    assert_int_equal(slimelm_export(NULL, NULL, NULL, &bytes, &size, &header, NULL),
                     SLIMELM_EINVAL);
    assert_true(!bytes && !header);
    assert_int_equal(slimelm_export(*state, NULL, NULL, NULL, &size, NULL, NULL), SLIMELM_EINVAL);
    assert_int_equal(slimelm_export(*state, "m.c", NULL, &bytes, &size, NULL, NULL),
                     SLIMELM_EINVAL);
    assert_int_equal(slimelm_export(*state, "a\"b.c", NULL, &bytes, &size, &header, NULL),
                     SLIMELM_EINVAL);
    assert_int_equal(slimelm_export_describe(*state, NULL, NULL, NULL, NULL, NULL), SLIMELM_EINVAL);
    assert_int_equal(slimelm_export_describe(NULL, NULL, NULL, NULL, &bytes, NULL), SLIMELM_EINVAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_path_chooses_the_files_and_the_prefix),
        cmocka_unit_test(wrong_arguments_are_refused_and_give_nothing),
    };
    return cmocka_run_group_tests(tests, train, release);
}
