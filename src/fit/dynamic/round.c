#include "fit/dynamic/round.h"

#include "base/linalg/blas.h"
#include "base/random.h"

#include <string.h>

/* A value saturates at this many times the most that it reached in training, as a channel does. */
#define HEADROOM 4.0

enum { CURVE_UNIT = 32768, STEPS_A_POLL = 4096 };

/* A value's integer is zero + gain x its real number. */
typedef struct {
    double gain, zero;
} scale;

static double scale_of_sum(const slm_circuit_unit *unit, scale own)
{
    return unit->kind == SLM_RT_CURVE || unit->kind == SLM_RT_WAVE ? CURVE_UNIT
           : unit->kind >= SLM_RT_STATE                            ? own.gain * 32768
                                                                   : own.gain;
}

static int16_t nearest(double value)
{
    return (int16_t)round(slm_limited(isnan(value) ? 0 : value, INT16_MAX));
}

/* What some terms multiply the integers by. The channels' zeros are moved into the bias. */
typedef struct {
    const slm_term *terms;
    size_t count;
    double bias;
    double room; /* the largest factor by which every weight, and their sum, still fits */
} weighted_sum;

static weighted_sum measure_sum(const slm_term *terms, size_t count, double factor,
                                const scale *scales)
{
    double bias = 0, largest = 1e-30, total = 1e-30;
    for (const slm_term *t = terms; t < terms + count; t++) {
        double weight = factor * t->weight / scales[t->from].gain;
        bias += t->from ? -weight * scales[t->from].zero / SLM_RT_CONSTANT_VALUE : weight;
        largest = fmax(largest, t->from ? fabs(weight) : 0);
        total += t->from ? fabs(weight) : 0;
    }
    return (weighted_sum){terms, count, bias,
                          fmin(INT16_MAX / fmax(largest, fabs(bias)),
                               (SLM_MAX_WEIGHT_SUM - SLM_MAX_TERMS) / (total + fabs(bias)))};
}

static void round_unit(const slm_circuit *c, size_t value, const scale *scales, slm_dynamic *d)
{
    const slm_circuit_unit *unit = slm_unit_at(c, value);
    const slm_term *terms = c->terms + unit->first;
    double factor = scale_of_sum(unit, scales[value]);
    const weighted_sum sums[] = {measure_sum(terms - unit->starts, unit->starts, factor, scales),
                                 measure_sum(terms, unit->count, factor, scales)};
    double room = fmin(sums[0].room, sums[1].room);
    /* An integer weight of 2^(shift - 12) is a real one of 1. */
    int shift = (int)fmin(fmax(floor(log2(room)) + 12, 0), SLM_MAX_SHIFT);
    int16_t *own = slm_plan_unit(d, unit->kind, unit->pace, shift);
    double gain = fmin(ldexp(1, shift - 12), room);
    for (const weighted_sum *sum = sums; sum < sums + 2; sum++) {
        size_t before = d->plan_length;
        for (const slm_term *t = sum->terms; t < sum->terms + sum->count; t++) {
            int weight = nearest(gain * factor * t->weight / scales[t->from].gain);
            if (t->from && weight)
                slm_plan_term(d, own, sum == sums, t->from, weight);
        }
        if (nearest(gain * sum->bias) || (sum > sums && d->plan_length == before))
            slm_plan_term(d, own, sum == sums, 0, nearest(gain * sum->bias));
    }
}

/* Products and delays take their scales from what they read, which comes before them. */
static int choose_scale(const slm_circuit *c, size_t value, double reach, scale *scales)
{
    const slm_circuit_unit *unit = slm_unit_at(c, value);
    const slm_term *terms = c->terms + unit->first;
    scales[value] = (scale){INT16_MAX / (HEADROOM * reach), 0};
    if (unit->kind == SLM_RT_CURVE || unit->kind == SLM_RT_WAVE)
        scales[value].gain = CURVE_UNIT;
    if (unit->kind == SLM_RT_DELAY)
        scales[value] = scales[terms->from];
    if (unit->kind != SLM_RT_PRODUCT)
        return 0;
    double whole = scales[terms[0].from].gain * scales[terms[1].from].gain;
    int bits = (int)fmin(fmax(ceil(log2(whole / scales[value].gain)), 0), SLM_MAX_SHIFT - 16);
    scales[value].gain = ldexp(whole, -bits);
    return 16 + bits;
}

static slimelm_status round_outputs(const slm_circuit *c, const scale *scales, slm_rounded *out,
                                    slm_ctx *ctx)
{
    slm_dynamic *d = &out->dynamic;
    size_t first = slm_first_output(c);
    SLM_NEW(ctx, &d->memory, d->features, first);
    for (size_t v = 1; v < first; v++) {
        bool read = false;
        for (size_t k = 0; k < c->outputs; k++)
            read |= slm_term_of(c, first + k, v) != NULL;
        if (read)
            d->features[d->feature_count++] = v;
    }
    SLM_NEW(ctx, &d->memory, out->weights, c->outputs * d->feature_count);
    SLM_NEW(ctx, &d->memory, out->bias, c->outputs);
    for (size_t k = 0; k < c->outputs; k++) {
        const slm_term *term = slm_term_of(c, first + k, 0);
        out->bias[k] = term ? term->weight : 0;
        for (size_t f = 0; f < d->feature_count; f++) {
            term = slm_term_of(c, first + k, d->features[f]);
            double weight = term ? term->weight / scales[term->from].gain : 0;
            out->weights[k * d->feature_count + f] = weight;
            out->bias[k] -= weight * scales[d->features[f]].zero;
        }
    }
    return SLIMELM_OK;
}

