/* Learning what a level of a coded category, or a gap in a number, should stand for. */
#ifndef SLM_FIT_AUTO_EFFECTS_H
#define SLM_FIT_AUTO_EFFECTS_H

#include "stage/encode/data.h"

/* Sets the encoder's `values` and fills, and rewrites their features in `data`. */
slimelm_status slm_learn_effects(slm_data *data, slm_encoder *encoder, uint64_t seed, slm_ctx *ctx);

#endif
