/* A scale for each input.
 *
 * A feature with gain g has weights w / g, and a node's largest weight sets the step of all of
 * them. The noise that rounding adds is then about sum (g s)^2 x sum (w / g)^2, for features of
 * spread s, which is least when g is proportional to sqrt(|w| / s). Gains follow that rule as far
 * as each feature's range allows, to the nearest power of two, so that a device need not multiply.
 * Gaussians need distances, so they take exactly one gain for all. */
#include "compile/quantise/grid.h"
#include "compile/quantise/quantise.h"
#include "compile/stages.h"
#include "device/fixed.h"
#include "model/like.h"
#include "stage/encode/promises.h"

/* Each number and each coded category is a group, and the other categories together are the last.
 */
typedef struct {
    double ideal, cap, spread, gain;
    size_t features;
    bool summed; /* something other than a rule reads it */
} group;

static size_t single_count(const slm_program *p)
{
    return p->inputs_of[SLM_CATEGORIES].first;
}

static const slm_input *number(const slm_program *p, size_t k)
{
    return slm_input_of(p, SLM_PLAIN_NUMBERS, k);
}

static double middle_of(const slm_input *input)
{
    return input->log ? input->offset : slm_input_fill(input);
}

static double reach_of(const slm_input *input, double shift)
{
    return fmax(fabs(slm_encode_number(input, input->min) - shift),
                fabs(slm_encode_number(input, input->max) - shift));
}

/* That of a stage that measures distances between features, or 0. */
static double stage_radius(const slm_program *p)
{
    double radius = 0;
    SLM_FOR_STAGES(stage, p->model)
        radius = fmax(radius, stage->radius ? stage->radius(p->model) : 0);
    return radius;
}

/* Features saturate at twice their reach from the middle, or at 16 deviations if that is more.
 * A model with a tolerance spends every bit on its training range, as a look-up table would. */
static double largest_gain(const slm_quantiser *q, size_t f, bool summed)
{
    const slm_program *p = q->p;
    const slm_input *input = f < slm_number_count(p) ? number(p, f) : NULL;
    slm_run run = p->nodes_of[SLM_NODE_GAUSSIAN];
    double limit = input ? fmax(2 * q->reach[f], 16 * q->spread[f]) : q->reach[f];
    if (slm_tolerance(&p->model->encoder) > 0)
        return (INT16_MAX - 1) / (q->reach[f] > 0 ? q->reach[f] : 1);
    if (input) /* even an input that never varied can lie far out */
        limit = fmax(limit, 8 * stage_radius(p));
    /* Rules need only the span of their thresholds. */
    limit = input && !summed ? q->spread[f] / 4 : limit;
    for (size_t j = 0; j < p->layer.nodes; j++)
        for (size_t t = 0; p->layer.kind[j] == SLM_NODE_RULE && t < p->layer.rule[j].count; t++)
            if (p->layer.rule[j].test[t].feature == f)
                limit = fmax(limit, 1.1 * fabs(p->layer.rule[j].test[t].threshold - p->shift[f]));
    for (size_t j = run.first; j < run.first + run.count; j++)
        limit = fmax(limit, 1.1 * fabs(p->layer.weights[j * p->layer.features + f] - p->shift[f]));
    double cap = INT16_MAX / (limit > 0 ? limit : 1);
    return input && input->log ? fmin(cap, 0.9999 * SLM_POWER_UNIT / input->log_scale) : cap;
}

/* Adds to `use` each feature's share of a row of weights, which `feature` may map to features. */
static void add_use(const double *w, const size_t *feature, size_t count, const double *spread,
                    double *use)
{
    double largest = 0;
    for (size_t k = 0; k < count; k++)
        largest = fmax(largest, fabs(w[k]) * spread[feature ? feature[k] : k]);
    for (size_t k = 0; k < count && largest > 0; k++) {
        size_t f = feature ? feature[k] : k;
        use[f] += pow(w[k] * spread[f] / largest, 2);
    }
}

static void describe_codes(const slm_quantiser *q, size_t f)
{
    const slm_input *input = number(q->p, f);
    q->reach[f] = 0;
    for (size_t c = 0; c < input->category_count; c++)
        q->reach[f] = fmax(q->reach[f], fabs(input->values[c]));
    q->spread[f] = fmin(1, q->reach[f]);
}

