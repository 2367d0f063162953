/* For `auto`, the search's own linear fit comes first: it has learnt from the made-up windows,
 * which a method never sees. The rest of `auto` is tried beside it where a bend is likely to pay.
 */
#include "fit/window/window.h"

#include "fit/interface.h"
#include "fit/scores/held_out.h"
#include "fit/solve/calibration.h"
#include "fit/window/budget.h"
#include "fit/window/linear.h"
#include "train/budget/use.h"

#include <string.h>

/* Each feature takes eight bytes of an int8 export's stack, so the usual limit keeps it within 600.
 * A detector's size grows as its features times its centres. */
enum { MOST_FEATURES = 48, MOST_WITH_EFFORT = 96, FOR_ANOMALIES = 24 };

static const size_t sizes[] = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 40, 48, 64, 80, MOST_WITH_EFFORT};

/* A size costs log(loss + LOSS_FLOOR) + FEATURE_PRICE x size + DOUBT / (rows x size). So ten more
 * features must lower the loss by 2%. The last term keeps a model large while its held-out rows are
 * too few to show that a small one is as good; it shrinks if the largest leaves less than
 * CLEAR_CUT of the targets' variance unexplained. */
#define LOSS_FLOOR 0.05
#define CLEAR_CUT 0.1
#define FEATURE_PRICE 0.002
#define DOUBT 1000.0

/* A network needs this many rows, is tested on this many, and must lower the loss by this share. */
enum { ROWS_FOR_NETWORK = 100, ROWS_TO_COMPARE = 300 };
#define NETWORK_GAIN 0.05

typedef struct {
    size_t count;
    slm_trial all[SLM_LENGTH(sizes)];
} trials;

static slimelm_status choose_size(const slm_window_search *s, size_t *count, trials *tried,
                                  slm_ctx *ctx)
{
    size_t most = *count;
    double least = INFINITY, unexplained = 1;
    for (size_t k = 0; s->held.rows && k < SLM_LENGTH(sizes) && (!k || sizes[k - 1] < most); k++)
        SLM_TRY(slm_linear_trial(s, slm_min(sizes[k], most), &tried->all[tried->count++],
                                 &unexplained, ctx));
    double doubt =
        DOUBT * pow(fmin(unexplained / CLEAR_CUT, 1), 3) / (double)slm_max(s->held.rows, 1);
    for (const slm_trial *trial = tried->all; trial < tried->all + tried->count; trial++) {
        double size = (double)trial->nodes;
        double cost = log(trial->loss + LOSS_FLOOR) + FEATURE_PRICE * size + doubt / size;
        if (cost < least) {
            least = cost;
            *count = trial->nodes;
        }
    }
    return SLIMELM_OK;
}

static bool is_effort_high(const slimelm_options *options)
{
    return options->effort > slm_default_options.effort;
}

/* Options that only shape a network ask for one. */
static bool starts_linear(const slm_method *method, slm_task task, const slimelm_options *o)
{
    return strcmp(method->name, "auto") == 0 && task != SLM_TASK_ANOMALY && !SLM_GIVEN(o, refine) &&
           !SLM_GIVEN(o, draw) && !SLM_GIVEN(o, distil) && !SLM_GIVEN(o, log_inputs) &&
           !SLM_GIVEN(o, select_inputs);
}

static bool may_bend(const slm_window_fit *fit)
{
    const slimelm_options *o = fit->options;
    slm_task task = fit->roles->task;
    return fit->linear && fit->search->held.rows >= ROWS_FOR_NETWORK && !slm_has_budget(o) &&
           (task == SLM_TASK_REGRESSION ? o->effort >= slm_default_options.effort
                                        : task == SLM_TASK_CLASSIFICATION && is_effort_high(o));
}

/* Gives a network the score, sharpness and intervals that the search's folds found for its like. */
static slimelm_status restate(slimelm_model *model, const slm_data *held, double *scores,
                              slm_ctx *ctx)
{
    double factor = slm_score_linear_fit(held, scores, &model->validation);
    model->trial_count = 0;
    model->validated = true;
    if (held->classes) {
        for (size_t k = 0; k < model->head.scores * model->layer.nodes; k++)
            model->head.weights[k] *= factor;
        for (size_t k = 0; k < model->head.scores; k++)
            model->head.bias[k] *= factor;
        slm_scores_to_probabilities(scores, held->rows, held->classes, factor);
    }
    double *floors = model->intervals.floor;
    SLM_TRY(slm_model_set_held_out(model, held, scores, ctx));
    model->intervals.floor = floors;
    return SLIMELM_OK;
}

