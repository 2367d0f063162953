#include "fit/methods/growing/incremental.h"

#include "base/simd/kernels.h"
#include "fit/solve/least_squares/centre.h"

#include <string.h>

typedef struct {
    slm_arena memory;
    const slm_problem *problem;
    double total;
    size_t limit, size;
    double *target, *residual, *target_mean; /* a column for each output */
    double *weights;                         /* outputs x limit */
    size_t *index;                           /* of each node taken */
    double *mean;
    bool *closed; /* taken, or constant */
    size_t cursor;
    size_t count, group[SLM_TRIES]; /* the candidates in hand */
    double *h, group_mean[SLM_TRIES], group_square[SLM_TRIES];
} growth;

static void growth_free(growth *g)
{
    slm_arena_free(&g->memory);
}

static double centre(const slm_problem *problem, double *column)
{
    const slm_data *data = problem->data;
    double mean =
        problem->options->no_intercept ? 0 : slm_weighted_mean(column, data->weight, data->rows);
    slm_centre(column, mean, data->weight, data->rows);
    return mean;
}

static slimelm_status start(growth *g, const slm_problem *problem, size_t limit, slm_ctx *ctx)
{
    const slm_data *data = problem->data;
    *g = (growth){.problem = problem, .total = slm_total_weight(data), .limit = limit};
    SLM_NEW(ctx, &g->memory, g->target, slm_times(data->rows, data->outputs));
    SLM_NEW(ctx, &g->memory, g->target_mean, data->outputs);
    SLM_NEW(ctx, &g->memory, g->weights, slm_times(limit, data->outputs));
    SLM_NEW(ctx, &g->memory, g->index, limit);
    SLM_NEW(ctx, &g->memory, g->mean, limit);
    SLM_NEW(ctx, &g->memory, g->closed, problem->pool->nodes);
    SLM_NEW(ctx, &g->memory, g->h, data->rows * SLM_TRIES);
    for (size_t o = 0; o < data->outputs; o++) {
        for (size_t i = 0; i < data->rows; i++)
            g->target[o * data->rows + i] = slm_target_value(data, i, o);
        g->target_mean[o] = centre(problem, g->target + o * data->rows);
    }
    SLM_COPY(ctx, &g->memory, g->residual, g->target, data->rows * data->outputs);
    return SLIMELM_OK;
}

/* Evaluates the next open nodes, and closes those that are constant. */
static slimelm_status fetch(growth *g, slm_ctx *ctx)
{
    const slm_layer *pool = g->problem->pool;
    size_t rows = g->problem->data->rows;
    g->count = 0;
    for (size_t seen = 0; seen < pool->nodes && g->count < SLM_TRIES; seen++) {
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

static void take(growth *g, slm_increment_fn *update, size_t c)
{
    size_t rows = g->problem->data->rows;
    for (size_t o = 0; o < g->problem->data->outputs; o++) {
        slm_increment fit = {rows, g->size, g->target + o * rows, g->residual + o * rows,
                             g->weights + o * g->limit};
        update(&fit, g->h + c * rows);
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

slimelm_status slm_grow_incrementally(const slm_problem *problem, slm_increment_fn *update,
                                      bool compete, size_t limit, slm_fits *fits, slm_ctx *ctx)
{
    SLM_SCOPED(growth, g, growth_free);
    SLM_TRY(start(&g, problem, limit, ctx));
    SLM_TRY(record(&g, false, fits, ctx));
    while (g.size < limit) {
        SLM_TRY(slm_progress(ctx, "adding nodes", (double)g.size / (double)limit));
        SLM_TRY(fetch(&g, ctx));
        if (g.count == 0)
            break;
        size_t first = compete ? strongest(&g) : 0, end = compete ? first + 1 : g.count;
        for (size_t c = first; c < end && g.size < limit; c++)
            if (!g.closed[g.group[c]]) {
                take(&g, update, c);
                SLM_TRY(record(&g, false, fits, ctx));
            }
    }
    return record(&g, true, fits, ctx);
}

void slm_increment_by_projection(const slm_increment *fit, const double *h)
{
    const slm_kernel_table *kernels = slm_kernels();
    double w = kernels->dot(fit->residual, h, fit->rows) / kernels->dot(h, h, fit->rows);
    fit->weights[fit->size] = w;
    kernels->axpy(-w, h, fit->residual, fit->rows);
}

slimelm_status slm_fit_incrementally(const slm_problem *problem, slm_grow_fn *grow, size_t most,
                                     slimelm_model *model, slm_ctx *ctx)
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
    return slm_fit_grown(&steep, grow, most, model, ctx);
}
