/* A scale for each input.
 *
 * A feature with gain g has weights w / g, and a node's largest weight sets the step of all of
 * them. The noise that rounding adds is then about sum (g s)^2 x sum (w / g)^2, for features of
 * spread s, which is least when g is proportional to sqrt(|w| / s). Gains follow that rule as far
 * as each feature's range allows. Gaussians need distances, so they take one gain for all. */
#include "export/quantise.h"
#include "export/sample.h"

/* Each number is a group, and all categories together are the last. */
typedef struct {
    double ideal, cap, spread, gain;
    size_t features;
} group;

static slm_feature_scale describe_number(const slm_input *input)
{
    double a = slm_encode_number(input, input->min), b = slm_encode_number(input, input->max);
    return (slm_feature_scale){
        .shift = slm_encode_number(input, input->log ? input->offset : input->mean),
        .low = fmin(a, b),
        .high = fmax(a, b),
        .spread = slm_feature_spread(input)};
}

/* Features saturate at twice their reach from the middle, or at 16 deviations if that is more. */
static double largest_gain(const slm_program *p, const slm_input *input, size_t f,
                           const slm_feature_scale *x)
{
    double limit = fmax(2 * fmax(x->high - x->shift, x->shift - x->low), 16 * x->spread);
    limit = input->kind == SLM_INPUT_CATEGORY ? 1 : limit;
    for (size_t j = p->first[SLM_NODE_GAUSSIAN]; j < p->first[SLM_NODE_GAUSSIAN + 1]; j++)
        limit = fmax(limit, 1.1 * fabs(p->layer.weights[j * p->layer.features + f] - x->shift));
    double cap = INT16_MAX / (limit > 0 ? limit : 1);
    return input->log ? fmin(cap, 0.9999 * SLM_POWER_UNIT / input->log_scale) : cap;
}

/* Adds to `use` each feature's share of a row of weights, which `feature` may map to features. */
static void add_use(const double *w, const double *feature, size_t count,
                    const slm_feature_scale *features, double *use)
{
    double largest = 0;
    for (size_t k = 0; k < count; k++)
        largest = fmax(largest, fabs(w[k]) * features[feature ? (size_t)feature[k] : k].spread);
    for (size_t k = 0; k < count && largest > 0; k++) {
        size_t f = feature ? (size_t)feature[k] : k;
        use[f] += pow(w[k] * features[f].spread / largest, 2);
    }
}

static slimelm_status gather(const slm_program *p, slm_feature_scale *features, group *groups,
                             slm_ctx *ctx)
{
    SLM_ARENA(arena);
    const slm_encoder *encoder = &p->model->encoder;
    const slm_input *end = encoder->inputs + encoder->input_count;
    size_t count = p->layer.features, direct = p->first[SLM_NODE_INPUT];
    double *use;
    SLM_NEW(ctx, &arena, use, count);
    for (const slm_input *input = encoder->inputs; input < end; input++)
        for (size_t f = input->feature; f < input->feature + input->width; f++)
            features[f] = input->kind == SLM_INPUT_NUMBER
                              ? describe_number(input)
                              : (slm_feature_scale){.high = 1, .spread = 0.4};
    for (size_t j = 0; j < direct; j++)
        add_use(p->layer.weights + j * count, NULL, count, features, use);
    for (size_t s = 0; s < p->head.scores; s++)
        add_use(p->head.weights + s * p->layer.nodes + direct, SLM_VALUES(p, PICK),
                p->layer.nodes - direct, features, use);

    group *next = groups;
    for (const slm_input *input = encoder->inputs; input < end; input++) {
        group *g = input->kind == SLM_INPUT_NUMBER ? next++ : groups + p->numbers;
        for (size_t f = input->feature; f < input->feature + input->width; f++) {
            double cap = largest_gain(p, input, f, &features[f]);
            g->cap = g->features++ ? fmin(g->cap, cap) : cap;
            g->spread = fmax(features[f].spread, 1 / cap);
            g->ideal += use[f];
        }
    }
    for (group *g = groups; g <= groups + p->numbers; g++)
        if (g->features)
            g->ideal = pow(g->ideal / (double)g->features + 0.01, 0.25) / g->spread;
    return SLIMELM_OK;
}

static void choose_gains(slm_program *p, group *groups)
{
    size_t count = p->numbers + (groups[p->numbers].features > 0);
    double common = INFINITY, factor = INFINITY, log_steps = 0;
    for (group *g = groups; g < groups + count; g++) {
        common = fmin(common, g->cap);
        factor = fmin(factor, g->cap / g->ideal);
        log_steps += log(g->ideal * g->spread) / (double)count;
    }
    /* One input with a long tail must not leave the others too few steps to a deviation. */
    factor = fmax(factor, (p->precision == SLM_INT8 ? 256 : 4096) / exp(log_steps));
    for (group *g = groups; g < groups + count; g++)
        g->gain = slm_program_has(p, SLM_NODE_GAUSSIAN) ? common : fmin(g->cap, factor * g->ideal);
    p->category_unit = (int32_t)fmax(1, floor(groups[p->numbers].gain));
    /* A category's gain is whole, and Gaussians need the others to match it. */
    for (group *g = groups; g < groups + count && p->categories; g++)
        if (slm_program_has(p, SLM_NODE_GAUSSIAN) && common >= 1)
            g->gain = p->category_unit;
}

