#include "fit/dynamic/search.h"

#include "fit/dynamic/committee.h"
#include "fit/dynamic/discord.h"
#include "fit/dynamic/linear.h"
#include "fit/dynamic/race.h"
#include "fit/dynamic/start.h"

/* The judging tape has at most this many steps, and fewer where the channels are many. */
enum { MOST_STEPS = 200000, CHANNEL_STEPS = 800000, FEWEST_STEPS = 20000, MOST_JUDGED = 60000 };

enum { FEWEST_FOR_CURVES = 100, MOST_REFINED_OUTPUTS = 8 };

typedef slm_candidate_circuit candidate;

void slm_dynamic_search_free(slm_dynamic_search *s)
{
    for (size_t k = 0; k < s->candidate_count; k++)
        slm_free_design(&s->candidates[k]);
    for (size_t k = 0; k < s->family_count; k++)
        slm_circuit_free(&s->family[k].circuit);
    slm_filter_outputs_free(&s->outputs);
    slm_filter_pool_free(&s->pool);
    slm_tape_free(&s->disturbed);
    slm_tape_free(&s->tape);
    slm_arena_free(&s->memory);
}

static slimelm_status draw_judging_tape(const slm_dynamic_search *s, slm_tape *out, slm_ctx *ctx)
{
    size_t steps = slm_max(slm_min(CHANNEL_STEPS / s->series->channels, MOST_STEPS), FEWEST_STEPS);
    slm_tape_plan plan = {.length = s->longest,
                          .passes = slm_tape_passes(s),
                          .most_steps = slm_for_effort(s, steps),
                          .most_scored = MOST_JUDGED,
                          .seed = s->seed};
    slm_tape_free(out);
    return slm_tape_create(s->series, plan, out, ctx);
}

/* Every fold judges where the examples are few. Where there are more than training would read, and
 * a fold tests many independent ones, one judge is enough, and the next fold's are set aside. */
static slimelm_status count_judges(slm_dynamic_search *s, slm_ctx *ctx)
{
    enum {
        FEW_EXAMPLES = 2000,
        MANY_EXAMPLES = 25000,
        ENOUGH_INDEPENDENT = 1000,
        USUAL_JUDGES = 3
    };
    SLM_SCOPED(slm_circuit, zero, slm_circuit_free);
    slm_series *series = s->series;
    slm_errors errors = {0};
    s->judges = s->folds;
    if ((series->examples < FEW_EXAMPLES && s->effort >= 0) || s->filters_only)
        return SLIMELM_OK;
    s->judges = slm_min((size_t)USUAL_JUDGES + (s->effort > 0) - (s->effort < 0), s->folds);
    if (series->examples < MANY_EXAMPLES || s->folds < SLM_MOST_FOLDS || s->effort > 0)
        return SLIMELM_OK;
    for (zero.channels = series->channels; zero.outputs < series->outputs; zero.outputs++)
        slm_append_unit(&zero, SLM_RT_LINEAR, 0);
    SLM_TRY(slm_circuit_status(&zero, ctx));
    SLM_TRY(slm_add_errors(&zero, &s->tape, SLM_TESTS(0), &errors, ctx));
    if (slm_independent_errors(s, &errors) < ENOUGH_INDEPENDENT)
        return SLIMELM_OK;
    s->judges = 1;
    s->sets_aside = true;
    for (size_t i = 0; i < series->examples; i++)
        series->uses[i] = series->uses[i] & SLM_TESTS(1) ? SLM_SET_ASIDE : series->uses[i];
    return draw_judging_tape(s, &s->tape, ctx);
}

double slm_settling_tolerance(const candidate *c)
{
    const double share_of_error = 0.5, least = 2e-3;
    double variance[SLM_AGES];
    slm_errors_loss(&c->errors, variance);
    return fmax(share_of_error * sqrt(variance[SLM_AGES - 1]), least);
}

