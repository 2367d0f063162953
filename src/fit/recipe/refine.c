/* Refinement of any method's model: all its weights are trained together, at the weight decay that
 * validates best. Each fold refines nodes that the method chose without its held-out rows. */
#include "fit/recipe/recipe.h"

#include "fit/scores/held_out.h"
#include "fit/solve/network/optimiser.h"
#include "model/predict.h"

#include <string.h>

/* The decays run from 4 to 0.0003. As in `auto`, from which the optimiser's counts and rate are
 * taken too, L-BFGS alone is quicker on a few blocks. */
enum { DECAYS = 7, SMALL_BLOCKS = 12 };

typedef struct {
    const slm_data *data;
    uint64_t seed;
    slimelm_model *models[SLM_RECIPE_PARTS]; /* each takes its fold's refined networks */
    slm_net start, starts[SLM_RECIPE_PARTS];
    slm_folds folds;
    double *predictions; /* of the held rows, at the decay being tried */
    double own_error;    /* of the folds at the best decay, on the rows that they trained on */
} refinement;

static void refinement_free(refinement *job)
{
    for (size_t k = 0; k < SLM_RECIPE_PARTS; k++) {
        slimelm_model_free(job->models[k]);
        slm_net_free(&job->starts[k]);
    }
    slm_net_free(&job->start);
    slm_folds_free(&job->folds);
}

/* A least-squares head may hold huge weights that cancel, which single precision cannot. So the
 * head starts again from nearly 0, with exactly 0 where it is pruned. */
static slimelm_status make_start(const slimelm_model *model, slm_net *net, slm_ctx *ctx)
{
    SLM_TRY(slm_net_from_model(model, net, ctx));
    for (size_t i = slm_head_at(net, 0); i < slm_net_length(net); i++)
        net->p[i] = net->p[i] == 0 ? 0 : 1e-6F;
    return SLIMELM_OK;
}

static void write_back(const slm_net *net, slimelm_model *model)
{
    slm_head *head = &model->head;
    for (size_t j = 0; j < net->nodes; j++)
        slm_net_write_node(net, j, &model->layer, j);
    for (size_t k = 0; k < head->scores; k++) {
        const float *row = net->p + slm_head_at(net, net->scores - head->scores + k);
        for (size_t j = 0; j < net->nodes; j++)
            head->weights[k * net->nodes + j] = row[j];
        head->bias[k] = row[net->nodes];
    }
}

static slimelm_status train(const refinement *job, const slm_net *start, slm_rows rows,
                            double decay, slimelm_model *model, slm_ctx *ctx)
{
    SLM_SCOPED(slm_batch, batch, slm_batch_free);
    SLM_SCOPED(slm_net, net, slm_net_free);
    SLM_TRY(slm_batch_for_model(model, job->data, rows.index, rows.count, &batch, ctx));
    SLM_TRY(slm_net_copy(start, 0, 0, &net, ctx));
    slm_plan plan = {.decay = decay * batch.total / (double)batch.rows,
                     .iterations = 200,
                     .tolerance = 3e-5,
                     .keep_zeros = true,
                     .seed = job->seed};
    if (batch.blocks > SMALL_BLOCKS) {
        plan.steps = (size_t)(500 * sqrt((double)batch.blocks));
        plan.rate = 0.03;
        plan.iterations = 1000 / batch.blocks;
    }
    SLM_TRY(slm_net_fit(&net, &batch, &plan, ctx));
    write_back(&net, model);
    return SLIMELM_OK;
}

/* Adds a regression's mean squared error on some rows to `sum`. */
static slimelm_status add_error(const slm_data *data, slm_rows rows, const slimelm_model *model,
                                double *sum, slm_ctx *ctx)
{
    if (data->classes)
        return SLIMELM_OK;
    SLM_SCOPED(slm_data, part, slm_data_free);
    double *predicted;
    SLM_TRY(slm_data_subset(data, rows, &part, ctx));
    SLM_NEW(ctx, &part.memory, predicted, part.rows * part.outputs);
    SLM_TRY(slm_predict_encoded(model, part.x, part.rows, predicted, ctx));
    double total = slm_total_weight(&part) * (double)part.outputs;
    for (size_t i = 0; i < part.rows * part.outputs; i++)
        *sum += slm_weight(&part, i / part.outputs) * pow(predicted[i] - part.t[i], 2) / total;
    return SLIMELM_OK;
}

/* Refining ends in a better or a worse minimum each time, so the folds' errors are not the final
 * model's. What carries over is how far held-out error exceeds training error (the optimism of
 * Efron 1986). Scales the held-out errors to the final model's training error plus that. */
