/* The validation that refinement and input selection share. */
#include "fit/recipe/recipe.h"

#include "model/metrics/outcomes.h"
#include "model/predict.h"

/* From this many rows, one part is enough to choose by. */
enum { MANY_ROWS = 2000 };

slimelm_status slm_recipe_folds(const slm_data *data, uint64_t seed, slm_folds *out,
                                double **predictions, slm_ctx *ctx)
{
    bool plain = !data->origin || data->layout.kind == SLM_SPLIT_ROWS;
    slm_split_plan plan = {.parts = SLM_RECIPE_PARTS,
                           .folds = data->rows >= MANY_ROWS && plain,
                           .seed = seed,
                           .shuffle = true};
    SLM_TRY(slm_folds_create(data, plan, out, ctx));
    if (!out->count) {
        slm_folds_free(out);
        plan.exact = true;
        SLM_TRY(slm_folds_create(data, plan, out, ctx));
    }
    SLM_NEW(ctx, &out->split.memory, *predictions, slm_times(out->held.count, data->outputs));
    return SLIMELM_OK;
}

slimelm_status slm_predict_fold(const slm_fold *fold, const slimelm_model *model,
                                const slm_data *data, double *predictions, slm_ctx *ctx)
{
    SLM_SCOPED(slm_data, held, slm_data_free);
    SLM_TRY(slm_data_subset(data, fold->test, &held, ctx));
    return slm_predict_encoded(model, held.x, held.rows, predictions + fold->first * data->outputs,
                               ctx);
}

slm_trial slm_score_folds(const slm_folds *folds, const slm_data *data, const double *predictions)
{
    double total = 0, loss = 0, right = 0;
    for (size_t i = 0; i < folds->held.count; i++) {
        size_t row = slm_row(folds->held, i);
        const double *p = predictions + i * data->outputs;
        double weight = slm_weight(data, row);
        total += weight;
        if (data->classes) {
            loss -= weight * log(fmax(p[data->label[row]], SLM_PROBABILITY_FLOOR));
            right += weight * (slm_best_class(p, data->classes) == (size_t)data->label[row]);
        }
        for (size_t k = 0; !data->classes && k < data->outputs; k++)
            loss += weight * pow(p[k] - slm_target_value(data, row, k), 2) / (double)data->outputs;
    }
    return data->classes ? (slm_trial){.loss = loss / total, .accuracy = right / total}
                         : (slm_trial){.loss = sqrt(loss / total), .accuracy = NAN};
}
