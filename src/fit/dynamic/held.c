#include "fit/dynamic/held.h"

#include "base/random.h"
#include "fit/dynamic/round.h"

/* A score leaves out the rows before the model has settled, but for this share of them all. */
#define LEAST_SCORED 0.25

enum { MOST_HELD = 20000 };

static size_t count_scored(const slm_dynamic_search *s, size_t first_age)
{
    slm_uses uses = s->sets_aside ? SLM_SET_ASIDE : (slm_uses)(SLM_TESTS(s->judges) - SLM_TESTS(0));
    size_t count = 0;
    for (const slm_tick *t = s->tape.steps; t < s->tape.steps + s->tape.count; t++)
        count += (t->uses & uses) && t->age >= first_age;
    return count;
}

size_t slm_first_scored_age(const slm_dynamic_search *s, size_t settling)
{
    size_t age = settling, all = count_scored(s, 0);
    while ((double)count_scored(s, age) < LEAST_SCORED * (double)all)
        age /= 2;
    return age;
}

static void add_held_row(const slm_dynamic_lesson *l, const slm_encoder *encoder,
                         const slm_rounded *rounded, const int16_t *stream, const slm_tick *step,
                         slm_held_rows *held)
{
    size_t i = held->data.rows++, outputs = rounded->outputs;
    held->row[i] = step->row;
    double weight = held->data.weight[i] = l->series.weight[step->example];
    for (size_t k = 0; k < outputs; k++) {
        const slm_target *target = &encoder->targets[k];
        double truth = slm_lesson_truth(l, step->row, k);
        double answer = l->origin[k] + l->unit[k] * slm_rounded_output(rounded, stream, k);
        held->data.t[i * outputs + k] = (truth - target->offset) / target->scale;
        held->predicted[i * outputs + k] = (answer - target->offset) / target->scale;
        if (!l->changes)
            continue;
        held->errors[k] += weight * pow(truth - answer, 2);
        held->persistence[k] +=
            weight * pow(l->unit[k] * l->series.y[step->example * outputs + k], 2);
    }
}

slimelm_status slm_answer_held_rows(const slm_dynamic_lesson *l, const slm_dynamic_search *s,
                                    const slm_offer *offer, size_t first_age,
                                    const slm_encoder *encoder, slm_held_rows *held, slm_ctx *ctx)
{
    const slm_tape *tape = &s->tape;
    size_t count = count_scored(s, first_age), stride = count / MOST_HELD + 1, seen = 0;
    SLM_TRY(slm_data_create(count, 0, 0, l->series.outputs, true, &held->data, ctx));
    SLM_NEW(ctx, &held->data.memory, held->predicted, count * l->series.outputs);
    SLM_NEW(ctx, &held->data.memory, held->row, count);
    held->data.rows = 0;
    held->data.x = NULL;
    for (const slm_witness *w = offer->witnesses; w < offer->witnesses + offer->witness_count;
         w++) {
        SLM_SCOPED(slm_circuit, circuit, slm_circuit_free);
        SLM_SCOPED(slm_rounded, rounded, slm_rounded_free);
        int16_t *stream;
        SLM_TRY(slm_circuit_copy(w->circuit, 0, &circuit, ctx));
        slm_add_levels(l, &circuit);
        SLM_TRY(slm_circuit_status(&circuit, ctx));
        SLM_TRY(slm_round_circuit(&circuit, s->front, tape, &rounded, ctx));
        SLM_NEW(ctx, &circuit.memory, stream, slm_stream_count(&rounded.dynamic));
        for (const slm_tick *step = tape->steps; step < tape->steps + tape->count; step++) {
            if ((step->ahead & w->uses) == w->uses)
                slm_rounded_play(&rounded, tape, step, stream);
            if ((step->uses & w->mask) == w->uses && step->age >= first_age &&
                slm_mix(seen++) % stride == 0)
                add_held_row(l, encoder, &rounded, stream, step, held);
        }
    }
    return SLIMELM_OK;
}
