/* Training to an earlier model's interface (--like), so that its firmware runs the new one. */
#ifndef SLM_FIT_INTERFACE_H
#define SLM_FIT_INTERFACE_H

#include "model/like.h"
#include "stage/encode/data.h"

slimelm_status slm_interface_load(const char *path, slm_interface *out, slm_ctx *ctx);
void slm_interface_free(slm_interface *earlier);

/* Refuses another task, other targets or classes, and a front where there was none or the reverse.
 * Without a front, leaves out the inputs that are no ports; the new lists are in `arena`. */
slimelm_status slm_interface_narrow(const slm_interface *earlier, const slimelm_table *table,
                                    slm_arena *arena, slm_roles *roles, slm_ctx *ctx);

/* How far a channel's range reaches in another's scale. Beyond 1, that scale clips it. */
static inline double slm_reach_in(const slm_channel *own, const slm_channel *kept)
{
    return fmax(own->max - kept->offset, kept->offset - own->min) * kept->scale / (INT16_MAX + 1);
}

/* Narrows a new front to the earlier channels, in their order and scales. None will be dropped. */
slimelm_status slm_keep_channels(const slm_interface *earlier, slm_front *front, slm_ctx *ctx);

/* Firmware cannot name a category that the earlier model lacked, so a new encoder takes it as
 * unknown too. */
slimelm_status slm_forget_new_categories(const slm_interface *earlier, slm_encoder *encoder,
                                         slm_ctx *ctx);

/* Gives the interface to a model that has its encoder, and its front if it is to have one. */
slimelm_status slm_model_keep_interface(slimelm_model *model, const slm_interface *earlier,
                                        slm_ctx *ctx);

#endif