slimelm_status slm_round_and_settle(const slm_dynamic_search *s, const slm_circuit *circuit,
                                    const candidate *c, slm_rounded *out, slm_ctx *ctx)
{
    enum { RUNS_TO_SETTLE = 4, LEAST_PATIENCE = 1024, PACES_TO_SETTLE = 32 };
    SLM_TRY(slm_round_circuit(circuit, s->front, &s->tape, out, ctx));
    if (s->series->from_rest)
        return SLIMELM_OK;
    size_t most =
        slm_max((c->recurrent ? RUNS_TO_SETTLE : PACES_TO_SETTLE) * s->longest, LEAST_PATIENCE);
    return slm_measure_settling(out, &s->tape, slm_settling_tolerance(c), most,
                                &out->dynamic.settling, ctx);
}

static slimelm_status loss_on(const slm_dynamic_search *s, const slm_circuit *c,
                              const slm_tape *tape, double *out, slm_ctx *ctx)
{
    slm_errors errors = {0};
    SLM_TRY(slm_add_errors(c, tape, SLM_TRAINS(s->folds), &errors, ctx));
    *out = slm_errors_loss(&errors, NULL);
    return SLIMELM_OK;
}

/* The folds started alike, but may have ended in different minima. */
static slimelm_status find_best_fold(const slm_dynamic_search *s, const candidate *c,
                                     const slm_tape *tape, const slm_trainee **best, slm_ctx *ctx)
{
    double least = INFINITY, loss;
    *best = c->folds;
    for (size_t f = 0; f < s->judges; f++) {
        SLM_TRY(loss_on(s, &c->folds[f].circuit, tape, &loss, ctx));
        *best = loss < least ? &c->folds[f] : *best;
        least = fmin(least, loss);
    }
    return SLIMELM_OK;
}

/* Trains a candidate on every example: afresh if it is linear, or else on from its best fold, and
 * on made-up runs too. Those may cost it some of its fit, but no more than holding rows out did. */
static slimelm_status train_on_all(slm_dynamic_search *s, const candidate *c, slm_circuit *out,
                                   slm_ctx *ctx)
{
    enum { MORE_DATA = 3, FEWEST_STEPS_ON = 4, MOST_STEPS_ON = 12 };
    SLM_SCOPED(slm_trainee, t, slm_trainee_free);
    SLM_SCOPED(slm_tape, tape, slm_tape_free);
    SLM_SCOPED(slm_tape, frozen, slm_tape_free);
    const slm_trainee *best;
    double before, after;
    if (!c->steps)
        return slm_fit_filters(s, c, s->folds, out, ctx);
    SLM_TRY(c->recurrent ? slm_training_tape(s, &c->folds->circuit, MORE_DATA, &tape, ctx)
                         : draw_judging_tape(s, &tape, ctx));
    SLM_TRY(slm_add_made_up_runs(s, c, &tape, ctx));
    SLM_TRY(find_best_fold(s, c, &tape, &best, ctx));
    t = *best;
    SLM_TRY(slm_circuit_copy(&best->circuit, t.frozen, &t.circuit, ctx));
    if (!c->recurrent)
        SLM_TRY(slm_freeze(&t.circuit, t.frozen, &tape,
                           MORE_DATA * slm_for_effort(s, SLM_TRAINING_SCORED), &frozen, ctx));
    SLM_TRY(slm_refine_circuit(&t, c->recurrent ? &tape : &frozen, SLM_TRAINS(s->folds),
                               slm_min(FEWEST_STEPS_ON + c->steps / 4, MOST_STEPS_ON), ctx));
    SLM_TRY(loss_on(s, &best->circuit, &s->tape, &before, ctx));
    SLM_TRY(loss_on(s, &t.circuit, &s->tape, &after, ctx));
    bool sound = after < fmax(before, c->loss) + SLM_LEAST_PROGRESS;
    return slm_circuit_copy(sound ? &t.circuit : &best->circuit, 0, out, ctx);
}

/* The best of at most that size, as all the parts but one would choose it; or NULL. */
static candidate *choose(const slm_dynamic_search *s, double bytes, size_t left_out)
{
    candidate *best = NULL;
    double least = INFINITY;
    for (candidate *c = s->candidates; c < s->candidates + s->candidate_count; c++) {
        double cost = slm_cost_without(s, c, left_out);
        if (c->bytes <= bytes && !c->unsettled && (!best || cost < least)) {
            best = c;
            least = cost;
        }
    }
    return best;
}

/* The winner's own errors would flatter it, since they are why it won. So unless there are rows set
 * aside, each part scores the design that the other parts would have chosen. A whole fold would be
 * too much to leave out, since only its own rows show whether its circuit trained well. */
