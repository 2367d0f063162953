/* A seeded table for the C tests. */
#ifndef SLM_TESTS_SAMPLE_H
#define SLM_TESTS_SAMPLE_H

#include "support/support.h"

enum { SAMPLE_ROWS = 6000, SAMPLE_INPUTS = 3 };

/* Rows of two numbers and a category's index; `value` is smooth in them, `label` is 0, 1 or 2. */
typedef struct {
    double x[SAMPLE_ROWS * SAMPLE_INPUTS], value[SAMPLE_ROWS], label[SAMPLE_ROWS];
} test_sample;

const test_sample *sample(void);

/* Some of those rows, with the columns a, b, mode and y. The caller frees the table. */
slimelm_table *sample_table(size_t first, size_t rows, bool classes);

/* The model file from training on the first rows with test_options(settings). */
char *sample_model_file(size_t rows, bool classes, const char *settings);

#endif