static slimelm_status gather(const slm_quantiser *q, group *groups, slm_ctx *ctx)
{
    SLM_ARENA(arena);
    slm_program *p = q->p;
    size_t count = p->layer.features, numbers = slm_number_count(p), *pick;
    slm_run direct = p->nodes_of[SLM_NODE_INPUT];
    double *use;
    SLM_NEW(ctx, &arena, use, count);
    SLM_NEW(ctx, &arena, pick, direct.count);
    for (size_t f = 0; f < count; f++) {
        const slm_input *input = f < numbers ? number(p, f) : NULL;
        p->shift[f] = input ? slm_encode_number(input, middle_of(input)) : 0;
        q->reach[f] = input ? reach_of(input, p->shift[f]) : 1;
        q->spread[f] = input ? slm_feature_spread(input) : 0.4; /* a level of one row in five */
        if (!input && f < single_count(p))
            describe_codes(q, f);
    }
    for (size_t j = 0; j < p->layer.nodes; j++)
        if (p->layer.kind[j] == SLM_NODE_INPUT)
            pick[j - direct.first] = slm_node_feature(&p->layer, j);
        else if (p->layer.kind[j] != SLM_NODE_RULE)
            add_use(p->layer.weights + j * count, NULL, count, q->spread, use);
    for (size_t s = 0; s < p->head.scores; s++)
        add_use(p->head.weights + s * p->layer.nodes + direct.first, pick, direct.count, q->spread,
                use);

    for (size_t f = 0; f < count; f++) {
        group *g = groups + slm_min(f, single_count(p));
        g->summed |= use[f] > 0 || p->nodes_of[SLM_NODE_RULE].count == 0 || p->features_shared ||
                     p->nodes_of[SLM_NODE_GAUSSIAN].count > 0;
        double cap = largest_gain(q, f, g->summed);
        g->cap = g->features++ ? fmin(g->cap, cap) : cap;
        g->spread = fmax(q->spread[f], 1 / cap);
        g->ideal += use[f];
    }
    for (group *g = groups; g <= groups + single_count(p); g++)
        if (g->features)
            g->ideal = pow(g->ideal / (double)g->features + 0.01, 0.25) / g->spread;
    return SLIMELM_OK;
}

static bool has_gaussians(const slm_program *p)
{
    return p->nodes_of[SLM_NODE_GAUSSIAN].count > 0;
}

static void choose_gains(const slm_program *p, group *groups)
{
    group *categories = groups + single_count(p), *end = categories + !!categories->features;
    double common = INFINITY, factor = INFINITY, log_steps = 0;
    size_t summed = 0;
    for (group *g = groups; g < end; g++) {
        common = fmin(common, g->cap);
        factor = fmin(factor, g->summed ? g->cap / g->ideal : INFINITY);
        log_steps += g->summed ? log(g->ideal * g->spread) : 0;
        summed += g->summed;
    }
    /* One input with a long tail must not leave the others too few steps to a deviation. */
    double fewest = p->precision != SLM_INT8 ? 4096 : p->nodes_of[SLM_NODE_RULE].count ? 1024 : 256;
    factor = fmax(factor, fewest / exp(log_steps / (double)slm_max(summed, 1)));
    factor = slm_tolerance(&p->model->encoder) > 0 ? INFINITY : factor;
    /* A category's gain is whole, and Gaussians need the others to match it. */
    common = categories->features && common >= 1 ? floor(common) : common;
    for (group *g = groups; g < end; g++)
        g->gain =
            has_gaussians(p) ? common : fmin(g->cap, g->summed ? factor * g->ideal : INFINITY);
    /* A radius must span many steps; with no nodes to suit, it takes all there are. */
    double radius = has_gaussians(p) ? 0 : stage_radius(p);
    for (group *g = groups; radius > 0 && g < end; g++)
        g->gain = fmax(g->gain, fmin(g->cap, p->layer.nodes ? 64 / radius : INFINITY));
    categories->gain = fmax(1, floor(categories->gain));
}

