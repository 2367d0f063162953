/* Tables from memory, and files read whole and in batches. */
#include "support/support.h"

#include "base/options.h"
#include "base/random.h"
#include "data/table/columns.h"
#include "data/table/stream.h"
#include "table/files.h"

#define assert_fails(call, expected, words)                                                        \
    require((call) == (expected) && strstr(test_error.message, words), "%s: %s\n", #call,          \
            test_error.message)

static void columns_from_memory(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    const double matrix[] = {1, 9, NAN, 9, -0.0, 9, 0.5, INFINITY}, values[] = {7, 8};
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    assert_ok(slimelm_table_create(4, &table, &test_error));
    assert_ok(slimelm_table_add_numbers(table, "a", matrix, 2, &test_error));
    assert_ok(slimelm_table_add_numbers(table, "b", matrix + 7, -2, &test_error));
    assert_ok(slimelm_table_add_sparse(table, "c", values, (int64_t[]){1, 3}, 2, &test_error));
    assert_ok(slimelm_table_add_text(table, "d", (int32_t[]){1, -1, 0, 1},
                                     (const char *[]){"NA", " 01"}, 2, &test_error));
    assert_true(slm_table_is_named(table) && slm_table_is_plain(table));

    double out[5];
    assert_ok(
        slm_column_numbers(table, 2, (slm_rows){(size_t[]){3, 0, 1, 1, 2}, 0, 5}, out, 1, ctx));
    assert_memory_equal(out, ((double[]){8, 0, 7, 7, 0}), sizeof out);
    assert_fails(slm_column_numbers(table, 1, slm_all_rows(table), out, 1, ctx), SLIMELM_EDATA,
                 "row 1, column 'b': 'inf' is not a finite number");
    SLM_ARENA(arena);
    slm_levels levels;
    assert_ok(slm_column_levels(table, 0, slm_all_rows(table), &arena, &levels, ctx));
    assert_memory_equal(levels.code, ((int32_t[]){0, -1, 1, 2}), 4 * sizeof(int32_t));
    assert_string_equal(levels.text[1], "0");
    char *cells;
    assert_ok(slimelm_table_cells(table, " D", &cells, &test_error));
    assert_memory_equal(cells, "d\0 01\0\0NA\0 01", 14);
    slimelm_free(cells);
}

static void dates_from_memory(void **state)
{
    (void)state;
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    assert_ok(slimelm_table_create(2, &table, &test_error));
    const double days[] = {19783, 1e300};
    assert_ok(slimelm_table_add_dates(table, "day", days, 1, &test_error));
    char *json;
    assert_ok(slimelm_table_describe(table, &json, &test_error));
    assert_true(strstr(json, "\"date\"") && strstr(json, "\"2024-03-01\""));
    slimelm_free(json);
}

static void bad_columns_are_refused(void **state)
{
    (void)state;
    const double values[] = {1, 2};
    slimelm_error *err = &test_error;
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    assert_ok(slimelm_table_create(2, &table, err));
    assert_ok(slimelm_table_add_numbers(table, NULL, values, 1, err));
    assert_fails(slimelm_table_add_numbers(table, "x1", values, 1, err), SLIMELM_EINVAL, "already");
    assert_fails(slimelm_table_add_numbers(table, "\xff", values, 1, err), SLIMELM_EINVAL, "UTF-8");
    assert_fails(slimelm_table_add_numbers(table, "a", NULL, 1, err), SLIMELM_EINVAL, "NULL");
    assert_fails(slimelm_table_add_sparse(table, "a", values, (int64_t[]){1, 1}, 2, err),
                 SLIMELM_EINVAL, "rise");
    assert_fails(slimelm_table_add_sparse(table, "a", values, (int64_t[]){-1}, 1, err),
                 SLIMELM_EINVAL, "rise");
    assert_fails(
        slimelm_table_add_text(table, "a", (int32_t[]){0, 1}, (const char *[]){"p"}, 1, err),
        SLIMELM_EINVAL, "row 2");
    assert_fails(
        slimelm_table_add_text(table, "a", (int32_t[]){0, 0}, (const char *[]){NULL}, 1, err),
        SLIMELM_EINVAL, "level 0");
    assert_int_equal(slm_table_columns(table), 1);
    assert_false(slm_table_is_named(table));
}

