#include "support/support.h"

#include "base/options.h"
#include "base/random.h"
#include "data/roles/roles.h"
#include "train/folds.h"

enum { ROWS = 203, CLASSES = 4, GROUPS = 23, MOST_FOLDS = 9 };

typedef struct {
    double x[ROWS], group[ROWS], label[ROWS];
    size_t part[ROWS], folds;
    size_t held[MOST_FOLDS + 1][CLASSES], size[MOST_FOLDS + 1];
} split;

/* Splits a seeded table of uneven classes, and checks what holds for every kind of fold. */
static void make_split(split *s, uint64_t seed, size_t folds, const char *settings)
{
    TEST_CONTEXT(ctx);
    SLM_ARENA(arena);
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    SLM_SCOPED(slm_roles, roles, slm_roles_free);
    *s = (split){.folds = folds};
    slm_random random = slm_random_start(seed, "test", 0);
    for (size_t i = 0; i < ROWS; i++) {
        s->x[i] = slm_random_uniform(&random, 0, 1);
        s->group[i] = (double)slm_random_below(&random, GROUPS);
        s->label[i] = floor(CLASSES * s->x[i] * s->x[i]);
    }
    assert_ok(slimelm_table_create(ROWS, &table, &test_error));
    assert_ok(slimelm_table_add_numbers(table, "x", s->x, 1, &test_error));
    assert_ok(slimelm_table_add_numbers(table, "g", s->group, 1, &test_error));
    assert_ok(slimelm_table_add_numbers(table, "y", s->label, 1, &test_error));
    slimelm_options *options = test_options(settings);
    options->folds = folds;
    SLM_SCOPED(slm_split, made, slm_split_free);
    assert_ok(slm_assign_roles(table, options, &roles, ctx));
    assert_ok(slm_split_table(table, &roles, options, &made, ctx));
    slimelm_options_free(options);
    assert_int_equal(made.count, folds);
    for (size_t i = 0; i < ROWS; i++) {
        s->part[i] = made.part[i];
        s->held[made.part[i]][(size_t)s->label[i]]++;
        s->size[made.part[i]]++;
    }
    for (size_t f = 0; f < folds; f++) {
        slm_rows train, test;
        bool tested[ROWS] = {false};
        assert_ok(slm_table_fold(&made, roles.rows, f, &arena, &train, &test, ctx));
        assert_true(train.count > 0 && test.count > 0);
        for (size_t i = 0; i < test.count; i++)
            tested[test.index[i]] = true;
        for (size_t i = 0; i < train.count; i++)
            assert_false(tested[train.index[i]]);
        for (size_t i = 0; made.whole_groups && i < train.count; i++)
            for (size_t k = 0; k < test.count; k++)
                assert_true(s->group[train.index[i]] != s->group[test.index[k]]);
        if (made.kind == SLM_SPLIT_TIME)
            assert_true((made.whole_groups || train.count == test.index[0]) &&
                        train.index[train.count - 1] < test.index[0]);
        else
            assert_int_equal(train.count + test.count, ROWS);
    }
}

static void classes_and_sizes_differ_by_at_most_one_row(void **state)
{
    (void)state;
    for (size_t seed = 0; seed < 40; seed++) {
        split s;
        make_split(&s, seed, 2 + seed % (MOST_FOLDS - 1), "");
        for (size_t f = 0; f < s.folds; f++)
            for (size_t g = 0; g < s.folds; g++) {
                assert_true(s.size[f] <= s.size[g] + 1);
                for (size_t c = 0; c < CLASSES; c++)
                    assert_true(s.held[f][c] <= s.held[g][c] + 1);
            }
    }
}

static void groups_stay_whole_and_folds_stay_even(void **state)
{
    (void)state;
    for (size_t seed = 0; seed < 40; seed++) {
        split s;
        make_split(&s, seed, 4, "group=g");
        for (size_t i = 0; i < ROWS; i++)
            for (size_t j = 0; j < i; j++)
                assert_true(s.group[i] != s.group[j] || s.part[i] == s.part[j]);
        for (size_t f = 0; f < s.folds; f++) {
            assert_in_range(s.size[f], ROWS / 4 - 15, ROWS / 4 + 15);
            for (size_t c = 0; c < CLASSES; c++)
                assert_true(s.held[f][c] > 0);
        }
    }
}

