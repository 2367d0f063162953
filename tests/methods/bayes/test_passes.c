/* SBELM by passes, against a fit to all the rows at once. */
#include "rows.h"

#include "base/store.h"
#include "fit/methods/bayes/passes.h"

#include <string.h>

static void slice(const slm_data *data, size_t first, size_t rows, slm_data *out, slm_ctx *ctx)
{
    assert_ok(slm_data_create(rows, FEATURES, data->classes, data->outputs, false, out, ctx));
    for (size_t i = 0; i < rows; i++)
        slm_data_copy_row(data, first + i, out, i);
}

/* Through text, as on a cluster. */
static void send(const slm_pass *from, slm_pass *to, slm_ctx *ctx)
{
    char *text;
    json_auto_t *json = NULL;
    assert_ok(slm_json_finish(slm_pass_to_json(from), &text, ctx));
    json = json_loads(text, 0, NULL);
    free(text);
    assert_ok(slm_pass_from_json(json, to, ctx));
}

static void start(const setup *s, size_t sample_rows, slm_pass *pass, slm_ctx *ctx)
{
    SLM_SCOPED(slm_data, sample, slm_data_free);
    slm_problem problem = s->problem;
    slice(problem.data, 0, sample_rows, &sample, ctx);
    problem.data = &sample;
    assert_ok(slm_pass_start(&problem, pass, ctx));
}

/* In batches of 0, 1, 10, 100, ... rows, each summed by a copy that is sent out and back. */
static void feed_apart(const setup *s, slm_pass *pass, slm_ctx *ctx)
{
    const slm_data *data = s->problem.data;
    for (size_t first = 0, rows = 0; first < data->rows; first += rows, rows = rows * 10 + !rows) {
        SLM_SCOPED(slm_data, batch, slm_data_free);
        SLM_SCOPED(slm_pass, worker, slm_pass_free);
        SLM_SCOPED(slm_pass, result, slm_pass_free);
        slice(data, first, slm_min(rows, data->rows - first), &batch, ctx);
        send(pass, &worker, ctx);
        for (size_t i = 0; i < worker.part_count; i++)
            memset(worker.parts[i].sums, 0, worker.parts[i].sum_count * sizeof(double));
        worker.rows = 0;
        assert_ok(slm_pass_feed(&worker, &s->pool, &batch, ctx));
        send(&worker, &result, ctx);
        assert_ok(slm_pass_merge(pass, &result, ctx));
    }
}

static slimelm_model *fit_by_passes(const setup *s, size_t sample_rows, size_t most, slm_ctx *ctx)
{
    SLM_SCOPED(slm_pass, pass, slm_pass_free);
    start(s, sample_rows, &pass, ctx);
    while (!pass.done) {
        feed_apart(s, &pass, ctx);
        assert_ok(slm_pass_step(&pass, ctx));
    }
    assert_in_range(pass.number, 1, most);
    assert_int_equal(pass.rows, s->problem.data->rows);
    slimelm_model *model = empty_model(s->problem.data, ctx);
    assert_ok(slm_pass_finish(&pass, &s->pool, model, ctx));
    return model;
}

static void classes_come_within_three_tenths_of_a_point(void **state)
{
    (void)state;
    static const struct {
        size_t classes, present, sample, most;
        double noise;
    } cases[] = {{2, 2, 1000, 4, 0.5},
                 {4, 3, 1000, 9, 0.3},
                 {2, 2, 60, SLM_MOST_PASSES, 0.5}, /* a separable sample, and so a wild start */
                 {3, 3, 1, SLM_MOST_PASSES, 0.3}}; /* a sample of one class */
    TEST_CONTEXT(ctx);
    for (size_t c = 0; c < SLM_LENGTH(cases); c++) {
        SLM_SCOPED(slm_data, data, slm_data_free);
        SLM_SCOPED(slm_data, test, slm_data_free);
        SLM_SCOPED(setup, s, setup_free);
        SLM_SCOPED(slimelm_model *, whole, slm_model_release);
        SLM_SCOPED(slimelm_model *, model, slm_model_release);
        make_rows(c, 8000, cases[c].classes, cases[c].present, cases[c].noise, &data, ctx);
        make_rows(99, 20000, cases[c].classes, cases[c].present, cases[c].noise, &test, ctx);
        set_up(&s, "method=sbelm nodes=30", &data, ctx);
        whole = fit(&s, ctx);
        model = fit_by_passes(&s, cases[c].sample, cases[c].most, ctx);
        assert_near(accuracy(model, &test, ctx), accuracy(whole, &test, ctx), 0.3);
    }
}

