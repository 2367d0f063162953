/* Fails each allocation in turn through read, train, save, load, predict, update and export. Every
 * failure must be a clean SLIMELM_ENOMEM that leaves nothing allocated.
 *
 * The linker wraps the library's own calls (see tests/CMakeLists.txt), and Jansson is given the
 * same functions. */
#include "support/sample.h"

#include "data/roles/roles.h"
#include "table/files.h"
#include "train/driver.h"
#include "train/methods.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void *__real_malloc(size_t size), *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
char *__real_strdup(const char *text);
void __real_free(void *block);
__typeof__(malloc) __wrap_malloc;
__typeof__(calloc) __wrap_calloc;
__typeof__(realloc) __wrap_realloc;
__typeof__(strdup) __wrap_strdup;
__typeof__(free) __wrap_free;

static long countdown, live; /* the allocation that brings `countdown` to zero fails */

static bool refuse(void)
{
    if (--countdown != 0)
        return false;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block)
{
    live += block != NULL;
    return block;
}

void *__wrap_malloc(size_t size)
{
    return refuse() ? NULL : counted(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size)
{
    return refuse() ? NULL : counted(__real_calloc(count, size));
}

char *__wrap_strdup(const char *text)
{
    return refuse() ? NULL : counted(__real_strdup(text));
}

void *__wrap_realloc(void *block, size_t size)
{
    return refuse() ? NULL
           : block  ? __real_realloc(block, size)
                    : counted(__real_realloc(NULL, size));
}

void __wrap_free(void *block)
{
    live -= block != NULL;
    __real_free(block);
}

typedef struct {
    char data[32], saved[48];
    slimelm_options *options;
    slimelm_table *table;
    slimelm_model *model;
    bool slow; /* so only a sample of its allocations fail */
} fixture;

/* `auto` repeats the same few steps for thousands of allocations. The plain build fails them all;
 * under ASan or an emulator, which are far slower, the later ones are sampled. A slow step is
 * always sampled, and SLOW_STRIDE is the halves of its place by which the next failure moves on. */
#ifdef SLM_EMULATED
enum { EVERY_UNTIL = 100, SLOW_STRIDE = 4 };
#elif defined __SANITIZE_ADDRESS__
enum { EVERY_UNTIL = 1000, SLOW_STRIDE = 4 };
#else
enum { EVERY_UNTIL = 1000000, SLOW_STRIDE = 1 };
#endif

typedef slimelm_status step_fn(const fixture *f);

static void fail_each(step_fn *step, const fixture *f, const char *name)
{
    long before = live;
    for (long n = 1;; n += f->slow ? 1 + SLOW_STRIDE * n / 2 : n < EVERY_UNTIL ? 1 : 37) {
        countdown = n;
        slimelm_status status = step(f);
        bool failed = countdown <= 0;
        countdown = 0;
        require(status == (failed ? SLIMELM_ENOMEM : SLIMELM_OK),
                "%s: allocation %ld gave status %d (%s)\n", name, n, status, test_error.message);
        require(live == before, "%s: allocation %ld left %ld blocks\n", name, n, live - before);
        if (!failed) {
            assert_true(n > 1);
            return;
        }
    }
}

#define MAKES_MODEL(name, call)                                                                    \
    static slimelm_status name(const fixture *f)                                                   \
    {                                                                                              \
        slimelm_model *out;                                                                        \
        slimelm_status status = (call);                                                            \
        assert_true((status == SLIMELM_OK) == (out != NULL));                                      \
        slimelm_model_free(out);                                                                   \
        return status;                                                                             \
    }

MAKES_MODEL(train_file, slimelm_train_file(f->data, f->options, &out, &test_error))
MAKES_MODEL(train, slimelm_train(f->table, f->options, &out, &test_error))
MAKES_MODEL(load, slimelm_model_load(f->saved, &out, &test_error))
MAKES_MODEL(update, slimelm_update(f->model, f->table, f->options, &out, &test_error))

#define MAKES_TEXT(name, call)                                                                     \
    static slimelm_status name(const fixture *f)                                                   \
    {                                                                                              \
        char *out;                                                                                 \
        SLM_TRY(call);                                                                             \
        slimelm_free(out);                                                                         \
        return SLIMELM_OK;                                                                         \
    }

MAKES_TEXT(describe, slimelm_model_describe(f->model, &out, &test_error))
MAKES_TEXT(evaluate, slimelm_evaluate(f->model, f->table, 0, f->options, &out, &test_error))
MAKES_TEXT(report, slimelm_report(f->model, f->table, f->options, &out, &test_error))
MAKES_TEXT(validate,
           slimelm_cross_validate(f->table, "nodes=1,2", f->options, &out, NULL, &test_error))

static slimelm_status save(const fixture *f)
{
    return slimelm_model_save(f->model, f->saved, &test_error);
}

static slimelm_status predict(const fixture *f)
{
    double out[3 * 24];
    return slimelm_predict(f->model, f->table, f->options, out, &test_error);
}

static slimelm_status export_c(const fixture *f, const char *path)
{
    char *bytes, *header;
    size_t size;
    SLM_TRY(slimelm_export(f->model, path, f->options, &bytes, &size, &header, &test_error));
    slimelm_free(bytes);
    slimelm_free(header);
    return SLIMELM_OK;
}

static slimelm_status export_source(const fixture *f)
{
    return export_c(f, "m.c");
}

static slimelm_status export_image(const fixture *f)
{
    return export_c(f, "m.slm");
}

static slimelm_status export_onnx(const fixture *f)
{
    return export_c(f, "m.onnx");
}

static void set_options(fixture *f, const char *settings)
{
    char all[128];
    snprintf(all, sizeof all, "threads=1 %s", settings);
    slimelm_options_free(f->options);
    f->options = test_options(all);
}

static void through_a_whole_job(void **state)
{
    (void)state;
    fixture f = {.data = "allocation-XXXXXX"};
    FILE *file = fdopen(mkstemp(f.data), "w");
    assert_non_null(file);
    snprintf(f.saved, sizeof f.saved, "%s.json", f.data);
    fprintf(file, "a,b,mode,y\n");
    for (size_t i = 0; i < 24; i++)
        fprintf(file, "%g,%g,%s,%g\n", sample()->x[3 * i], sample()->x[3 * i + 1],
                i % 2 ? "idle" : "run", sample()->label[i]);
    assert_int_equal(fclose(file), 0);
    f.table = sample_table(0, 24, true);
    set_options(&f, "method=cp-relm-2 nodes=4 keep=2 updatable");
    fail_each(train_file, &f, "train");
    assert_ok(slimelm_train(f.table, f.options, &f.model, &test_error));
    set_options(&f, "");
    fail_each(save, &f, "save");
    fail_each(load, &f, "load");
    fail_each(predict, &f, "predict");
    fail_each(update, &f, "update");
    fail_each(describe, &f, "describe");
    fail_each(evaluate, &f, "evaluate");
    fail_each(report, &f, "report");
    fail_each(export_source, &f, "export");
    fail_each(export_onnx, &f, "export as ONNX");
    set_options(&f, "precision=int8");
    fail_each(export_source, &f, "export as int8");
    fail_each(export_image, &f, "export as an image");
    set_options(&f, "method=relm folds=2");
    fail_each(validate, &f, "cross-validate");
    unlink(f.data);
    unlink(f.saved);
    slimelm_model_free(f.model);
    slimelm_table_free(f.table);
    slimelm_options_free(f.options);
}

static const char *corpus_file;

static slimelm_status read_and_assign(const fixture *f)
{
    SLM_ENTER(ctx, f->options, &test_error);
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    SLM_TRY(slm_table_read(corpus_file, &table, ctx));
    char *json;
    SLM_TRY(slimelm_table_describe(table, &json, &test_error));
    slimelm_free(json);
    SLM_SCOPED(slm_roles, roles, slm_roles_free);
    slimelm_status status = slm_assign_roles(table, f->options, &roles, ctx);
    return status == SLIMELM_EDATA ? SLIMELM_OK : status;
}

static void ignore_note(void *user, const char *note)
{
    (void)user, (void)note;
}

static slimelm_status read_files(const fixture *f)
{
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    return slimelm_table_read_files(NULL, &corpus_file, 1, f->options, &table, &test_error);
}

static slimelm_status read_and_cut(const fixture *f)
{
    SLM_ENTER(ctx, f->options, &test_error);
    SLM_SCOPED(slimelm_table *, list, slm_table_release);
    SLM_SCOPED(slm_roles, roles, slm_roles_free);
    SLM_TRY(slimelm_table_read_files(NULL, &corpus_file, 1, f->options, &list, &test_error));
    return slm_prepare_table(&(const slimelm_table *){list}, f->options, false, &roles, ctx);
}

static void through_sound_files(void **state)
{
    (void)state;
    SLM_SCOPED(memory_file, labels, memory_file_close);
    labels = memory_file_open("0.01,0.012,tap\n", strlen("0.01,0.012,tap\n"));
    corpus_file = SLM_SOURCE_DIR "/tests/fuzz/corpus/sound/plain.wav";
    fixture f = {0};
    set_options(&f, "window=32 rate=6000");
    assert_ok(slimelm_options_set(f.options, "labels", labels.path, &test_error));
    fail_each(read_and_cut, &f, "sound");
    slimelm_options_free(f.options);
    corpus_file = NULL;
}

static void through_labels_and_lines(void **state)
{
    (void)state;
    SLM_TEXT(text);
    for (int k = 0; k < 4 * 16; k++)
        slm_text_printf(&text, "%d%c", k / 16 * (k % 16), k % 16 == 15 ? '\n' : ',');
    SLM_SCOPED(memory_file, lines, memory_file_close);
    SLM_SCOPED(memory_file, labels, memory_file_close);
    lines = memory_file_open(text.data, text.length);
    labels = memory_file_open("0.5,1.5,fall\n", strlen("0.5,1.5,fall\n"));
    corpus_file = lines.path;
    const char *const settings[][2] = {{"window", "16"}, {"labels", labels.path}};
    for (size_t k = 0; k < SLM_LENGTH(settings); k++) {
        fixture f = {0};
        set_options(&f, "rate=1 name-pattern={group}");
        assert_ok(slimelm_options_set(f.options, settings[k][0], settings[k][1], &test_error));
        fail_each(read_files, &f, settings[k][0]);
        slimelm_options_free(f.options);
    }
    corpus_file = NULL;
}

static void through_every_reader(void **state)
{
    (void)state;
    static const char *const files[] = {"delimited/quotes",     "delimited/spreadsheet",
                                        "delimited/long",       "delimited/gzip",
                                        "libsvm/zero-based",    "arff/dense",
                                        "arff/sparse",          "json/plain",
                                        "delimited/instrument", "xlsx/archive"};
    fixture f = {0};
    set_options(&f, "");
    slimelm_options_on_note(f.options, ignore_note, NULL);
    for (size_t i = 0; i < SLM_LENGTH(files); i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/tests/fuzz/corpus/%s", SLM_SOURCE_DIR, files[i]);
        corpus_file = path;
        fail_each(read_and_assign, &f, files[i]);
    }
    corpus_file = NULL;
    slimelm_options_free(f.options);
}

/* The rule, the intervals' shape, a wild cell, and the stricter score that a clock calls for. */
static void through_scoring(void **state)
{
    (void)state;
    enum { ROWS = 170 };
    double clock[ROWS], x[ROWS], y[2][ROWS];
    for (size_t i = 0; i < ROWS; i++) {
        clock[i] = (double)i / 8;
        x[i] = i == 5 ? -999 : sample()->x[3 * i];
        y[0][i] = i % 80 < 40;
        y[1][i] = exp(sample()->value[i]);
    }
    static const char *const settings[] = {"method=elm nodes=2 recall=1=0.9",
                                           "method=elm nodes=2 time-order"};
    for (size_t k = 0; k < 2; k++) {
        fixture f = {0};
        assert_ok(slimelm_table_create(ROWS, &f.table, &test_error));
        assert_ok(slimelm_table_add_numbers(f.table, "clock", clock, 1, &test_error));
        assert_ok(slimelm_table_add_numbers(f.table, "x", x, 1, &test_error));
        assert_ok(slimelm_table_add_numbers(f.table, "y", y[k], 1, &test_error));
        set_options(&f, settings[k]);
        slimelm_options_on_note(f.options, ignore_note, NULL);
        fail_each(train, &f, settings[k]);
        slimelm_table_free(f.table);
        slimelm_options_free(f.options);
    }
}

/* Three classes that follow from two bits, beside a category of many rare levels. */
static void through_logic_and_rare_levels(void **state)
{
    (void)state;
    enum { ROWS = 60, LEVELS = 20 };
    double a[ROWS], b[ROWS], level[ROWS], y[ROWS];
    for (size_t i = 0; i < ROWS; i++) {
        a[i] = sample()->x[3 * i] > 0.3;
        b[i] = sample()->x[3 * i + 1] > 0.3;
        level[i] = (double)(i % LEVELS);
        y[i] = a[i] + b[i];
    }
    fixture f = {.slow = true};
    assert_ok(slimelm_table_create(ROWS, &f.table, &test_error));
    assert_ok(slimelm_table_add_numbers(f.table, "a", a, 1, &test_error));
    assert_ok(slimelm_table_add_numbers(f.table, "b", b, 1, &test_error));
    assert_ok(slimelm_table_add_numbers(f.table, "level", level, 1, &test_error));
    assert_ok(slimelm_table_add_numbers(f.table, "y", y, 1, &test_error));
    set_options(&f, "categorical=level split=rows effort=low");
    slimelm_options_on_note(f.options, ignore_note, NULL);
    fail_each(train, &f, "logic");
    slimelm_table_free(f.table);
    slimelm_options_free(f.options);
}

static void through_windows_guards_and_learners(void **state)
{
    (void)state;
    static const char *const settings[][2] = {
        {"window=4 rate=40", "precision=int8"},
        {"method=relm nodes=2 guard", "precision=int8"},
        {"task=anomaly window=32 hop=4 front=spectrum ignore=y", "precision=int8"},
        {"task=regression tolerance=0.6 increasing=x bounds=0,1", "precision=int16"},
        {"task=anomaly updatable", "learn"}};
    enum { ROWS = 120 };
    double y[ROWS], times[ROWS];
    for (size_t i = 0; i < ROWS; i++) {
        y[i] = i % 60 < 30;
        times[i] = 0.02 * (double)(ROWS - i - (i > 50)); /* newest first, with one sample lost */
    }
    for (size_t k = 0; k < SLM_LENGTH(settings); k++) {
        fixture f = {.slow = true};
        assert_ok(slimelm_table_create(ROWS, &f.table, &test_error));
        assert_ok(slimelm_table_add_numbers(f.table, "x", sample()->x, 3, &test_error));
        if (k == 0)
            assert_ok(slimelm_table_add_numbers(f.table, "time", times, 1, &test_error));
        assert_ok(slimelm_table_add_numbers(f.table, "y", y, 1, &test_error));
        set_options(&f, settings[k][0]);
        fail_each(train, &f, settings[k][0]);
        assert_ok(slimelm_train(f.table, f.options, &f.model, &test_error));
        set_options(&f, "");
        fail_each(describe, &f, settings[k][0]);
        set_options(&f, settings[k][1]);
        fail_each(export_source, &f, settings[k][0]);
        slimelm_model_free(f.model);
        slimelm_table_free(f.table);
        slimelm_options_free(f.options);
    }
}

static void through_a_dynamic_model(void **state)
{
    (void)state;
    enum { ROWS = 100 };
    const double *x = sample()->x;
    double y[ROWS];
    for (size_t i = 0; i < ROWS; i++)
        y[i] = x[3 * i] + (i ? 0.8 * y[i - 1] : 0);
    fixture f = {.slow = true};
    assert_ok(slimelm_table_create(ROWS, &f.table, &test_error));
    assert_ok(slimelm_table_add_numbers(f.table, "x", x, 3, &test_error));
    assert_ok(slimelm_table_add_numbers(f.table, "y", y, 1, &test_error));
    set_options(&f, "dynamic effort=low");
    fail_each(train, &f, "training a dynamic model");
    assert_ok(slimelm_train(f.table, f.options, &f.model, &test_error));
    set_options(&f, "precision=int16 interval=0.9");
    fail_each(export_source, &f, "exporting a dynamic model");
    slimelm_model_free(f.model);
    slimelm_table_free(f.table);
    slimelm_options_free(f.options);
}

static slimelm_status push_samples(const fixture *f)
{
    slimelm_stream *stream;
    size_t used;
    int answer;
    double out[2];
    SLM_TRY(slimelm_stream_create(f->model, &stream, &test_error));
    slimelm_status status =
        slimelm_stream_push(stream, sample()->x, 6, &used, &answer, out, &test_error);
    slimelm_stream_free(stream);
    return status;
}

static void through_events(void **state)
{
    (void)state;
    enum { ROWS = 200 };
    double x[ROWS], y[ROWS];
    for (size_t i = 0; i < ROWS; i++) {
        y[i] = i % 20 / 2 == 5;
        x[i] = 5 * y[i] + sin((double)(i * i));
    }
    fixture f = {.slow = true};
    slimelm_table *samples;
    assert_ok(slimelm_table_create(ROWS, &samples, &test_error));
    assert_ok(slimelm_table_add_numbers(samples, "x", x, 1, &test_error));
    assert_ok(slimelm_table_add_numbers(samples, "y", y, 1, &test_error));
    set_options(&f, "window=4 keep=2 background=0");
    f.table = samples;
    fail_each(train, &f, "training for events");
    assert_ok(slimelm_train(samples, f.options, &f.model, &test_error));
    assert_ok(slimelm_table_windows(f.model, samples, NULL, &f.table, &test_error));
    set_options(&f, "");
    step_fn *const steps[] = {describe, evaluate, report, export_source, push_samples};
    for (size_t k = 0; k < SLM_LENGTH(steps); k++)
        fail_each(steps[k], &f, "events");
    slimelm_model_free(f.model);
    slimelm_table_free(f.table);
    slimelm_table_free(samples);
    slimelm_options_free(f.options);
}

static void through_every_method(void **state)
{
    (void)state;
    for (size_t i = 0; slm_method_at(i); i++) {
        const slm_method *method = slm_method_at(i);
        bool classes = !(method->tasks & SLM_REGRESSES) || i % 2;
        fixture f = {.table = sample_table(0, 12, classes)};
        char settings[96];
        snprintf(settings, sizeof settings, "method=%s %s %s", method->name,
                 method->options[SLM_OPTION_nodes] ? "nodes=3" : "",
                 method->options[SLM_OPTION_effort] ? "effort=low" : "");
        set_options(&f, settings);
        fail_each(train, &f, method->name);
        slimelm_table_free(f.table);
        slimelm_options_free(f.options);
    }
}

/* An argument names the tests to run, so that CTest can share them among the processors. */
int main(int count, char **arguments)
{
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    json_set_alloc_funcs(__wrap_malloc, __wrap_free);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(through_a_whole_job),
        cmocka_unit_test(through_every_reader),
        cmocka_unit_test(through_labels_and_lines),
        cmocka_unit_test(through_sound_files),
        cmocka_unit_test(through_scoring),
        cmocka_unit_test(through_logic_and_rare_levels),
        cmocka_unit_test(through_windows_guards_and_learners),
        cmocka_unit_test(through_a_dynamic_model),
        cmocka_unit_test(through_events),
        cmocka_unit_test(through_every_method),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
