/* Times prediction by slimelm, LIBSVM and LightGBM through their C interfaces, on one thread.
 * prediction.py builds it as a shared library and supplies the models and rows. */
#include <libsvm/svm.h>
#include <slimelm/slimelm.h>
#include <stdlib.h>
#include <time.h>

/* LightGBM's wheel has the library but not its header. */
int LGBM_BoosterPredictForMat(void *booster, const void *data, int type, int32_t rows,
                              int32_t columns, int row_major, int kind, int first, int count,
                              const char *parameters, int64_t *length, double *out);
int LGBM_BoosterPredictForMatSingleRowFastInit(void *booster, int kind, int first, int count,
                                               int type, int32_t columns, const char *parameters,
                                               void **config);
int LGBM_BoosterPredictForMatSingleRowFast(void *config, const void *data, int64_t *length,
                                           double *out);
int LGBM_FastConfigFree(void *config);
enum { FLOAT64 = 1 };

typedef struct {
    const double *x;
    size_t rows, columns;
    double *out;
    void *model, *config;
    struct svm_node *nodes;
} job;

typedef int predict_fn(const job *j, size_t first, size_t rows);

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

/* Seconds a row, `step` rows to a call; negative if a call fails. */
static double time_rows(predict_fn *predict, const job *j, size_t step)
{
    double start = now(), done = 0;
    do {
        for (size_t first = 0; first < j->rows; first += step)
            if (predict(j, first, step) != 0)
                return -1;
        done += (double)j->rows;
    } while (now() - start < 0.05);
    return (now() - start) / done;
}

static void time_both(predict_fn *predict, const job *j, double seconds[2])
{
    seconds[0] = time_rows(predict, j, j->rows);
    seconds[1] = time_rows(predict, j, 1);
}

static int by_slimelm(const job *j, size_t first, size_t rows)
{
    return slimelm_predict_array(j->model, j->x + first * j->columns, rows, j->columns, j->out,
                                 NULL);
}

static int by_lightgbm(const job *j, size_t first, size_t rows)
{
    int64_t length;
    const double *x = j->x + first * j->columns;
    if (rows == 1)
        return LGBM_BoosterPredictForMatSingleRowFast(j->config, x, &length, j->out);
    return LGBM_BoosterPredictForMat(j->model, x, FLOAT64, (int32_t)rows, (int32_t)j->columns, 1, 0,
                                     0, -1, "num_threads=1", &length, j->out);
}

static int by_libsvm(const job *j, size_t first, size_t rows)
{
    for (size_t i = first; i < first + rows; i++)
        svm_predict_probability(j->model, j->nodes + i * (j->columns + 1), j->out);
    return 0;
}

/* LIBSVM's own form of the rows. Making it is not timed. */
static struct svm_node *as_nodes(const double *x, size_t rows, size_t columns)
{
    struct svm_node *nodes = calloc(rows * (columns + 1), sizeof *nodes), *at = nodes;
    for (size_t i = 0; nodes && i < rows; i++) {
        for (size_t k = 0; k < columns; k++)
            *at++ = (struct svm_node){(int)k + 1, x[i * columns + k]};
        at++->index = -1;
    }
    return nodes;
}

/* Each fills `seconds` with the time a row in one batch, and one row to a call. */

int time_slimelm(const char *path, const double *x, size_t rows, size_t columns, double *out,
                 double seconds[2])
{
    slimelm_model *model;
    if (slimelm_model_load(path, &model, NULL) != SLIMELM_OK)
        return 1;
    time_both(by_slimelm, &(job){x, rows, columns, out, model, NULL, NULL}, seconds);
    slimelm_model_free(model);
    return 0;
}

int time_lightgbm(void *booster, const double *x, size_t rows, size_t columns, double *out,
                  double seconds[2])
{
    job j = {x, rows, columns, out, booster, NULL, NULL};
    if (LGBM_BoosterPredictForMatSingleRowFastInit(booster, 0, 0, -1, FLOAT64, (int32_t)columns,
                                                   "num_threads=1", &j.config))
        return 1;
    time_both(by_lightgbm, &j, seconds);
    return LGBM_FastConfigFree(j.config);
}

int time_libsvm(const char *path, const double *x, size_t rows, size_t columns, double *out,
                double seconds[2])
{
    struct svm_model *model = svm_load_model(path);
    job j = {x, rows, columns, out, model, NULL, as_nodes(x, rows, columns)};
    int failed = !model || !j.nodes;
    if (!failed)
        time_both(by_libsvm, &j, seconds);
    svm_free_and_destroy_model(&model);
    free(j.nodes);
    return failed;
}
