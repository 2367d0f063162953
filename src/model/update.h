#ifndef SLM_MODEL_UPDATE_H
#define SLM_MODEL_UPDATE_H

#include "model/model.h"

struct slm_update {
    const char *json; /* as text, which takes less memory and which threads can share */
};

/* Takes over `state`, which may be NULL for want of memory. */
slimelm_status slm_model_set_update(slimelm_model *model, json_t *state, slm_ctx *ctx);

#endif
