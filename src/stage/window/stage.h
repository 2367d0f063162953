/* Where the window stage meets the rest of a model. */
#ifndef SLM_STAGE_WINDOW_STAGE_H
#define SLM_STAGE_WINDOW_STAGE_H

#include "model/model.h"
#include "stage/window/window.h"

/* slm_read_inputs for any model. With a window, the inputs are the features of the table's rows. */
slimelm_status slm_read_model_inputs(const slimelm_model *model, const slimelm_table *table,
                                     slm_rows rows, double *raw, slm_ctx *ctx);

/* Some rows of a table of windows as an ordinary table, with a last column for each feature. Those
 * take the names of `inputs`, or else their number and their meaning. */
slimelm_status slm_window_table(const slm_window *window, const slm_input *inputs,
                                const slimelm_table *table, slm_rows rows, slimelm_table **out,
                                slm_ctx *ctx);

/* Gives a model that was trained on such a table the features that it reads. `first` is the column
 * of the window's first feature. */
slimelm_status slm_model_set_window(slimelm_model *model, const slm_window *window, size_t first,
                                    slm_ctx *ctx);

/* Reads a whole file that a model will learn from, so that no window crosses a change of class. */
slimelm_status slm_read_to_learn(const slimelm_model *model, const char *path, slimelm_table **out,
                                 slm_ctx *ctx);

#endif
