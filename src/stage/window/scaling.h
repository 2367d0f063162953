/* Fitting each channel into 16 bits, and noticing samples that do not fit. */
#ifndef SLM_STAGE_WINDOW_SCALING_H
#define SLM_STAGE_WINDOW_SCALING_H

#include "stage/window/window.h"

/* A window stage with the channels in `columns`, scaled for these rows, and with no features. */
slimelm_status slm_scale_channels(const slimelm_table *table, slm_rows rows, const size_t *columns,
                                  size_t count, slm_window *out, slm_ctx *ctx);

/* Notes the channels of new windows that lie far from those of training. */
slimelm_status slm_note_strange_channels(const slm_window *window, const slimelm_table *table,
                                         slm_ctx *ctx);

#endif
