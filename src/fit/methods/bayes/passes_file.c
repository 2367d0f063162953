/* A pass as JSON. */
#include "base/store.h"
#include "fit/methods/bayes/passes.h"

static json_t *part_to_json(const slm_pass_part *part)
{
    json_t *json = json_object(), *nodes = json_array();
    for (size_t k = 0; k < part->count; k++)
        slm_json_push(&nodes, slm_json_count(part->node[k]));
    slm_json_set(&json, "done", json_boolean(part->done));
    slm_json_set(&json, "steps", slm_json_count(part->steps));
    slm_json_set(&json, "idle", slm_json_count(part->idle));
    slm_json_set(&json, "cost", slm_json_number(part->cost));
    slm_json_set(&json, "nodes", nodes);
    slm_json_set(&json, "weights", slm_store_array(part->weight, part->count));
    slm_json_set(&json, "from", slm_store_array(part->from, part->count));
    slm_json_set(&json, "best", slm_store_array(part->best, part->count));
    slm_json_set(&json, "sums", slm_store_array(part->sums, part->sum_count));
    return json;
}

json_t *slm_pass_to_json(const slm_pass *pass)
{
    json_t *json = json_object(), *parts = json_array();
    for (size_t i = 0; i < pass->part_count; i++)
        slm_json_push(&parts, part_to_json(&pass->parts[i]));
    slm_json_set(&json, "done", json_boolean(pass->done));
    slm_json_set(&json, "number", slm_json_count(pass->number));
    slm_json_set(&json, "rows", slm_json_count(pass->rows));
    slm_json_set(&json, "pool_nodes", slm_json_count(pass->pool_nodes));
    slm_json_set(&json, "classes", slm_json_count(pass->classes));
    slm_json_set(&json, "targets", slm_json_count(pass->targets));
    slm_json_set(&json, "keep", slm_json_count(pass->keep));
    slm_json_set(&json, "intercept", json_boolean(pass->intercept));
    slm_json_set(&json, "parts", parts);
    return json;
}

static slimelm_status load_flag(const json_t *json, const char *key, bool *out, slm_ctx *ctx)
{
    const json_t *value = json_object_get(json, key);
    *out = json_is_true(value);
    return json_is_boolean(value) ? SLIMELM_OK : slm_damaged(ctx, key);
}

static slimelm_status load_part(const json_t *json, const slm_pass *pass, slm_pass_part *part,
                                slm_ctx *ctx)
{
    const json_t *nodes;
    SLM_TRY(load_flag(json, "done", &part->done, ctx));
    if (pass->classes && pass->done && !part->done)
        return slm_damaged(ctx, "done");
    SLM_TRY(slm_load_count(json, "steps", SLM_MOST_PASSES, &part->steps, ctx));
    SLM_TRY(slm_load_number(json, "cost", &part->cost, ctx));
    SLM_TRY(slm_load_count(json, "idle", SLM_MOST_PASSES, &part->idle, ctx));
    SLM_TRY(slm_load_list(json, "nodes", pass->pool_nodes + 1, &nodes, &part->count, ctx));
    SLM_NEW(ctx, &part->memory, part->node, part->count);
    for (size_t k = 0; k < part->count; k++) {
        const json_t *node = json_array_get(nodes, k);
        part->node[k] = (size_t)json_integer_value(node);
        if (!json_is_integer(node) || part->node[k] > pass->pool_nodes ||
            (k && part->node[k] <= part->node[k - 1]))
            return slm_damaged(ctx, "nodes");
    }
    part->sum_count = slm_pass_sum_count(pass, part, part->count);
    SLM_TRY(slm_load_array(json, "weights", part->count, &part->memory, &part->weight, ctx));
    SLM_TRY(slm_load_array(json, "from", part->count, &part->memory, &part->from, ctx));
    SLM_TRY(slm_load_array(json, "best", part->count, &part->memory, &part->best, ctx));
    return slm_load_array(json, "sums", part->sum_count, &part->memory, &part->sums, ctx);
}

slimelm_status slm_pass_from_json(const json_t *json, slm_pass *out, slm_ctx *ctx)
{
    *out = (slm_pass){0};
    const json_t *parts;
    size_t count;
    SLM_TRY(load_flag(json, "done", &out->done, ctx));
    SLM_TRY(load_flag(json, "intercept", &out->intercept, ctx));
    SLM_TRY(slm_load_count(json, "number", SLM_MOST_PASSES - !out->done, &out->number, ctx));
    SLM_TRY(slm_load_count(json, "rows", SIZE_MAX / 4, &out->rows, ctx));
    SLM_TRY(slm_load_count(json, "pool_nodes", SLM_MAX_NODES + SLM_MAX_FEATURES, &out->pool_nodes,
                           ctx));
    SLM_TRY(slm_load_count(json, "keep", out->pool_nodes, &out->keep, ctx));
    SLM_TRY(slm_load_count(json, "classes", SLM_MAX_CLASSES, &out->classes, ctx));
    SLM_TRY(
        slm_load_count(json, "targets", out->classes ? 0 : SLM_MAX_TARGETS, &out->targets, ctx));
    if (!out->classes && !out->targets)
        return slm_damaged(ctx, "targets");
    size_t expected = out->classes ? out->classes * (out->classes - 1) / 2 : 1;
    SLM_TRY(slm_load_list(json, "parts", expected, &parts, &count, ctx));
    if (count != expected)
        return slm_damaged(ctx, "parts");
    SLM_NEW(ctx, &out->memory, out->parts, count);
    out->part_count = count;
    for (size_t i = 0; i < count; i++)
        SLM_TRY(load_part(json_array_get(parts, i), out, &out->parts[i], ctx));
    return SLIMELM_OK;
}
