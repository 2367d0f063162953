/* Where the window stage meets the rest of a model. */
#ifndef SLM_STAGE_WINDOW_STAGE_H
#define SLM_STAGE_WINDOW_STAGE_H

#include "model/predict.h"
#include "stage/window/window.h"

/* Some rows of a table of windows as an ordinary table, with a last column for each feature. Those
 * take the names of `inputs`, or else their number and their meaning. */
slimelm_status slm_window_table(const slm_window *window, const slm_input *inputs,
                                const slimelm_table *table, slm_rows rows, slimelm_table **out,
                                slm_ctx *ctx);

/* Gives a model that was trained on such a table the features that it reads. `first` is the column
 * of the window's first feature. */
slimelm_status slm_model_set_window(slimelm_model *model, const slm_window *window, size_t first,
                                    slm_ctx *ctx);

#endif
