#include "support/sample.h"

#include "base/random.h"

#include <pthread.h>

static test_sample rows_;

static void generate(void)
{
    slm_random random = slm_random_start(1, "sample", 0);
    for (size_t i = 0; i < SAMPLE_ROWS; i++) {
        double *x = rows_.x + i * SAMPLE_INPUTS;
        x[0] = slm_random_uniform(&random, -2, 2);
        x[1] = slm_random_uniform(&random, 100, 300);
        x[2] = (double)slm_random_below(&random, 2);
        rows_.value[i] =
            sin(2 * x[0]) + x[1] / 200 + x[2] / 2 + slm_random_uniform(&random, -0.4, 0.4);
        rows_.label[i] = (rows_.value[i] > 0.8) + (rows_.value[i] > 1.7);
    }
}

const test_sample *sample(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, generate);
    return &rows_;
}

slimelm_table *sample_table(size_t first, size_t rows, bool classes)
{
    const char *const modes[] = {"idle", "run"};
    const double *x = sample()->x + first * SAMPLE_INPUTS;
    int32_t codes[SAMPLE_ROWS];
    for (size_t i = 0; i < rows; i++)
        codes[i] = (int32_t)x[i * SAMPLE_INPUTS + 2];
    slimelm_table *table;
    assert_ok(slimelm_table_create(rows, &table, &test_error));
    assert_ok(slimelm_table_add_numbers(table, "a", x, SAMPLE_INPUTS, &test_error));
    assert_ok(slimelm_table_add_numbers(table, "b", x + 1, SAMPLE_INPUTS, &test_error));
    assert_ok(slimelm_table_add_text(table, "mode", codes, modes, 2, &test_error));
    assert_ok(slimelm_table_add_numbers(table, "y", (classes ? rows_.label : rows_.value) + first,
                                        1, &test_error));
    return table;
}

char *sample_model_file(size_t rows, bool classes, const char *settings)
{
    slimelm_table *table = sample_table(0, rows, classes);
    slimelm_options *options = test_options(settings);
    slimelm_model *model;
    char *json;
    assert_ok(slimelm_train(table, options, &model, &test_error));
    assert_ok(slimelm_model_to_json(model, &json, &test_error));
    slimelm_model_free(model);
    slimelm_options_free(options);
    slimelm_table_free(table);
    return json;
}
