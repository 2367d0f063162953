#include "fit/auto/candidate.h"

#include "fit/auto/teacher.h"
#include "fit/budget.h"
#include "fit/solve/network/grow.h"
#include "fit/solve/network/optimiser.h"
#include "stage/nodes/draw.h"

enum { ADAM_BLOCKS = 20 }; /* fewer are left to L-BFGS alone; tuned */

/* One wild cell makes a linear classifier sure of itself, which made-up rows do not show. This is
 * about 1% of a typical log loss. */
#define UNBOUNDED_COST 0.006

/* A rise in cost that the training after a pruning should never leave. */
#define MUCH_HARM 0.05

/* A class with no rows scores this far below the mean of the others. */
#define ABSENT_SCORE (-30.0)

/* A price at which a feature or a rule is sure to be pruned. */
#define FORBIDDEN 1e30
#define RULE_DISCOUNT 0.7 /* on a rule's price; tuned */

/* A student's training at length 1, all tuned. Squared loss repays more of L-BFGS than log loss
 * does. The committee's predictions have no noise, so need little decay, unless a classifier is
 * large enough to learn the transfer set by heart. */
static const struct {
    double work, final_blocks, decay_share;
} REGRESSOR = {1.6, 1000, 0.1}, CLASSIFIER = {1.3, 400, 0.06};
enum { ITERATIONS = 80, LINEAR_BASE = 10, LINEAR_ITERATIONS = 30, LONGEST_LINEAR = 3 };
enum { STEPS = 120, STEPS_NODES = 48, RATE_NODES = 64 };
enum { MOST_DECAY = 20, MEMORISING_NODES = 160, MOST_DECAY_RISE = 5 };
#define RATE 0.02
#define WARM_RATE 0.3 /* its least share after a pruning */
#define TOLERANCE 3e-5

static slimelm_status train(const slm_committee *c, const slm_batch *rows, const int8_t *direction,
                            slm_net *net, double length, size_t rounds, bool keep_zeros,
                            slm_ctx *ctx)
{
    const slm_dataset *dataset = c->dataset;
    bool regresses = slm_dataset_regresses(dataset);
    double blocks = (double)rows->blocks, nodes = (double)net->nodes;
    double work = length * dataset->effort * (regresses ? REGRESSOR : CLASSIFIER).work;
    const slm_member *like = net->nodes && c->network ? c->network : c->linear;
    if (net->rules && c->logic && c->logic->loss < like->loss)
        like = c->logic;
    slm_plan plan = {
        .decay = like->settings.decay,
        .rate = RATE / sqrt(fmax(nodes / RATE_NODES, 1)),
        .iterations =
            (size_t)(net->nodes ? ITERATIONS * work
                                : LINEAR_BASE + LINEAR_ITERATIONS * fmin(length, LONGEST_LINEAR)),
        .tolerance = TOLERANCE / length,
        .lenient = true,
        .fix_nodes = !dataset->options->refine,
        .keep_zeros = keep_zeros,
        .direction = direction,
        .seed = dataset->options->seed + slm_net_length(net)};
    double rise = regresses ? 1 : fmin(fmax(pow(nodes / MEMORISING_NODES, 2), 1), MOST_DECAY_RISE);
    if (dataset->options->distil)
        plan.decay = fmin(plan.decay, MOST_DECAY) *
                     ((regresses ? REGRESSOR : CLASSIFIER).decay_share * rise);
    if (net->nodes && blocks >= ADAM_BLOCKS) {
        plan.steps = (size_t)(STEPS * work * sqrt(blocks * (1 + nodes / STEPS_NODES)));
        plan.iterations =
            (size_t)((regresses ? REGRESSOR : CLASSIFIER).final_blocks * work / blocks);
        if (keep_zeros) /* it starts near the answer */
            plan.rate *= fmin(WARM_RATE + length / 4, 1);
    }
    plan.rounds = rounds;
    if (rounds) /* Adam would undo what convergence there is */
        plan.steps = 0;
    return slm_net_fit(net, rows, &plan, ctx);
}