/* Sets *out to a network if that beats the linear fit on the same held-out rows. */
static slimelm_status try_network(slm_window_fit fit, size_t count, slimelm_model **out,
                                  slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_data *all = &fit.search->held;
    slm_data held;
    slm_trial network, linear;
    double *scores, *straight;
    SLM_NEW(ctx, &scratch, scores, all->rows * all->outputs);
    SLM_NEW(ctx, &scratch, straight, all->rows * all->outputs);
    fit.linear = false;
    SLM_TRY(slm_fit_on_folds(&fit, count, ROWS_TO_COMPARE, &held, scores, ctx));
    SLM_TRY(slm_held_scores(fit.search, count, straight, ctx));
    if (!held.rows)
        return SLIMELM_OK;
    slm_score_linear_fit(&held, scores, &network);
    slm_score_linear_fit(&held, straight, &linear);
    if (!(network.loss < (1 - NETWORK_GAIN) * linear.loss))
        return SLIMELM_OK;
    SLM_TRY(slm_fit_on_features(&fit, count, out, ctx));
    return restate(*out, &held, scores, ctx);
}

static slimelm_status fit_model(const slm_window_fit *fit, slimelm_model **out, slm_ctx *ctx)
{
    size_t count = slm_final_ranking(fit->search)->count;
    trials tried = {0};
    if (fit->linear && slm_has_budget(fit->options))
        SLM_TRY(slm_affordable_features(fit, &count, ctx));
    SLM_TRY(choose_size(fit->search, &count, &tried, ctx));
    if (may_bend(fit))
        SLM_TRY(try_network(*fit, count, out, ctx));
    if (*out)
        return SLIMELM_OK;
    SLM_TRY(slm_fit_within_budget(fit, count, out, ctx));
    slimelm_model *model = *out;
    if (fit->roles->task == SLM_TASK_ANOMALY)
        return SLIMELM_OK;
    model->validated &= fit->linear;
    model->trial_count = fit->linear ? tried.count : 0;
    for (size_t k = 0; k < model->trial_count; k++) /* a guard's numbers count in every size */
        tried.all[k].numbers = slm_model_numbers(model) + model->head.scores * tried.all[k].nodes -
                               model->head.scores * model->layer.nodes;
    SLM_COPY(ctx, &model->memory, model->trials, tried.all, model->trial_count);
    return SLIMELM_OK;
}

slimelm_status slm_train_windows(slm_table_trainer *train, const slm_method *method,
                                 const slimelm_table *table, const slm_roles *roles, slm_rows rows,
                                 const slimelm_options *given, slimelm_model **out, slm_ctx *ctx)
{
    SLM_SCOPED(slm_window_search, search, slm_window_search_free);
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    SLM_SCOPED(slm_interface, earlier, slm_interface_free);
    slimelm_options own = *given, *options = &own;
    if (given->like) {
        slm_roles same = *roles;
        SLM_TRY(slm_interface_load(given->like, &earlier, ctx));
        SLM_TRY(slm_interface_narrow(&earlier, table, NULL, &same, ctx));
    }
    own.like = NULL; /* the channels keep the interface, and the features are free */
    SLM_GIVEN(&own, like) = false;
    slm_window_fit fit = {train,   method, starts_linear(method, roles->task, options),
                          table,   roles,  rows,
                          options, &search};
    if (fit.linear && options->scale == SLM_SCALE_NONE)
        return slm_fail(ctx, SLIMELM_EINVAL,
                        "auto needs scaled inputs, so cannot use --scale none");
    size_t most = roles->task == SLM_TASK_ANOMALY ? FOR_ANOMALIES
                  : is_effort_high(options)       ? MOST_WITH_EFFORT
                                                  : MOST_FEATURES;
    if (fit.linear && SLM_GIVEN(options, keep))
        most = slm_min(slm_max(options->keep, 1), MOST_WITH_EFFORT);
    SLM_TRY(slm_search_windows(table, roles, rows, options, earlier.model ? &earlier : NULL, most,
                               &search, ctx));
    if (!slm_final_ranking(&search)->count)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s: the windows are too few, or too alike, to learn from",
                        slm_table_name(table));
    SLM_TRY(fit_model(&fit, &model, ctx));
    if (earlier.model)
        SLM_TRY(slm_model_keep_interface(model, &earlier, ctx));
    if (earlier.model && !SLM_GIVEN(options, precision) && !model->budget)
        model->precision = earlier.precision;
    if (!search.held.rows && roles->task != SLM_TASK_ANOMALY)
        slm_note(ctx, "there are too few windows to hold any out, so the model has no score");
    *out = model;
    model = NULL;
    return SLIMELM_OK;
}
