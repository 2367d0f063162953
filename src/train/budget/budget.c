/* The most accurate model that fits its budgets, in few fits.
 *
 * The first fit has no limit on its nodes, and is the answer if it fits. Otherwise its export tells
 * what share of the budget the inputs and each node take, and so how many nodes to ask for. Where
 * inputs may be dropped, the less important ones are then traded for nodes for as long as
 * validation improves. */
#include "train/budget/budget.h"

#include "compile/estimate.h"
#include "compile/lower.h"
#include "train/budget/precision.h"
#include "train/train.h"

#include <stdlib.h>

enum { MOST_FITTING_TRIES = 3, LEAST_INPUT_BYTES = 5 };

/* A trained model, and what its export costs. */
typedef struct {
    slimelm_model *model;
    slm_use use;
    double base, per_node; /* its ratio = base + nodes x per_node, for nodes that have weights */
    bool refitted;
} attempt;

typedef struct {
    const slm_method *method;
    const slimelm_options *options;
    const slm_encoder *encoder;
    const slm_data *data;
    attempt *best;     /* of those that fit */
    slm_use *smallest; /* of those that did not */
} search;

static void free_attempt(attempt *a)
{
    slimelm_model_free(a->model);
    *a = (attempt){0};
}

/* The share of the tightest budget that does not grow with the nodes, roughly. */
static slimelm_status fixed_share(const attempt *a, const slimelm_options *options, double *share,
                                  slm_ctx *ctx)
{
    SLM_SCOPED(slm_program, p, slm_program_free);
    slimelm_options shape = slm_default_options;
    shape.board = options->board;
    shape.optimise = a->use.taken.speed;
    SLM_TRY(slm_lower(a->model, options->precision, &shape, &p, ctx));
    slm_cost all = slm_estimate(&p), least = slm_estimate_without_nodes(&p);
    const struct slm_budget *taken = &a->use.taken;
    *share =
        (double)taken->instructions >= 0.999 * a->use.ratio * (double)options->max_instructions &&
                options->max_instructions
            ? least.instructions / all.instructions
        : (double)taken->flash >= 0.999 * a->use.ratio * (double)options->max_flash &&
                options->max_flash
            ? 1 - (all.flash - least.flash) / (double)taken->flash
            : 1 - (double)slm_node_bytes(&p) / (double)slm_program_bytes(&p);
    return SLIMELM_OK;
}

static slimelm_status measure(attempt *a, const slimelm_options *options, slm_ctx *ctx)
{
    if (!slm_has_budget(options))
        return SLIMELM_OK;
    const slm_layer *layer = &a->model->layer;
    double share, weighted = 0;
    SLM_TRY(slm_measure_use(a->model, options, &a->use, ctx));
    SLM_TRY(fixed_share(a, options, &share, ctx));
    /* A node that passes a feature on has only its weights in the head. */
    double scores = (double)a->model->head.scores;
    for (size_t j = 0; j < layer->nodes; j++)
        weighted +=
            layer->kind[j] == SLM_NODE_INPUT ? scores / (scores + (double)layer->features) : 1;
    a->base = a->use.ratio * share;
    a->per_node = fmax(a->use.ratio - a->base, 1e-9) / (weighted > 0 ? weighted : 1);
    return SLIMELM_OK;
}

static bool has_keep(const slm_method *method)
{
    return method->options[SLM_OPTION_keep];
}

/* `nodes` is a limit, or SIZE_MAX for the user's own options. Only that fit makes notes. */
static slimelm_status fit(const search *s, size_t nodes, attempt *a, slm_ctx *ctx)
{
    slm_problem problem = slm_problem_of(s->method, s->options, s->data);
    slm_ctx part = *ctx;
    if (nodes != SIZE_MAX) {
        *(has_keep(s->method) ? &problem.keep : &problem.plan.nodes) = nodes;
        part.quiet = true;
        SLM_TRY(slm_progress(ctx, "fitting the budget", s->best->model ? 0.7 : 0.4));
    }
    SLM_TRY(slm_model_create(&a->model, ctx));
    SLM_TRY(slm_encoder_copy(s->encoder, &a->model->encoder, ctx));
    SLM_TRY(slm_train_encoded(problem, a->model, &part));
    SLM_TRY(slm_model_set_ranges(a->model, s->encoder, s->data, ctx));
    SLM_TRY(slm_suit_precision(a->model, s->encoder, s->data, s->options, &a->refitted, ctx));
    return measure(a, s->options, ctx);
}

