/* The library inside someone else's process: threads, forks, locales, cancelling, bad arguments. */
#include "support/sample.h"

#include "base/parallel.h"
#include "train/methods.h"

#include <cblas.h>
#include <locale.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/wait.h>
#endif

static slimelm_model *load(const char *json)
{
    slimelm_model *model;
    assert_ok(slimelm_model_from_json(json, strlen(json), &model, &test_error));
    return model;
}

static void check_repeatable(const char *method, size_t rows, bool classes)
{
    char settings[96], *files[3];
    for (int threads = 1; threads <= 2; threads++) {
        snprintf(settings, sizeof settings, "method=%s threads=%d", method, 2 * threads - 1);
        files[threads] = sample_model_file(rows, classes, settings);
    }
    slimelm_model *model = load(files[1]);
    assert_ok(slimelm_model_to_json(model, &files[0], &test_error));
    require(!strcmp(files[1], files[2]), "%s depends on the threads\n", method);
    require(!strcmp(files[1], files[0]), "%s changes in a round trip\n", method);
    slimelm_model_free(model);
    for (int i = 0; i < 3; i++)
        free(files[i]);
}

static void every_method_repeats_and_round_trips(void **state)
{
    (void)state;
    for (size_t i = 0; slm_method_at(i); i++)
        for (int classes = 0; classes < 2; classes++)
            if (slm_method_at(i)->tasks & (classes ? SLM_CLASSIFIES : SLM_REGRESSES))
                check_repeatable(slm_method_at(i)->name, 50, classes);
    check_repeatable("cp-relm-2 nodes=20", SAMPLE_ROWS, true);
    check_repeatable("elm nodes=20", SAMPLE_ROWS, false);
    check_repeatable("sbelm nodes=20", SAMPLE_ROWS, true);
}

typedef struct {
    const slimelm_model *model;
    double out[3 * 500];
    slimelm_status status;
} prediction;

static void *predict_and_train(void *argument)
{
    prediction *p = argument;
    slimelm_model *own = NULL;
    p->status = slimelm_predict_array(p->model, sample()->x, 500, SAMPLE_INPUTS, p->out, NULL);
    if (p->status == SLIMELM_OK)
        p->status = slimelm_train_array(sample()->x, 60, SAMPLE_INPUTS, sample()->label, 1, NULL,
                                        &own, NULL);
    slimelm_model_free(own);
    return NULL;
}

static void threads_share_a_model_and_blas_is_restored(void **state)
{
    (void)state;
    char *json = sample_model_file(300, true, "method=sbelm nodes=20");
    slimelm_model *model = load(json);
    slimelm_table *table = sample_table(0, 500, true);
    static prediction results[4];
    assert_ok(slimelm_predict(model, table, NULL, results[3].out, &test_error));
    int before = openblas_get_num_threads();
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) {
        results[i].model = model;
        assert_int_equal(pthread_create(&threads[i], NULL, predict_and_train, &results[i]), 0);
    }
    for (int i = 0; i < 3; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(results[i].status, SLIMELM_OK);
        assert_memory_equal(results[i].out, results[3].out, sizeof results[i].out);
    }
    assert_int_equal(openblas_get_num_threads(), before);
    slimelm_table_free(table);
    slimelm_model_free(model);
    free(json);
}

/* A child that takes longer has hung. An emulator is about 70 times slower. */
#ifdef SLM_EMULATED
enum { CHILD_SECONDS = 600 };
#else
enum { CHILD_SECONDS = 20 };
#endif