static void bare_numbers_read_as_quoted_ones_do(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    slm_random random = slm_random_start(1, "fast path", 0);
    SLM_TEXT(text);
    slm_text_printf(&text, "sep=;\nbare;quoted\n1;1\n1;1\n");
    for (int trial = 0; trial < 50000; trial++) {
        char cell[40] = "";
        size_t length = 1 + slm_random_below(&random, 36), zeros = slm_random_below(&random, 24);
        for (size_t i = 0; i < length; i++)
            cell[i] =
                (char)('0' + (trial % 4 == 0 && i < zeros ? 0 : slm_random_below(&random, 10)));
        for (int i = trial % 3; i > 0; i--)
            cell[slm_random_below(&random, trial % 5 ? length : 1)] =
                "....-e+:"[slm_random_below(&random, 8)];
        slm_text_printf(&text, "%s;\"%s\"\n", cell, cell);
    }
    SLM_SCOPED(memory_file, file, memory_file_close);
    file = memory_file_open(text.data, text.length);
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    assert_ok(slm_table_read(file.path, &table, ctx));
    assert_int_equal(table->rows, 50002);
    for (size_t i = 0; i < table->rows; i++) {
        char a[32], b[32];
        slm_cell bare = table->columns[0].cells[i], quoted = table->columns[1].cells[i];
        slm_cell_kind kind = slm_cell_kind_of(bare);
        assert_string_equal(slm_cell_text(bare, a), slm_cell_text(quoted, b));
        require(kind == slm_cell_kind_of(quoted) &&
                    (!slm_kind_is_number(kind) || slm_cell_value(bare) == slm_cell_value(quoted)),
                "%s\n", slm_cell_text(bare, a));
    }
}

enum { LONG_ROWS = 90000 };

/* Several megabytes, so that rows, quotes, CRLFs and characters straddle the reader's pieces. */
static memory_file long_file(void)
{
    SLM_TEXT(text);
    slm_text_printf(&text, "n;half;text\r\n");
    for (size_t i = 0; i < LONG_ROWS; i++)
        slm_text_printf(&text, "%zu;%zu,5;\"\u20ac%zu;\"\"\r\n\u00e9\"\r\n", i, i, i % 1000);
    return memory_file_open(text.data, text.length);
}

static void check_long_batch(const slimelm_table *batch, size_t first, slm_ctx *ctx)
{
    for (size_t i = 0; i < batch->rows; i++) {
        double half;
        char room[32], expected[32];
        assert_ok(slm_column_numbers(batch, 1, (slm_rows){NULL, i, 1}, &half, 1, ctx));
        assert_near(half, (double)(first + i) + 0.5, 0);
        snprintf(expected, sizeof expected, "\u20ac%zu;\"\n\u00e9", (first + i) % 1000);
        assert_string_equal(slm_column_text(batch, 2, i, room), expected);
        assert_int_equal(batch->lines[i], 2 + 2 * (first + i));
    }
}

static void any_batch_size_and_thread_count_reads_the_same(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    SLM_SCOPED(memory_file, file, memory_file_close);
    file = long_file();
    const size_t sizes[] = {SIZE_MAX, SIZE_MAX, 997, LONG_ROWS / 2};
    for (size_t k = 0; k < SLM_LENGTH(sizes); k++) {
        ctx->threads = k % 2 ? 3 : 1;
        SLM_SCOPED(slm_stream *, stream, slm_stream_release);
        assert_ok(slm_stream_open(file.path, &stream, ctx));
        assert_int_equal(slm_stream_columns(stream), 3);
        size_t rows = 0;
        for (;;) {
            SLM_SCOPED(slimelm_table *, batch, slm_table_release);
            assert_ok(slm_stream_next(stream, sizes[k], &batch, ctx));
            if (!batch)
                break;
            assert_int_equal(batch->rows, slm_min(sizes[k], LONG_ROWS - rows));
            check_long_batch(batch, rows, ctx);
            rows += batch->rows;
            assert_near(slm_stream_fraction(stream), (double)rows / LONG_ROWS, 0.1);
        }
        assert_int_equal(rows, LONG_ROWS);
        assert_true(slm_stream_ended(stream) && slm_stream_is_rereadable(stream));
    }
}