slimelm_status slm_student_train(const slm_teacher *teacher, slm_net *net, double length,
                                 slm_ctx *ctx)
{
    return train(teacher->committee, &teacher->transfer.train, teacher->direction, net, length, 0,
                 false, ctx);
}

/* The transfer set and the features' sizes and directions, for the features that a network has. */
typedef struct {
    slm_arena memory;
    slm_transfer narrowed;
    const slm_transfer *transfer;
    double *size;
    int8_t *direction;
    size_t *readers;
} view;

static void view_free(view *v)
{
    slm_transfer_free(&v->narrowed);
    slm_arena_free(&v->memory);
}

static slimelm_status narrow_view(const slm_teacher *teacher, const bool *keep, view *v,
                                  slm_ctx *ctx)
{
    size_t d = teacher->transfer.train.features, count = 0;
    view_free(v);
    SLM_NEW(ctx, &v->memory, v->size, d);
    SLM_NEW(ctx, &v->memory, v->readers, d);
    if (teacher->direction)
        SLM_NEW(ctx, &v->memory, v->direction, d);
    for (size_t f = 0; f < d; count += keep[f++]) {
        v->size[count] = teacher->sizes.feature[f];
        if (teacher->direction)
            v->direction[count] = teacher->direction[f];
    }
    v->transfer = count < d ? &v->narrowed : &teacher->transfer;
    return count < d ? slm_transfer_narrow(&teacher->transfer, keep, &v->narrowed, ctx)
                     : SLIMELM_OK;
}

static slimelm_status drop_features(const slm_teacher *teacher, double price, const bool *without,
                                    view *v, slm_candidate *c, slm_ctx *ctx)
{
    size_t d = c->net.features;
    double *prices;
    bool *kept;
    SLM_NEW(ctx, &v->memory, prices, d);
    SLM_NEW(ctx, &v->memory, kept, d);
    /* Of a feature's weights, about half would have been pruned anyway. */
    double weights = (double)slm_net_sums(&c->net) * teacher->sizes.weight / 2;
    for (size_t f = 0; f < d; f++)
        prices[f] = without && without[f] ? FORBIDDEN : price * (v->size[f] + weights);
    SLM_TRY(slm_prune_features(&c->net, &v->transfer->train, prices, kept, ctx));
    for (size_t f = 0, i = 0; f < teacher->transfer.train.features; f++)
        c->keep[f] = c->keep[f] && kept[i++];
    return c->net.features < d ? narrow_view(teacher, c->keep, v, ctx) : SLIMELM_OK;
}

static slimelm_status drop_units(const slm_teacher *teacher, double price, view *v, slm_net *net,
                                 slm_ctx *ctx)
{
    double *prices;
    SLM_NEW(ctx, &v->memory, prices, slm_net_units(net));
    slm_net_count_readers(net, v->readers);
    for (size_t j = 0; j < net->nodes; j++)
        prices[j] = price * slm_node_size(net, j, &teacher->sizes);
    for (size_t j = 0; j < net->rules; j++) {
        size_t f = net->rule[j].feature;
        prices[net->nodes + j] =
            price * RULE_DISCOUNT *
            (teacher->sizes.rule +
             teacher->sizes.byte * v->size[f] / (double)(v->readers[f] * v->readers[f]));
    }
    return slm_prune_units(net, &v->transfer->train, prices, ctx);
}

/* Drops the rules that read a feature in `without`, and the rules that subdivide those. */
static slimelm_status drop_rules(const bool *without, view *v, slm_net *net, slm_ctx *ctx)
{
    double *prices;
    SLM_NEW(ctx, &v->memory, prices, slm_net_units(net));
    for (size_t j = 0; j < net->rules; j++) {
        slm_net_rule rule = net->rule[j];
        if (without[rule.feature] ||
            (rule.parent && prices[net->nodes + (rule.parent - 1) / 2] > 0))
            prices[net->nodes + j] = FORBIDDEN;
    }
    return slm_prune_units(net, &v->transfer->train, prices, ctx);
}

