#include "fit/recipe/folds.h"

#include "data/split/split.h"
#include "model/metrics/outcomes.h"
#include "model/predict.h"

/* From this many rows, one part is enough to choose by. */
enum { MANY_ROWS = 2000 };

slimelm_status slm_recipe_folds_create(const slm_data *data, uint64_t seed, slm_recipe_folds *out,
                                       slm_ctx *ctx)
{
    SLM_SCOPED(slm_split, split, slm_split_free);
    size_t rows = data->rows;
    bool plain = !data->origin || data->layout.kind == SLM_SPLIT_ROWS;
    slm_split_plan plan = {.parts = SLM_RECIPE_PARTS,
                           .folds = rows >= MANY_ROWS && plain,
                           .seed = seed,
                           .shuffle = true};
    SLM_TRY(slm_split_create(data, plan, &split, ctx));
    if (!split.count) {
        slm_split_free(&split);
        plan.exact = true;
        SLM_TRY(slm_split_create(data, plan, &split, ctx));
    }
    *out = (slm_recipe_folds){.count = split.count};
    bool *held;
    SLM_NEW(ctx, &split.memory, held, rows);
    SLM_NEW(ctx, &out->memory, out->order, rows);
    for (size_t f = 0; f < split.count; f++) {
        slm_rows test;
        SLM_TRY(slm_split_fold(&split, f, &out->memory, &out->train[f], &test, ctx));
        for (size_t i = 0; i < test.count; i++) {
            out->order[out->held_rows++] = test.index[i];
            held[test.index[i]] = true;
        }
        out->end[f] = out->held_rows;
    }
    for (size_t i = 0, count = out->held_rows; i < rows && split.order; i++)
        if (!held[split.order[i]])
            out->order[count++] = split.order[i];
    SLM_NEW(ctx, &out->memory, out->predictions, slm_times(out->held_rows, data->outputs));
    return SLIMELM_OK;
}

void slm_recipe_folds_free(slm_recipe_folds *folds)
{
    slm_arena_free(&folds->memory);
}

slm_rows slm_recipe_train_rows(const slm_recipe_folds *folds, size_t fold)
{
    return folds->train[fold];
}

slimelm_status slm_recipe_predict(slm_recipe_folds *folds, size_t fold, const slimelm_model *model,
                                  const slm_data *data, slm_ctx *ctx)
{
    size_t first = fold ? folds->end[fold - 1] : 0;
    slm_rows rows = {folds->order + first, 0, folds->end[fold] - first};
    SLM_SCOPED(slm_data, held, slm_data_free);
    SLM_TRY(slm_data_subset(data, rows, &held, ctx));
    return slm_predict_encoded(model, held.x, held.rows, folds->predictions + first * data->outputs,
                               ctx);
}

slm_trial slm_recipe_score(const slm_recipe_folds *folds, const slm_data *data)
{
    double total = 0, loss = 0, right = 0;
    for (size_t i = 0; i < folds->held_rows; i++) {
        size_t row = folds->order[i];
        const double *p = folds->predictions + i * data->outputs;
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