static void a_cap_holds(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    SLM_SCOPED(slm_data, data, slm_data_free);
    SLM_SCOPED(setup, s, setup_free);
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    make_rows(1, 2000, 3, 3, 0.3, &data, ctx);
    set_up(&s, "method=sbelm nodes=30 keep=5 no-intercept", &data, ctx);
    model = fit_by_passes(&s, 500, SLM_MOST_PASSES, ctx);
    assert_in_range(model->layer.nodes, 1, 5);
    assert_near(model->head.bias[0], 0, 0);
}

static void regression_is_exact_in_one_pass(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    SLM_SCOPED(slm_data, data, slm_data_free);
    SLM_SCOPED(setup, s, setup_free);
    SLM_SCOPED(slimelm_model *, whole, slm_model_release);
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    make_rows(1, 2000, 0, 0, 0.3, &data, ctx);
    set_up(&s, "method=sbelm nodes=30", &data, ctx);
    whole = fit(&s, ctx);
    model = fit_by_passes(&s, 10, 1, ctx);
    double *a = predictions(whole, &data, ctx), *b = predictions(model, &data, ctx);
    for (size_t i = 0; i < data.rows; i++)
        assert_near(b[i], a[i], 1e-6);
    assert_near(model->intervals.noise[0], whole->intervals.noise[0], 1e-8);
    free(a);
    free(b);
}

static void sums_are_exact_in_text_and_do_not_depend_on_the_split(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    SLM_SCOPED(slm_data, data, slm_data_free);
    SLM_SCOPED(setup, s, setup_free);
    SLM_SCOPED(slm_pass, together, slm_pass_free);
    SLM_SCOPED(slm_pass, apart, slm_pass_free);
    SLM_SCOPED(slm_pass, copy, slm_pass_free);
    make_rows(1, 600, 3, 3, 0.3, &data, ctx);
    set_up(&s, "method=sbelm nodes=12", &data, ctx);
    start(&s, 200, &together, ctx);
    start(&s, 200, &apart, ctx);
    assert_ok(slm_pass_feed(&together, &s.pool, &data, ctx));
    feed_apart(&s, &apart, ctx);
    send(&together, &copy, ctx);
    for (size_t i = 0; i < 3; i++) {
        const slm_pass_part *part = &together.parts[i];
        assert_memory_equal(copy.parts[i].sums, part->sums, part->sum_count * sizeof(double));
        for (size_t k = 0; k < part->sum_count; k++)
            assert_near(apart.parts[i].sums[k], part->sums[k], 1e-9);
    }
    assert_ok(slm_pass_step(&together, ctx));
    assert_int_equal(slm_pass_merge(&together, &apart, ctx), SLIMELM_EINVAL);
    copy.parts[2].weight[0] += 1e-9;
    assert_int_equal(slm_pass_merge(&apart, &copy, ctx), SLIMELM_EINVAL);
}

static void a_damaged_pass_is_refused(void **state)
{
    (void)state;
    static const char *const changes[][2] = {
        {"classes", "4"},  {"pool_nodes", "3"}, {"done", "true"},      {"number", "99"},
        {"parts", "[]"},   {"targets", "1"},    {"nodes", "[0,0,1]"},  {"nodes", "[-1]"},
        {"sums", "[1.0]"}, {"from", "null"},    {"weights", "\"AA\""}, {"cost", "[]"}};
    TEST_CONTEXT(ctx);
    SLM_SCOPED(slm_data, data, slm_data_free);
    SLM_SCOPED(setup, s, setup_free);
    SLM_SCOPED(slm_pass, pass, slm_pass_free);
    make_rows(1, 100, 3, 3, 0.3, &data, ctx);
    set_up(&s, "method=sbelm nodes=6", &data, ctx);
    start(&s, 100, &pass, ctx);
    for (size_t c = 0; c < SLM_LENGTH(changes); c++) {
        json_auto_t *json = NULL;
        SLM_SCOPED(slm_pass, loaded, slm_pass_free);
        json = slm_pass_to_json(&pass);
        json_t *part = json_array_get(json_object_get(json, "parts"), 1);
        json_object_set_new(json_object_get(json, changes[c][0]) ? json : part, changes[c][0],
                            json_loads(changes[c][1], JSON_DECODE_ANY, NULL));
        assert_int_equal(slm_pass_from_json(json, &loaded, ctx), SLIMELM_EMODEL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(classes_come_within_three_tenths_of_a_point),
        cmocka_unit_test(a_cap_holds),
        cmocka_unit_test(regression_is_exact_in_one_pass),
        cmocka_unit_test(sums_are_exact_in_text_and_do_not_depend_on_the_split),
        cmocka_unit_test(a_damaged_pass_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
