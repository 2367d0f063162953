#include "stage/nodes/draw.h"

#include <string.h>

void slm_draw_inputs(slm_layer *nodes)
{
    for (size_t j = 0; j < nodes->nodes; j++) {
        nodes->kind[j] = SLM_NODE_INPUT;
        nodes->bias[j] = 0;
        for (size_t k = 0; k < nodes->features; k++)
            nodes->weights[j * nodes->features + k] = j == k;
    }
}

void slm_draw_uniform(slm_layer *nodes, slm_node_kind kind, double scale, slm_random *random)
{
    bool gaussian = slm_node_types[kind]->form == SLM_FORM_RADIAL;
    double reach = gaussian ? 1 : scale;
    for (size_t j = 0; j < nodes->nodes; j++) {
        nodes->kind[j] = (uint8_t)kind;
        for (size_t k = 0; k < nodes->features; k++)
            nodes->weights[j * nodes->features + k] = slm_random_uniform(random, -reach, reach);
        nodes->bias[j] = gaussian ? slm_random_uniform(random, 0, scale * scale)
                                  : slm_random_uniform(random, -scale, scale);
    }
}

typedef struct {
    const double *from, *to;
    double squared_distance;
    double reach; /* the total weight of the pairs up to this one */
} row_pair;

static double target_gap(const slm_data *data, size_t a, size_t b)
{
    if (data->classes)
        return data->label[a] != data->label[b];
    double gap = 0;
    for (size_t o = 0; o < data->outputs; o++)
        gap = fmax(gap, fabs(slm_target_value(data, a, o) - slm_target_value(data, b, o)));
    return gap;
}

/* Weighs each random pair by |t2 - t1| / |x2 - x1|. Returns how many have any weight. */
static size_t draw_row_pairs(const slm_data *data, slm_random *random, row_pair *pairs,
                             size_t tries)
{
    size_t count = 0;
    double reach = 0;
    while (tries--) {
        size_t a = slm_random_below(random, data->rows), b = slm_random_below(random, data->rows);
        row_pair pair = {data->x + a * data->features, data->x + b * data->features, 0, 0};
        double gap = target_gap(data, a, b);
        for (size_t k = 0; gap > 0 && k < data->features; k++)
            pair.squared_distance += (pair.to[k] - pair.from[k]) * (pair.to[k] - pair.from[k]);
        if (pair.squared_distance < 1e-24)
            continue;
        pair.reach = reach += gap / sqrt(pair.squared_distance);
        pairs[count++] = pair;
    }
    return count;
}

static void node_from_pair(slm_layer *nodes, size_t j, slm_node_kind kind, double scale,
                           const row_pair *pair)
{
    const double ln3 = 1.0986122886681098; /* tanh runs from -1/2 to 1/2 between the two rows */
    double *w = nodes->weights + j * nodes->features;
    nodes->kind[j] = (uint8_t)kind;
    if (slm_node_types[kind]->form == SLM_FORM_RADIAL) {
        memcpy(w, pair->from, nodes->features * sizeof *w);
        nodes->bias[j] = scale * scale / pair->squared_distance;
        return;
    }
    double bend = slm_node_types[kind]->bend;
    double slope = scale * ln3 * (bend > 0 ? bend : 1) / pair->squared_distance;
    nodes->bias[j] = 0;
    for (size_t k = 0; k < nodes->features; k++) {
        w[k] = slope * (pair->to[k] - pair->from[k]);
        nodes->bias[j] -= w[k] * (pair->to[k] + pair->from[k]) / 2;
    }
}

