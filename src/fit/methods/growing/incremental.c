/* Methods that fit one node at a time to the residual e, with no refit. Columns are centred and
 * weighted as in least_squares/factor.h.
 *
 * I-ELM (Huang, Chen and Siew 2006) takes the pool's nodes in order, but for constant ones. EI-ELM
 * (Huang and Chen 2008) tries the next few unused ones, starting over at the pool's end, and takes
 * the one that would remove most error. CI-ELM (Huang and Chen 2007, reconstructed) also rescales
 * the earlier weights. */
#include "base/simd/kernels.h"
#include "fit/methods/stepwise/stepwise.h"

#include <string.h>

enum {
    TRIES = 10,
    EI_STEPS = 200
}; /* for EI-ELM: its nodes a step, and its steps without --keep */

extern const slm_method slm_method_ei_elm, slm_method_ci_elm;

typedef struct {
    const slm_problem *problem;
    double total;
    size_t limit, size;
    double *target, *residual, *target_mean; /* a column for each output */
    double *weights;                         /* outputs x limit */
    size_t *index;                           /* of each node taken */
    double *mean;
    bool *closed; /* taken, or constant */
    size_t cursor;
    size_t count, group[TRIES]; /* the candidates in hand */
    double *h, group_mean[TRIES], group_square[TRIES];
} growth;

static double centre(const slm_problem *problem, double *column)
{
    const slm_data *data = problem->data;
    double mean =
        problem->options->no_intercept ? 0 : slm_weighted_mean(column, data->weight, data->rows);
    slm_centre(column, mean, data->weight, data->rows);
    return mean;
}

static slimelm_status start(growth *g, const slm_problem *problem, size_t limit, slm_arena *arena,
                            slm_ctx *ctx)
{
    const slm_data *data = problem->data;
    *g = (growth){.problem = problem, .total = slm_total_weight(data), .limit = limit};
    SLM_NEW(ctx, arena, g->target, slm_times(data->rows, data->outputs));
    SLM_NEW(ctx, arena, g->target_mean, data->outputs);
    SLM_NEW(ctx, arena, g->weights, slm_times(limit, data->outputs));
    SLM_NEW(ctx, arena, g->index, limit);
    SLM_NEW(ctx, arena, g->mean, limit);
    SLM_NEW(ctx, arena, g->closed, problem->pool->nodes);
    SLM_NEW(ctx, arena, g->h, data->rows * TRIES);
    for (size_t o = 0; o < data->outputs; o++) {
        for (size_t i = 0; i < data->rows; i++)
            g->target[o * data->rows + i] = slm_target_value(data, i, o);
        g->target_mean[o] = centre(problem, g->target + o * data->rows);
    }
    SLM_COPY(ctx, arena, g->residual, g->target, data->rows * data->outputs);
    return SLIMELM_OK;
}

/* Evaluates the next open nodes, and closes those that are constant. */
static slimelm_status fetch(growth *g, slm_ctx *ctx)
{
    const slm_layer *pool = g->problem->pool;
    size_t rows = g->problem->data->rows;
    g->count = 0;
    for (size_t seen = 0; seen < pool->nodes && g->count < TRIES; seen++) {
        if (!g->closed[g->cursor])
            g->group[g->count++] = g->cursor;
        g->cursor = (g->cursor + 1) % pool->nodes;
    }
    SLM_SCOPED(slm_layer, nodes, slm_layer_free);
    SLM_TRY(slm_layer_select(pool, g->group, g->count, &nodes, ctx));
    SLM_TRY(slm_layer_apply(&nodes, g->problem->data->x, rows, g->h, rows, ctx));
    for (size_t c = 0; c < g->count; c++) {
        double *h = g->h + c * rows;
        g->group_mean[c] = centre(g->problem, h);
        g->group_square[c] = slm_kernels()->dot(h, h, rows);
        g->closed[g->group[c]] =
            !(g->group_square[c] > slm_constant_below(nodes.kind[c], g->group_mean[c], g->total));
    }
    return SLIMELM_OK;
}

static size_t strongest(const growth *g)
{
    size_t rows = g->problem->data->rows, best = 0;
    double most = -1;
    for (size_t c = 0; c < g->count; c++) {
        if (g->closed[g->group[c]])
            continue;
        double gain = 0;
        for (size_t o = 0; o < g->problem->data->outputs; o++) {
            double along = slm_kernels()->dot(g->residual + o * rows, g->h + c * rows, rows);
            gain += along * along / g->group_square[c];
        }
        if (!(gain <= most)) {
            most = gain;
            best = c;
        }
    }
    return best;
}

/* I-ELM's update. The new node h gets w = e'h / h'h, and e becomes e - wh. */
static double project(size_t rows, const double *h, double *e)
{
    double w = slm_kernels()->dot(e, h, rows) / slm_kernels()->dot(h, h, rows);
    slm_kernels()->axpy(-w, h, e, rows);
    return w;
}

