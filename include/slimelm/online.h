/* Learning from rows that are never all together: updates, and accumulators for a cluster. */
#ifndef SLIMELM_ONLINE_H
#define SLIMELM_ONLINE_H

#include <slimelm/model.h>

SLIMELM_BEGIN

/* Fits the weights that `model`'s rows and the table's together would give with the same scaling
 * and nodes. `model` must have been trained with "updatable", as os-elm and reos-elm always are. A
 * new class is added. Of the training options, only "forget" and "weights" may be given; without
 * them, those of the training hold.
 *
 * An "auto" model instead learns the rows in order, as its export with "learn" does. It takes no
 * weights and no new class, and skips rows with a missing input. An anomaly model needs no labels.
 */
SLIMELM_API slimelm_status slimelm_update(const slimelm_model *model, const slimelm_table *table,
                                          const slimelm_options *options, slimelm_model **out,
                                          slimelm_error *err);

/* The same for a file of any size, or standard input if `path` is "-". */
SLIMELM_API slimelm_status slimelm_update_file(const slimelm_model *model, const char *path,
                                               const slimelm_options *options, slimelm_model **out,
                                               slimelm_error *err);

/* The same for several files, which are joined in memory as by slimelm_table_read_files. */
SLIMELM_API slimelm_status slimelm_update_files(const slimelm_model *model,
                                                const char *const *paths, size_t count,
                                                const slimelm_options *options, slimelm_model **out,
                                                slimelm_error *err);

/* An accumulator gathers what one pass over the rows must know. To train:
 *
 *   1. Create one.
 *   2. Give a copy (by its JSON) to each worker, which adds its own rows.
 *   3. Merge the copies, in any order, and finish. That gives the model, or an empty accumulator
 *      with which to go back to step 2.
 *
 * The first pass fits the encoder, and is made twice if it finds error codes or glitches. The
 * least-squares methods need one more, and sbelm a few. After a failed add or merge, an accumulator
 * can only be freed. Unlike a model, its JSON holds some of the rows. */
typedef struct slimelm_accumulator slimelm_accumulator;

/* `sample` settles the columns and the task; its rows are not added. The options are copied. */
SLIMELM_API slimelm_status slimelm_accumulator_create(const slimelm_table *sample,
                                                      const slimelm_options *options,
                                                      slimelm_accumulator **out,
                                                      slimelm_error *err);

/* Here and in finish, `options` gives only the threads, memory and callbacks. */
SLIMELM_API slimelm_status slimelm_accumulator_add(slimelm_accumulator *accumulator,
                                                   const slimelm_table *table,
                                                   const slimelm_options *options,
                                                   slimelm_error *err);

/* Refuses, with SLIMELM_EINVAL and no change, one of another pass, encoder or pool of nodes. */
SLIMELM_API slimelm_status slimelm_accumulator_merge(slimelm_accumulator *accumulator,
                                                     const slimelm_accumulator *other,
                                                     slimelm_error *err);

/* Sets one of `next` and `model`, and the other to NULL. `sample` is some of the rows, taken at
 * random: nodes drawn from pairs come from it, and sbelm starts from a fit to it. */
SLIMELM_API slimelm_status slimelm_accumulator_finish(const slimelm_accumulator *accumulator,
                                                      const slimelm_table *sample,
                                                      const slimelm_options *options,
                                                      slimelm_accumulator **next,
                                                      slimelm_model **model, slimelm_error *err);

/* Exact to the bit. Free `json` with slimelm_free. */
SLIMELM_API slimelm_status slimelm_accumulator_to_json(const slimelm_accumulator *accumulator,
                                                       char **json, slimelm_error *err);
SLIMELM_API slimelm_status slimelm_accumulator_from_json(const char *json, size_t length,
                                                         slimelm_accumulator **out,
                                                         slimelm_error *err);

SLIMELM_API void slimelm_accumulator_free(slimelm_accumulator *accumulator);

SLIMELM_END

#endif
