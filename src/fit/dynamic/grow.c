#include "fit/dynamic/grow.h"

/* The priors' spreads, for a source of variance 1. A state's are also in units of its own
 * deviation. */
#define OUTPUT_SPREAD 1.0
#define STATE_SPREAD 1.0
#define CURVE_SPREAD 0.5
#define FEEDBACK_SPREAD 0.5

/* A new curve's sum has this deviation, and a mean within this of 0. */
#define CURVE_DEVIATION 0.35
#define CURVE_OFFSET 0.6

/* The ranges of all the values, of which the tape holds the frozen ones. */
static slimelm_status measure(const slm_circuit *c, size_t frozen, const slm_tape *tape,
                              slm_arena *arena, slm_value_range **out, slm_ctx *ctx)
{
    slm_circuit rest = slm_circuit_after(c, frozen);
    SLM_TRY(slm_measure_values(&rest, tape, arena, out, ctx));
    (*out)[0].deviation = 1;
    return SLIMELM_OK;
}

/* Lets a term be trained, and adds it first if there is none. A weight that is there already has
 * shown its worth, so its prior is at least that wide. */
static void open_term(slm_circuit *c, size_t to, size_t from, double spread)
{
    slm_term *term = slm_term_of(c, to, from);
    term = term ? term : slm_connect(c, to, from, 0, 0);
    if (term)
        term->spread = (float)fmax(spread, fabs(term->weight));
}

static bool is_read(const slm_circuit *c, size_t value, const bool *reads)
{
    return !value || (value <= c->channels && reads[value - 1]);
}

slimelm_status slm_open_outputs(slm_circuit *c, size_t frozen, const slm_tape *tape,
                                const bool *reads, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_value_range *ranges;
    SLM_TRY(measure(c, frozen, tape, &scratch, &ranges, ctx));
    for (size_t output = slm_first_output(c); output < slm_circuit_values(c); output++)
        for (size_t v = 0; v < slm_first_output(c); v++)
            if (is_read(c, v, reads) || slm_term_of(c, output, v))
                open_term(c, output, v, OUTPUT_SPREAD / ranges[v].deviation);
    return slm_circuit_status(c, ctx);
}

slimelm_status slm_open_states(slm_circuit *c, int kind, bool coupled, const slm_tape *tape,
                               const bool *reads, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_value_range *ranges;
    size_t outputs = slm_first_output(c);
    for (size_t v = 1 + c->channels; v < outputs; v++)
        slm_unit_at(c, v)->kind = kind;
    SLM_TRY(measure(c, 0, tape, &scratch, &ranges, ctx));
    for (size_t k = 0; k < slm_unit_at(c, outputs)->first; k++)
        c->terms[k].usual = c->terms[k].from > c->channels ? (float)c->terms[k].weight : 0;
    for (size_t to = 1 + c->channels; to < slm_circuit_values(c); to++)
        for (size_t v = 0; v < outputs; v++)
            if (is_read(c, v, reads) || slm_term_of(c, to, v) ||
                (v > c->channels && (coupled || to >= outputs)))
                open_term(c, to, v,
                          (to >= outputs ? OUTPUT_SPREAD : STATE_SPREAD * ranges[to].deviation) /
                              ranges[v].deviation);
    for (size_t to = 1 + c->channels; kind == SLM_RT_STATE && to < outputs; to++)
        for (size_t v = 0; v <= (tape->series->from_rest ? 0 : c->channels); v++)
            if (is_read(c, v, reads))
                slm_connect_start(c, to, v, 0, STATE_SPREAD * ranges[to].deviation);
    return slm_circuit_status(c, ctx);
}

void slm_add_averages(slm_circuit *c, const int *paces, size_t count, const bool *reads)
{
    for (size_t v = 1; v <= (reads ? c->channels : 1); v++)
        for (size_t k = 0; k < count && (!reads || reads[v - 1]); k++) {
            size_t own = slm_insert_unit(c, slm_first_output(c), SLM_RT_AVERAGE, paces[k]);
            slm_connect(c, own, own, -1, 0);
            for (size_t from = 1; from <= c->channels; from++) {
                const slm_term *fitted = slm_term_of(c, own + 1, from);
                if (reads ? from == v : fitted != NULL)
                    slm_connect(c, own, from, reads ? 1 : fitted->weight, 0);
            }
            for (size_t output = own + 1; output < slm_circuit_values(c); output++)
                slm_connect(c, output, own, 0, 0);
        }
}

/* Shifts and scales a new curve's sum to its usual place. Its sources move together, so the sum's
 * deviation must be measured, which is done while the unit is still linear. */
static void place_curve(slm_circuit *c, size_t value, slm_value_range sum, slm_random *random)
{
    slm_circuit_unit *unit = slm_unit_at(c, value);
    double gain = CURVE_DEVIATION / sum.deviation;
    unit->kind = SLM_RT_CURVE;
    for (size_t k = unit->first; k < unit->first + unit->count; k++)
        c->terms[k].weight *= gain;
    slm_term *bias = slm_term_of(c, value, 0);
    bias->weight = slm_random_uniform(random, -CURVE_OFFSET, CURVE_OFFSET) - gain * sum.mean;
    bias->usual = (float)bias->weight;
}

slimelm_status slm_add_curves(slm_circuit *c, size_t frozen, size_t count, bool feedback,
                              const slm_tape *tape, slm_random *random, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_value_range *ranges;
    size_t first = slm_first_output(c);
    for (size_t k = 0; k < count; k++)
        slm_insert_unit(c, first, SLM_RT_LINEAR, 0);
    SLM_TRY(slm_circuit_status(c, ctx));
    SLM_TRY(measure(c, frozen, tape, &scratch, &ranges, ctx));
    size_t outputs = slm_first_output(c);
    for (size_t curve = first; curve < first + count; curve++) {
        slm_connect(c, curve, 0, 0, 1);
        for (size_t v = 1; v < outputs; v++) {
            bool trained_curve =
                v > c->channels + frozen && slm_unit_at(c, v)->kind == SLM_RT_CURVE;
            if (slm_term_of(c, outputs, v) && !trained_curve)
                slm_connect(c, curve, v, slm_random_uniform(random, -1, 1) / ranges[v].deviation,
                            CURVE_SPREAD / ranges[v].deviation);
        }
    }
    SLM_TRY(slm_circuit_status(c, ctx));
    SLM_TRY(measure(c, frozen, tape, &scratch, &ranges, ctx));
    for (size_t curve = first; curve < first + count && !c->failed; curve++) {
        place_curve(c, curve, ranges[curve], random);
        for (size_t to = 1 + c->channels + frozen; to < slm_circuit_values(c); to++)
            if (to >= outputs || (feedback && slm_is_state(c, to)))
                slm_connect(c, to, curve, 0,
                            to >= outputs ? OUTPUT_SPREAD : FEEDBACK_SPREAD * ranges[to].deviation);
    }
    return slm_circuit_status(c, ctx);
}
