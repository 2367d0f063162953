#include "train/train.h"

#include <slimelm/train.h>

slimelm_status slimelm_train_file(const char *path, const slimelm_options *options,
                                  slimelm_model **out, slimelm_error *err)
{
    SLM_ENTER(ctx, options, err);
    if (out)
        *out = NULL;
    if (!path || !out)
        return slm_fail(ctx, SLIMELM_EINVAL, "the path and the output must not be NULL");
    const slm_method *method;
    SLM_SCOPED(slimelm_table *, table, slm_table_release);
    SLM_TRY(slm_choose_method(ctx->call->options, &method, ctx));
    SLM_TRY(slm_table_read(path, &table, ctx));
    return slimelm_train(table, options, out, err);
}