/* The bits to drop from a plain number with this exponent, to come nearest to its gain. */
static int shift_for(const slm_input *input, const group *g, int exponent)
{
    double steps = ldexp(1, exponent) / input->scale;
    return (int)slm_within(fmax(round(log2(steps / g->gain)), ceil(log2(steps / g->cap))), 100);
}

static slm_scale choose_scale(const slm_quantiser *q, const slm_input *input, const group *g)
{
    double scale = fabs(input->scale), middle = middle_of(input);
    int exponent = 0;
    if (scale > 0 && input->log) {
        double reach = fmax(input->max - middle, middle - input->min);
        /* The unit takes 15 bits, unless the range would then pass 30 (28 in format 1). */
        double room = q->p->model->ranges ? 32768 : 8192;
        exponent = slm_exponent_within(fmax(1 / scale, reach / room), 32768);
        /* With few steps to the unit, one more bit is worth more than room past the range. */
        if (q->p->model->ranges && ldexp(1 / scale, exponent) < 256)
            exponent += ldexp(reach + fabs(middle), exponent + 1) < INT32_MAX;
    } else if (scale > 0) {
        exponent = slm_exponent_within(1 / (g->gain * scale), 2);
        /* Models of format 1 keep their scales; for the others, this saves a shift. */
        if (q->p->model->ranges && !has_gaussians(q->p) && shift_for(input, g, exponent) > 0)
            exponent--;
        /* A whole scale suits integer firmware, so one is taken if the range still fits. */
        exponent = exponent < 0 && exponent >= -4 && g->cap * scale >= 0.5 ? 0 : exponent;
    }
    /* Only a number that is far from 0, for its spread, needs an offset to fit 32 bits. */
    bool far = ldexp(fabs(middle), exponent) > 0x1p29;
    return (slm_scale){far ? (float)slm_within(middle, 3e38) : 0, exponent};
}

static double centre_of(const slm_input *input, slm_scale s)
{
    return slm_within(round(ldexp(middle_of(input) - s.offset, s.exponent)), 0x1p29);
}

/* Adds `shifts` unless all are 0. */
static slimelm_status add_shifts(slm_program *p, const char *name, const double *shifts,
                                 size_t count, slm_array **out, slm_ctx *ctx)
{
    size_t zeros = 0;
    while (zeros < count && shifts[zeros] == 0)
        zeros++;
    return slm_constants_from(p, name, "bits dropped from each", SLM_C_INT8, shifts,
                              zeros < count ? count : 0, out, ctx);
}

static slimelm_status round_plain(const slm_quantiser *q, const group *groups, slm_ctx *ctx)
{
    slm_program *p = q->p;
    size_t count = p->inputs_of[SLM_PLAIN_NUMBERS].count;
    bool exact = has_gaussians(p) || !slm_may_call(p->model->like, "numbers_q");
    for (size_t k = 0; k < count; k++) {
        const slm_input *input = number(p, k);
        bool coarse = input->scale > 0 &&
                      shift_for(input, &groups[k], p->input_scales[p->input[k]].exponent) < -1;
        exact |=
            !(input->scale > 0) || (coarse && slm_may_call(p->model->like, "scaled_numbers_q"));
    }
    slm_array *centre, *gain, *shift;
    slm_argument from[2];
    double *shifts;
    SLM_NEW(ctx, &p->memory, shifts, count);
    SLM_TRY(slm_positions(p, "number_source", p->inputs, p->input, count, from, ctx));
    SLM_TRY(slm_constants(p, "centre", "subtracted from each number", SLM_C_INT32, count, &centre,
                          ctx));
    SLM_TRY(slm_constants(p, "gain", "then multiplies it, in 32768ths", SLM_C_INT16,
                          exact ? count : 0, &gain, ctx));
    for (size_t k = 0; k < count; k++) {
        const slm_input *input = number(p, k);
        slm_scale s = p->input_scales[p->input[k]];
        double steps = ldexp(1, s.exponent) / input->scale, wanted = groups[k].gain;
        centre->values[k] = centre_of(input, s);
        p->shift[k] = slm_encode_number(input, s.offset + ldexp(centre->values[k], -s.exponent));
        if (!gain) {
            shifts[k] = fmin(fmax(shift_for(input, &groups[k], s.exponent), 0), 15);
            p->gain[k] = ldexp(steps, -(int)shifts[k]);
            continue;
        }
        shifts[k] = slm_within(ceil(log2(fabs(steps) / wanted)) - 1, 14);
        steps = ldexp(steps, -(int)shifts[k]);
        gain->values[k] = slm_within(round(32768 * wanted / steps), INT16_MAX);
        p->gain[k] = gain->values[k] == 0 ? wanted : steps * gain->values[k] / 32768;
    }
    SLM_TRY(add_shifts(p, "shift", shifts, count, &shift, ctx));
    if (gain)
        SLM_CALL(p, p->hidden, "scaled_numbers_q", from[0], from[1], centre, shift, gain, count,
                 p->x);
    else
        SLM_CALL(p, p->hidden, "numbers_q", from[0], from[1], centre, shift, count, p->x);
    return SLIMELM_OK;
}

