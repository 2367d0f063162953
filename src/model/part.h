/* An optional part of a model: one file that defines an slm_part, and one row in parts.def. The
 * model holds a pointer to it, which is NULL if it is absent. A part is copied by saving and
 * loading it, and lives in the model's arena. */
#ifndef SLM_MODEL_PART_H
#define SLM_MODEL_PART_H

#include "base/json.h"

#include <slimelm/model.h>

/* Only `save` and `load` are needed. All but `load` are called only for a part that is present. */
typedef struct {
    /* Returns NULL if there is no memory. */
    json_t *(*save)(const slimelm_model *model);
    /* Sets the pointer, and checks every size and index against the model. */
    slimelm_status (*load)(const json_t *object, slimelm_model *model, slm_ctx *ctx);
    /* Adds keys to what `inspect --json` prints. */
    void (*describe)(const slimelm_model *model, json_t **summary);
    /* How many numbers it adds to those that a prediction reads. */
    size_t (*numbers)(const slimelm_model *model);
    /* These come just before the model drops the nodes, or the features, where `keep` is false. */
    void (*keep_nodes)(slimelm_model *model, const bool *keep);
    void (*keep_features)(slimelm_model *model, const bool *keep);
    /* For what is not in the arena. The part may be half loaded. */
    void (*free)(slimelm_model *model);
} slm_part;

#define PART(name) extern const slm_part slm_part_##name;
#include "model/parts.def"
#undef PART

#endif
