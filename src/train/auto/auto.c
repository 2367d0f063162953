/* `auto`: cross-validate a committee of networks, then find a small model that predicts as it does.
 */
#include "nodes/draw.h"
#include "train/auto/committee.h"
#include "train/auto/cost.h"
#include "train/auto/estimate.h"
#include "train/auto/student.h"
#include "train/recipe/recipe.h"

#include <stdlib.h>

enum { FEW_ROWS = 30 };

/* A class with no rows scores this far below the mean of the others. */
#define ABSENT_SCORE (-30.0)

/* A dataset, with the committee that borrows it. */
typedef struct {
    slm_dataset dataset;
    slm_committee committee;
    double loss;
} attempt;

static void attempt_free(attempt *a)
{
    slm_committee_free(&a->committee);
    slm_dataset_free(&a->dataset);
}

static slimelm_status begin(const slm_problem *problem, const slm_encoder *encoder,
                            const slm_committee *like, attempt *a, slm_ctx *ctx)
{
    a->loss = INFINITY;
    SLM_TRY(slm_dataset_create(problem, encoder, like != NULL, &a->dataset, ctx));
    return a->dataset.folds ? slm_committee_start(&a->dataset, like, &a->committee, &a->loss, ctx)
                            : SLIMELM_OK;
}

/* Entry j of the head's row for each of the encoder's classes, or for each target. */
static void head_column(const slm_dataset *dataset, const slm_net *net, size_t j, double *out)
{
    size_t classes = dataset->encoder.class_count, present = dataset->data.classes;
    size_t skipped = dataset->data.outputs - net->scores;
    double mean = 0;
    for (size_t k = 0; k < net->scores; k++)
        mean += net->p[slm_head_at(net, k) + j] / (double)dataset->data.outputs;
    for (size_t c = 0; c < classes; c++)
        out[c] = mean + (j == net->nodes ? ABSENT_SCORE : 0);
    for (size_t k = 0; k < dataset->data.outputs; k++)
        out[present ? dataset->class_of[k] : k] =
            k < skipped ? 0 : net->p[slm_head_at(net, k - skipped) + j];
}

static slimelm_status write_model(const slm_dataset *dataset, const slm_student *student,
                                  slimelm_model *model, slm_ctx *ctx)
{
    const slm_net *net = &student->best;
    size_t nodes = slm_head_width(net) - 1;
    bool classes = dataset->data.classes > 0;
    SLM_SCOPED(slm_layer, layer, slm_layer_free);
    SLM_TRY(slm_require_memory(ctx, 16.0 * (double)nodes * (double)net->features, "the model",
                               "give a smaller --keep"));
    SLM_TRY(slm_layer_create(nodes, net->features, &layer, ctx));
    for (size_t j = 0; j < net->nodes; j++)
        slm_net_write_node(net, j, &layer, j);
    slm_layer links = slm_layer_view(&layer, net->nodes, nodes - net->nodes);
    slm_draw_inputs(&links);
    slm_encoder_free(&model->encoder);
    SLM_TRY(slm_encoder_copy(&dataset->encoder, &model->encoder, ctx));
    slm_encoder_keep(&model->encoder, student->keep);
    SLM_TRY(slm_model_set_nodes(model, &layer, NULL, nodes,
                                classes ? SLM_HEAD_SOFTMAX : SLM_HEAD_LINEAR, ctx));
    double *column;
    SLM_NEW(ctx, &layer.memory, column, slm_encoder_outputs(&model->encoder));
    for (size_t j = 0; j <= nodes; j++) {
        head_column(dataset, net, j, column);
        for (size_t k = 0; k < model->head.scores; k++) {
            double value = classes ? column[k + 1] - column[0] : column[k];
            if (j == net->nodes)
                model->head.bias[k] = value;
            else
                model->head.weights[k * nodes + j - (j > net->nodes)] = value;
        }
    }
    return SLIMELM_OK;
}

static int by_size(const void *left, const void *right)
{
    const slm_trial *a = left, *b = right;
    if (a->numbers != b->numbers)
        return a->numbers < b->numbers ? -1 : 1;
    return (a->loss > b->loss) - (a->loss < b->loss);
}

/* Lists the chosen model, and each other one that beat all smaller ones. */
static slimelm_status write_trials(slm_student *student, slimelm_model *model, slm_ctx *ctx)
{
    slm_trial *trials = student->trials, chosen = student->chosen;
    qsort(trials, student->trial_count, sizeof *trials, by_size);
    size_t count = 0;
    for (size_t i = 0; i < student->trial_count; i++)
        if (!count || trials[i].loss < trials[count - 1].loss)
            trials[count++] = trials[i];
    SLM_COPY(ctx, &model->memory, model->trials, trials, count);
    model->trial_count = count;
    model->validation = chosen;
    model->validated = true;
    return SLIMELM_OK;
}

