/* Least squares on many classes masks some of them (Hastie, Tibshirani and Friedman 2009, 4.2), and
 * a class may lie on both sides of another. So more heads are tried on each fold's own features.
 * Each is a softmax that is fitted by its likelihood:
 *
 *   TAUGHT learns the teacher's probabilities;
 *   LABELLED learns true labels, from real windows and from those made up from one alone;
 *   BENT does too, and has a bend, which is a few ReLU nodes beside the features. */
#include "fit/window/refit.h"

#include "base/parallel.h"
#include "fit/budget.h"
#include "fit/recipe/recipe.h"
#include "fit/solve/calibration.h"
#include "fit/solve/network/optimiser.h"
#include "stage/nodes/draw.h"

/* Only TAUGHT is tried on fewer held-out rows, and no head on a lower loss. */
enum { FEWEST_HELD = 100 };
#define LEAST_LOSS 0.05

/* LABELLED must lower the loss by this share, plus CHANCE over the root of the held-out rows. BENT
 * also costs bytes, and must gain twice that. TAUGHT is usually better, so any gain will do. */
#define LEAST_GAIN 0.015
#define CHANCE 0.5

enum { BEND_NODES = 12, PLAIN_ITERATIONS = 50, BEND_ITERATIONS = 120 };

/* The prior precision of a weight on a standardised feature, where a recorded window counts 1. */
#define DECAY 0.8

/* The same for a head that learns from the teacher, where all the windows together count 1. */
#define TAUGHT_DECAY 1e-3

/* This times the teacher's scores are the logits that it teaches. */
#define SHARPNESS 9.0

typedef enum { TAUGHT, LABELLED, BENT } head_kind;

typedef struct {
    const slm_window_search *search;
    head_kind kind;
    size_t count, nodes; /* of features, and of the bend */
    size_t first_fold;   /* of the tasks */
    /* Its held-out scores (held.rows x classes): as recorded, and then as teachers are tested. */
    double *scores[2];
    slm_net net; /* of all the rows */
} head;

static void head_free(head *h)
{
    slm_net_free(&h->net);
}

static void read_row(const slm_responses *r, const slm_ranking *ranking, size_t count, size_t row,
                     double *x)
{
    double unit = 1 / sqrt(r->variance);
    for (size_t j = 0; j < count; j++)
        x[j] = j < ranking->count ? unit * slm_vector(r->by_example, row)[ranking->kept[j]] : 0;
}

static void write_target(const head *h, size_t f, size_t row, double *p)
{
    const slm_window_search *s = h->search;
    size_t classes = s->data.classes;
    for (size_t c = 0; c < classes; c++)
        p[c] = h->kind == TAUGHT ? s->choices[f].scores[row * classes + c]
                                 : slm_target_value(&s->data, s->parents[row][0], c);
    if (h->kind == TAUGHT)
        slm_scores_to_probabilities(p, 1, classes, SHARPNESS);
}

static slimelm_status make_batch(const head *h, size_t f, slm_batch *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_window_search *s = h->search;
    slm_rows train = s->folds.fold[f].train;
    size_t scores = slm_scores_for(&s->data), count = 0, *rows;
    double *x, *p;
    bool *trains;
    SLM_NEW(ctx, &scratch, trains, s->data.rows);
    SLM_NEW(ctx, &scratch, rows, s->responses.rows);
    SLM_NEW(ctx, &scratch, x, h->count);
    SLM_NEW(ctx, &scratch, p, s->data.classes);
    for (size_t i = 0; i < train.count; i++)
        trains[slm_row(train, i)] = true;
    for (size_t i = slm_first_taught(s); i < s->responses.rows; i++) {
        const size_t *parents = s->parents[i];
        if (trains[parents[0]] &&
            (h->kind == TAUGHT ? trains[parents[1]] : parents[1] == parents[0]))
            rows[count++] = i;
    }
    SLM_TRY(slm_batch_create(count, h->count, scores, slm_loss_for(&s->data), out, ctx));
    for (size_t i = 0; i < count; i++) {
        read_row(&s->responses, &s->choices[f].ranking, h->count, rows[i], x);
        slm_batch_set_row(out, i, x, s->data.weight[s->parents[rows[i]][0]]);
        write_target(h, f, rows[i], p);
        for (size_t k = 0; k < scores; k++)
            out->t[slm_place(i, scores) + k * SLM_BLOCK] = (float)p[s->data.classes - scores + k];
    }
    return SLIMELM_OK;
}

