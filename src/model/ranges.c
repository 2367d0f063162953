#include "model/ranges.h"

#include "base/store.h"

static json_t *save(const slimelm_model *model)
{
    const struct slm_ranges *r = model->ranges;
    json_t *object = json_object();
    bool any = false;
    for (size_t j = 0; j < model->layer.nodes; j++)
        any |= slm_node_reach(model, j) > 0;
    if (any)
        slm_json_set(&object, "reach", slm_store_array(r->reach, r->nodes));
    return object;
}

static slimelm_status load(const json_t *object, slimelm_model *model, slm_ctx *ctx)
{
    struct slm_ranges r = {0};
    if (!json_is_object(object))
        return slm_damaged(ctx, "ranges");
    r.nodes = model->layer.nodes;
    SLM_NEW(ctx, &model->memory, r.reach, r.nodes);
    if (json_object_get(object, "reach"))
        SLM_TRY(slm_load_array(object, "reach", r.nodes, &model->memory, &r.reach, ctx));
    for (size_t j = 0; j < r.nodes; j++)
        if (!(r.reach[j] >= 0 && isfinite(r.reach[j])))
            return slm_damaged(ctx, "reach");
    SLM_COPY(ctx, &model->memory, model->ranges, &r, 1);
    return SLIMELM_OK;
}

static void keep_nodes(slimelm_model *model, const bool *keep)
{
    struct slm_ranges *r = model->ranges;
    size_t kept = 0;
    for (size_t j = 0; j < r->nodes && r->nodes == model->layer.nodes; j++)
        if (keep[j])
            r->reach[kept++] = r->reach[j];
    r->nodes = kept;
}

const slm_stage slm_stage_ranges = {
    .name = "ranges", .save = save, .load = load, .keep_nodes = keep_nodes};
