/* What `update` needs of a least-squares model: its accumulator, which only train/online reads. */
#include "model/update.h"

#include "base/store.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

slimelm_status slm_model_set_update(slimelm_model *model, json_t *state, slm_ctx *ctx)
{
    char *text;
    SLM_TRY(slm_json_finish(state, &text, ctx));
    struct slm_update update = {slm_strdup(&model->memory, text)};
    free(text);
    if (!update.json)
        return slm_no_memory(ctx);
    SLM_COPY(ctx, &model->memory, model->update, &update, 1);
    return SLIMELM_OK;
}

static json_t *save(const slimelm_model *model)
{
    return slm_json_parse(model->update->json, strlen(model->update->json), NULL);
}

static slimelm_status load(const json_t *object, slimelm_model *model, slm_ctx *ctx)
{
    if (!json_is_object(object))
        return slm_damaged(ctx, "update");
    return slm_model_set_update(model, json_incref((json_t *)object), ctx);
}

static void describe(const slimelm_model *model, json_t **summary)
{
    (void)model;
    slm_json_set(summary, "updatable", json_true());
}

const slm_stage slm_stage_update = {.name = "update",
                                    .save = save,
                                    .load = load,
                                    .describe = describe,
                                    .reads_features = true /* an update may choose any node */};