static slimelm_status measure_use(const slm_teacher *teacher, slm_candidate *c, slm_ctx *ctx)
{
    const slm_problem *problem = teacher->committee->dataset->problem;
    if (!slm_has_budget(problem->options) || slm_head_width(&c->net) == 1)
        return SLIMELM_OK;
    SLM_SCOPED(slimelm_model *, model, slm_model_release);
    SLM_TRY(slm_model_create(&model, ctx));
    SLM_TRY(slm_candidate_write(teacher, c, model, ctx));
    SLM_TRY(slm_model_drop_unused_features(model, ctx));
    return slm_candidate_use(problem, model, &c->use, ctx);
}

static slimelm_status appraise(const slm_teacher *teacher, const view *v, slm_candidate *c,
                               slm_ctx *ctx)
{
    const slm_dataset *dataset = teacher->committee->dataset;
    SLM_TRY(slm_estimate_trial(teacher, v->transfer, &c->net, &c->trial, ctx));
    c->size = slm_net_size(&c->net, &teacher->sizes, v->size, v->readers);
    size_t flexible = c->net.direct ? c->net.rules * (c->net.scores + 1) : c->trial.numbers;
    c->cost =
        slm_model_cost(dataset, c->trial.loss, c->size, slm_net_units(&c->net) ? flexible : 0);
    if (c->net.direct && !slm_dataset_regresses(dataset))
        c->cost += UNBOUNDED_COST;
    return SLIMELM_OK;
}

slimelm_status slm_candidate_create(const slm_teacher *teacher, const slm_net *net,
                                    const bool *keep, slm_pruning pruning, slm_candidate *c,
                                    slm_ctx *ctx)
{
    const slm_dataset *dataset = teacher->committee->dataset;
    SLM_SCOPED(view, v, view_free);
    SLM_TRY(slm_net_copy(net, 0, 0, &c->net, ctx));
    SLM_NEW(ctx, &c->memory, c->keep, teacher->transfer.train.features);
    for (size_t f = 0; f < teacher->transfer.train.features; f++)
        c->keep[f] = !keep || keep[f];
    SLM_TRY(narrow_view(teacher, c->keep, &v, ctx));
    SLM_TRY(appraise(teacher, &v, c, ctx));
    double unpruned = c->cost;
    double price = slm_size_price(dataset, c->trial.loss, pruning.size, slm_net_units(net) > 0);
    /* Even a useless number fits some of what the network misses: one row's share (Akaike 1974). */
    double missed = slm_row_loss(dataset, c->trial.loss) - v.transfer->loss;
    price = pruning.strength *
            (price + 0.5 * fmax(missed, 0) / (double)v.transfer->train.rows / (double)net->scores);
    if (pruning.without)
        SLM_TRY(drop_rules(pruning.without, &v, &c->net, ctx));
    if ((price > 0 || pruning.without) && dataset->options->select_inputs) {
        SLM_TRY(drop_features(teacher, price, pruning.without, &v, c, ctx));
        if (dataset->options->refine)
            SLM_TRY(
                slm_prune_weights(&c->net, &v.transfer->train, price * teacher->sizes.weight, ctx));
    }
    if (price > 0)
        SLM_TRY(drop_units(teacher, price, &v, &c->net, ctx));
    SLM_TRY(train(teacher->committee, &v.transfer->train, v.direction, &c->net, pruning.length,
                  pruning.rounds, true, ctx));
    SLM_TRY(appraise(teacher, &v, c, ctx));
    c->harm = c->cost - unpruned;
    return measure_use(teacher, c, ctx);
}

/* Pruning estimates its harm from the loss's slopes and curvatures. A very confident network has
 * almost none, so the estimate can be far too low. */