/* CI-ELM's. The output f = t - e moves along the line to h, to (1 - w) f + wh. With u = h - f, the
 * best step is w = e'u / u'u. */
static double move_towards(size_t rows, const double *h, const double *t, double *e)
{
    double eu = 0, uu = 0, hh = 0;
    for (size_t i = 0; i < rows; i++) {
        double u = h[i] - (t[i] - e[i]);
        eu += e[i] * u;
        uu += u * u;
        hh += h[i] * h[i];
    }
    double w = uu > 1e-20 * hh ? eu / uu : 0; /* h may be f itself */
    for (size_t i = 0; i < rows; i++)
        e[i] -= w * (h[i] - (t[i] - e[i]));
    return w;
}

static void take(growth *g, size_t c)
{
    size_t rows = g->problem->data->rows;
    bool convex = g->problem->method == &slm_method_ci_elm;
    for (size_t o = 0; o < g->problem->data->outputs; o++) {
        double *h = g->h + c * rows, *e = g->residual + o * rows, *w = g->weights + o * g->limit;
        w[g->size] = convex ? move_towards(rows, h, g->target + o * rows, e) : project(rows, h, e);
        for (size_t k = 0; convex && k < g->size; k++)
            w[k] *= 1 - w[g->size];
    }
    g->closed[g->group[c]] = true;
    g->index[g->size] = g->group[c];
    g->mean[g->size++] = g->group_mean[c];
}

static slimelm_status record(const growth *g, bool last, slm_fits *fits, slm_ctx *ctx)
{
    if (!slm_fits_wants(fits, g->size, last))
        return SLIMELM_OK;
    size_t outputs = g->problem->data->outputs;
    slm_step *step;
    SLM_TRY(slm_fits_add(fits, g->index, g->size, outputs, &step, ctx));
    for (size_t o = 0; o < outputs; o++) {
        const double *weights = g->weights + o * g->limit;
        memcpy(step->weights + o * g->size, weights, g->size * sizeof *weights);
        step->bias[o] = g->target_mean[o] - slm_kernels()->dot(weights, g->mean, g->size);
    }
    return SLIMELM_OK;
}

static slimelm_status grow(const slm_problem *problem, size_t limit, slm_fits *fits, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    growth g;
    bool compete = problem->method == &slm_method_ei_elm;
    SLM_TRY(start(&g, problem, limit, &memory, ctx));
    SLM_TRY(record(&g, false, fits, ctx));
    while (g.size < limit) {
        SLM_TRY(slm_progress(ctx, "adding nodes", (double)g.size / (double)limit));
        SLM_TRY(fetch(&g, ctx));
        if (g.count == 0)
            break;
        size_t first = compete ? strongest(&g) : 0, end = compete ? first + 1 : g.count;
        for (size_t c = first; c < end && g.size < limit; c++)
            if (!g.closed[g.group[c]]) {
                take(&g, c);
                SLM_TRY(record(&g, false, fits, ctx));
            }
    }
    return record(&g, true, fits, ctx);
}

/* The pool is three times as steep as usual, unless the options say how to draw it. With no refit,
 * nodes that are nearly parallel remove almost none of the residual. */
static slimelm_status fit(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx)
{
    SLM_SCOPED(slm_layer, pool, slm_layer_free);
    SLM_TRY(slm_layer_select(problem->pool, NULL, problem->pool->nodes, &pool, ctx));
    bool steepen = !SLM_GIVEN(problem->options, weight_scale) && !problem->plan.pairs;
    for (size_t j = 0; steepen && j < pool.nodes; j++) {
        if (slm_node_type_of(&pool, j)->bend == 0)
            continue;
        pool.bias[j] *= 3;
        for (size_t f = 0; f < pool.features; f++)
            pool.weights[j * pool.features + f] *= 3;
    }
    slm_problem steep = *problem;
    steep.pool = &pool;
    size_t most = problem->method == &slm_method_ei_elm ? EI_STEPS : SIZE_MAX;
    return slm_fit_grown(&steep, grow, most, model, ctx);
}

#define INCREMENTAL(id, method_name, nodes, tries, text)                                           \
    const slm_method slm_method_##id = {                                                           \
        .name = (method_name),                                                                     \
        .family = "growing",                                                                       \
        .summary = (text),                                                                         \
        .tasks = SLM_CLASSIFIES | SLM_REGRESSES,                                                   \
        .options = {SLM_STEPWISE_OPTIONS},                                                         \
        .selects = true,                                                                           \
        .defaults = {.pool = {.least = (size_t)(nodes) * (tries), .per_kept = (tries)},            \
                     .activation = SLM_NODE_TANH},                                                 \
        .fit = fit}

INCREMENTAL(i_elm, "i-elm", 500, 1, "Adds random nodes, each fitted to the residual alone");
INCREMENTAL(ci_elm, "ci-elm", 500, 1, "I-ELM that rescales earlier weights at each step");
INCREMENTAL(ei_elm, "ei-elm", EI_STEPS, TRIES,
            "I-ELM that takes the best of ten nodes at each step");