static slimelm_status restate_errors(const refinement *job, const slimelm_model *model,
                                     slm_trial *trial, double *predictions, slm_ctx *ctx)
{
    const slm_data *data = job->data;
    double held = trial->loss * trial->loss, own = 0;
    if (model->encoder.task != SLM_TASK_REGRESSION || !(held > 0))
        return SLIMELM_OK;
    SLM_TRY(add_error(data, (slm_rows){.count = data->rows}, model, &own, ctx));
    double factor = sqrt((own + fmax(held - job->own_error, 0)) / held);
    trial->loss *= factor;
    for (size_t i = 0; i < job->folds.held.count * data->outputs; i++) {
        double t =
            slm_target_value(data, slm_row(job->folds.held, i / data->outputs), i % data->outputs);
        predictions[i] = t + factor * (predictions[i] - t);
    }
    return SLIMELM_OK;
}

static slimelm_status set_held_out(const refinement *job, const double *predictions,
                                   slimelm_model *model, slm_ctx *ctx)
{
    SLM_SCOPED(slm_data, held, slm_data_free);
    SLM_TRY(slm_data_subset(job->data, job->folds.held, &held, ctx));
    return slm_model_set_held_out(model, &held, predictions, ctx);
}

/* Lowers the decay until the loss has twice failed to fall. Keeps the best's `predictions`. */
static slimelm_status choose_decay(refinement *job, double *decay, slm_trial *best,
                                   double *predictions, slm_ctx *ctx)
{
    const slm_folds *folds = &job->folds;
    for (int i = 0, rises = 0; i < DECAYS && rises < 2; i++) {
        double tried = 4 * pow(5, -i), own = 0;
        SLM_TRY(slm_progress(ctx, "refining", (double)i / DECAYS));
        for (size_t k = 0; k < folds->count; k++) {
            if (job->models[k]->layer.nodes)
                SLM_TRY(
                    train(job, &job->starts[k], folds->fold[k].train, tried, job->models[k], ctx));
            SLM_TRY(slm_predict_fold(&folds->fold[k], job->models[k], job->data, job->predictions,
                                     ctx));
            SLM_TRY(add_error(job->data, folds->fold[k].train, job->models[k], &own, ctx));
        }
        slm_trial trial = slm_score_folds(folds, job->data, job->predictions);
        rises += !(trial.loss < best->loss);
        if (trial.loss < best->loss) {
            *best = trial;
            *decay = tried;
            job->own_error = own / (double)folds->count;
            memcpy(predictions, job->predictions,
                   folds->held.count * job->data->outputs * sizeof *predictions);
        }
    }
    return SLIMELM_OK;
}

static slimelm_status start_fold(refinement *job, size_t fold, slm_problem part,
                                 const slm_encoder *encoder, slm_ctx *ctx)
{
    SLM_SCOPED(slm_data, rows, slm_data_free);
    slm_ctx quiet = *ctx;
    quiet.quiet = true;
    SLM_TRY(slm_data_subset(job->data, job->folds.fold[fold].train, &rows, ctx));
    SLM_TRY(slm_model_create(&job->models[fold], ctx));
    slimelm_model *model = job->models[fold];
    SLM_TRY(slm_encoder_copy(encoder, &model->encoder, ctx));
    part.data = &rows;
    SLM_TRY(slm_fit(&part, model, &quiet));
    SLM_TRY(slm_model_drop_unused_nodes(model, ctx));
    return model->layer.nodes ? make_start(model, &job->starts[fold], ctx) : SLIMELM_OK;
}

slimelm_status slm_refine_model(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    const slm_data *data = problem->data;
    if (!model->layer.nodes)
        return SLIMELM_OK;
    if (data->rows < SLM_RECIPE_LEAST_ROWS) {
        slm_note(ctx, "the nodes were not refined, as that needs %d rows", SLM_RECIPE_LEAST_ROWS);
        return SLIMELM_OK;
    }
    SLM_SCOPED(refinement, job, refinement_free);
    job.data = data;
    job.seed = problem->options->seed;
    SLM_TRY(make_start(model, &job.start, ctx));
    SLM_TRY(slm_recipe_folds(data, job.seed, &job.folds, &job.predictions, ctx));
    for (size_t k = 0; k < job.folds.count; k++)
        SLM_TRY(start_fold(&job, k, *problem, &model->encoder, ctx));
    double *predictions, decay = 0;
    SLM_NEW(ctx, &job.folds.split.memory, predictions, job.folds.held.count * data->outputs);
    slm_trial best = {.loss = INFINITY};
    SLM_TRY(choose_decay(&job, &decay, &best, predictions, ctx));
    if (!(best.loss < (model->validated ? model->validation.loss : INFINITY))) {
        slm_note(ctx, "refining the nodes did not help, so they stay as they were drawn");
        return SLIMELM_OK;
    }
    SLM_TRY(train(&job, &job.start, (slm_rows){job.folds.split.order, 0, data->rows}, decay, model,
                  ctx));
    SLM_TRY(restate_errors(&job, model, &best, predictions, ctx));
    best.nodes = model->layer.nodes;
    best.numbers = slm_model_numbers(model);
    model->validation = best;
    model->validated = true;
    model->trial_count = 0; /* they describe models that were not refined */
    slm_model_set_detail(model, "weight_decay", decay);
    return set_held_out(&job, predictions, model, ctx);
}