/* Feedback can magnify the rounding of a weight until it is most of a close fit's error. But what
 * it adds is nearly a linear function of the features, so the outputs' weights can take it off
 * again. The ridge term is the variance of a feature's own rounding, many times over. */
static slimelm_status make_up_for_rounding(const slm_circuit *c, const slm_tape *tape,
                                           slm_rounded *r, slm_ctx *ctx)
{
    enum { MOST_STEPS = 16000, STRIDE = 4 };
    const double ridge = 4;
    SLM_ARENA(scratch);
    size_t count = r->dynamic.feature_count, n = count + 1;
    double *gram, *moves, *row;
    int16_t *stream;
    slm_player player;
    SLM_NEW(ctx, &scratch, gram, n * n);
    SLM_NEW(ctx, &scratch, moves, n * c->outputs);
    SLM_NEW(ctx, &scratch, row, n);
    SLM_NEW(ctx, &scratch, stream, slm_stream_count(&r->dynamic));
    SLM_TRY(slm_player_create(c, &scratch, &player, ctx));
    for (size_t t = 0; t < slm_min(tape->count, MOST_STEPS); t++) {
        slm_play(&player, tape, &tape->steps[t], true);
        slm_rounded_play(r, tape, &tape->steps[t], stream);
        if (t % STRIDE)
            continue;
        for (size_t f = 0; f < n; f++)
            row[f] = f < count ? stream[r->dynamic.features[f]] : SLM_RT_CONSTANT_VALUE;
        for (size_t a = 0; a < n; a++)
            for (size_t b = 0; b <= a; b++)
                gram[a * n + b] += row[a] * row[b] + (a == b ? ridge : 0);
        for (size_t k = 0; k < c->outputs; k++) {
            double gap = player.z[slm_first_output(c) + k] - slm_rounded_output(r, stream, k);
            for (size_t f = 0; f < n; f++)
                moves[k * n + f] += gap * row[f];
        }
    }
    if (!slm_cholesky(n, gram, n))
        return SLIMELM_OK;
    slm_cholesky_solve(n, c->outputs, gram, n, moves, n);
    for (size_t k = 0; k < c->outputs; k++) {
        for (size_t f = 0; f < count; f++)
            r->weights[k * count + f] += moves[k * n + f];
        r->bias[k] += moves[k * n + count] * SLM_RT_CONSTANT_VALUE;
    }
    return slm_poll(ctx);
}

static bool has_trained_states(const slm_circuit *c)
{
    for (const slm_circuit_unit *unit = c->units; unit < c->units + c->unit_count; unit++)
        for (size_t k = unit->first - unit->starts; k < unit->first + unit->count; k++)
            if (unit->kind >= SLM_RT_STATE && c->terms[k].spread > 0)
                return true;
    return false;
}

slimelm_status slm_round_circuit(const slm_circuit *c, const slm_front *front, const slm_tape *tape,
                                 slm_rounded *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_series *s = tape->series;
    size_t values = slm_first_output(c);
    slm_value_range *ranges;
    scale *scales;
    int *shifts;
    *out = (slm_rounded){{.front = *front, .from_rest = s->from_rest}, .outputs = c->outputs};
    slm_dynamic *d = &out->dynamic;
    SLM_TRY(slm_measure_values(c, tape, &scratch, &ranges, ctx));
    SLM_NEW(ctx, &scratch, scales, values);
    SLM_NEW(ctx, &scratch, shifts, values);
    SLM_NEW(ctx, &d->memory, d->plan, 6 * c->unit_count + 2 * c->term_count);
    scales[0].gain = SLM_RT_CONSTANT_VALUE;
    for (size_t k = 0; k < c->channels; k++)
        scales[1 + k] = (scale){s->deviation[k], s->mean[k]};
    for (size_t v = 1 + c->channels; v < values; v++)
        shifts[v] = choose_scale(c, v, ranges[v].reach, scales);
    for (size_t v = 1 + c->channels; v < values; v++) {
        const slm_circuit_unit *unit = slm_unit_at(c, v);
        if (unit->kind != SLM_RT_PRODUCT && unit->kind != SLM_RT_DELAY) {
            round_unit(c, v, scales, d);
            continue;
        }
        int16_t *own = slm_plan_unit(d, unit->kind, 0, shifts[v]);
        for (size_t k = unit->first; k < unit->first + unit->count; k++)
            slm_plan_term(d, own, false, c->terms[k].from, (int)c->terms[k].weight);
    }
    SLM_TRY(round_outputs(c, scales, out, ctx));
    return has_trained_states(c) ? make_up_for_rounding(c, tape, out, ctx) : SLIMELM_OK;
}

