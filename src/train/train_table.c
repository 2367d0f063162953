/* Training on a table in memory. */
#include "base/linalg/blas.h"
#include "data/roles/roles.h"
#include "train/scores.h"

#include <slimelm/train.h>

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
    return slm_train_and_score(&(slm_training){table, &roles, &spec}, out, ctx);
}
