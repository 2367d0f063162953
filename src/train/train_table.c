/* Training on a table in memory, or on plain arrays as a table that borrows them. */
#include "base/linalg/blas.h"
#include "base/text.h"
#include "data/roles/roles.h"
#include "train/scores.h"

#include <slimelm/train.h>
#include <stdio.h>

slimelm_status slimelm_train(const slimelm_table *table, const slimelm_options *options,
                             slimelm_model **out, slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (out)
        *out = NULL;
    if (!table || !out)
        return slm_fail(ctx, SLIMELM_EINVAL, "the table and the output must not be NULL");
    SLM_HOLD_BLAS();
    slm_spec spec;
    SLM_SCOPED(slm_roles, roles, slm_roles_free);
    SLM_TRY(slm_spec_create(ctx->call->options, SLM_TO_TRAIN, &spec, ctx));
    SLM_TRY(slm_prepare_table(&table, spec.given, spec.keeps_sums, &roles, ctx));
    return slm_train_and_score(&(slm_training){table, &roles, .spec = &spec}, out, ctx);
}

slimelm_status slimelm_train_array(const double *x, size_t rows, size_t columns, const double *y,
                                   size_t targets, const slimelm_options *options,
                                   slimelm_model **out, slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (out)
        *out = NULL;
    if (!x || !y || !columns || !targets)
        return slm_fail(ctx, SLIMELM_EINVAL, "x and y must each have at least one column");
    if (ctx->call->options->target)
        return slm_fail(ctx, SLIMELM_EINVAL, "arrays cannot use --target: the targets are y");

    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    SLM_TEXT(names);
    SLM_TRY(slimelm_table_create(rows, &table, err));
    for (size_t k = 0; k < columns; k++)
        SLM_TRY(slimelm_table_add_numbers(table, NULL, x + k, (ptrdiff_t)columns, err));
    for (size_t t = 0; t < targets; t++) {
        char name[32] = "y";
        if (targets > 1)
            snprintf(name, sizeof name, "y%zu", t + 1);
        SLM_TRY(slimelm_table_add_numbers(table, name, y + t, (ptrdiff_t)targets, err));
        slm_text_printf(&names, "%s%s", t ? "," : "", name);
    }
    if (names.failed)
        return slm_no_memory(ctx);
    SLM_SCOPED(slimelm_options *, with_targets, slm_options_release);
    SLM_TRY(slm_options_copy(ctx->call->options, &with_targets, ctx));
    SLM_TRY(slimelm_options_set(with_targets, "target", names.data, err));
    return slimelm_train(table, with_targets, out, err);
}