/* Takes over the attempt if it is the best so far. */
static void consider(const search *s, attempt *a)
{
    const slimelm_model *model = a->model, *best = s->best->model;
    if (best &&
        (model->validated && best->validated ? !(model->validation.loss < best->validation.loss)
                                             : model->layer.nodes <= best->layer.nodes))
        return;
    free_attempt(s->best);
    *s->best = *a;
    a->model = NULL;
}

static size_t nodes_that_fit(const attempt *a)
{
    return (size_t)fmin(fmax(floor((1 - a->base) / a->per_node + 1e-9), 0), SLM_MAX_NODES);
}

/* Tries limits below `too_many`, starting from `nodes`. */
static slimelm_status search_nodes(const search *s, size_t nodes, size_t too_many, slm_ctx *ctx)
{
    size_t enough = 0;
    for (size_t tries = 0; tries < MOST_FITTING_TRIES && enough + 1 < too_many;) {
        SLM_SCOPED(attempt, a, free_attempt);
        nodes = slm_min(slm_max(nodes, enough + 1), too_many - 1);
        SLM_TRY(fit(s, nodes, &a, ctx));
        size_t room = nodes_that_fit(&a), kept = a.model->layer.nodes;
        if (kept == 0) /* a constant may fit, but a refusal is of more use */
            break;
        bool excess = SLM_GIVEN(s->options, keep) && kept > s->options->keep;
        if (a.use.ratio > 1 || excess) {
            *s->smallest = a.use.ratio < s->smallest->ratio ? a.use : *s->smallest;
            too_many = nodes;
            tries += enough > 0;
            nodes = slm_min(room, nodes - nodes / 64 - 1);
            continue;
        }
        consider(s, &a);
        if (kept < nodes || room <= nodes + nodes / 8)
            break;
        enough = nodes;
        nodes = room;
        tries++;
    }
    return SLIMELM_OK;
}

static int by_importance(const void *left, const void *right)
{
    const slm_input *a = left, *b = right;
    if (a->importance > b->importance || a->importance < b->importance)
        return a->importance > b->importance ? -1 : 1;
    return a->column < b->column ? -1 : 1;
}

/* Searches again with only the first `count` of `ranked`, which are the inputs of `free_fit`. */
static slimelm_status search_inputs(const search *s, const slm_input *ranked, size_t count,
                                    const attempt *free_fit, slm_ctx *ctx)
{
    SLM_SCOPED(slm_encoder, encoder, slm_encoder_free);
    SLM_SCOPED(slm_data, data, slm_data_free);
    bool *wanted, *keep;
    SLM_TRY(slm_encoder_copy(s->encoder, &encoder, ctx));
    SLM_TRY(slm_data_subset(s->data, (slm_rows){.count = s->data->rows}, &data, ctx));
    SLM_NEW(ctx, &data.memory, wanted, encoder.columns);
    SLM_NEW(ctx, &data.memory, keep, encoder.features);
    for (size_t k = 0; k < count; k++)
        wanted[ranked[k].column] = true;
    for (const slm_input *in = encoder.inputs; in < encoder.inputs + encoder.input_count; in++)
        for (size_t f = 0; f < in->width; f++)
            keep[in->feature + f] = wanted[in->column];
    slm_encoder_keep(&encoder, keep);
    for (size_t k = 0, to = 0; k < data.rows * data.features; k++)
        if (keep[k % data.features])
            data.x[to++] = data.x[k];
    data.features = encoder.features;

    search narrow = *s;
    narrow.encoder = &encoder;
    narrow.data = &data;
    attempt guess = *free_fit;
    double share = (double)encoder.features / (double)free_fit->model->encoder.features;
    double scores = (double)free_fit->model->head.scores;
    guess.base *= share;
    guess.per_node *= ((double)encoder.features + scores + 2) /
                      ((double)free_fit->model->encoder.features + scores + 2);
    size_t most = SLM_GIVEN(s->options, keep) ? s->options->keep : free_fit->model->layer.nodes;
    return search_nodes(&narrow, nodes_that_fit(&guess), most + 1, ctx);
}