static bool are_short(const slm_program *p)
{
    bool fit = p->short_inputs && !has_gaussians(p);
    for (size_t k = 0; fit && k < p->inputs_of[SLM_PLAIN_NUMBERS].count; k++)
        fit = number(p, k)->scale > 0 && fabs(middle_of(number(p, k))) <= INT16_MAX;
    return fit && slm_may_call(p->model->like, "short_numbers_q");
}

/* Numbers of 16 bits leave room to be scaled up by a shift too, so they need no gain. */
static slimelm_status round_short(slm_program *p, const group *groups, slm_ctx *ctx)
{
    enum { BITS_UP = 14, MOST_SHIFT = 31 };
    size_t count = p->inputs_of[SLM_PLAIN_NUMBERS].count;
    slm_array *centre, *shift;
    slm_argument from[2];
    SLM_TRY(slm_positions(p, "number_source", p->inputs, p->input, count, from, ctx));
    SLM_TRY(slm_constants(p, "centre", "subtracted from each number", SLM_C_INT16, count, &centre,
                          ctx));
    SLM_TRY(slm_constants(p, "shift", "bits dropped from 16384 times each", SLM_C_UINT8, count,
                          &shift, ctx));
    for (size_t k = 0; k < count; k++) {
        const slm_input *input = number(p, k);
        centre->values[k] = round(middle_of(input));
        shift->values[k] = fmin(fmax(shift_for(input, &groups[k], BITS_UP), 0), MOST_SHIFT);
        p->shift[k] = slm_encode_number(input, centre->values[k]);
        p->gain[k] = ldexp(1 / input->scale, BITS_UP - (int)shift->values[k]);
    }
    SLM_CALL(p, p->hidden, "short_numbers_q", from[0], from[1], centre, shift, count, p->x);
    return SLIMELM_OK;
}

static slimelm_status round_logs(slm_program *p, const group *groups, slm_ctx *ctx)
{
    slm_run run = p->inputs_of[SLM_LOGARITHMS];
    slm_array *centre, *unit, *gain, *fill, *shift, *log_of_unit;
    slm_argument from[2];
    double *shifts;
    SLM_NEW(ctx, &p->memory, shifts, run.count);
    SLM_TRY(slm_positions(p, "log_source", p->inputs, p->input + run.first, run.count, from, ctx));
    SLM_TRY(slm_constants(p, "log_centre", "subtracted before each logarithm", SLM_C_INT32,
                          run.count, &centre, ctx));
    SLM_TRY(slm_constants(p, "log_unit", "then divides it", SLM_C_UINT16, run.count, &unit, ctx));
    SLM_TRY(slm_constants(p, "log_gain", "multiplies it, in 32768ths", SLM_C_INT16, run.count,
                          &gain, ctx));
    SLM_TRY(slm_constants(p, "fill", "its feature if it is missing", SLM_C_INT16, run.count, &fill,
                          ctx));
    SLM_TRY(slm_constants(p, "log_of_unit", "the logarithm of the unit", SLM_C_INT32,
                          p->speed ? run.count : 0, &log_of_unit, ctx));
    for (size_t k = 0, f = run.first; k < run.count; k++, f++) {
        const slm_input *input = number(p, f);
        slm_scale s = p->input_scales[p->input[f]];
        double bend = ldexp(1, s.exponent) / fabs(input->scale);
        double steps = copysign(SLM_POWER_UNIT, input->scale) / input->log_scale;
        centre->values[k] = centre_of(input, s);
        shifts[k] = fmin(fmax(ceil(log2(bend / UINT16_MAX)), 0), 30);
        unit->values[k] = fmax(1, slm_within(round(ldexp(bend, -(int)shifts[k])), UINT16_MAX));
        if (log_of_unit)
            log_of_unit->values[k] = slm_rt_log2_q((uint32_t)unit->values[k]);
        gain->values[k] = slm_within(round(32768 * groups[f].gain / steps), INT16_MAX);
        p->gain[f] = gain->values[k] == 0 ? groups[f].gain : steps * gain->values[k] / 32768;
        double missing = (slm_encode_number(input, NAN) - p->shift[f]) * p->gain[f];
        fill->values[k] = slm_within(round(missing), INT16_MAX);
    }
    SLM_TRY(add_shifts(p, "log_shift", shifts, run.count, &shift, ctx));
    SLM_CALL(p, p->hidden, "logs_q", from[0], from[1], centre, shift, unit, log_of_unit, gain, fill,
             run.count, SLM_AT(p->x, run.first));
    return SLIMELM_OK;
}

