#include "train/recipe/folds.h"

#include "core/random.h"
#include "model/predict.h"

#include <string.h>

static size_t part_start(const slm_recipe_folds *folds, size_t part)
{
    return part * folds->rows / SLM_RECIPE_PARTS;
}

slimelm_status slm_recipe_folds_create(const slm_data *data, uint64_t seed, slm_recipe_folds *out,
                                       slm_ctx *ctx)
{
    size_t rows = data->rows;
    *out = (slm_recipe_folds){.rows = rows, .count = rows < 2000 ? SLM_RECIPE_PARTS : 1};
    out->held_rows = part_start(out, out->count);
    SLM_NEW(ctx, &out->memory, out->order, 2 * rows);
    SLM_NEW(ctx, &out->memory, out->predictions, slm_times(out->held_rows, data->outputs));
    slm_random random = slm_random_start(seed, "recipe folds", 0);
    slm_random_order(&random, out->order, rows);
    memcpy(out->order + rows, out->order, rows * sizeof *out->order);
    return SLIMELM_OK;
}

void slm_recipe_folds_free(slm_recipe_folds *folds)
{
    slm_arena_free(&folds->memory);
}

slm_rows slm_recipe_train_rows(const slm_recipe_folds *folds, size_t fold)
{
    size_t end = part_start(folds, fold + 1);
    return (slm_rows){folds->order + end, 0, folds->rows - (end - part_start(folds, fold))};
}

slimelm_status slm_recipe_predict(slm_recipe_folds *folds, size_t fold, const slimelm_model *model,
                                  const slm_data *data, slm_ctx *ctx)
{
    size_t first = part_start(folds, fold);
    slm_rows rows = {folds->order + first, 0, part_start(folds, fold + 1) - first};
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
            loss -= weight * log(fmax(p[data->label[row]], 1e-6));
            right += weight * (slm_best_class(p, data->classes) == (size_t)data->label[row]);
        }
        for (size_t k = 0; !data->classes && k < data->outputs; k++)
            loss += weight * pow(p[k] - slm_target_value(data, row, k), 2) / (double)data->outputs;
    }
    return data->classes ? (slm_trial){.loss = loss / total, .accuracy = right / total}
                         : (slm_trial){.loss = sqrt(loss / total), .accuracy = NAN};
}
