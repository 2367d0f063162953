/* Helpers for the C tests. Include this first. */
#ifndef SLM_TESTS_SUPPORT_H
#define SLM_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/context.h"

#include <math.h>
#include <slimelm/slimelm.h>
#include <stdlib.h>

/* A failed cmocka assertion does not return, which analysers cannot see without the abort(). */
#define require(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            print_error(__VA_ARGS__);                                                              \
            fail();                                                                                \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

/* Pass &test_error to a call, and assert_ok shows its message. */
extern slimelm_error test_error;
#define assert_ok(call) require((call) == SLIMELM_OK, "%s: %s\n", #call, test_error.message)

/* In double precision, unlike cmocka's assert_float_equal. A NAN fails. */
#define assert_near(actual, expected, tolerance)                                                   \
    require(fabs((actual) - (expected)) <= (tolerance), "%s is %.17g, not %.17g\n", #actual,       \
            (double)(actual), (double)(expected))

/* Declares `ctx`, with default options and errors going to test_error. */
#define TEST_CONTEXT(ctx) SLM_ENTER(ctx, NULL, &test_error)

/* Options from "name=value name=value flag". The caller frees them. */
slimelm_options *test_options(const char *settings);

#endif