/* The routine from what PREFIX_predict takes to what PREFIX_predict_q does. */
static slimelm_status add_conversion(slm_program *p, slm_ctx *ctx)
{
    size_t count = p->port_count, offsets = 0;
    for (size_t i = 0; i < count; i++)
        offsets = p->input_scales[i].offset != 0 ? count : offsets;
    slm_array *offset, *exponent;
    SLM_TRY(slm_constants(p, "offset", "subtracted from each float", SLM_C_FLOAT, offsets, &offset,
                          ctx));
    SLM_TRY(slm_constants(p, "exponent", "its bits after the point", SLM_C_INT8, count, &exponent,
                          ctx));
    for (size_t i = 0; i < count; i++) {
        bool whole = p->ports[i].kind == SLM_INPUT_CATEGORY;
        exponent->values[i] = whole ? SLM_RT_WHOLE : p->input_scales[i].exponent;
        if (offset)
            offset->values[i] = p->input_scales[i].offset;
    }
    p->port_scales = p->input_scales;
    p->to_fixed =
        slm_routine_add(p, (slm_routine){.name = "convert", .parameters = {p->in, p->in_q}});
    SLM_CALL(p, p->to_fixed, "inputs_to_fixed", p->in, offset, exponent, count, p->in_q);
    return SLIMELM_OK;
}

slimelm_status slm_quantise_inputs(slm_quantiser *q, slm_ctx *ctx)
{
    SLM_ARENA(arena);
    slm_program *p = q->p;
    size_t numbers = slm_number_count(p);
    group *groups;
    SLM_NEW(ctx, &arena, groups, single_count(p) + 1);
    SLM_NEW(ctx, &p->memory, p->input_scales, p->model->encoder.input_count);
    SLM_TRY(gather(q, groups, ctx));
    choose_gains(p, groups);
    /* A front's features are integers already. */
    for (size_t k = 0; k < numbers && !p->front; k++)
        p->input_scales[p->input[k]] = choose_scale(q, number(p, k), &groups[k]);
    for (size_t i = 0; p->kept_scales && !slm_model_front(p->model) && i < p->port_count; i++)
        p->input_scales[i] = p->kept_scales[i];
    if (!p->front)
        SLM_TRY(add_conversion(p, ctx));
    SLM_TRY(slm_lower_error_codes(p, ctx));
    if (p->inputs_of[SLM_PLAIN_NUMBERS].count > 0)
        SLM_TRY(are_short(p) ? round_short(p, groups, ctx) : round_plain(q, groups, ctx));
    if (p->inputs_of[SLM_LOGARITHMS].count > 0)
        SLM_TRY(round_logs(p, groups, ctx));
    for (size_t f = numbers; f < p->layer.features; f++)
        p->gain[f] = groups[slm_min(f, single_count(p))].gain;
    return slm_lower_categories(p, ctx);
}