static slimelm_status trade_inputs(const search *s, const attempt *free_fit, slm_ctx *ctx)
{
    SLM_ARENA(arena);
    const slimelm_model *model = free_fit->model;
    size_t count = model->encoder.input_count, budget = s->options->max_bytes;
    slm_input *ranked;
    SLM_COPY(ctx, &arena, ranked, model->encoder.inputs, count);
    qsort(ranked, count, sizeof *ranked, by_importance);
    while (count > 1) {
        double before = s->best->model ? s->best->model->validation.loss : INFINITY;
        count = count * 2 / 3;
        if (count > 2 && budget > 0 && count * LEAST_INPUT_BYTES > budget)
            continue;
        SLM_TRY(search_inputs(s, ranked, count, free_fit, ctx));
        if (s->best->model && !(s->best->model->validation.loss < before))
            break;
    }
    return SLIMELM_OK;
}

static slimelm_status refuse(const search *s, slm_ctx *ctx)
{
    static const char *const units[] = {"bytes", "bytes of flash", "instructions"};
    const struct slm_budget *least = &s->smallest->taken;
    const size_t taken[] = {least->bytes, least->flash, least->instructions};
    const size_t allowed[] = {s->options->max_bytes, s->options->max_flash,
                              s->options->max_instructions};
    size_t k = 0;
    while (k < 2 && (allowed[k] == 0 || taken[k] <= allowed[k]))
        k++;
    return slm_fail(
        ctx, SLIMELM_ELIMIT, "no %s model fits %zu %s in %s%s%s: the smallest takes %zu %s%s",
        s->method->name, allowed[k], units[k], slm_precision_names[s->options->precision],
        k ? " on " : "", k ? slm_board_names[s->options->board] : "", taken[k], units[k],
        s->options->precision == SLM_INT8 ? "" : "; --precision int8 needs least");
}

static slimelm_status shrink(const search *s, const attempt *free_fit, slm_ctx *ctx)
{
    const slimelm_model *model = free_fit->model;
    size_t room = nodes_that_fit(free_fit), nodes = model->layer.nodes;
    bool resizes = has_keep(s->method) || s->method->options[SLM_OPTION_nodes];
    *s->smallest = free_fit->use;
    if (resizes)
        SLM_TRY(search_nodes(s, room, slm_max(nodes, nodes > 0 ? 2 : 0), ctx));
    /* A model that lost under half of its nodes has little to gain from fewer inputs. */
    if (resizes && s->options->select_inputs && (2 * room < nodes || !s->best->model))
        SLM_TRY(trade_inputs(s, free_fit, ctx));
    return s->best->model ? SLIMELM_OK : refuse(s, ctx);
}

slimelm_status slm_train_within_budget(const slm_method *method, const slm_data *data,
                                       const slimelm_options *given, slimelm_model *model,
                                       slm_ctx *ctx)
{
    slimelm_options own = *given, *options = &own;
    own.precision = slm_budget_precision(given);
    SLM_GIVEN(&own, precision) |= own.precision != given->precision;
    SLM_SCOPED(attempt, free_fit, free_attempt);
    SLM_SCOPED(attempt, best, free_attempt);
    slm_use smallest;
    search s = {method, options, &model->encoder, data, &best, &smallest};
    SLM_TRY(fit(&s, SIZE_MAX, &free_fit, ctx));
    if (free_fit.use.ratio > 1)
        SLM_TRY(shrink(&s, &free_fit, ctx));
    else
        consider(&s, &free_fit);
    if (best.refitted)
        slm_note(ctx, "the output weights were made smaller, so that %s can hold them",
                 slm_precision_names[options->precision]);
    slimelm_model swapped = *model;
    *model = *best.model;
    *best.model = swapped;
    model->precision = options->precision;
    if (SLM_GIVEN(options, max_bytes)) {
        slm_model_set_detail(model, "max_bytes", (double)options->max_bytes);
        slm_model_set_detail(model, "bytes", (double)best.use.taken.bytes);
    }
    if (!slm_has_budget(options) && !SLM_GIVEN(options, board))
        return SLIMELM_OK;
    return slm_model_set_budget(
        model,
        (struct slm_budget){options->max_bytes, options->max_flash, options->max_instructions,
                            (slm_board)options->board, best.use.taken.speed},
        ctx);
}