static void only_a_whole_table_outgrows_the_memory_allowed(void **state)
{
    (void)state;
    slimelm_options options = slm_default_options;
    options.memory = 2 << 20;
    options.threads = 1;
    SLM_ENTER(ctx, &options, &test_error);
    SLM_SCOPED(memory_file, file, memory_file_close);
    file = long_file();
    slimelm_table *table;
    assert_fails(slm_table_read(file.path, &table, ctx), SLIMELM_ELIMIT, "MB of memory");
    SLM_SCOPED(slm_stream *, stream, slm_stream_release);
    assert_ok(slm_stream_open(file.path, &stream, ctx));
    while (!slm_stream_ended(stream)) {
        assert_ok(slm_stream_next(stream, 5000, &table, ctx));
        slimelm_table_free(table);
    }
}

/* Reads `text` in two batches, of two rows and of the rest, and keeps the second. */
static slimelm_status second_batch(const char *text, slimelm_table **out, slm_ctx *ctx)
{
    SLM_SCOPED(memory_file, file, memory_file_close);
    file = memory_file_open(text, strlen(text));
    SLM_SCOPED(slm_stream *, stream, slm_stream_release);
    SLM_SCOPED(slimelm_table *, first, slm_table_release);
    assert_ok(slm_stream_open(file.path, &stream, ctx));
    assert_ok(slm_stream_next(stream, 2, &first, ctx));
    return slm_stream_next(stream, SIZE_MAX, out, ctx);
}

static void later_batches_follow_the_first(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    assert_ok(second_batch("a;b;c\n1,5;x;1\n2,5;y;2\n1.234;3;oops\n", &table, ctx));
    double value;
    assert_ok(slm_column_numbers(table, 0, slm_all_rows(table), &value, 1, ctx));
    assert_near(value, 1234, 0);
    assert_int_equal(slm_column_content(table, 1), SLM_WORDS);
    assert_fails(slm_column_numbers(table, 2, slm_all_rows(table), &value, 1, ctx), SLIMELM_EDATA,
                 "line 4, column 'c': 'oops'");
}

static void libsvm_batches_may_widen_but_never_shift(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    assert_fails(second_batch("1 1:1\n2 2:1\n1 0:5\n", &table, ctx), SLIMELM_EDATA,
                 "line 3: there is an index 0");
    assert_ok(second_batch("1 1:1\n2 0:1\n1 1:4 900:5\n1\n", &table, ctx));
    assert_int_equal(slm_table_index_base(table), 0);
    assert_int_equal(slm_column_find(table, "x900"), 901);
    double values[2];
    assert_ok(slm_column_numbers(table, slm_column_find(table, "x1"), slm_all_rows(table), values,
                                 1, ctx));
    assert_memory_equal(values, ((double[]){4, 0}), sizeof values);
    slm_rows listed;
    assert_true(slm_column_is_sparse(table, 500, &listed) && listed.count == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_from_memory),
        cmocka_unit_test(dates_from_memory),
        cmocka_unit_test(bad_columns_are_refused),
        cmocka_unit_test(bare_numbers_read_as_quoted_ones_do),
        cmocka_unit_test(any_batch_size_and_thread_count_reads_the_same),
        cmocka_unit_test(only_a_whole_table_outgrows_the_memory_allowed),
        cmocka_unit_test(later_batches_follow_the_first),
        cmocka_unit_test(libsvm_batches_may_widen_but_never_shift)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
