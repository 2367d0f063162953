/* Encoded rows for the Bayesian tests, and models fitted to them. */
#ifndef SLM_TESTS_METHODS_BAYES_ROWS_H
#define SLM_TESTS_METHODS_BAYES_ROWS_H

#include "support/support.h"

#include "base/linalg/blas.h"
#include "model/predict.h"
#include "stage/nodes/draw.h"
#include "train/spec.h"

enum { FEATURES = 3 };

/* A noisy curved surface, or with `classes` its bands. Only the first `present` have rows. */
static inline void make_rows(uint64_t seed, size_t rows, size_t classes, size_t present,
                             double noise, slm_data *out, slm_ctx *ctx)
{
    slm_random random = slm_random_start(seed, "test", 0);
    assert_ok(slm_data_create(rows, FEATURES, classes, classes ? classes : 1, false, out, ctx));
    for (size_t i = 0; i < rows; i++) {
        double *x = out->x + i * FEATURES;
        for (size_t k = 0; k < FEATURES; k++)
            x[k] = slm_random_uniform(&random, -1, 1);
        double t = sin(2 * x[0]) + x[1] * x[2] + noise * slm_random_uniform(&random, -1, 1);
        if (classes)
            out->label[i] = (int32_t)fmin(fmax((t + 1.5) / 3 * present, 0), present - 1);
        else
            out->t[i] = t;
    }
}

/* A model with as much of an encoder as a method and slm_predict_encoded read. */
static inline slimelm_model *empty_model(const slm_data *data, slm_ctx *ctx)
{
    slimelm_model *model;
    assert_ok(slm_model_create(&model, ctx));
    model->encoder.features = data->features;
    model->encoder.task = data->classes ? SLM_TASK_CLASSIFICATION : SLM_TASK_REGRESSION;
    model->encoder.class_count = data->classes;
    model->encoder.target_count = 1;
    return model;
}

/* The caller frees the rows x outputs predictions. */
static inline double *predictions(const slimelm_model *model, const slm_data *data, slm_ctx *ctx)
{
    double *out = calloc(data->rows * data->outputs + 1, sizeof *out);
    require(out, "out of memory\n");
    assert_ok(slm_predict_encoded(model, data->x, data->rows, out, ctx));
    return out;
}

/* In percent. */
static inline double accuracy(const slimelm_model *model, const slm_data *data, slm_ctx *ctx)
{
    double *p = predictions(model, data, ctx), right = 0;
    for (size_t i = 0; i < data->rows; i++)
        right += slm_best_class(p + i * data->classes, data->classes) == (size_t)data->label[i];
    free(p);
    return 100 * right / (double)data->rows;
}

/* A method, its spec and its pool. Zero is empty. */
typedef struct {
    slimelm_options *given;
    slm_spec spec;
    slm_layer pool;
    slm_problem problem;
} setup;

static inline void setup_free(setup *s)
{
    slimelm_options_free(s->given);
    slm_layer_free(&s->pool);
}

static inline void set_up(setup *s, const char *settings, const slm_data *data, slm_ctx *ctx)
{
    s->given = test_options(settings);
    slm_spec spec;
    assert_ok(slm_spec_create(s->given, SLM_TO_TRAIN, &spec, ctx));
    assert_ok(slm_spec_settle(&spec, data->classes ? SLM_TASK_CLASSIFICATION : SLM_TASK_REGRESSION,
                              data->rows, &s->spec, ctx));
    s->problem = slm_problem_of(s->spec.method, &s->spec.options, data);
    s->problem.pool = &s->pool;
    assert_ok(slm_draw_pool(data, s->problem.plan, &s->pool, ctx));
}

static inline slimelm_model *fit(const setup *s, slm_ctx *ctx)
{
    slimelm_model *model = empty_model(s->problem.data, ctx);
    assert_ok(s->problem.method->fit(&s->problem, model, ctx));
    return model;
}

#endif