static slimelm_status train(const head *h, size_t f, slm_net *net, slm_ctx *ctx)
{
    SLM_SCOPED(slm_batch, batch, slm_batch_free);
    const slm_window_search *s = h->search;
    SLM_TRY(make_batch(h, f, &batch, ctx));
    SLM_TRY(slm_net_create(h->nodes, h->count, batch.scores, true, net, ctx));
    slm_random random = slm_random_start(s->options->seed, "bend", f);
    double reach = sqrt(3 / (double)h->count); /* which gives a sum the spread of one feature */
    for (size_t j = 0; j < h->nodes; j++) {
        net->kind[j] = SLM_NODE_RELU;
        for (size_t k = 1; k <= h->count; k++)
            net->p[slm_node_at(net, j) + k] = (float)slm_random_uniform(&random, -reach, reach);
    }
    double decay = h->kind == TAUGHT ? TAUGHT_DECAY : DECAY / (double)s->folds.fold[f].train.count;
    slm_plan plan = {.decay = decay * batch.total,
                     .iterations = h->nodes ? BEND_ITERATIONS : PLAIN_ITERATIONS,
                     .tolerance = 1e-4};
    return slm_net_fit(net, &batch, &plan, ctx);
}

/* `line` is a bias, and then a weight for each of `count` values. */
static double weigh(const float *line, const double *x, size_t count)
{
    double sum = line[0];
    for (size_t j = 0; j < count; j++)
        sum += line[1 + j] * x[j];
    return sum;
}

/* Of two classes, the first has no score of its own, and stays at 0. */
static void score_row(const slm_net *net, const double *x, size_t classes, double *scores)
{
    double outputs[BEND_NODES];
    for (size_t j = 0; j < net->nodes; j++)
        outputs[j] = fmax(weigh(slm_net_sum(net, j), x, net->features), 0);
    scores += classes - net->scores;
    for (size_t k = 0; k < net->scores; k++) {
        scores[k] = weigh(slm_net_sum(net, net->nodes + k), x, net->features);
        for (size_t j = 0; j < net->nodes; j++)
            scores[k] += net->p[slm_head_at(net, k) + j] * outputs[j];
    }
}

static slimelm_status test_fold(void *argument, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    const head *h = argument;
    const slm_window_search *s = h->search;
    size_t f = h->first_fold + task, classes = s->data.classes;
    const slm_fold *fold = &s->folds.fold[f];
    SLM_SCOPED(slm_net, net, slm_net_free);
    double *x;
    SLM_TRY(train(h, f, &net, ctx));
    SLM_NEW(ctx, &net.memory, x, h->count);
    for (size_t way = 0; way < 2; way++)
        for (size_t i = 0; i < fold->test.count; i++) {
            read_row(&s->responses, &s->choices[f].ranking, h->count,
                     way * slm_first_taught(s) + slm_row(fold->test, i), x);
            score_row(&net, x, classes, h->scores[way] + (fold->first + i) * classes);
        }
    return SLIMELM_OK;
}

static double loss_of(const slm_window_search *s, const double *scores, size_t rows)
{
    slm_data held = s->held;
    slm_trial trial;
    held.rows = rows;
    slm_score_linear_fit(&held, scores, &trial);
    return trial.loss;
}

/* Whether it beats the scores `rival`. One that must gain much is given up if it is behind after
 * half the folds. */
static slimelm_status try_head(head *h, const double *rival, slm_arena *arena, bool *wins,
                               slm_ctx *ctx)
{
    const slm_window_search *s = h->search;
    size_t rows = s->held.rows, half = s->folds.count / 2;
    for (size_t way = 0; way < 2; way++)
        SLM_NEW(ctx, arena, h->scores[way], rows * s->data.classes);
    *wins = false;
    SLM_TRY(slm_parallel(ctx, NULL, half, test_fold, h));
    size_t seen = s->folds.fold[half].first;
    if (h->kind != TAUGHT && seen && loss_of(s, h->scores[1], seen) > loss_of(s, rival, seen))
        return SLIMELM_OK;
    h->first_fold = half;
    SLM_TRY(slm_parallel(ctx, NULL, s->folds.count - half, test_fold, h));
    double gain = (h->kind == TAUGHT ? 0
                   : h->kind == BENT ? 2
                                     : 1) *
                  (LEAST_GAIN + CHANCE / sqrt((double)rows));
    *wins = loss_of(s, h->scores[1], rows) < (1 - gain) * loss_of(s, rival, rows);
    return SLIMELM_OK;
}

