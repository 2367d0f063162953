/* Scores of a model, and of training options by cross-validation. Each result is the JSON (or, for
 * the report, the HTML) that the command of the same purpose gives. Free it with slimelm_free. */
#ifndef SLIMELM_EVALUATE_H
#define SLIMELM_EVALUATE_H

#include <slimelm/model.h>

SLIMELM_BEGIN

/* Scores the rows that have their targets, weighted by the "weights" option. A regression model
 * also gets the coverage of its intervals at `level`, such as 0.9, unless that is 0. */
SLIMELM_API slimelm_status slimelm_evaluate(const slimelm_model *model, const slimelm_table *table,
                                            double level, const slimelm_options *options,
                                            char **json, slimelm_error *err);

/* The same for files, which it reads as a slimelm_reader does. Of a long recording it keeps only
 * each window's answer and truth, unless the model has state. */
SLIMELM_API slimelm_status slimelm_evaluate_files(const slimelm_model *model,
                                                  const char *const *paths, size_t count,
                                                  double level, const slimelm_options *options,
                                                  char **json, slimelm_error *err);

/* A copy of `model` whose stated score comes from `table`, as the "validate" option's comes from a
 * file. Its predictions are the same. Uses the "weights" option. */
SLIMELM_API slimelm_status slimelm_model_validate(const slimelm_model *model,
                                                  const slimelm_table *table,
                                                  const slimelm_options *options,
                                                  slimelm_model **out, slimelm_error *err);

/* Cross-validates training with `options`, on the folds that the "validation" options describe.
 *
 * `lists` may be NULL, or give values to try in every combination, as in "nodes=10,30 lambda=1,2".
 * If `best` is not NULL, it gets the best setting's model, trained on all the rows. */
SLIMELM_API slimelm_status slimelm_cross_validate(const slimelm_table *table, const char *lists,
                                                  const slimelm_options *options, char **json,
                                                  slimelm_model **best, slimelm_error *err);

/* Cross-validates `methods`, such as "elm,sbelm", or all of them if it is NULL, on the same folds.
 * A method that fails or cannot be used has an `error` in place of its scores. */
SLIMELM_API slimelm_status slimelm_compare(const slimelm_table *table, const char *methods,
                                           const slimelm_options *options, char **json,
                                           slimelm_error *err);

/* One self-contained page about the model's behaviour on a table. Uses the "weights" option. */
SLIMELM_API slimelm_status slimelm_report(const slimelm_model *model, const slimelm_table *table,
                                          const slimelm_options *options, char **html,
                                          slimelm_error *err);

SLIMELM_END

#endif
