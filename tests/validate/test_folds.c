#include "support/support.h"

#include "core/options.h"
#include "core/random.h"
#include "validate/folds.h"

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
    slm_folds made;
    assert_ok(slm_assign_roles(table, options, &roles, ctx));
    assert_ok(slm_make_folds(table, &roles, options, &arena, &made, ctx));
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
        assert_ok(slm_fold_rows(&made, f, &arena, &train, &test, ctx));
        assert_true(train.count > 0 && test.count > 0);
        for (size_t i = 0; i < test.count; i++)
            tested[test.index[i]] = true;
        for (size_t i = 0; i < train.count; i++)
            assert_false(tested[train.index[i]]);
        if (made.time_order)
            assert_true(train.count == test.index[0] &&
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(classes_and_sizes_differ_by_at_most_one_row),
        cmocka_unit_test(groups_stay_whole_and_folds_stay_even),
        cmocka_unit_test(time_order_trains_on_the_past_alone),
        cmocka_unit_test(the_seed_decides_the_folds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
