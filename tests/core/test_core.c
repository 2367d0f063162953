#include "support/support.h"

#include "base/options.h"
#include "base/parallel.h"
#include "base/random.h"
#include "base/store.h"

#include <fenv.h>
#include <sched.h>
#include <string.h>

static void arrays_round_trip_to_the_bit(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    static double values[9001];
    const size_t counts[] = {0, 7, 4097, 4098, 4099, 9001};
    for (size_t trial = 0; trial < 3 * SLM_LENGTH(counts); trial++) {
        size_t count = counts[trial / 3], every = trial % 3 * 2 + 1;
        slm_random random = slm_random_start(trial, "test", 0);
        for (size_t i = 0; i < count; i++)
            values[i] =
                i % every ? 0 : ldexp(slm_random_uniform(&random, -1, 1), (int)(i % 2090) - 1070);
        values[1] = -0.0;
        char *text;
        assert_ok(
            slm_json_finish(json_pack("{so}", "a", slm_store_array(values, count)), &text, ctx));
        json_t *object = json_loads(text, 0, NULL);
        SLM_ARENA(memory);
        double *loaded;
        assert_ok(slm_load_array(object, "a", count, &memory, &loaded, ctx));
        assert_memory_equal(loaded, values, count * sizeof *values);
        assert_int_equal(slm_load_array(object, "a", count + 9, &memory, &loaded, ctx),
                         SLIMELM_EMODEL);
        json_decref(object);
        free(text);
    }
}

/* The first outputs of SplitMix64 from state 1234567, as its authors' algorithm defines them. */
static void random_numbers_are_splitmix64(void **state)
{
    (void)state;
    slm_random random = {1234567};
    assert_true(slm_random_bits(&random) == UINT64_C(6457827717110365317));
    assert_true(slm_random_bits(&random) == UINT64_C(3203168211198807973));
}

static slimelm_status count_and_fail(void *job, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    ((int *)job)[task]++;
    return task >= 60 ? slm_fail(ctx, SLIMELM_EDATA, "task %zu", task) : SLIMELM_OK;
}

static void a_loop_runs_each_task_once_and_reports_the_first_failure(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    for (ctx->threads = 1; ctx->threads < 6; ctx->threads++) {
        int runs[100] = {0};
        assert_int_equal(slm_parallel(ctx, NULL, 100, count_and_fail, runs), SLIMELM_EDATA);
        assert_string_equal(test_error.message, "task 60");
        for (size_t task = 0; task < 100; task++)
            assert_true(task <= 60 ? runs[task] == 1 : runs[task] <= (task < 60 + ctx->threads));
    }
}

enum { OUTER = 3, INNER = 200 };

typedef struct {
    int runs[OUTER][INNER];
    atomic_int running, most;
} nest;

typedef struct {
    nest *all;
    size_t outer, workers;
    atomic_bool busy[8];
} inner_loop;

/* Rounding up is what the loop's own thread does, and so what any other must. */
static slimelm_status inner_task(void *job, size_t task, size_t worker, slm_ctx *ctx)
{
    inner_loop *l = job;
    if (worker >= l->workers || atomic_exchange(&l->busy[worker], true))
        return slm_fail(ctx, SLIMELM_EINVAL, "two tasks share scratch space");
    int running = atomic_fetch_add(&l->all->running, 1) + 1;
    if (running > atomic_load(&l->all->most))
        atomic_store(&l->all->most, running);
    sched_yield();
    l->all->runs[l->outer][task] += fegetround() == (l->outer ? FE_UPWARD : FE_TONEAREST);
    atomic_fetch_sub(&l->all->running, 1);
    atomic_store(&l->busy[worker], false);
    return SLIMELM_OK;
}

static slimelm_status outer_task(void *job, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    inner_loop l = {.all = job, .outer = task, .workers = slm_workers(ctx, INNER)};
    fesetround(task ? FE_UPWARD : FE_TONEAREST);
    slimelm_status status = slm_parallel(ctx, NULL, INNER, inner_task, &l);
    fesetround(FE_TONEAREST);
    return status;
}

