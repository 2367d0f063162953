#include "train/cv/folds.h"

#include "validate/origins.h"

static slimelm_status check_count(const slimelm_table *table, const slimelm_options *options,
                                  const slm_split *split, slm_ctx *ctx)
{
    const char *name = slm_table_name(table);
    const char *unit = options->group                                   ? "group"
                       : split->kind == SLM_SPLIT_GROUPS                ? "recording"
                       : split->kind == SLM_SPLIT_ROWS && split->origin ? "distinct row"
                                                                        : "row";
    size_t most = split->count, units = slm_max(most + (split->kind == SLM_SPLIT_TIME), 1);
    if (most < 2)
        return slm_fail(ctx, SLIMELM_EDATA, "%s has %zu %s%s, too few to cross-validate", name,
                        units, unit, units == 1 ? "" : "s");
    if (most < options->folds && SLM_GIVEN(options, folds))
        return slm_fail(ctx, SLIMELM_EINVAL, "%s has %zu %ss, so --folds can be at most %zu", name,
                        units, unit, most);
    if (most < options->folds)
        slm_note(ctx, "using %zu folds, since there are only %zu %ss", most, units, unit);
    return SLIMELM_OK;
}

slimelm_status slm_split_table(const slimelm_table *table, const slm_roles *roles,
                               const slimelm_options *options, slm_split *out, slm_ctx *ctx)
{
    /* The encoding only serves to find classes and copies: each fold fits its own. */
    SLM_SCOPED(slm_encoder, encoder, slm_encoder_free);
    SLM_SCOPED(slm_data, data, slm_data_free);
    slm_ctx quiet = *ctx;
    quiet.quiet = true;
    SLM_TRY(slm_encoder_fit(table, roles, roles->rows, SLM_SCALE_STANDARD, true, &encoder, &quiet));
    SLM_TRY(slm_encode(&encoder, table, roles->rows, SLM_NO_COLUMN, &data, &quiet));
    SLM_TRY(slm_mark_origins(table, roles, roles->rows, &encoder, &data, ctx));
    slm_split_plan plan = {.parts = options->folds, .seed = options->seed, .exact = true};
    SLM_TRY(slm_split_create(&data, plan, out, ctx));
    return check_count(table, options, out, ctx);
}

static slimelm_status to_table_rows(slm_rows all, slm_rows some, slm_arena *arena, slm_rows *out,
                                    slm_ctx *ctx)
{
    size_t *index;
    SLM_NEW(ctx, arena, index, some.count);
    for (size_t i = 0; i < some.count; i++)
        index[i] = slm_row(all, some.index[i]);
    *out = (slm_rows){.index = index, .count = some.count};
    return SLIMELM_OK;
}

slimelm_status slm_table_fold(const slm_split *split, slm_rows rows, size_t fold, slm_arena *arena,
                              slm_rows *train, slm_rows *test, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_rows trained, tested;
    SLM_TRY(slm_split_fold(split, fold, &scratch, &trained, &tested, ctx));
    SLM_TRY(to_table_rows(rows, trained, arena, train, ctx));
    return to_table_rows(rows, tested, arena, test, ctx);
}