slimelm_status slm_candidate_create_safely(const slm_teacher *teacher, const slm_net *net,
                                           const bool *keep, slm_pruning pruning, slm_candidate *c,
                                           slm_ctx *ctx)
{
    static const double shares[] = {1, 0.125, 0.015, 0};
    double strength = pruning.strength;
    for (size_t k = 0; k < SLM_LENGTH(shares) && (!k || c->harm > MUCH_HARM); k++) {
        slm_candidate_free(c);
        pruning.strength = shares[k] * strength;
        SLM_TRY(slm_candidate_create(teacher, net, keep, pruning, c, ctx));
    }
    return SLIMELM_OK;
}

slimelm_status slm_candidate_copy(const slm_teacher *teacher, const slm_candidate *from,
                                  slm_candidate *out, slm_ctx *ctx)
{
    slm_candidate_free(out);
    *out = (slm_candidate){
        .trial = from->trial, .size = from->size, .cost = from->cost, .use = from->use};
    SLM_COPY(ctx, &out->memory, out->keep, from->keep, teacher->transfer.train.features);
    return slm_net_copy(&from->net, 0, 0, &out->net, ctx);
}

void slm_candidate_free(slm_candidate *candidate)
{
    slm_net_free(&candidate->net);
    slm_arena_free(&candidate->memory);
    *candidate = (slm_candidate){0};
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
        out[c] = mean + (j == slm_net_units(net) ? ABSENT_SCORE : 0);
    for (size_t k = 0; k < dataset->data.outputs; k++)
        out[present ? dataset->class_of[k] : k] =
            k < skipped ? 0 : net->p[slm_head_at(net, k - skipped) + j];
}

void slm_candidate_features(const slm_teacher *teacher, const slm_candidate *candidate, bool *keep)
{
    for (size_t f = 0, i = 0; f < teacher->committee->dataset->data.features; f++)
        keep[f] = teacher->relevant[f] && candidate->keep[i++];
}

slimelm_status slm_candidate_write(const slm_teacher *teacher, const slm_candidate *candidate,
                                   slimelm_model *model, slm_ctx *ctx)
{
    const slm_dataset *dataset = teacher->committee->dataset;
    const slm_net *net = &candidate->net;
    size_t nodes = slm_head_width(net) - 1, units = slm_net_units(net);
    bool classes = dataset->data.classes > 0;
    SLM_SCOPED(slm_layer, layer, slm_layer_free);
    SLM_TRY(slm_require_memory(ctx, 16.0 * (double)nodes * (double)net->features, "the model",
                               "give a smaller --keep"));
    SLM_TRY(slm_layer_create(nodes, net->features, &layer, ctx));
    for (size_t j = 0; j < net->nodes; j++)
        slm_net_write_node(net, j, &layer, j);
    SLM_TRY(slm_net_write_rules(net, &layer, net->nodes, ctx));
    slm_layer links = slm_layer_view(&layer, units, nodes - units);
    slm_draw_inputs(&links);
    slm_encoder_free(&model->encoder);
    SLM_TRY(slm_encoder_copy(&dataset->encoder, &model->encoder, ctx));
    bool *keep;
    SLM_NEW(ctx, &layer.memory, keep, dataset->data.features);
    slm_candidate_features(teacher, candidate, keep);
    slm_encoder_keep(&model->encoder, keep);
    slm_head_kind head = classes                          ? SLM_HEAD_SOFTMAX
                         : slm_dataset_regresses(dataset) ? SLM_HEAD_LINEAR
                                                          : SLM_HEAD_SIGMOIDS;
    SLM_TRY(slm_model_set_nodes(model, &layer, NULL, nodes, head, ctx));
    double *column;
    SLM_NEW(ctx, &layer.memory, column, slm_encoder_outputs(&model->encoder));
    for (size_t j = 0; j <= nodes; j++) {
        head_column(dataset, net, j, column);
        for (size_t k = 0; k < model->head.scores; k++) {
            double value = classes ? column[k + 1] - column[0] : column[k];
            if (j == units)
                model->head.bias[k] = value;
            else
                model->head.weights[k * nodes + j - (j > units)] = value;
        }
    }
    return SLIMELM_OK;
}