#ifdef __linux__
static void a_forked_child_gets_the_same_model(void **state)
{
    (void)state;
#ifdef __SANITIZE_THREAD__
    skip(); /* ThreadSanitizer cannot start threads in a forked child */
#endif
    const char *settings = "method=sbelm nodes=20 threads=2";
    char *json = sample_model_file(2000, true, settings);
    pid_t child = fork();
    if (child == 0) {
        alarm(CHILD_SECONDS);
        static prediction p;
        p.model = load(json);
        predict_and_train(&p);
        _exit(p.status != SLIMELM_OK || strcmp(sample_model_file(2000, true, settings), json) != 0);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    free(json);
}

static void the_default_threads_follow_the_allowed_cpus(void **state)
{
    (void)state;
    cpu_set_t all, one;
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    TEST_CONTEXT(ctx);
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    assert_int_equal(ctx->threads, 1);
}
#endif

/* Reads a LIBSVM file, trains, saves, loads and exports; returns the model file and the C. */
static char *whole_job(const char *data)
{
    char saved[64], *json, *code, *both;
    snprintf(saved, sizeof saved, "%s.json", data);
    slimelm_options *options = test_options("method=relm nodes=3 lambda=0.25");
    slimelm_model *model, *loaded;
    size_t size;
    assert_ok(slimelm_train_file(data, options, &model, &test_error));
    assert_ok(slimelm_model_save(model, saved, &test_error));
    assert_ok(slimelm_model_load(saved, &loaded, &test_error));
    assert_ok(slimelm_model_to_json(loaded, &json, &test_error));
    assert_ok(slimelm_export(loaded, NULL, NULL, &code, &size, NULL, &test_error));
    assert_true(asprintf(&both, "%s%s", json, code) > 0);
    unlink(saved);
    free(json);
    free(code);
    slimelm_model_free(model);
    slimelm_model_free(loaded);
    slimelm_options_free(options);
    return both;
}

static void a_decimal_comma_locale_changes_nothing(void **state)
{
    (void)state;
    if (!setlocale(LC_ALL, "de_DE.UTF-8")) {
        print_message("skipped: needs the locale de_DE.UTF-8, which ./dev test builds\n");
        skip();
    }
    char path[] = "host-XXXXXX", digits[8];
    const char rows[] = "1 1:0.25\n-1 1:0.75\n1 1:0.125\n-1 1:1.5\n";
    int fd = mkstemp(path);
    assert_int_equal(write(fd, rows, sizeof rows - 1), sizeof rows - 1);
    close(fd);
    char *german = whole_job(path);
    snprintf(digits, sizeof digits, "%.1f", 0.5);
    assert_string_equal(digits, "0,5");
    assert_non_null(setlocale(LC_ALL, "C"));
    char *plain = whole_job(path);
    unlink(path);
    assert_string_equal(german, plain);
    assert_non_null(strstr(plain, "\"min\": 0.125"));
    free(german);
    free(plain);
}

static int cancel_later(void *calls, const char *stage, double fraction)
{
    assert_true(stage && fraction >= 0 && fraction <= 1);
    return --*(int *)calls <= 0;
}

static void every_method_can_be_cancelled(void **state)
{
    (void)state;
    slimelm_table *table = sample_table(0, 300, true);
    slimelm_options *options = test_options("threads=2");
    for (size_t i = 0; slm_method_at(i); i++) {
        int calls = 5;
        slimelm_model *model;
        assert_ok(slimelm_options_set(options, "method", slm_method_at(i)->name, &test_error));
        slimelm_options_on_progress(options, cancel_later, &calls);
        assert_int_equal(slimelm_train(table, options, &model, NULL), SLIMELM_ECANCELLED);
        assert_true(!model && calls == 0);
    }
    slimelm_options_free(options);
    slimelm_table_free(table);
}

static void a_failed_call_leaves_its_result_null(void **state)
{
    (void)state;
    char *json = sample_model_file(50, true, "method=relm nodes=5"), *text = json;
    slimelm_model *model = load(json);
    slimelm_table *stale = sample_table(0, 1, true), *table = stale;
    assert_int_equal(slimelm_table_read(NULL, NULL, &table, NULL), SLIMELM_EINVAL);
    assert_null(table);
    table = stale;
    assert_int_equal(slimelm_table_read_for(NULL, "-", NULL, &table, NULL), SLIMELM_EINVAL);
    assert_null(table);
    table = stale;
    assert_int_equal(slimelm_table_read_for(model, "no/file", NULL, &table, NULL), SLIMELM_EIO);
    assert_null(table);
    assert_int_equal(slimelm_table_describe(NULL, &text, NULL), SLIMELM_EINVAL);
    assert_null(text);

    /* As after a failed slimelm_options_create. */
    slimelm_options_on_progress(NULL, cancel_later, NULL);
    slimelm_options_on_note(NULL, NULL, NULL);
    assert_int_not_equal(slimelm_options_set(NULL, "nodes", "5", NULL), SLIMELM_OK);
    slimelm_table_free(stale);
    slimelm_model_free(model);
    free(json);
}

static void wrong_arguments_are_refused(void **state)
{
    (void)state;
    char *json = sample_model_file(50, true, "method=relm nodes=5");
    slimelm_model *model = load(json), *other;
    slimelm_table *table = sample_table(0, 1, true);
    double out[3], infinite[] = {0, INFINITY, 0};
    assert_int_equal(slimelm_predict_array(model, infinite, 1, 2, out, NULL), SLIMELM_EINVAL);
    assert_int_equal(slimelm_predict_array(model, infinite, 1, 3, out, NULL), SLIMELM_EDATA);
    assert_int_equal(slimelm_predict(model, NULL, NULL, out, NULL), SLIMELM_EINVAL);
    assert_int_equal(slimelm_predict_interval(model, table, 0.9, NULL, out, out, NULL),
                     SLIMELM_EINVAL);
    assert_int_equal(slimelm_train(NULL, NULL, &other, NULL), SLIMELM_EINVAL);
    assert_int_equal(slimelm_update(model, table, NULL, &other, NULL), SLIMELM_EMODEL);
    assert_int_equal(slimelm_model_load("no/such/file", &other, NULL), SLIMELM_EIO);
    assert_int_equal(slimelm_model_save(model, "no/such/file", NULL), SLIMELM_EIO);
#ifdef __linux__
    assert_int_equal(slimelm_model_save(model, "/dev/full", NULL), SLIMELM_EIO);
#endif
    for (size_t cut = 0; cut + 2 < strlen(json); cut += 7)
        assert_int_equal(slimelm_model_from_json(json, cut, &other, NULL), SLIMELM_EMODEL);
    assert_null(other);
    assert_null(slimelm_model_output_name(model, 3));
    slimelm_table_free(table);
    slimelm_model_free(model);
    free(json);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_method_repeats_and_round_trips),
        cmocka_unit_test(threads_share_a_model_and_blas_is_restored),
#ifdef __linux__
        cmocka_unit_test(a_forked_child_gets_the_same_model),
        cmocka_unit_test(the_default_threads_follow_the_allowed_cpus),
#endif
        cmocka_unit_test(a_decimal_comma_locale_changes_nothing),
        cmocka_unit_test(every_method_can_be_cancelled),
        cmocka_unit_test(a_failed_call_leaves_its_result_null),
        cmocka_unit_test(wrong_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
