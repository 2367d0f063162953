/* The front of kernels over a window: the features that were kept. Feature i is the encoder's
 * input i. */
#ifndef SLM_STAGE_WINDOW_WINDOW_H
#define SLM_STAGE_WINDOW_WINDOW_H

#include "base/text.h"
#include "model/model.h"
#include "stage/front/front.h"
#include "stage/window/feature.h"

/* Zero is empty. */
typedef struct slm_window {
    slm_front front;
    slm_arena memory;
    size_t feature_count;
    slm_feature *features;
} slm_window;

void slm_window_free(slm_window *window);

/* Copies `from` with other features, and drops the channels that they do not read, but for one. */
slimelm_status slm_window_with(const slm_window *from, const slm_feature *features, size_t count,
                               slm_window *out, slm_ctx *ctx);

/* Whether a feature reads only what the window has, and no sum of it can overflow. */
bool slm_feature_is_sound(const slm_feature *feature, size_t channels, size_t length);

/* The features of some rows (rows x feature_count, row by row). */
slimelm_status slm_window_inputs(const slm_window *window, const slimelm_table *table,
                                 slm_rows rows, double *out, slm_ctx *ctx);

/* Appends what a feature measures, in seconds and hertz if the window has a rate. */
void slm_describe_feature(const slm_window *window, const slm_feature *feature, slm_text *out);

/* Gives a model that was trained on a window's features those that it reads. `first` is the column
 * of the window's first feature. */
slimelm_status slm_model_set_window(slimelm_model *model, const slm_window *window, size_t first,
                                    slm_ctx *ctx);

#endif