static void call_witnesses(const slm_dynamic_search *s, double bytes, slm_offer *offer)
{
    if (s->sets_aside)
        offer->witnesses[offer->witness_count++] =
            (slm_witness){&offer->circuit, SLM_SET_ASIDE, SLM_SET_ASIDE};
    for (size_t part = 0; !s->sets_aside && part < 2 * s->judges; part++) {
        slm_uses tests = SLM_TESTS(part / 2);
        offer->witnesses[offer->witness_count++] =
            (slm_witness){&choose(s, bytes, part)->folds[part / 2].circuit, tests | SLM_LATER_HALF,
                          tests | (part % 2 ? SLM_LATER_HALF : 0)};
    }
}

/* Adds the best candidate of at most that size which forgets its start, if there is one. */
static slimelm_status add_to_family(slm_dynamic_search *s, double bytes, slm_ctx *ctx)
{
    for (candidate *best; (best = choose(s, bytes, SLM_NO_PART));) {
        SLM_SCOPED(slm_circuit, circuit, slm_circuit_free);
        SLM_SCOPED(slm_rounded, rounded, slm_rounded_free);
        SLM_TRY(train_on_all(s, best, &circuit, ctx));
        if (best->recurrent && !s->series->from_rest && !s->family_count)
            SLM_TRY(slm_learn_start(s, &circuit, ctx));
        if (best->recurrent || best->filters || best->steps)
            SLM_TRY(slm_round_and_settle(s, &circuit, best, &rounded, ctx));
        if ((best->unsettled = rounded.dynamic.settling == SLM_NEVER_SETTLES))
            continue;
        slm_offer *offer = &s->family[s->family_count++];
        *offer = (slm_offer){.design = best, .circuit = circuit};
        circuit = (slm_circuit){0};
        call_witnesses(s, bytes, offer);
        break;
    }
    return SLIMELM_OK;
}

static slimelm_status gather_family(slm_dynamic_search *s, slm_ctx *ctx)
{
    const double smaller = 0.85;
    SLM_NEW(ctx, &s->memory, s->family, SLM_MOST_CANDIDATES);
    SLM_TRY(add_to_family(s, INFINITY, ctx));
    for (size_t k = 0; s->whole_family && k < s->family_count && s->family[k].design->bytes > 0;
         k++)
        SLM_TRY(add_to_family(s, smaller * s->family[k].design->bytes, ctx));
    return SLIMELM_OK;
}

slimelm_status slm_search_circuits(slm_dynamic_search *s, slm_ctx *ctx)
{
    const slm_series *series = s->series;
    candidate linear;
    s->longest = slm_longest_run(series);
    SLM_NEW(ctx, &s->memory, s->candidates, SLM_MOST_CANDIDATES);
    SLM_TRY(slm_progress(ctx, "choosing filters", 0));
    SLM_TRY(draw_judging_tape(s, &s->tape, ctx));
    SLM_TRY(count_judges(s, ctx));
    if (series->from_rest && s->judges > 1 && !s->filters_only)
        SLM_TRY(slm_disturb_tape(&s->tape, s->seed, &s->disturbed, ctx));
    SLM_TRY(slm_draw_filters(series, s->longest, &s->calendar, s->seed, &s->pool, ctx));
    SLM_TRY(slm_run_filters(&s->pool, &s->tape, !s->filters_only && !s->changes, &s->outputs, ctx));
    SLM_TRY(slm_try_linear_fits(s, &linear, ctx));
    if (!s->filters_only && s->judges && series->examples >= FEWEST_FOR_CURVES &&
        series->outputs <= MOST_REFINED_OUTPUTS)
        SLM_TRY(slm_run_race(s, &linear, ctx));
    SLM_TRY(gather_family(s, ctx));
    /* Trained states that win are a model of the system itself, which a linear fit cannot speak
     * for. */
    const candidate *best = s->family->design;
    s->drift = 1;
    if (s->in_blocks && !s->filters_only && !best->recurrent && (best->steps || best->filters))
        SLM_TRY(slm_measure_drift(s, best->steps ? &linear : best, &s->drift, ctx));
    return SLIMELM_OK;
}
