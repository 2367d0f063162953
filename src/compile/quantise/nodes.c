/* The nodes' integers. */
#include "compile/quantise/grid.h"
#include "compile/quantise/quantise.h"

/* The size that an unbounded node's output stays within. With no record of the training rows, half
 * as much again as the corners of the inputs' ranges give is certain. */
static double output_bound(const slm_quantiser *q, size_t j)
{
    const slm_program *p = q->p;
    const double *w = p->layer.weights + j * p->layer.features;
    if (slm_node_reach(p->model, p->node[j]) > 0)
        return slm_node_reach(p->model, p->node[j]);
    double middle = p->layer.bias[j], corner = 0;
    for (size_t f = 0; f < p->layer.features; f++) {
        middle += w[f] * p->shift[f];
        corner += fabs(w[f]) * q->reach[f];
    }
    double bound = fabs(middle) + 1.5 * corner;
    return bound > 0 ? bound : 1;
}

static void round_sum(const slm_quantiser *q, size_t j)
{
    slm_program *p = q->p;
    size_t count = p->layer.features;
    double unit = slm_node_types[p->layer.kind[j]]->sum_unit;
    double factor = unit > 0 ? unit : INT16_MAX / output_bound(q, j);
    double *w = p->node_sums.weights + j * count, bias = factor * p->layer.bias[j];
    for (size_t f = 0; f < count; f++) {
        double real = factor * p->layer.weights[j * count + f];
        bias += real * p->shift[f];
        w[f] = real / p->gain[f];
    }
    slm_grid grid = slm_grid_create(p, false, slm_step_needed(p, false, w, count, bias));
    for (size_t f = 0; f < count; f++)
        w[f] = slm_grid_weight(&grid, w[f]);
    p->node_sums.bias->values[j] = slm_grid_bias(&grid, bias);
    p->node_sums.step->values[j] = grid.step;
    p->node_gain[j] = unit > 0 ? SLM_FIXED_ONE : factor * grid.shrink;
}

/* All features have one gain here. A step is too coarse for a width, so a factor refines it. */
static slimelm_status round_gaussians(slm_program *p, slm_run run, slm_ctx *ctx)
{
    size_t features = p->layer.features;
    const double *real = p->layer.weights + run.first * features,
                 *rates = p->layer.bias + run.first;
    slm_array *centres, *width, *steps;
    SLM_TRY(slm_constants(p, "gaussian", "each Gaussian's centre", slm_weight_type(p),
                          run.count * features, &centres, ctx));
    SLM_TRY(slm_constants(p, "gaussian_width", "how fast it falls", SLM_C_UINT16, run.count, &width,
                          ctx));
    SLM_TRY(slm_constants(p, "gaussian_step", "the scale of that", SLM_C_SCALE, run.count, &steps,
                          ctx));
    double *w = centres->values, farthest = 1, flattest = INFINITY;
    double per_square = SLM_POWER_UNIT / (p->gain[0] * p->gain[0]);
    for (size_t k = 0; k < centres->count; k++) {
        w[k] = slm_within((real[k] - p->shift[k % features]) * p->gain[k % features], 32000);
        farthest = fmax(farthest, fabs(w[k]));
        flattest = fmin(flattest, rates[k / features] * per_square);
    }
    double unit = p->precision == SLM_INT8 ? ceil(farthest / INT8_MAX) : 1;
    for (size_t k = 0; k < centres->count; k++)
        w[k] = round(w[k] / unit);

    /* Drop bits until the sum saturates only where every node is 0 (at a power of 65536), or cannot
     * saturate at all. */
    int shift = 2;
    while (ldexp(flattest * SLM_SUM_LIMIT, shift) < 65536 && ldexp(1, shift - 2) < (double)features)
        shift++;
    for (size_t j = 0; j < run.count; j++) {
        double rate = ldexp(fmax(rates[j], 0) * per_square, shift);
        int step = slm_step_at_least(rate);
        steps->values[j] = step;
        width->values[j] = slm_within(round(32768 * rate / slm_step_value(step)), INT16_MAX);
        p->node_gain[run.first + j] = SLM_FIXED_ONE;
    }
    SLM_CALL(p, p->hidden, "gaussian_nodes_q", p->x, centres, width, steps, unit, shift, features,
             run.count, SLM_AT(p->h, run.first));
    return SLIMELM_OK;
}

/* What a rule gives is free, so it is chosen to make the rules' weights as large as the others'. */
static void set_rule_gains(slm_program *p)
{
    slm_run rules = p->nodes_of[SLM_NODE_RULE];
    double unit = 256; /* less would leave an int16 weight's product too few bits */
    for (size_t s = 0; s < p->head.scores; s++) {
        const double *w = p->head.weights + s * p->layer.nodes;
        double own = 0, others = 0;
        for (size_t j = 0; j < p->layer.nodes; j++)
            if (p->layer.kind[j] == SLM_NODE_RULE)
                own = fmax(own, fabs(w[j]));
            else
                others = fmax(others, fabs(w[j] / p->node_gain[j]));
        unit = fmax(unit, own / others);
    }
    for (size_t j = rules.first; j < rules.first + rules.count; j++)
        p->node_gain[j] = fmin(exp2(ceil(log2(unit))), 16384);
}

slimelm_status slm_quantise_nodes(slm_quantiser *q, slm_ctx *ctx)
{
    slm_program *p = q->p;
    slm_weighted_sums *sums = &p->node_sums;
    SLM_NEW(ctx, &p->memory, sums->weights, sums->rows * sums->columns);
    SLM_TRY(slm_constants(p, "bias", "each node's bias", slm_bias_type(p), sums->rows, &sums->bias,
                          ctx));
    SLM_TRY(slm_constants(p, "step", "its scale", SLM_C_SCALE, sums->rows, &sums->step, ctx));
    for (size_t j = 0; j < sums->rows; j++)
        round_sum(q, j);
    slm_run run = p->nodes_of[SLM_NODE_INPUT];
    for (size_t j = run.first; j < run.first + run.count; j++)
        p->node_gain[j] = p->gain[slm_node_feature(&p->layer, j)];
    run = p->nodes_of[SLM_NODE_GAUSSIAN];
    if (run.count > 0)
        SLM_TRY(round_gaussians(p, run, ctx));
    set_rule_gains(p);
    return slm_lower_shared_nodes(p, ctx);
}
