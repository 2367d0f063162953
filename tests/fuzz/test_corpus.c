/* Replays the corpus through the fuzz targets, whole and cut short. A file whose name starts with
 * "bad" must be refused, and any other accepted. */
#include "support/support.h"

#include "core/file.h"
#include "fuzz/models.h"

#include <glob.h>

static void replay(const char *folder, bool (*target)(const void *, size_t))
{
    TEST_CONTEXT(ctx);
    char pattern[4096];
    snprintf(pattern, sizeof pattern, "%s/tests/fuzz/corpus/%s/*", SLM_SOURCE_DIR, folder);
    glob_t found;
    require(glob(pattern, 0, NULL, &found) == 0, "nothing matches %s\n", pattern);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        SLM_TEXT(bytes);
        assert_ok(slm_read_file(path, &bytes, ctx));
        bool bad = strncmp(strrchr(path, '/'), "/bad", 4) == 0;
        require(target(bytes.data, bytes.length) != bad, "%s was %s\n", path,
                bad ? "accepted" : "refused");
        for (size_t cut = 0; cut < bytes.length; cut += bytes.length / 40 + 1)
            target(bytes.data, cut);
    }
    globfree(&found);
}

static void tables(void **state)
{
    (void)state;
    replay("delimited", fuzz_delimited);
    replay("libsvm", fuzz_libsvm);
    replay("arff", fuzz_arff);
    replay("xlsx", fuzz_xlsx);
}

static void models(void **state)
{
    (void)state;
    replay("model", fuzz_model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(tables), cmocka_unit_test(models)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
