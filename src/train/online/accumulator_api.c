/* The public face of accumulators. */
#include "base/linalg/blas.h"
#include "base/store.h"
#include "data/roles/roles.h"
#include "data/split/ties.h"
#include "train/online/feed.h"

static slimelm_status null_argument(slm_ctx *ctx)
{
    return slm_fail(ctx, SLIMELM_EINVAL, "only the options and the error may be NULL");
}

slimelm_status slimelm_accumulator_create(const slimelm_table *sample,
                                          const slimelm_options *options, slimelm_accumulator **out,
                                          slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (out)
        *out = NULL;
    if (!sample || !out)
        return null_argument(ctx);
    options = ctx->call->options;
    slm_spec spec;
    SLM_TRY(slm_spec_create(options, SLM_TO_ACCUMULATE, &spec, ctx));
    SLM_SCOPED(slm_roles, roles, slm_roles_free);
    SLM_SCOPED(slimelm_accumulator *, a, slm_accumulator_release);
    SLM_TRY(slm_assign_surveyed_roles(sample, options, &roles, ctx));
    SLM_TRY(slm_obey_ties_in_batch(sample, options, &roles, ctx));
    SLM_TRY(slm_feed_start(sample, &roles, options, true, &a, ctx));
    *out = a;
    a = NULL;
    return SLIMELM_OK;
}

slimelm_status slimelm_accumulator_add(slimelm_accumulator *a, const slimelm_table *table,
                                       const slimelm_options *options, slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (!a || !table)
        return null_argument(ctx);
    if (slimelm_table_rows(table) == 0)
        return SLIMELM_OK;
    SLM_HOLD_BLAS();
    SLM_ARENA(scratch);
    slm_batch_rows batch;
    SLM_TRY(slm_feed_select(a, table, &scratch, &batch, ctx));
    SLM_TRY(slm_feed_limit(a, &scratch, &batch, ctx));
    return slm_feed(a, batch, false, ctx);
}

static slimelm_status check_alike(const slimelm_accumulator *a, const slimelm_accumulator *b,
                                  slm_ctx *ctx)
{
    static const char *const parts[] = {"pass",    "encoder",       "nodes",         "options",
                                        "weights", "class_weights", "weight_factor", "limits"};
    json_auto_t *own = slm_accumulator_setup(a);
    json_auto_t *other = slm_accumulator_setup(b);
    if (!own || !other)
        return slm_no_memory(ctx);
    for (size_t i = 0; i < SLM_LENGTH(parts); i++) {
        const json_t *x = json_object_get(own, parts[i]), *y = json_object_get(other, parts[i]);
        if ((x || y) && !json_equal(x, y))
            return slm_fail(ctx, SLIMELM_EINVAL,
                            "cannot merge accumulators that differ in their %s", parts[i]);
    }
    return SLIMELM_OK;
}

slimelm_status slimelm_accumulator_merge(slimelm_accumulator *a, const slimelm_accumulator *other,
                                         slimelm_error *err)
{
    SLM_ENTER(ctx, NULL, err);
    if (!a || !other)
        return null_argument(ctx);
    if (a == other)
        return slm_fail(ctx, SLIMELM_EINVAL, "cannot merge an accumulator with itself");
    SLM_HOLD_BLAS();
    ctx->threads = 1; /* merging is little work, and the caller has no way to limit it */
    SLM_TRY(check_alike(a, other, ctx));
    if (a->phase == SLM_PHASE_NEWTON)
        SLM_TRY(slm_pass_merge(&a->newton, &other->newton, ctx));
    a->rows += other->rows;
    if (a->phase == SLM_PHASE_NEWTON)
        return SLIMELM_OK;
    SLM_TRY(slm_survey_merge(&a->survey, &other->survey, ctx));
    if (a->phase == SLM_PHASE_SUMMARY)
        return slm_summary_merge(&a->summary, &other->summary, ctx);
    return slm_statistics_merge(&a->statistics, &a->pool, &other->statistics, ctx);
}

slimelm_status slimelm_accumulator_finish(const slimelm_accumulator *a, const slimelm_table *sample,
                                          const slimelm_options *options,
                                          slimelm_accumulator **next, slimelm_model **model,
                                          slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (next)
        *next = NULL;
    if (model)
        *model = NULL;
    if (!a || !sample || !next || !model)
        return null_argument(ctx);
    if (a->rows == 0)
        return slm_fail(ctx, SLIMELM_EDATA, "no rows with a target were added");
    SLM_HOLD_BLAS();
    if (a->phase == SLM_PHASE_SQUARES)
        return slm_accumulator_model(a, model, ctx);
    SLM_SCOPED(slimelm_accumulator *, following, slm_accumulator_release);
    SLM_TRY(slm_accumulator_judge(a, &following, ctx));
    SLM_ARENA(scratch);
    slm_batch_rows batch;
    SLM_TRY(slm_feed_select(a, sample, &scratch, &batch, ctx));
    SLM_TRY(slm_feed_limit(a, &scratch, &batch, ctx));
    if (a->phase == SLM_PHASE_NEWTON) {
        SLM_SCOPED(slm_data, data, slm_data_free);
        SLM_TRY(slm_feed_encode(a, batch, &data, ctx));
        return slm_accumulator_step(a, &data, next, model, ctx);
    }
    if (!following)
        SLM_TRY(slm_feed_second(a, batch, 0, &following, ctx));
    *next = following;
    following = NULL;
    return SLIMELM_OK;
}

slimelm_status slimelm_accumulator_to_json(const slimelm_accumulator *a, char **json,
                                           slimelm_error *err)
{
    SLM_ENTER(ctx, NULL, err);
    if (json)
        *json = NULL;
    return a && json ? slm_json_finish(slm_accumulator_to_json(a), json, ctx) : null_argument(ctx);
}

slimelm_status slimelm_accumulator_from_json(const char *json, size_t length,
                                             slimelm_accumulator **out, slimelm_error *err)
{
    SLM_ENTER(ctx, NULL, err);
    if (out)
        *out = NULL;
    return json && out ? slm_accumulator_from_json(json, length, out, ctx) : null_argument(ctx);
}
