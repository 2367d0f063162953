/* The pool of OP-ELM (Miche et al. 2010), whose tanh nodes are those of --weight-scale 5. */
#include "fit/methods/ranking/ranking.h"

#include "base/sort.h"
#include "stage/nodes/draw.h"

#include <math.h>
#include <string.h>

enum { PAIRS = 500 }; /* sampled for the distances between rows */

/* A row's features, with a chance in proportion to its weight. `upto` is their running sum. */
static const double *draw_row(const slm_data *data, const double *upto, slm_random *random)
{
    double point = slm_random_uniform(random, 0, upto[data->rows - 1]);
    size_t low = 0, high = data->rows - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (point < upto[middle])
            high = middle;
        else
            low = middle + 1;
    }
    return data->x + low * data->features;
}

/* Widths lie between the 20th and 60th percentiles of the distances between rows that differ. */
static void draw_gaussians(slm_layer *nodes, const slm_data *data, const double *upto,
                           slm_random *random)
{
    double distances[PAIRS] = {1};
    size_t count = 0;
    for (size_t p = 0; p < PAIRS; p++) {
        const double *a = draw_row(data, upto, random), *b = draw_row(data, upto, random);
        double square = 0;
        for (size_t f = 0; f < data->features; f++)
            square += (a[f] - b[f]) * (a[f] - b[f]);
        if (square > 1e-200 && square < 1e200)
            distances[count++] = sqrt(square);
    }
    slm_sort(distances, count);
    for (size_t j = 0; j < nodes->nodes; j++) {
        double width = slm_random_uniform(random, distances[count / 5], distances[3 * count / 5]);
        nodes->kind[j] = SLM_NODE_GAUSSIAN;
        nodes->bias[j] = 1 / (width * width);
        memcpy(nodes->weights + j * data->features, draw_row(data, upto, random),
               data->features * sizeof *data->x);
    }
}

slimelm_status slm_draw_mixed_pool(const slm_problem *problem, slm_layer *out, slm_ctx *ctx)
{
    const slm_data *data = problem->data;
    slm_pool_plan plan = problem->plan;
    bool one_kind = SLM_GIVEN(problem->options, activation);
    plan.direct |= !one_kind;
    if (one_kind || plan.pairs)
        return slm_draw_pool(data, plan, out, ctx);
    plan.kind = SLM_NODE_TANH;
    SLM_TRY(slm_draw_pool(data, plan, out, ctx));

    SLM_ARENA(memory);
    double *upto;
    SLM_NEW(ctx, &memory, upto, data->rows);
    for (size_t i = 0; i < data->rows; i++)
        upto[i] = (i ? upto[i - 1] : 0) + slm_weight(data, i);
    slm_layer half = slm_layer_view(out, out->nodes - plan.nodes / 2, plan.nodes / 2);
    slm_random random = slm_random_start(plan.seed, "centres", 0);
    draw_gaussians(&half, data, upto, &random);
    return SLIMELM_OK;
}
