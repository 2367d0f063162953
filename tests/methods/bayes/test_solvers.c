/* What the command cannot arrange: a bad start, a class with no rows, a cancelled fit. */
#include "rows.h"

#include "fit/methods/bayes/logistic.h"

static const char *const VARIANTS[] = {"method=sbelm nodes=40",
                                       "method=sbelm nodes=300 solver=fast keep=9",
                                       "method=belm nodes=20",
                                       "method=rvm",
                                       "method=rvm solver=mackay gamma=1 keep=7",
                                       "method=mbelm nodes=20 keep=5"};

static void the_mode_is_found_from_far_on_the_wrong_side(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    SLM_SCOPED(slm_data, data, slm_data_free);
    SLM_SCOPED(setup, s, setup_free);
    slm_design design;
    make_rows(1, 300, 2, 2, 0.5, &data, ctx);
    set_up(&s, "method=sbelm nodes=30", &data, ctx);
    assert_ok(slm_design_create(&s.pool, &data, NULL, &data.memory, &design, ctx));
    for (int power = 0; power <= 8; power += 2) {
        slm_logistic rows;
        SLM_SCOPED(slm_posterior, p, slm_posterior_free);
        assert_ok(slm_logistic_create(&design, (size_t[]){0, 1}, &data.memory, &rows, ctx));
        assert_ok(slm_posterior_create(NULL, 31, 1, 1e-5, &p, ctx));
        for (size_t k = 0; k < p.size; k++)
            p.mean[k] = pow(10, power) * cos((double)(k * k));
        assert_ok(slm_find_mode(&rows.likelihood, &p, SLM_AT_MODE, 0, ctx));
        double gradient[31] = {0};
        for (size_t i = 0; i < design.rows; i++) {
            double z = 0, t = data.label[design.source[i]] == 0;
            for (size_t k = 0; k < 31; k++)
                z += design.h[k * design.ld + i] * p.mean[k];
            for (size_t k = 0; k < 31; k++)
                gradient[k] += design.h[k * design.ld + i] * (t - 1 / (1 + exp(-z)));
        }
        for (size_t k = 0; k < 31; k++)
            assert_near(gradient[k], 1e-5 * p.mean[k], 1e-8);
    }
}

static void a_class_with_no_rows_is_never_predicted(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    SLM_HOLD_BLAS();
    for (size_t v = 0; v < SLM_LENGTH(VARIANTS); v++)
        for (size_t present = 1; present <= 3; present++) {
            SLM_SCOPED(slm_data, data, slm_data_free);
            SLM_SCOPED(setup, s, setup_free);
            make_rows(2, 120, 5, present, 0.1, &data, ctx);
            for (size_t i = 0; i < data.rows; i++)
                data.label[i]++;
            set_up(&s, VARIANTS[v], &data, ctx);
            SLM_SCOPED(slimelm_model *, model, slm_model_release);
            model = fit(&s, ctx);
            assert_true(accuracy(model, &data, ctx) > 80);
            double *p = predictions(model, &data, ctx), absent = 0;
            for (size_t i = 0; i < data.rows; i++) {
                assert_in_range(slm_best_class(p + 5 * i, 5), 1, present);
                absent += p[5 * i] + p[5 * i + 4];
            }
            free(p);
            assert_near(absent / 120, 0, 0.005); /* coupling gives it what the pairs dispute */
        }
}

static void every_solver_fits_a_surface_and_a_constant(void **state)
{
    (void)state;
    TEST_CONTEXT(ctx);
    SLM_HOLD_BLAS();
    for (size_t v = 0; v + 1 < SLM_LENGTH(VARIANTS); v++)
        for (int constant = -1; constant <= 1; constant++) {
            SLM_SCOPED(slm_data, data, slm_data_free);
            SLM_SCOPED(setup, s, setup_free);
            make_rows(3, 150, 0, 0, 0.01, &data, ctx);
            for (size_t i = 0; constant >= 0 && i < data.rows; i++)
                data.t[i] = 5000 * constant;
            set_up(&s, VARIANTS[v], &data, ctx);
            SLM_SCOPED(slimelm_model *, model, slm_model_release);
            model = fit(&s, ctx);
            double *y = predictions(model, &data, ctx), square = 0;
            for (size_t i = 0; i < data.rows; i++)
                square += (y[i] - data.t[i]) * (y[i] - data.t[i]);
            free(y);
            assert_near(sqrt(square / 150), 0, constant < 0 ? 0.3 : 0.01);
        }
}

static int cancel(void *calls, const char *stage, double fraction)
{
    (void)stage;
    (void)fraction;
    return ++*(int *)calls > 1;
}

static void a_long_fit_can_be_cancelled(void **state)
{
    (void)state;
    for (size_t v = 0; v < SLM_LENGTH(VARIANTS); v++) {
        int calls = 0;
        slimelm_options *options = test_options("threads=1");
        slimelm_options_on_progress(options, cancel, &calls);
        SLM_ENTER(ctx, options, &test_error);
        SLM_HOLD_BLAS();
        SLM_SCOPED(slm_data, data, slm_data_free);
        SLM_SCOPED(setup, s, setup_free);
        SLM_SCOPED(slimelm_model *, model, slm_model_release);
        make_rows(4, 300, 2, 2, 0.1, &data, ctx);
        set_up(&s, VARIANTS[v], &data, ctx);
        model = empty_model(&data, ctx);
        assert_int_equal(s.problem.method->fit(&s.problem, model, ctx), SLIMELM_ECANCELLED);
        slimelm_options_free(options);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_mode_is_found_from_far_on_the_wrong_side),
        cmocka_unit_test(a_class_with_no_rows_is_never_predicted),
        cmocka_unit_test(every_solver_fits_a_surface_and_a_constant),
        cmocka_unit_test(a_long_fit_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