static void note_scarcity(const slm_dataset *dataset, slm_ctx *ctx)
{
    const slm_data *data = &dataset->data;
    if (data->rows < FEW_ROWS)
        slm_note(ctx, "with only %zu %s, the model and its validation score are rough", data->rows,
                 data->rows == 1 ? "row" : "rows");
    size_t lone = 0, first = 0;
    for (size_t c = 0; c < data->classes; c++) {
        size_t count = 0;
        for (size_t i = 0; i < data->rows && count < 2; i++)
            count += (size_t)data->label[i] == c;
        if (count == 1 && !lone++)
            first = dataset->class_of[c];
    }
    if (lone == 1)
        slm_note(ctx, "class '%s' has one row, so the validation score leaves it out",
                 dataset->encoder.classes[first]);
    else if (lone)
        slm_note(ctx,
                 "%zu classes, such as '%s', have one row, so the validation score leaves them out",
                 lone, dataset->encoder.classes[first]);
}

static size_t logged_inputs(const slm_encoder *encoder)
{
    size_t count = 0;
    for (size_t j = 0; j < encoder->input_count; j++)
        count += encoder->inputs[j].log;
    return count;
}

/* Most of it is copies of the rows, the members' scores, and on few rows the kernels' centres. */
static slimelm_status require_memory(const slm_data *data, slm_ctx *ctx)
{
    double rows = (double)data->rows, features = (double)data->features;
    double bytes = 40 * rows * (features + (double)data->outputs);
    bytes += 250 * fmin(rows, 1500) * features + 150 * fmin(rows, 4000) * (double)data->outputs;
    return slm_require_memory(ctx, bytes, "auto", "use fewer rows or columns, or --method relm");
}

static slimelm_status fit(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    SLM_SCOPED(attempt, plain, attempt_free);
    SLM_SCOPED(attempt, logged, attempt_free);
    SLM_SCOPED(slm_student, student, slm_student_free);
    SLM_TRY(require_memory(problem->data, ctx));
    SLM_TRY(begin(problem, &model->encoder, NULL, &plain, ctx));
    logged.loss = INFINITY;
    if (problem->options->log_inputs)
        SLM_TRY(begin(problem, &model->encoder, &plain.committee, &logged, ctx));
    attempt *chosen = logged.loss < plain.loss ? &logged : &plain;
    attempt_free(chosen == &plain ? &logged : &plain);
    const slm_dataset *dataset = &chosen->dataset;
    note_scarcity(dataset, ctx);
    SLM_TRY(slm_committee_finish(&chosen->committee, ctx));
    SLM_TRY(slm_student_search(&chosen->committee, &student, ctx));
    SLM_TRY(write_model(dataset, &student, model, ctx));
    if (dataset->held_weight > 0) {
        SLM_TRY(write_trials(&student, model, ctx));
        slm_model_set_detail(model, "committee_loss",
                             slm_reported_loss(dataset, student.transfer.loss));
        slm_model_set_detail(model, "folds", (double)dataset->folds);
    }
    slm_model_set_detail(model, "logged_inputs", (double)logged_inputs(&model->encoder));
    if (!dataset->data.classes)
        SLM_TRY(slm_estimate_intervals(&chosen->committee, &student.transfer, &student.best, model,
                                       ctx));
    return slm_rank_on_batch(model, &student.best, &student.transfer.check, ctx);
}

static slimelm_status check(const slimelm_options *options, size_t rows, slm_ctx *ctx)
{
    (void)rows;
    if (options->scale == SLM_SCALE_NONE)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "auto needs scaled inputs, so cannot use --scale none");
    return SLIMELM_OK;
}

static void set_defaults(slimelm_options *options, size_t rows)
{
    (void)rows;
    if (!SLM_GIVEN(options, scale))
        options->scale = SLM_SCALE_STANDARD;
    if (!SLM_GIVEN(options, draw))
        options->draw = SLM_DRAW_PAIRS;
    if (!SLM_GIVEN(options, refine))
        options->refine = true;
    if (!SLM_GIVEN(options, select_inputs))
        options->select_inputs = true;
}

const slm_method slm_method_auto = {
    .name = "auto",
    .family = "automatic",
    .summary = "The best small model that we can find, with no tuning",
    .tasks = SLM_CLASSIFIES | SLM_REGRESSES,
    .options = {SLM_WEIGHT_OPTIONS, SLM_OPT(keep), SLM_OPT(effort), SLM_OPT(draw), SLM_OPT(refine),
                SLM_OPT(select_inputs), SLM_OPT(distil), SLM_OPT(log_inputs), SLM_OPT(updatable),
                SLM_OPT(forget), SLM_OPT(factory_rows)},
    .own_pool = true,
    .own_recipe = true,
    .set_defaults = set_defaults,
    .check = check,
    .fit = fit,
};