static void time_order_trains_on_the_past_alone(void **state)
{
    (void)state;
    split s;
    make_split(&s, 0, 5, "time-order");
    for (size_t part = 0; part <= 5; part++)
        assert_in_range(s.size[part], ROWS / 6, ROWS / 6 + 1);
    for (size_t seed = 0; seed < 20; seed++)
        make_split(&s, seed, 2 + seed % 7, "time-order group=g");
}

static void the_seed_decides_the_folds(void **state)
{
    (void)state;
    split a, again, b;
    make_split(&a, 0, 5, "seed=1");
    make_split(&again, 0, 5, "seed=1");
    make_split(&b, 0, 5, "seed=2");
    assert_memory_equal(a.part, again.part, sizeof a.part);
    assert_memory_not_equal(a.part, b.part, sizeof a.part);
}

enum { WINDOW = 10, HOP = 5 };

/* Windows of `recordings` recordings of one length, whose classes take turns. */
static void make_windows(size_t recordings, size_t each, size_t classes, slm_data *out)
{
    TEST_CONTEXT(ctx);
    assert_ok(slm_data_create(recordings * each, 1, classes, classes, false, out, ctx));
    out->layout = (slm_layout){.kind = SLM_SPLIT_RECORDINGS, .overlap = WINDOW};
    out->origin = slm_alloc(&out->memory, out->rows, sizeof *out->origin);
    assert_non_null(out->origin);
    for (size_t i = 0; i < out->rows; i++) {
        out->origin[i] = (slm_origin){i / each, i * HOP + i / each * WINDOW, i};
        if (classes)
            out->label[i] = (int32_t)(i / each % classes);
    }
}

static void windows_never_overlap_across_a_fold(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    static const struct {
        size_t recordings, classes, folds;
        slm_split_kind kind;
    } cases[] = {{3, 3, 5, SLM_SPLIT_BLOCKS},
                 {4, 3, 5, SLM_SPLIT_BLOCKS},
                 {15, 3, 5, SLM_SPLIT_GROUPS},
                 {1, 0, 5, SLM_SPLIT_BLOCKS},
                 {2, 0, 2, SLM_SPLIT_GROUPS}};
    for (size_t c = 0; c < SLM_LENGTH(cases); c++) {
        SLM_SCOPED(slm_data, data, slm_data_free);
        SLM_SCOPED(slm_split, made, slm_split_free);
        make_windows(cases[c].recordings, 40, cases[c].classes, &data);
        assert_ok(
            slm_split_create(&data, (slm_split_plan){.parts = 5, .shuffle = true}, &made, ctx));
        assert_int_equal(made.kind, cases[c].kind);
        assert_int_equal(made.count, cases[c].folds);
        size_t tested = 0;
        for (size_t f = 0; f < made.count; f++) {
            slm_rows train, test;
            assert_ok(slm_split_fold(&made, f, &data.memory, &train, &test, ctx));
            tested += test.count;
            assert_true(train.count + test.count + 2 * cases[c].recordings >= data.rows);
            for (size_t a = 0; a < train.count; a++)
                for (size_t b = 0; b < test.count; b++) {
                    slm_origin x = data.origin[train.index[a]], y = data.origin[test.index[b]];
                    assert_true(x.time >= y.time + WINDOW || y.time >= x.time + WINDOW);
                    assert_true(made.kind == SLM_SPLIT_BLOCKS || x.group != y.group);
                }
        }
        assert_int_equal(tested, data.rows);
    }
}

