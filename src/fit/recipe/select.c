/* Input selection for any method, by backward elimination: validate the method, drop the least
 * important quarter of the inputs, and repeat until the cost has twice failed to fall. The cost is
 * ln(loss) + PRICE x ln(inputs). */
#include "fit/examples.h"
#include "fit/recipe/recipe.h"

#include <string.h>

#define PRICE 0.03

typedef struct {
    const slm_problem *problem;
    const slm_encoder *encoder;
    const slm_folds *folds;
    double *predictions;
    bool *keep;         /* for each feature */
    double *importance; /* for each input, summed over the folds */
} selection;

static slimelm_status run_fold(selection *job, const slm_data *data, const slm_fold *fold,
                               slm_ctx *ctx)
{
    SLM_SCOPED(slm_data, train, slm_data_free);
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    SLM_TRY(slm_data_subset(data, fold->train, &train, ctx));
    SLM_TRY(slm_model_create(&model, ctx));
    SLM_TRY(slm_encoder_copy(job->encoder, &model->encoder, ctx));
    slm_encoder_keep(&model->encoder, job->keep);
    slm_problem part = *job->problem;
    part.data = &train;
    SLM_TRY(slm_fit(&part, model, ctx));
    SLM_TRY(slm_predict_fold(fold, model, data, job->predictions, ctx));
    SLM_TRY(slm_rank_inputs(model, &train, ctx));
    for (size_t j = 0, i = 0; j < job->encoder->input_count; j++)
        if (job->keep[job->encoder->inputs[j].feature])
            job->importance[j] += fmax(model->encoder.inputs[i++].importance, 0);
    return SLIMELM_OK;
}

static slimelm_status validate(selection *job, double *loss, slm_ctx *ctx)
{
    SLM_SCOPED(slm_data, data, slm_data_free);
    SLM_TRY(slm_narrow_data(job->problem->data, job->keep, &data, ctx));
    memset(job->importance, 0, job->encoder->input_count * sizeof *job->importance);
    slm_ctx quiet = *ctx;
    quiet.quiet = true;
    for (size_t k = 0; k < job->folds->count; k++)
        SLM_TRY(run_fold(job, &data, &job->folds->fold[k], &quiet));
    *loss = slm_score_folds(job->folds, &data, job->predictions).loss;
    return SLIMELM_OK;
}

static void drop_least(selection *job)
{
    const slm_input *inputs = job->encoder->inputs;
    size_t least = SIZE_MAX;
    for (size_t j = 0; j < job->encoder->input_count; j++)
        if (job->keep[inputs[j].feature] &&
            (least == SIZE_MAX || job->importance[j] < job->importance[least]))
            least = j;
    if (least != SIZE_MAX)
        memset(job->keep + inputs[least].feature, false, inputs[least].width * sizeof *job->keep);
}

static slimelm_status eliminate(selection *job, bool *best, slm_ctx *ctx)
{
    size_t all = job->encoder->input_count;
    double least = INFINITY, loss;
    for (size_t left = all, rises = 0; left && rises < 2;) {
        SLM_TRY(slm_progress(ctx, "selecting inputs", 1 - (double)left / (double)all));
        SLM_TRY(validate(job, &loss, ctx));
        double cost = log(loss + 1e-3) + PRICE * log((double)left);
        rises = cost < least ? 0 : rises + 1;
        if (cost < least) {
            least = cost;
            memcpy(best, job->keep, job->problem->data->features * sizeof *best);
        }
        for (size_t count = slm_max(left / 4, 1); count; count--, left--)
            drop_least(job);
    }
    return SLIMELM_OK;
}

slimelm_status slm_select_inputs(const slm_problem *problem, slimelm_model *model, slm_data *out,
                                 slm_ctx *ctx)
{
    const slm_data *data = problem->data;
    SLM_SCOPED(slm_folds, folds, slm_folds_free);
    selection job = {.folds = &folds, .problem = problem, .encoder = &model->encoder};
    bool *best;
    SLM_TRY(slm_recipe_folds(data, problem->options->seed, &folds, &job.predictions, ctx));
    SLM_NEW(ctx, &folds.split.memory, job.importance, model->encoder.input_count);
    SLM_NEW(ctx, &folds.split.memory, job.keep, data->features);
    memset(job.keep, true, data->features * sizeof *job.keep);
    SLM_COPY(ctx, &folds.split.memory, best, job.keep, data->features);
    if (data->rows < SLM_RECIPE_LEAST_ROWS)
        slm_note(ctx, "inputs were not selected, as that needs %d rows", SLM_RECIPE_LEAST_ROWS);
    else if (model->encoder.input_count > 1)
        SLM_TRY(eliminate(&job, best, ctx));
    slm_encoder_keep(&model->encoder, best);
    return slm_narrow_data(data, best, out, ctx);
}
