/* Training. The same data, options and seed give the same model on any number of threads. */
#ifndef SLIMELM_TRAIN_H
#define SLIMELM_TRAIN_H

#include <slimelm/model.h>

SLIMELM_BEGIN

/* Trains on a table. Uses the "columns" and "training" options; one that the method cannot use is
 * refused with SLIMELM_EINVAL. */
SLIMELM_API slimelm_status slimelm_train(const slimelm_table *table, const slimelm_options *options,
                                         slimelm_model **out, slimelm_error *err);

/* Trains on `x` (rows x columns) and `y` (rows x targets), both row by row. Inputs are named x1,
 * x2, ... and targets y, or y1, y2, ... Class labels are numbers. */
SLIMELM_API slimelm_status slimelm_train_array(const double *x, size_t rows, size_t columns,
                                               const double *y, size_t targets,
                                               const slimelm_options *options, slimelm_model **out,
                                               slimelm_error *err);

/* Trains on a file, or on standard input if `path` is "-", without holding a large one whole. */
SLIMELM_API slimelm_status slimelm_train_file(const char *path, const slimelm_options *options,
                                              slimelm_model **out, slimelm_error *err);

/* Every method, as a JSON array of objects with `name`, `tasks`, `family`, `summary` and `options`
 * (the names of the training options that it takes). Free it with slimelm_free. */
SLIMELM_API slimelm_status slimelm_methods(char **json, slimelm_error *err);

SLIMELM_END

#endif
