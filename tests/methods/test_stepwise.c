/* The ranking, growing and kernel methods on awkward tables, where the sanitizers can watch. */
#include "support/support.h"

#include "base/memory.h"
#include "base/random.h"

#include <stdio.h>
#include <string.h>

static const char *const METHODS[] = {"op-elm",   "trop-elm", "cs-elm",    "i-elm",
                                      "ci-elm",   "ei-elm",   "em-elm",    "ag-elm",
                                      "fsa-relm", "p-elm",    "kernel-elm"};
enum { SELECTING = 10, ROWS = 60, COLUMNS = 4 };

static slimelm_options *options_for(const char *method, const char *more)
{
    char settings[200];
    (void)snprintf(settings, sizeof settings, "method=%s %s", method, more);
    return test_options(settings);
}

static slimelm_model *train(const char *method, const char *more, const double *x, size_t rows,
                            const double *y)
{
    slimelm_options *options = options_for(method, more);
    slimelm_model *model;
    assert_ok(slimelm_train_array(x, rows, COLUMNS, y, 1, options, &model, &test_error));
    slimelm_options_free(options);
    return model;
}

/* Columns v, v, 2v and a constant, for v in 0, 1, 2. */
static void dependent_columns(double *x, double *y)
{
    for (size_t i = 0; i < ROWS; i++) {
        double v = y[i] = (double)(i % 3), row[COLUMNS] = {v, v, 2 * v, 7};
        memcpy(x + i * COLUMNS, row, sizeof row);
    }
}

static void random_rows(double *x, double *y, size_t rows)
{
    slm_random random = slm_random_start(1, "test", 0);
    for (size_t i = 0; i < rows * COLUMNS; i++)
        x[i] = slm_random_uniform(&random, -1, 1);
    for (size_t i = 0; i < rows; i++)
        y[i] = x[i * COLUMNS] * x[i * COLUMNS + 1] > 0;
}

static void an_exact_relation_is_found_among_dependent_columns(void **state)
{
    (void)state;
    double x[ROWS * COLUMNS], y[ROWS], out[ROWS];
    dependent_columns(x, y);
    for (size_t m = 0; m < SLM_LENGTH(METHODS); m++) {
        if (strcmp(METHODS[m], "p-elm") == 0)
            continue;
        const char *more = m < SELECTING ? "task=regression nodes=200" : "task=regression";
        slimelm_model *model = train(METHODS[m], more, x, ROWS, y);
        assert_ok(slimelm_predict_array(model, x, ROWS, COLUMNS, out, &test_error));
        for (size_t i = 0; i < ROWS; i++)
            require(fabs(out[i] - y[i]) < 1e-3, "%s gives %g for %g\n", METHODS[m], out[i], y[i]);
        slimelm_model_free(model);
    }
}

/* With so few rows, some folds lack a class. */
static void tiny_tables_give_probabilities(void **state)
{
    (void)state;
    double x[6 * COLUMNS], y[6], out[6 * 2];
    random_rows(x, y, 6);
    for (size_t i = 0; i < 6; i++)
        y[i] = i == 1;
    for (size_t m = 0; m < SLM_LENGTH(METHODS); m++)
        for (size_t rows = 2; rows <= 6; rows++) {
            slimelm_model *model = train(METHODS[m], rows % 2 ? "no-intercept" : "", x, rows, y);
            assert_ok(slimelm_predict_array(model, x, 6, COLUMNS, out, &test_error));
            for (size_t i = 0; i < 6; i++)
                assert_near(out[2 * i] + out[2 * i + 1], 1, 1e-12);
            slimelm_model_free(model);
        }
}

static void no_nodes_or_constant_inputs_give_the_mean(void **state)
{
    (void)state;
    double x[ROWS * COLUMNS], flat[ROWS * COLUMNS] = {0}, y[ROWS], out;
    dependent_columns(x, y);
    const char *cases[] = {"task=regression keep=0", "task=regression nodes=0 activation=tanh",
                           "task=regression scale=none"};
    for (size_t m = 0; strcmp(METHODS[m], "p-elm") != 0; m++)
        for (size_t c = 0; c < SLM_LENGTH(cases); c++) {
            slimelm_model *model = train(METHODS[m], cases[c], c == 2 ? flat : x, ROWS, y);
            assert_int_equal(slimelm_model_nodes(model), 0);
            assert_ok(slimelm_predict_array(model, x, 1, COLUMNS, &out, &test_error));
            assert_near(out, 1, 1e-12);
            slimelm_model_free(model);
        }
}

static void kernel_elm_recovers_from_a_singular_matrix(void **state)
{
    (void)state;
    double x[ROWS * COLUMNS], y[ROWS], out[3];
    dependent_columns(x, y);
    slimelm_model *model = train("kernel-elm", "task=regression lambda=0", x, ROWS, y);
    assert_ok(slimelm_predict_array(model, x, 3, COLUMNS, out, &test_error));
    for (size_t i = 0; i < 3; i++)
        assert_near(out[i], y[i], 1e-3);
    slimelm_model_free(model);
}

static int cancel(void *user, const char *stage, double fraction)
{
    (void)user, (void)stage, (void)fraction;
    return 1;
}

static void training_can_be_cancelled(void **state)
{
    (void)state;
    double x[ROWS * COLUMNS], y[ROWS];
    random_rows(x, y, ROWS);
    for (size_t m = 0; m < SLM_LENGTH(METHODS); m++) {
        slimelm_options *options = options_for(METHODS[m], "");
        slimelm_options_on_progress(options, cancel, NULL);
        slimelm_model *model;
        assert_int_equal(slimelm_train_array(x, ROWS, COLUMNS, y, 1, options, &model, NULL),
                         SLIMELM_ECANCELLED);
        slimelm_options_free(options);
    }
}

/* Enough rows for several blocks and panels. */
static void threads_do_not_change_the_model(void **state)
{
    (void)state;
    enum { MANY = 700 };
    static double x[MANY * COLUMNS], y[MANY];
    random_rows(x, y, MANY);
    for (size_t m = 0; m < SLM_LENGTH(METHODS); m++) {
        char *json[2], more[60];
        for (int t = 0; t < 2; t++) {
            (void)snprintf(more, sizeof more, "threads=%d %s", 1 + 2 * t,
                           m < SELECTING ? "nodes=30" : "gamma=1 lambda=0.1");
            slimelm_model *model = train(METHODS[m], more, x, MANY, y);
            assert_ok(slimelm_model_to_json(model, &json[t], &test_error));
            slimelm_model_free(model);
        }
        assert_string_equal(json[0], json[1]);
        slimelm_free(json[0]);
        slimelm_free(json[1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_exact_relation_is_found_among_dependent_columns),
        cmocka_unit_test(tiny_tables_give_probabilities),
        cmocka_unit_test(no_nodes_or_constant_inputs_give_the_mean),
        cmocka_unit_test(kernel_elm_recovers_from_a_singular_matrix),
        cmocka_unit_test(training_can_be_cancelled),
        cmocka_unit_test(threads_do_not_change_the_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
