/* Where the window stage meets the rest of a model. */
#ifndef SLM_STAGE_WINDOW_STAGE_H
#define SLM_STAGE_WINDOW_STAGE_H

#include "model/model.h"
#include "stage/window/window.h"

/* Gives a model that was trained on a window's features those that it reads. `first` is the column
 * of the window's first feature. */
slimelm_status slm_model_set_window(slimelm_model *model, const slm_window *window, size_t first,
                                    slm_ctx *ctx);

#endif