double slm_rounded_output(const slm_rounded *r, const int16_t *stream, size_t output)
{
    double sum = r->bias[output];
    for (size_t f = 0, count = r->dynamic.feature_count; f < count; f++)
        sum += r->weights[output * count + f] * stream[r->dynamic.features[f]];
    return sum;
}

static const int16_t *sample_at(const slm_tape *tape, size_t t)
{
    return tape->series->samples + tape->steps[t % tape->count].row * tape->channels;
}

void slm_rounded_play(const slm_rounded *r, const slm_tape *tape, const slm_tick *step,
                      int16_t *stream)
{
    if (!step->age)
        slm_dynamic_reset(&r->dynamic, stream);
    slm_dynamic_push(&r->dynamic, stream, sample_at(tape, (size_t)(step - tape->steps)));
}

/* Several streams that are fed the tape's samples, round and round, beside one that has long been.
 */
typedef struct {
    const slm_rounded *rounded;
    const slm_tape *tape;
    size_t size, place; /* of a stream; and on the tape */
    int16_t *running, *other;
    double tolerance;
} comparison;

/* Adds the two streams' squared difference at each age to `squares`, if that is not NULL, until
 * they have long agreed. Returns whether they did within `most` samples. */
static bool converge(comparison *c, size_t most, double *squares)
{
    enum { LEAST_AGREEMENT = 64 };
    const slm_rounded *r = c->rounded;
    size_t agreed = 0;
    for (size_t age = 0; age < most && agreed < LEAST_AGREEMENT + age / 4; age++, c->place++) {
        double square = 0;
        slm_dynamic_push(&r->dynamic, c->running, sample_at(c->tape, c->place));
        slm_dynamic_push(&r->dynamic, c->other, sample_at(c->tape, c->place));
        for (size_t k = 0; k < r->outputs; k++) {
            double gap = slm_rounded_output(r, c->running, k) - slm_rounded_output(r, c->other, k);
            square += gap * gap / (double)r->outputs;
        }
        agreed = square < c->tolerance * c->tolerance ? agreed + 1 : 0;
        if (squares)
            squares[age] += square;
    }
    return agreed >= LEAST_AGREEMENT;
}

/* Holds each channel at one end of its 16 bits, and then puts each unit at one end of its own. */
static void shake(const comparison *c, size_t samples, bool units, slm_random *random)
{
    const slm_dynamic *d = &c->rounded->dynamic;
    int16_t sample[SLM_MAX_DYNAMIC_CHANNELS];
    memcpy(c->other, c->running, c->size * sizeof *c->other);
    for (size_t k = 0; k < d->front.channel_count; k++)
        sample[k] = slm_random_below(random, 2) ? INT16_MAX : -INT16_MAX;
    for (size_t t = 0; t < samples; t++)
        slm_dynamic_push(d, c->other, sample);
    for (size_t u = 0; units && u < d->unit_count; u++)
        c->other[1 + d->front.channel_count + u] =
            slm_random_below(random, 2) ? INT16_MAX : -INT16_MAX;
}

slimelm_status slm_measure_settling(const slm_rounded *r, const slm_tape *tape, double tolerance,
                                    size_t most, size_t *out, slm_ctx *ctx)
{
    enum { STARTS = 12, SHAKES = 6, WARM_UP = 512, RECOVERY = 4 };
    SLM_ARENA(scratch);
    const slm_dynamic *d = &r->dynamic;
    comparison c = {r, tape, slm_stream_count(d), .tolerance = tolerance};
    slm_random random = slm_random_start(0, "shakes", 0);
    double *squares;
    size_t warm_up = WARM_UP;
    SLM_NEW(ctx, &scratch, c.running, 2 * c.size);
    SLM_NEW(ctx, &scratch, squares, most);
    c.other = c.running + c.size;
    for (const int16_t *plan = d->plan; plan < d->plan + d->plan_length;)
        warm_up = slm_max(warm_up, (size_t)2 << slm_next_unit(&plan).pace);
    slm_dynamic_reset(d, c.running);
    *out = SLM_NEVER_SETTLES;
    for (size_t trial = 0; trial < STARTS + SHAKES; trial++) {
        SLM_TRY(slm_poll(ctx));
        size_t skipped = trial && warm_up ? slm_random_below(&random, warm_up) : 0;
        for (size_t t = skipped; t < warm_up; t++)
            slm_dynamic_push(d, c.running, sample_at(tape, c.place++));
        if (trial < STARTS)
            slm_dynamic_reset(d, c.other);
        else
            shake(&c, warm_up, trial % 2, &random);
        if (!(trial < STARTS ? converge(&c, most, squares) : converge(&c, RECOVERY * most, NULL)))
            return SLIMELM_OK;
    }
    for (*out = most; *out > 0 && squares[*out - 1] < STARTS * tolerance * tolerance;)
        --*out;
    return SLIMELM_OK;
}