static void nested_loops_share_the_threads_and_keep_their_arithmetic(void **state)
{
    (void)state;
    for (size_t trial = 0; trial < 16; trial++) {
        TEST_CONTEXT(ctx);
        nest n = {0};
        ctx->threads = 1 + trial / 2;
        ctx->lends = trial % 2;
        assert_ok(slm_parallel(ctx, NULL, OUTER, outer_task, &n));
        assert_in_range(atomic_load(&n.most), 1, ctx->threads);
        for (size_t k = 0; k < (size_t)OUTER * INNER; k++)
            assert_int_equal(n.runs[k / INNER][k % INNER], 1);
    }
}

/* An item counts 1, and the first of a span 1000 more. */
static slimelm_status mark_span(void *job, size_t first, size_t end, slm_ctx *ctx)
{
    (void)ctx;
    for (size_t i = first; i < end; i++)
        ((int *)job)[i] += i == first ? 1001 : 1;
    return SLIMELM_OK;
}

static void spans_cover_the_items_and_only_long_work_is_cut(void **state)
{
    (void)state;
    for (size_t trial = 0; trial < 20; trial++) {
        TEST_CONTEXT(ctx);
        int marks[7] = {0};
        size_t spans = 0, each = trial % 2 ? 1000000 : 10;
        ctx->threads = 1 + trial / 2;
        assert_ok(slm_parallel_spans(ctx, SLM_LENGTH(marks), each, mark_span, marks));
        for (size_t i = 0; i < SLM_LENGTH(marks); i++) {
            assert_int_equal(marks[i] % 1000, 1);
            spans += marks[i] > 1000;
        }
        assert_int_equal(spans, trial % 2 ? slm_min(ctx->threads, SLM_LENGTH(marks)) : 1);
    }
}

static void options_are_checked_and_saved(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    slimelm_options *options = test_options(
                        "nodes=210 lambda=0.1 direct scale=none max-bytes=1.5K method=elm"),
                    *copy;
    const char *wrong[][3] = {
        {"nodes", "-1", "whole number"}, {"nodes", "2.5", "whole number"},
        {"lambda", "nan", "a number"},   {"lambda", "", "a number"},
        {"scale", "min", "minmax|"},     {"node", "1", "did you mean --nodes"}};
    for (size_t i = 0; i < SLM_LENGTH(wrong); i++) {
        assert_int_equal(slimelm_options_set(options, wrong[i][0], wrong[i][1], &test_error),
                         SLIMELM_EINVAL);
        assert_non_null(strstr(test_error.message, wrong[i][2]));
    }
    json_t *saved = slm_options_to_json(options, NULL);
    assert_ok(slm_options_from_json(saved, &copy, ctx));
    assert_memory_equal(copy->given, options->given, sizeof copy->given);
    assert_true(copy->nodes == 210 && copy->lambda == 0.1);
    assert_true(copy->direct && copy->scale == SLM_SCALE_NONE && copy->max_bytes == 1536);
    assert_ok(slimelm_options_set(copy, "method", NULL, &test_error));
    assert_string_equal(copy->method, "auto");
    json_decref(saved);
    slimelm_options_free(options);
    slimelm_options_free(copy);
}

static void messages_are_one_line_of_valid_text(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    slm_record_error(ctx, SLIMELM_EDATA, "%s", "a\nb\x1b[2J \xc3\xa9 \xff \xc3");
    assert_string_equal(test_error.message, "a b [2J \xc3\xa9 ? ?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_round_trip_to_the_bit),
        cmocka_unit_test(random_numbers_are_splitmix64),
        cmocka_unit_test(a_loop_runs_each_task_once_and_reports_the_first_failure),
        cmocka_unit_test(nested_loops_share_the_threads_and_keep_their_arithmetic),
        cmocka_unit_test(spans_cover_the_items_and_only_long_work_is_cut),
        cmocka_unit_test(options_are_checked_and_saved),
        cmocka_unit_test(messages_are_one_line_of_valid_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