slimelm_status slm_draw_pairs(slm_layer *nodes, slm_node_kind kind, double scale,
                              const slm_data *data, slm_random *random, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t tries = data->rows ? 8 * nodes->nodes + 512 : 0;
    row_pair *pairs;
    SLM_NEW(ctx, &scratch, pairs, tries);
    size_t count = draw_row_pairs(data, random, pairs, tries);
    if (count == 0) /* no two rows differ in both inputs and target */
        slm_draw_uniform(nodes, kind, scale, random);
    for (size_t j = 0; count && j < nodes->nodes; j++) {
        double point = slm_random_uniform(random, 0, pairs[count - 1].reach);
        size_t low = 0, high = count - 1;
        while (low < high) {
            size_t middle = (low + high) / 2;
            if (pairs[middle].reach > point)
                high = middle;
            else
                low = middle + 1;
        }
        node_from_pair(nodes, j, kind, scale, &pairs[low]);
    }
    return SLIMELM_OK;
}

/* A weight from U[-S, S] has variance S^2 / 3. So over the rows, a node's sum varies by about
 * S sqrt(variance / 3), around a level about S sqrt((squared_mean + 1) / 3) from zero. The first
 * should be near 1 for the node to bend, and the second under 2 for it not to saturate. */
double slm_default_weight_scale(slm_node_kind kind, size_t features, double variance,
                                double squared_mean)
{
    double scale = fmin(1 / sqrt(variance / 3), 2 / sqrt((squared_mean + 1) / 3));
    if (slm_node_types[kind]->bend > 0) /* that suits a sigmoid, whose bend is 2 */
        scale *= slm_node_types[kind]->bend / 2;
    if (slm_node_types[kind]->form == SLM_FORM_RADIAL) /* the mean of b |x - w|^2 is then about 2 */
        scale = 2 / sqrt(variance + squared_mean + (double)features / 3 + 0.1);
    /* Keeps four bits, so that rounding in the sums does not change the nodes. */
    int exponent;
    double fraction = frexp(scale, &exponent);
    return ldexp(floor(fraction * 16 + 0.47) / 16, exponent);
}

static slimelm_status scale_for(const slm_data *data, slm_node_kind kind, double *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    double *sums, total = slm_total_weight(data), square = 0, squared_mean = 0;
    SLM_NEW(ctx, &scratch, sums, data->features);
    for (size_t i = 0; i < data->rows; i++) {
        const double *x = data->x + i * data->features, weight = slm_weight(data, i);
        double length = 0;
        for (size_t k = 0; k < data->features; k++) {
            sums[k] += weight * x[k];
            length += x[k] * x[k];
        }
        square += weight * length;
    }
    for (size_t k = 0; k < data->features; k++)
        squared_mean += sums[k] / total * sums[k] / total;
    *out = slm_default_weight_scale(kind, data->features, fmax(square / total - squared_mean, 0),
                                    squared_mean);
    return SLIMELM_OK;
}

slm_pool_plan slm_pool_plan_of(const slimelm_options *o)
{
    bool pairs = o->draw == SLM_DRAW_PAIRS;
    /* With --scale none, nothing may depend on the rows. */
    double scale = o->weight_scale > 0 ? o->weight_scale : pairs || o->scale == SLM_SCALE_NONE;
    return (slm_pool_plan){o->direct, o->nodes, o->activation, pairs, scale, o->seed};
}

slimelm_status slm_draw_pool(const slm_data *data, slm_pool_plan plan, slm_layer *out, slm_ctx *ctx)
{
    size_t direct = plan.direct ? data->features : 0, count = direct + plan.nodes;
    SLM_TRY(slm_require_memory(ctx, 8.0 * (double)count * (double)data->features,
                               "the pool of nodes", "use fewer --nodes"));
    SLM_TRY(slm_layer_create(count, data->features, out, ctx));
    slm_layer inputs = slm_layer_view(out, 0, direct);
    slm_layer drawn = slm_layer_view(out, direct, plan.nodes);
    slm_draw_inputs(&inputs);

    slm_random random = slm_random_start(plan.seed, "nodes", 0);
    if (plan.pairs)
        return slm_draw_pairs(&drawn, plan.kind, plan.scale, data, &random, ctx);
    if (plan.scale == 0)
        SLM_TRY(scale_for(data, plan.kind, &plan.scale, ctx));
    slm_draw_uniform(&drawn, plan.kind, plan.scale, &random);
    return SLIMELM_OK;
}