/* Gives the weights on the encoder's features of one of the network's sums, and returns its bias.
 */
static double write_sum(const head *h, size_t sum, const slm_encoder *encoder, double *weights)
{
    const slm_responses *r = &h->search->responses;
    const float *line = slm_net_sum(&h->net, sum);
    double bias = line[0];
    for (size_t j = 0; j < h->count; j++) {
        const slm_input *in = &encoder->inputs[j];
        size_t f = slm_final_ranking(h->search)->kept[j];
        double slope = line[1 + j] * r->gain[f] / sqrt(r->variance);
        weights[j] = in->scale == 0 ? 0 : slope / in->scale;
        bias += slope * ((in->scale == 0 ? in->mean : in->offset) - r->centre[f]);
    }
    return bias;
}

static slimelm_status keep_head(head *h, const slm_problem *problem, slimelm_model *model,
                                slm_ctx *ctx)
{
    SLM_SCOPED(slm_layer, layer, slm_layer_free);
    slm_data held = h->search->held;
    size_t count = model->encoder.features, units = count + h->nodes;
    double *weights, *bias;
    SLM_TRY(train(h, h->search->folds.count, &h->net, ctx));
    SLM_TRY(slm_layer_create(units, count, &layer, ctx));
    SLM_NEW(ctx, &layer.memory, weights, held.classes * units);
    SLM_NEW(ctx, &layer.memory, bias, held.classes);
    slm_draw_inputs(&layer);
    for (size_t j = count; j < units; j++) {
        layer.kind[j] = SLM_NODE_RELU;
        layer.bias[j] = write_sum(h, j - count, &model->encoder, layer.weights + j * count);
    }
    for (size_t k = 0; k < h->net.scores; k++) {
        size_t c = held.classes - h->net.scores + k;
        bias[c] = write_sum(h, h->nodes + k, &model->encoder, weights + c * units);
        for (size_t j = 0; j < h->nodes; j++)
            weights[c * units + count + j] = h->net.p[slm_head_at(&h->net, k) + j];
    }
    held.x = NULL;
    SLM_TRY(
        slm_finish_linear_fit(model, &layer, NULL, units, weights, bias, &held, h->scores[0], ctx));
    return slm_rank_inputs(model, problem->data, ctx);
}

/* A bend is not tried where the size is limited: the budget loop needs a cost that rises with the
 * features, and --keep counts nodes. */
slimelm_status slm_refit_classes(const slm_window_search *s, const slm_problem *problem,
                                 slimelm_model *model, slm_ctx *ctx)
{
    const slimelm_options *o = problem->options;
    if (s->task != SLM_TASK_CLASSIFICATION || !s->held.rows ||
        o->effort < slm_default_options.effort || model->validation.loss < LEAST_LOSS)
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    SLM_SCOPED(head, best, head_free);
    size_t count = problem->examples->front_size; /* any further features are for a guard */
    double *rival;
    SLM_NEW(ctx, &scratch, rival, s->held.rows * s->data.classes);
    SLM_TRY(slm_held_scores(s, count, slm_first_taught(s), rival, ctx));
    head_kind last = s->held.rows < FEWEST_HELD                ? TAUGHT
                     : slm_has_budget(o) || SLM_GIVEN(o, keep) ? LABELLED
                                                               : BENT;
    for (head_kind kind = TAUGHT; kind <= last; kind++) {
        head tried = {
            .search = s, .kind = kind, .count = count, .nodes = kind == BENT ? BEND_NODES : 0};
        bool wins;
        SLM_TRY(try_head(&tried, rival, &scratch, &wins, ctx));
        if (wins) {
            best = tried;
            rival = best.scores[1];
        }
    }
    return best.search ? keep_head(&best, problem, model, ctx) : SLIMELM_OK;
}
