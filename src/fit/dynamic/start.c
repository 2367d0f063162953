#include "fit/dynamic/start.h"

enum { MEMORIES_A_RUN = 3, SHORTEST_RUN = 24, TAPE_STEPS = 12000, REFINING_STEPS = 5 };

/* The share of their squared errors that young runs must lose, to be worth the new terms. */
#define LEAST_GAIN 0.1

static bool is_read(const slm_circuit *c, size_t value)
{
    for (size_t k = 0; k < c->term_count; k++)
        if (c->terms[k].from == value)
            return true;
    return false;
}

/* Has every state start from the channels, averages too, and lets only those terms be trained. */
static slimelm_status open_starts(slm_circuit *c, const slm_tape *tape, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_value_range *ranges;
    SLM_TRY(slm_measure_values(c, tape, &scratch, &ranges, ctx));
    for (size_t v = 1 + c->channels; v < slm_circuit_values(c); v++) {
        slm_circuit_unit *unit = slm_unit_at(c, v);
        for (size_t k = unit->first; k < unit->first + unit->count; k++)
            c->terms[k].spread = 0;
        if (!slm_is_state(c, v))
            continue;
        unit->kind = SLM_RT_STATE;
        for (size_t from = 0; from <= c->channels && !c->failed; from++) {
            bool starts = false;
            for (size_t k = unit->first - unit->starts; k < unit->first; k++)
                starts |= c->terms[k].from == from;
            if (!starts && (!from || is_read(c, from)))
                slm_connect_start(c, v, from, from ? 0 : ranges[v].mean,
                                  from ? ranges[v].deviation : ranges[v].reach);
        }
    }
    return slm_circuit_status(c, ctx);
}

static slimelm_status sum_squares(const slm_circuit *c, const slm_tape *tape, slm_uses uses,
                                  double *sum, slm_ctx *ctx)
{
    slm_errors errors = {0};
    SLM_TRY(slm_add_errors(c, tape, uses, &errors, ctx));
    for (size_t b = 0; b < SLM_AGES; b++)
        *sum += errors.squares[b];
    return SLIMELM_OK;
}

slimelm_status slm_learn_start(const slm_dynamic_search *s, slm_circuit *c, slm_ctx *ctx)
{
    SLM_SCOPED(slm_trainee, t, slm_trainee_free);
    SLM_SCOPED(slm_tape, training, slm_tape_free);
    SLM_SCOPED(slm_tape, other, slm_tape_free);
    size_t length =
        slm_min(slm_max(MEMORIES_A_RUN * slm_longest_memory(c), SHORTEST_RUN), s->longest);
    slm_uses uses = SLM_TRAINS(s->folds);
    double before = 0, after = 0;
    slm_tape_plan plan = slm_plan_starts(s->series, length, slm_for_effort(s, TAPE_STEPS), s->seed);
    SLM_TRY(slm_tape_create(s->series, plan, &training, ctx));
    plan.seed++;
    SLM_TRY(slm_tape_create(s->series, plan, &other, ctx));
    if (!training.count)
        return SLIMELM_OK;
    SLM_TRY(slm_circuit_copy(c, 0, &t.circuit, ctx));
    SLM_TRY(open_starts(&t.circuit, &training, ctx));
    SLM_TRY(slm_refine_circuit(&t, &training, uses, REFINING_STEPS, ctx));
    SLM_TRY(sum_squares(c, &other, uses, &before, ctx));
    SLM_TRY(sum_squares(&t.circuit, &other, uses, &after, ctx));
    if (after < (1 - LEAST_GAIN) * before) {
        slm_circuit worse = *c;
        *c = t.circuit;
        t.circuit = worse;
    }
    return SLIMELM_OK;
}