static void a_class_in_one_group_is_trained_on_and_not_tested(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    SLM_SCOPED(slm_data, data, slm_data_free);
    SLM_SCOPED(slm_split, made, slm_split_free);
    SLM_SCOPED(slm_split, blocks, slm_split_free);
    make_windows(5, 8, 3, &data); /* class 2 has one recording */
    data.layout.kind = SLM_SPLIT_GROUPS;
    assert_ok(slm_split_create(&data, (slm_split_plan){.parts = 2}, &made, ctx));
    assert_int_equal(made.count, 2);
    for (size_t f = 0; f < made.count; f++) {
        slm_rows train, test;
        assert_ok(slm_split_fold(&made, f, &data.memory, &train, &test, ctx));
        assert_int_equal(train.count, 24);
        for (size_t i = 0; i < test.count; i++)
            assert_int_not_equal(data.label[test.index[i]], 2);
    }
    data.rows = 24; /* now every class has one */
    assert_ok(slm_split_create(&data, (slm_split_plan){.parts = 2}, &blocks, ctx));
    assert_int_equal(blocks.kind, SLM_SPLIT_BLOCKS);
    assert_int_equal(blocks.count, 2);
}

/* How many of 40 rows, each present twice, have their copy on the other side of a fold. The class
 * changes every `run` rows, and the two inputs are equal. */
static size_t copies_across_folds(size_t levels, size_t run, const char *settings)
{
    TEST_CONTEXT(ctx);
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    SLM_SCOPED(slm_roles, roles, slm_roles_free);
    SLM_SCOPED(slm_split, made, slm_split_free);
    double x[80], group[80], y[80];
    for (size_t i = 0; i < 80; i++) {
        x[i] = (double)(i % levels);
        y[i] = (double)(i / run % 2);
        group[i] = floor((double)i / 7);
    }
    slimelm_options *options = test_options(settings);
    assert_ok(slimelm_table_create(80, &table, &test_error));
    assert_ok(slimelm_table_add_numbers(table, "x", x, 1, &test_error));
    assert_ok(slimelm_table_add_numbers(table, "twin", x, 1, &test_error));
    if (options->group)
        assert_ok(slimelm_table_add_numbers(table, "g", group, 1, &test_error));
    assert_ok(slimelm_table_add_numbers(table, "y", y, 1, &test_error));
    assert_ok(slm_assign_roles(table, options, &roles, ctx));
    assert_ok(slm_split_table(table, &roles, options, &made, ctx));
    slimelm_options_free(options);
    size_t across = 0;
    for (size_t f = 0; f < made.count; f++) {
        slm_rows train, test;
        assert_ok(slm_table_fold(&made, roles.rows, f, &roles.memory, &train, &test, ctx));
        for (size_t a = 0; a < train.count; a++)
            for (size_t b = 0; b < test.count; b++)
                across += train.index[a] % 40 == test.index[b] % 40;
    }
    return across;
}

static void copies_stay_on_one_side_unless_rows_must_repeat(void **state)
{
    (void)state;
    assert_int_equal(copies_across_folds(40, 1, ""), 0);
    assert_int_equal(copies_across_folds(40, 1, "group=g"), 0);
    assert_int_equal(copies_across_folds(40, 1, "time-order"), 0);
    assert_true(copies_across_folds(4, 1, "") > 40);
}

static void inputs_that_come_with_two_classes_are_not_copies(void **state)
{
    (void)state;
    assert_int_equal(copies_across_folds(20, 1, ""), 0);
    assert_true(copies_across_folds(20, 20, "") > 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(classes_and_sizes_differ_by_at_most_one_row),
        cmocka_unit_test(groups_stay_whole_and_folds_stay_even),
        cmocka_unit_test(time_order_trains_on_the_past_alone),
        cmocka_unit_test(windows_never_overlap_across_a_fold),
        cmocka_unit_test(a_class_in_one_group_is_trained_on_and_not_tested),
        cmocka_unit_test(copies_stay_on_one_side_unless_rows_must_repeat),
        cmocka_unit_test(inputs_that_come_with_two_classes_are_not_copies),
        cmocka_unit_test(the_seed_decides_the_folds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
