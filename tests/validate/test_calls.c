/* What only a caller of the library can get wrong, or ask for. */
#include "support/support.h"

#include <string.h>

enum { ROWS = 30 };

typedef struct {
    double x[ROWS], y[ROWS];
    slimelm_table *table;
    slimelm_options *options;
    slimelm_model *model;
} fixture;

static int set_up(void **state)
{
    static fixture f;
    for (size_t i = 0; i < ROWS; i++) {
        f.x[i] = (double)i;
        f.y[i] = sin(0.2 * f.x[i]);
    }
    f.options = test_options("method=relm nodes=5");
    assert_ok(slimelm_table_create(ROWS, &f.table, &test_error));
    assert_ok(slimelm_table_add_numbers(f.table, NULL, f.x, 1, &test_error));
    assert_ok(slimelm_table_add_numbers(f.table, NULL, f.y, 1, &test_error));
    assert_ok(slimelm_train(f.table, f.options, &f.model, &test_error));
    *state = &f;
    return 0;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    slimelm_model_free(f->model);
    slimelm_table_free(f->table);
    slimelm_options_free(f->options);
    return 0;
}

static void wrong_arguments_are_refused(void **state)
{
    const fixture *f = *state;
    char *text;
    assert_int_equal(slimelm_evaluate(NULL, f->table, 0, NULL, &text, NULL), SLIMELM_EINVAL);
    assert_int_equal(slimelm_evaluate(f->model, f->table, 1, NULL, &text, NULL), SLIMELM_EINVAL);
    assert_int_equal(slimelm_evaluate(f->model, f->table, NAN, NULL, &text, NULL), SLIMELM_EINVAL);
    assert_int_equal(slimelm_report(f->model, NULL, NULL, &text, NULL), SLIMELM_EINVAL);
    assert_int_equal(slimelm_compare(f->table, "", NULL, &text, NULL), SLIMELM_EINVAL);
    assert_int_equal(slimelm_compare(f->table, NULL, f->options, &text, NULL), SLIMELM_EINVAL);
    assert_int_equal(slimelm_cross_validate(f->table, NULL, NULL, NULL, NULL, NULL),
                     SLIMELM_EINVAL);
    const char *const lists[] = {"nodes", "nodes=", "=1", "folds=2,3", "nodes=1 nodes=2"};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        assert_int_equal(slimelm_cross_validate(f->table, lists[i], f->options, &text, NULL, NULL),
                         SLIMELM_EINVAL);
    assert_null(text);
}

static void a_list_overrides_an_option_and_leaves_it_alone(void **state)
{
    const fixture *f = *state;
    char *text;
    slimelm_model *best;
    assert_ok(slimelm_cross_validate(f->table, "method=relm,os-elm nodes=0,7", f->options, &text,
                                     &best, &test_error));
    assert_int_equal(slimelm_model_nodes(best), 7);
    slimelm_model_free(best);
    slimelm_free(text);
    assert_ok(slimelm_cross_validate(f->table, NULL, f->options, &text, &best, &test_error));
    assert_int_equal(slimelm_model_nodes(best), 5);
    slimelm_model_free(best);
    slimelm_free(text);
}

static void a_level_of_zero_asks_for_no_intervals(void **state)
{
    const fixture *f = *state;
    for (int half = 0; half < 2; half++) {
        char *text;
        assert_ok(slimelm_evaluate(f->model, f->table, 0.5 * half, NULL, &text, &test_error));
        assert_int_equal(strstr(text, "coverage") != NULL, half);
        slimelm_free(text);
    }
}

static int cancel_later(void *calls_left, const char *stage, double fraction)
{
    (void)stage;
    (void)fraction;
    return --*(int *)calls_left <= 0;
}

static void cancelling_is_not_taken_for_a_method_that_failed(void **state)
{
    const fixture *f = *state;
    slimelm_options *options = test_options("nodes=5 threads=1");
    int calls_left, cancelled = 0;
    slimelm_options_on_progress(options, cancel_later, &calls_left);
    for (int calls = 1; calls < 300; calls += 7) {
        char *text;
        calls_left = calls;
        slimelm_status status = slimelm_compare(f->table, "elm,relm", options, &text, NULL);
        assert_int_equal(status, calls_left <= 0 ? SLIMELM_ECANCELLED : SLIMELM_OK);
        cancelled += text == NULL;
        slimelm_free(text);
    }
    assert_true(cancelled > ROWS / 7 + 1); /* so some came after the folds were dealt */
    slimelm_options_free(options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_arguments_are_refused),
        cmocka_unit_test(a_list_overrides_an_option_and_leaves_it_alone),
        cmocka_unit_test(a_level_of_zero_asks_for_no_intervals),
        cmocka_unit_test(cancelling_is_not_taken_for_a_method_that_failed),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
