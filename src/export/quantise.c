/* The grid that weights are rounded to, and the nodes' integers. */
#include "export/quantise.h"

/* A quarter of a sum is kept for its bias, and the rest for its products. */
static slm_grid grid_limits(const slm_program *p, bool head)
{
    double product = ldexp(1, -slm_product_shift(p));
    return (slm_grid){.shrink = 1,
                      .unit = product,
                      .bias_unit = slm_bias_unit(p, head),
                      .largest = p->precision == SLM_INT8 ? INT8_MAX : INT16_MAX,
                      .largest_bias = p->precision == SLM_INT8 ? INT16_MAX : SLM_SUM_LIMIT / 4,
                      .allowance = floor(0.74 * SLM_SUM_LIMIT / (SLM_FIXED_ONE * product))};
}

double slm_step_needed(const slm_program *p, bool head, const double *weights, size_t count,
                       double bias)
{
    slm_grid limits = grid_limits(p, head);
    double largest = 0, total = 0;
    for (size_t k = 0; k < count; k++) {
        largest = fmax(largest, fabs(weights[k]));
        total += fabs(weights[k]);
    }
    /* The margins leave room for rounding, and for the head's refit. */
    return fmax(fmax(largest / limits.largest, 1.3 * total / limits.allowance) / limits.unit,
                1.2 * fabs(bias) / (limits.largest_bias * limits.bias_unit));
}

static int step_at_least(double needed)
{
    for (int shift = 31; shift >= 0; shift--)
        for (int code = 8 * shift; code < 8 * shift + 8; code++)
            if (slm_step_value(code) >= needed)
                return code;
    return 7;
}

slm_grid slm_grid_create(const slm_program *p, bool head, double step_needed)
{
    slm_grid grid = grid_limits(p, head);
    grid.step = step_at_least(step_needed);
    double step = slm_step_value(grid.step);
    grid.shrink = fmin(1, step / step_needed);
    grid.unit *= step / grid.shrink;
    grid.bias_unit *= step / grid.shrink;
    return grid;
}

double slm_grid_weight(slm_grid *grid, double weight)
{
    double q = slm_within(round(weight / grid->unit), fmin(grid->largest, grid->allowance));
    grid->allowance -= fabs(q);
    return q;
}

double slm_grid_bias(const slm_grid *grid, double bias)
{
    return slm_within(round(bias / grid->bias_unit), grid->largest_bias);
}

/* The size that an unbounded node's output stays within. Half as much again as the corners of the
 * training ranges give is certain, but wastes bits when there are many features. */
static double output_bound(const slm_program *p, size_t j, const slm_feature_scale *features)
{
    const double *w = p->layer.weights + j * p->layer.features;
    double middle = p->layer.bias[j], corner = 0, squares = 0;
    for (size_t f = 0; f < p->layer.features; f++) {
        const slm_feature_scale *x = &features[f];
        double reach = fabs(w[f]) * fmax(x->high - x->shift, x->shift - x->low);
        middle += w[f] * x->shift;
        corner += reach;
        squares += reach * reach;
    }
    double bound = fabs(middle) + fmin(1.5 * corner, 6 * sqrt(squares));
    return bound > 0 ? bound : 1;
}

/* Returns the node's gain. */
static double round_affine(slm_program *p, size_t j, const slm_feature_scale *features)
{
    size_t count = p->layer.features;
    bool bounded = p->layer.kind[j] == SLM_NODE_TANH;
    double factor = bounded ? 2 * SLM_POWER_UNIT : INT16_MAX / output_bound(p, j, features);
    double *w = SLM_VALUES(p, WEIGHT) + j * count, bias = factor * p->layer.bias[j];
    for (size_t f = 0; f < count; f++) {
        double real = factor * p->layer.weights[j * count + f];
        bias += real * features[f].shift;
        w[f] = real / features[f].gain;
    }
    slm_grid grid = slm_grid_create(p, false, slm_step_needed(p, false, w, count, bias));
    for (size_t f = 0; f < count; f++)
        w[f] = slm_grid_weight(&grid, w[f]);
    SLM_VALUES(p, BIAS)[j] = slm_grid_bias(&grid, bias);
    SLM_VALUES(p, STEP)[j] = grid.step;
    return bounded ? SLM_FIXED_ONE : factor * grid.shrink;
}

/* All features have one gain here. A step is too coarse for a width, so the bias refines it. */
static void round_gaussians(slm_program *p, const slm_feature_scale *features)
{
    size_t count = p->layer.features, first = p->first[SLM_NODE_GAUSSIAN];
    size_t end = p->first[SLM_NODE_GAUSSIAN + 1];
    double *w = SLM_VALUES(p, WEIGHT), farthest = 1, flattest = INFINITY;
    double per_square = SLM_POWER_UNIT / (features[0].gain * features[0].gain);
    for (size_t k = first * count; k < end * count; k++) {
        const slm_feature_scale *x = &features[k % count];
        w[k] = slm_within((p->layer.weights[k] - x->shift) * x->gain, 32000);
        farthest = fmax(farthest, fabs(w[k]));
        flattest = fmin(flattest, p->layer.bias[k / count] * per_square);
    }
    p->centre_unit = p->precision == SLM_INT8 ? (int32_t)ceil(farthest / INT8_MAX) : 1;
    for (size_t k = first * count; k < end * count; k++)
        w[k] = round(w[k] / p->centre_unit);

    /* Drop bits until the sum saturates only where every node is 0, or cannot saturate at all. */
    p->distance_shift = 2;
    while (ldexp(flattest * SLM_SUM_LIMIT, p->distance_shift) < 16 * SLM_FIXED_OCTAVE &&
           ldexp(1, p->distance_shift - 2) < (double)count)
        p->distance_shift++;
    for (size_t j = first; j < end; j++) {
        double rate = ldexp(fmax(p->layer.bias[j], 0) * per_square, p->distance_shift);
        int step = step_at_least(rate);
        SLM_VALUES(p, STEP)[j] = step;
        SLM_VALUES(p, BIAS)[j] = slm_within(round(32768 * rate / slm_step_value(step)), INT16_MAX);
    }
}

slimelm_status slm_quantise(slm_program *p, slm_ctx *ctx)
{
    SLM_ARENA(arena);
    size_t count = p->layer.features, weighted = p->first[SLM_NODE_INPUT];
    slm_feature_scale *features;
    double *gain;
    SLM_NEW(ctx, &arena, features, count);
    SLM_NEW(ctx, &arena, gain, p->layer.nodes);
    if (p->layer.nodes > 0)
        SLM_TRY(slm_quantise_inputs(p, features, ctx));
    SLM_TRY(slm_program_add(p, SLM_ARRAY_WEIGHT, slm_weight_type(p), weighted * count, count, ctx));
    SLM_TRY(slm_program_add(p, SLM_ARRAY_BIAS, slm_bias_type(p), weighted, 0, ctx));
    SLM_TRY(slm_program_add(p, SLM_ARRAY_STEP, SLM_C_UINT8, weighted, 0, ctx));
    if (slm_program_has(p, SLM_NODE_GAUSSIAN))
        round_gaussians(p, features);
    for (size_t j = 0; j < p->layer.nodes; j++) {
        if (p->layer.kind[j] == SLM_NODE_INPUT)
            gain[j] = features[slm_node_feature(&p->layer, j)].gain;
        else if (p->layer.kind[j] == SLM_NODE_GAUSSIAN)
            gain[j] = SLM_FIXED_ONE;
        else
            gain[j] = round_affine(p, j, features);
    }
    return slm_quantise_head(p, gain, ctx);
}
