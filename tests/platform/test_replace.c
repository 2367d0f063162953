#include "support/support.h"

#include "base/file.h"
#include "base/platform/replace.h"

#include <errno.h>
#include <string.h>

static const char *const paths[] = {"replace/\u00e9\u6c34", "replace/new", "replace/last"};

static void check_text(const char *path, const char *expected)
{
    TEST_CONTEXT(ctx);
    SLM_TEXT(text);
    assert_ok(slm_read_file(path, &text, ctx));
    assert_string_equal(text.data, expected);
}

static void begin_all(slm_replacement r[static 3])
{
    TEST_CONTEXT(ctx);
    assert_int_equal(slm_make_folder("replace"), 0);
    assert_ok(slm_write_file(paths[0], "old\n", 4, ctx));
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(slm_replacement_begin(&r[i], paths[i]), 0);
        fputs("new\n", r[i].file);
    }
    check_text(paths[0], "old\n");
}

static void all_files_are_replaced_even_while_one_is_read(void **state)
{
    (void)state;
    slm_replacement r[3];
    begin_all(r);
    FILE *reader = slm_open_to_read(paths[0]);
    assert_int_equal(slm_replacement_commit(r, 3, &(size_t){0}), 0);
    assert_int_equal(getc(reader), 'o');
    fclose(reader);
    for (size_t i = 0; i < 3; i++) {
        check_text(paths[i], "new\n");
        assert_int_equal(slm_remove_file(paths[i]), 0);
    }
    assert_int_equal(slm_remove_folder("replace"), 0);
}

static void a_failure_at_the_last_leaves_all_as_they_were(void **state)
{
    (void)state;
    slm_replacement r[3];
    begin_all(r);
    assert_int_equal(slm_make_folder(paths[2]), 0);
    size_t failed;
    assert_int_not_equal(slm_replacement_commit(r, 3, &failed), 0);
    assert_int_equal(failed, 2);
    check_text(paths[0], "old\n");
    assert_int_equal(slm_path_facts(paths[1], &(slm_file_facts){0}), ENOENT);
    assert_int_equal(slm_remove_file(paths[0]), 0);
    assert_int_equal(slm_remove_folder(paths[2]), 0);
    assert_int_equal(slm_remove_folder("replace"), 0); /* so nothing else was left */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_files_are_replaced_even_while_one_is_read),
        cmocka_unit_test(a_failure_at_the_last_leaves_all_as_they_were)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
