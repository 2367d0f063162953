#include "train/train_data.h"

#include "model/ranges.h"
#include "stage/interval/doubt.h"
#include "train/budget/budget.h"

slimelm_status slm_train_data(const slm_method *method, const slm_data *data,
                              const slimelm_options *options, slimelm_model *model, slm_ctx *ctx)
{
    bool budgeted =
        slm_has_budget(options) || SLM_GIVEN(options, precision) || SLM_GIVEN(options, board);
    SLM_SCOPED(slm_encoder, made_by, slm_encoder_free);
    SLM_TRY(slm_encoder_copy(&model->encoder, &made_by, ctx));
    if (budgeted) {
        SLM_TRY(slm_train_within_budget(method, data, options, model, ctx));
    } else {
        SLM_TRY(slm_train_encoded(slm_problem_of(method, options, data), model, ctx));
        SLM_TRY(slm_model_set_ranges(model, &made_by, data, ctx));
    }
    slm_note_if_constant(model, ctx);
    return slm_measure_missing_errors(model, &made_by, data, ctx);
}