static double middle_of(const slm_input *input)
{
    return input->log ? input->offset : input->mean;
}

static int exponent_of(const slm_input *input, const group *g)
{
    double scale = fabs(input->scale), middle = middle_of(input);
    if (scale == 0)
        return 0;
    if (!input->log) {
        /* A whole scale suits integer firmware, so one is taken if the range still fits. */
        int exponent = slm_exponent_within(1 / (g->gain * scale), 2);
        return exponent < 0 && exponent >= -4 && g->cap * scale >= 0.5 ? 0 : exponent;
    }
    double reach = fmax(input->max - middle, middle - input->min);
    return slm_exponent_within(fmax(1 / scale, reach / 8192), 32768);
}

/* Only a number that is far from 0, for its spread, needs an offset to fit 32 bits. */
static bool needs_offset(const slm_input *input, const group *g)
{
    return ldexp(fabs(middle_of(input)), exponent_of(input, g)) > 0x1p29;
}

/* Fills in number k, and gives its feature the gain and shift that the integers really have. */
static void round_number(slm_program *p, size_t k, const slm_input *input, const group *g,
                         slm_feature_scale *x)
{
    int exponent = exponent_of(input, g);
    double middle = middle_of(input), offset = 0;
    if (needs_offset(input, g))
        SLM_VALUES(p, OFFSET)[k] = offset = (float)slm_within(middle, 3e38);
    double centre = slm_within(round(ldexp(middle - offset, exponent)), 0x1p29);
    double per_unit = ldexp(1, exponent) / input->scale; /* integer steps in a scaled unit */
    if (input->log) {
        SLM_VALUES(p, KNEE)[k] = fmax(1, slm_within(round(fabs(per_unit)), UINT16_MAX));
        per_unit = copysign(SLM_POWER_UNIT, input->scale) / input->log_scale;
    } else {
        x->shift = slm_encode_number(input, offset + ldexp(centre, -exponent));
    }
    double factor = slm_within(round(32768 * g->gain / per_unit), INT16_MAX);
    x->gain = factor == 0 ? g->gain : per_unit * factor / 32768;
    SLM_VALUES(p, EXPONENT)[k] = exponent;
    SLM_VALUES(p, CENTRE)[k] = centre;
    SLM_VALUES(p, GAIN)[k] = factor;
    if (input->log) {
        double mean = (slm_encode_number(input, input->mean) - x->shift) * x->gain;
        SLM_VALUES(p, FILL)[k] = slm_within(round(mean), INT16_MAX);
    }
}

slimelm_status slm_quantise_inputs(slm_program *p, slm_feature_scale *features, slm_ctx *ctx)
{
    SLM_ARENA(arena);
    const slm_encoder *encoder = &p->model->encoder;
    const slm_input *end = encoder->inputs + encoder->input_count;
    group *groups;
    SLM_NEW(ctx, &arena, groups, p->numbers + 1);
    SLM_TRY(gather(p, features, groups, ctx));
    choose_gains(p, groups);

    size_t logs = 0, offsets = 0, k = 0;
    for (const slm_input *input = encoder->inputs; input < end; input++)
        if (input->kind == SLM_INPUT_NUMBER) {
            logs = input->log ? p->numbers : logs;
            offsets = needs_offset(input, &groups[k++]) ? p->numbers : offsets;
        }
    SLM_TRY(slm_program_add(p, SLM_ARRAY_OFFSET, SLM_C_FLOAT, offsets, 0, ctx));
    SLM_TRY(slm_program_add(p, SLM_ARRAY_EXPONENT, SLM_C_INT8, p->numbers, 0, ctx));
    SLM_TRY(slm_program_add(p, SLM_ARRAY_CENTRE, SLM_C_INT32, p->numbers, 0, ctx));
    SLM_TRY(slm_program_add(p, SLM_ARRAY_GAIN, SLM_C_INT16, p->numbers, 0, ctx));
    SLM_TRY(slm_program_add(p, SLM_ARRAY_KNEE, SLM_C_UINT16, logs, 0, ctx));
    SLM_TRY(slm_program_add(p, SLM_ARRAY_FILL, SLM_C_INT16, logs, 0, ctx));
    k = 0;
    for (const slm_input *input = encoder->inputs; input < end; input++) {
        if (input->kind == SLM_INPUT_NUMBER) {
            round_number(p, k, input, &groups[k], &features[input->feature]);
            k++;
        } else {
            for (size_t f = input->feature; f < input->feature + input->width; f++)
                features[f].gain = p->category_unit;
        }
    }
    return SLIMELM_OK;
}
