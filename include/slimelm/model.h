/* Trained models: prediction, and the model file. A model never changes once made. */
#ifndef SLIMELM_MODEL_H
#define SLIMELM_MODEL_H

#include <slimelm/table.h>

SLIMELM_BEGIN

typedef struct slimelm_model slimelm_model;

/* The number of classes, or 0 for a regression model. */
SLIMELM_API size_t slimelm_model_classes(const slimelm_model *model);

/* The values predicted for each row: a probability for each class, or a value for each target. */
SLIMELM_API size_t slimelm_model_outputs(const slimelm_model *model);

/* The class label or target name of an output, owned by the model; NULL past the last. Classes
 * are in numeric order if every label is a number, and otherwise in byte order. */
SLIMELM_API const char *slimelm_model_output_name(const slimelm_model *model, size_t output);

/* What `slimelm inspect --json` prints. Free it with slimelm_free. */
SLIMELM_API slimelm_status slimelm_model_describe(const slimelm_model *model, char **json,
                                                  slimelm_error *err);

/* slimelm_table_read for a file that `model` will predict or be scored on. The "missing", "decimal"
 * and "date-order" options that its training file was read with need not be given again. */
SLIMELM_API slimelm_status slimelm_table_read_for(const slimelm_model *model, const char *path,
                                                  const slimelm_options *options,
                                                  slimelm_table **out, slimelm_error *err);

/* Fills `out` (rows x outputs, row by row). Columns are matched by name; the target may be absent.
 * slimelm_decide gives a row's class. */
SLIMELM_API slimelm_status slimelm_predict(const slimelm_model *model, const slimelm_table *table,
                                           const slimelm_options *options, double *out,
                                           slimelm_error *err);

/* The same for `x` (rows x columns, row by row), which holds every column of the training table
 * but the targets, in that order. A category is its index, and NAN is missing. Runs on the calling
 * thread, and allocates only for a model with thousands of inputs and nodes. */
SLIMELM_API slimelm_status slimelm_predict_array(const slimelm_model *model, const double *x,
                                                 size_t rows, size_t columns, double *out,
                                                 slimelm_error *err);

/* The class to predict from one row's probabilities: the most probable, and the first of those that
 * tie, unless the model was trained with the "recall" or "cost" option. */
SLIMELM_API size_t slimelm_decide(const slimelm_model *model, const double *probabilities);

/* Bounds (each rows x outputs) meant to hold the target with probability `level`, such as 0.9. */
SLIMELM_API slimelm_status slimelm_predict_interval(const slimelm_model *model,
                                                    const slimelm_table *table, double level,
                                                    const slimelm_options *options, double *lower,
                                                    double *upper, slimelm_error *err);

/* For each row, the number of inputs outside their training range or of an unknown category. */
SLIMELM_API slimelm_status slimelm_predict_outside(const slimelm_model *model,
                                                   const slimelm_table *table,
                                                   const slimelm_options *options, size_t *out,
                                                   slimelm_error *err);

/* Fails with SLIMELM_EDATA if, in a file or table of 20 rows or more, an input lies wholly outside
 * training, as it would in another unit. The command's `predict` asks this first. A model that is
 * there to notice such rows, one for anomalies or with a guard, always passes. */
SLIMELM_API slimelm_status slimelm_check_ranges(const slimelm_model *model,
                                                const slimelm_table *table,
                                                const slimelm_options *options, slimelm_error *err);

/* The number of nodes, and their outputs (rows x nodes, row by row). */
SLIMELM_API size_t slimelm_model_nodes(const slimelm_model *model);
SLIMELM_API slimelm_status slimelm_transform(const slimelm_model *model, const slimelm_table *table,
                                             const slimelm_options *options, double *out,
                                             slimelm_error *err);

/* Where an input or target is to be found in other tables. The model was trained on `times` x that
 * column + `plus`, where `times` is above 0. For a category or a target they must be 1 and 0. */
typedef struct slimelm_source {
    const char *name;
    size_t column;
    double times, plus;
} slimelm_source;

/* A model that gives the same answers from tables of `columns` columns, such as the raw ones that a
 * scaler was given. `sources` has one for each input and then each target, in the order of
 * slimelm_model_describe; `named` says whether the tables have names of their own. With no
 * `sources`, only the number of columns changes. A model with a window, or that was trained with
 * "like", takes no sources, and one that is updated by least squares no longer can be. */
SLIMELM_API slimelm_status slimelm_model_remap(const slimelm_model *model, size_t columns,
                                               const slimelm_source *sources, int named,
                                               slimelm_model **out, slimelm_error *err);

/* Saving writes a temporary file and renames it, so a failure leaves `path` as it was. */
SLIMELM_API slimelm_status slimelm_model_save(const slimelm_model *model, const char *path,
                                              slimelm_error *err);
SLIMELM_API slimelm_status slimelm_model_load(const char *path, slimelm_model **out,
                                              slimelm_error *err);

/* The model file's text, in memory. Free `json` with slimelm_free. */
SLIMELM_API slimelm_status slimelm_model_to_json(const slimelm_model *model, char **json,
                                                 slimelm_error *err);
SLIMELM_API slimelm_status slimelm_model_from_json(const char *json, size_t length,
                                                   slimelm_model **out, slimelm_error *err);

SLIMELM_API void slimelm_model_free(slimelm_model *model);

SLIMELM_END

#endif
