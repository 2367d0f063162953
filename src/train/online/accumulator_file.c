#include "train/online/accumulator.h"

#include "model/format.h"

#define FORMAT "slimelm-accumulator"
enum { VERSION = 1, SAVED_PHASES = 3 };

static const char *const phase_names[SAVED_PHASES] = {"summary", "least-squares", "newton"};

static json_t *limits_to_json(const slimelm_accumulator *a)
{
    json_t *list = json_array();
    for (size_t k = 0; k < slm_accumulator_columns(a); k++) {
        slm_json_push(&list, json_real(a->limits[k].low));
        slm_json_push(&list, json_real(a->limits[k].high));
    }
    return list;
}

json_t *slm_accumulator_setup(const slimelm_accumulator *a)
{
    json_t *setup = json_pack("{ss}", "pass", phase_names[a->phase]);
    slm_json_set(&setup, "options", slm_options_to_json(a->options, NULL));
    if (a->weights)
        slm_json_set(
            &setup, "weights",
            json_pack("{ss sI}", "name", a->weights, "column", (json_int_t)a->weights_place));
    if (a->tied)
        slm_json_set(&setup, "tied", json_true());
    if (a->limits)
        slm_json_set(&setup, "limits", limits_to_json(a));
    if (a->weight_factor != 1)
        slm_json_set(&setup, "weight_factor", json_real(a->weight_factor));
    slm_json_set(&setup, "encoder", slm_encoder_to_json(slm_accumulator_encoder(a)));
    if (a->class_weight)
        slm_json_set(&setup, "class_weights",
                     slm_store_array(a->class_weight, a->encoder.class_count));
    if (a->phase != SLM_PHASE_SUMMARY)
        slm_json_set(&setup, "nodes", slm_layer_to_json(&a->pool));
    return setup;
}

json_t *slm_accumulator_to_json(const slimelm_accumulator *a)
{
    json_t *root =
        json_pack("{ss si sI}", "format", FORMAT, "version", VERSION, "rows", (json_int_t)a->rows);
    slm_json_set(&root, "setup", slm_accumulator_setup(a));
    slm_json_set(&root, "sums",
                 a->phase == SLM_PHASE_SUMMARY  ? slm_summary_to_json(&a->summary)
                 : a->phase == SLM_PHASE_NEWTON ? slm_pass_to_json(&a->newton)
                                                : slm_statistics_to_json(&a->statistics));
    if (a->surveys)
        slm_json_set(&root, "survey", slm_survey_to_json(&a->survey));
    return root;
}

static slimelm_status load_sums(const json_t *setup, const json_t *sums, slimelm_accumulator *a,
                                slm_ctx *ctx)
{
    const json_t *encoder = json_object_get(setup, "encoder");
    if (a->phase == SLM_PHASE_SUMMARY) {
        a->summary.rows = a->rows;
        SLM_TRY(slm_encoder_from_json(encoder, &a->summary.outline, ctx));
        return slm_summary_from_json(sums, &a->summary, ctx);
    }
    SLM_TRY(slm_encoder_from_json(encoder, &a->encoder, ctx));
    SLM_TRY(
        slm_layer_from_json(json_object_get(setup, "nodes"), a->encoder.features, &a->pool, ctx));
    if (json_object_get(setup, "class_weights")) {
        if (a->encoder.task != SLM_TASK_CLASSIFICATION)
            return slm_damaged(ctx, "class_weights");
        SLM_TRY(slm_load_array(setup, "class_weights", a->encoder.class_count, &a->memory,
                               &a->class_weight, ctx));
    }
    if (a->phase == SLM_PHASE_NEWTON) {
        const slm_pass *pass = &a->newton;
        SLM_TRY(slm_pass_from_json(sums, &a->newton, ctx));
        bool fits = pass->pool_nodes == a->pool.nodes && pass->classes == a->encoder.class_count &&
                    (pass->classes || pass->targets == a->encoder.target_count);
        return fits ? SLIMELM_OK : slm_damaged(ctx, "sums");
    }
    if (!a->spec.method->least_squares)
        return slm_damaged(ctx, "pass");
    SLM_TRY(slm_accumulator_start_statistics(a, ctx));
    return slm_statistics_from_json(sums, &a->statistics, ctx);
}

static slimelm_status load_limits(const json_t *setup, slimelm_accumulator *a, slm_ctx *ctx)
{
    size_t columns = slm_accumulator_columns(a);
    double *ends;
    SLM_TRY(slm_load_array(setup, "limits", 2 * columns, &a->memory, &ends, ctx));
    SLM_NEW(ctx, &a->memory, a->limits, columns);
    for (size_t k = 0; k < columns; k++)
        a->limits[k] = (slm_tame_limits){ends[2 * k], ends[2 * k + 1]};
    return SLIMELM_OK;
}

slimelm_status slm_accumulator_load(const json_t *root, slimelm_accumulator **out, slm_ctx *ctx)
{
    SLM_SCOPED(slimelm_accumulator *, a, slm_accumulator_release);
    const json_t *setup = json_object_get(root, "setup"),
                 *options = json_object_get(setup, "options");
    const json_t *weights = json_object_get(setup, "weights");
    size_t phase = slm_word_index(json_object_get(setup, "pass"), phase_names, SAVED_PHASES);
    if (phase == SAVED_PHASES || !json_is_object(options))
        return slm_damaged(ctx, "setup");
    slimelm_status status = slm_accumulator_create(options, (slm_phase)phase, &a, ctx);
    if (status != SLIMELM_OK)
        return status == SLIMELM_EINVAL ? slm_damaged(ctx, "options") : status;
    SLM_TRY(slm_load_count(root, "rows", SIZE_MAX, &a->rows, ctx));
    if (weights) {
        SLM_TRY(slm_load_string(weights, "name", &a->memory, &a->weights, ctx));
        SLM_TRY(slm_load_count(weights, "column", SLM_MAX_COLUMNS, &a->weights_place, ctx));
    }
    a->tied = json_is_true(json_object_get(setup, "tied"));
    if (json_object_get(setup, "weight_factor"))
        SLM_TRY(slm_load_number(setup, "weight_factor", &a->weight_factor, ctx));
    if (!(a->weight_factor >= 1))
        return slm_damaged(ctx, "weight_factor");
    SLM_TRY(load_sums(setup, json_object_get(root, "sums"), a, ctx));
    if (json_object_get(setup, "limits"))
        SLM_TRY(load_limits(setup, a, ctx));
    const json_t *survey = json_object_get(root, "survey");
    a->surveys = survey && phase == SLM_PHASE_SUMMARY;
    if (a->surveys)
        SLM_TRY(slm_survey_from_json(survey, slm_accumulator_columns(a), &a->survey, ctx));
    *out = a;
    a = NULL;
    return SLIMELM_OK;
}

slimelm_status slm_accumulator_from_json(const char *json, size_t length, slimelm_accumulator **out,
                                         slm_ctx *ctx)
{
    json_auto_t *root = NULL;
    SLM_TRY(slm_store_open(json, length, FORMAT, VERSION, &root, ctx));
    return slm_accumulator_load(root, out, ctx);
}
