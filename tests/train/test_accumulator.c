/* Training by passes over separate parts, as on a cluster. */
#include "support/sample.h"

#include <string.h>

/* A copy by way of JSON, as a worker would get it. */
static slimelm_accumulator *send(const slimelm_accumulator *a)
{
    char *json;
    slimelm_accumulator *copy;
    assert_ok(slimelm_accumulator_to_json(a, &json, &test_error));
    assert_ok(slimelm_accumulator_from_json(json, strlen(json), &copy, &test_error));
    free(json);
    return copy;
}

static slimelm_accumulator *one_pass(const slimelm_accumulator *empty, bool classes)
{
    const size_t edges[] = {0, 1, 1, 2500, 2503, SAMPLE_ROWS};
    slimelm_accumulator *total = send(empty);
    for (size_t k = 5; k-- > 0;) {
        slimelm_table *part = sample_table(edges[k], edges[k + 1] - edges[k], classes);
        slimelm_accumulator *worker = send(empty);
        assert_ok(slimelm_accumulator_add(worker, part, NULL, &test_error));
        slimelm_accumulator *back = send(worker);
        assert_ok(slimelm_accumulator_merge(total, back, &test_error));
        slimelm_accumulator_free(back);
        slimelm_accumulator_free(worker);
        slimelm_table_free(part);
    }
    return total;
}

static slimelm_model *train_by_passes(const slimelm_options *options, bool classes, int *passes)
{
    slimelm_table *some = sample_table(100, 300, classes);
    slimelm_accumulator *next;
    slimelm_model *model = NULL;
    assert_ok(slimelm_accumulator_create(some, options, &next, &test_error));
    for (*passes = 0; !model; ++*passes) {
        slimelm_accumulator *total = one_pass(next, classes);
        slimelm_accumulator_free(next);
        assert_ok(slimelm_accumulator_finish(total, some, NULL, &next, &model, &test_error));
        slimelm_accumulator_free(total);
    }
    slimelm_table_free(some);
    return model;
}

/* Returns the mean difference between the two ways' predictions. */
static double compare(const char *settings, bool classes, int most_passes)
{
    static double apart[3 * SAMPLE_ROWS], together[3 * SAMPLE_ROWS];
    slimelm_options *options = test_options(settings);
    slimelm_table *table = sample_table(0, SAMPLE_ROWS, classes);
    int passes;
    slimelm_model *merged = train_by_passes(options, classes, &passes), *whole;
    assert_in_range(passes, 2, most_passes);
    assert_ok(slimelm_train(table, options, &whole, &test_error));
    assert_ok(slimelm_predict(merged, table, NULL, apart, &test_error));
    assert_ok(slimelm_predict(whole, table, NULL, together, &test_error));
    size_t count = SAMPLE_ROWS * slimelm_model_outputs(whole);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += fabs(apart[i] - together[i]);
    slimelm_model_free(merged);
    slimelm_model_free(whole);
    slimelm_table_free(table);
    slimelm_options_free(options);
    return sum / (double)count;
}

static void least_squares_matches_one_process(void **state)
{
    (void)state;
    assert_near(compare("method=relm nodes=20", false, 2), 0, 1e-8);
    assert_near(compare("method=cp-relm-2 nodes=20 class-weight=balanced", true, 2), 0, 1e-8);
    assert_near(compare("method=dp-elm nodes=20 scale=standard", false, 2), 0, 1e-8);
}

static void sbelm_comes_close_to_one_process(void **state)
{
    (void)state;
    assert_near(compare("method=sbelm nodes=20", false, 2), 0, 1e-4);
    assert_near(compare("method=sbelm nodes=20", true, 13), 0, 0.01);
}

static void unlike_accumulators_are_not_merged(void **state)
{
    (void)state;
    const char *settings[] = {"method=relm nodes=5", "method=relm nodes=5 seed=2",
                              "method=relm nodes=5"};
    slimelm_accumulator *first[3], *second[3];
    for (size_t i = 0; i < 3; i++) {
        slimelm_options *options = test_options(settings[i]);
        slimelm_table *table = sample_table(0, i == 2 ? 9 : 50, false);
        slimelm_model *model;
        assert_ok(slimelm_accumulator_create(table, options, &first[i], &test_error));
        assert_ok(slimelm_accumulator_add(first[i], table, NULL, &test_error));
        assert_ok(
            slimelm_accumulator_finish(first[i], table, NULL, &second[i], &model, &test_error));
        slimelm_table_free(table);
        slimelm_options_free(options);
    }
    const slimelm_accumulator *others[] = {first[0], second[1], second[2], second[0]};
    const char *reasons[] = {"pass", "nodes", "encoder", "itself"};
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(slimelm_accumulator_merge(second[0], others[i], &test_error),
                         SLIMELM_EINVAL);
        assert_non_null(strstr(test_error.message, reasons[i]));
    }
    for (size_t i = 0; i < 3; i++) {
        slimelm_accumulator_free(first[i]);
        slimelm_accumulator_free(second[i]);
    }
}

static void count_note(void *user, const char *note)
{
    *(int *)user += strstr(note, "no score is stated") != NULL;
}

static void an_option_that_needs_the_rows_is_never_dropped_in_silence(void **state)
{
    (void)state;
    slimelm_table *table = sample_table(0, 50, true);
    slimelm_options *options = slimelm_options_create();
    slimelm_accumulator *a;
    int notes = 0;
    slimelm_options_on_note(options, count_note, &notes);
    assert_ok(slimelm_options_set(options, "method", "relm", &test_error));
    assert_ok(slimelm_options_set(options, "time-order", "yes", &test_error));
    assert_ok(slimelm_accumulator_create(table, options, &a, &test_error));
    assert_int_equal(notes, 1);
    slimelm_accumulator_free(a);
    assert_ok(slimelm_options_set(options, "window", "8", &test_error));
    assert_int_equal(slimelm_accumulator_create(table, options, &a, &test_error), SLIMELM_EINVAL);
    slimelm_options_free(options);
    slimelm_table_free(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(least_squares_matches_one_process),
        cmocka_unit_test(sbelm_comes_close_to_one_process),
        cmocka_unit_test(unlike_accumulators_are_not_merged),
        cmocka_unit_test(an_option_that_needs_the_rows_is_never_dropped_in_silence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
