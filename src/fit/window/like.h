/* --like for a model with a window: the same window, hop, channels and scales. */
#ifndef SLM_FIT_WINDOW_LIKE_H
#define SLM_FIT_WINDOW_LIKE_H

#include "stage/encode/data.h"
#include "stage/window/stage.h"

/* Loads the earlier model, and refuses one whose outputs cannot be kept. */
slimelm_status slm_load_like_window(const slimelm_table *table, const slm_roles *roles,
                                    const char *path, slimelm_model **out, slm_ctx *ctx);

/* Narrows a stage with no features to the earlier one's channels, in their order and scales. None
 * of them will be dropped. */
slimelm_status slm_keep_channels(const slm_window *earlier, slm_window *window, slm_ctx *ctx);

#endif
