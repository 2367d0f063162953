#include "fit/dynamic/race.h"

#include "fit/dynamic/grow.h"
#include "fit/dynamic/linear.h"
#include "stage/dynamic/dynamic.h"

enum { MOST_READ = 20, MOST_CURVES = 12 };

/* The multiplications that refining the best design may take, at the usual effort. */
#define USUAL_WORK 3e10

/* Many states train slowly at first, but may end far ahead of a few. The loss is a logarithm. */
#define STEEP_PROGRESS 0.2

typedef slm_candidate_circuit candidate;

/* A design in training. Zero is empty. */
typedef struct {
    candidate now;
    slm_tape tapes[SLM_MOST_FOLDS]; /* as slm_judge takes them */
    bool feedback, by_news;
    int firmness;         /* the most that it has been given */
    size_t curves, round; /* the steps in its next round */
    candidate *best;      /* of its rounds so far */
    bool done;
    bool rising; /* its states gained so much in the last round that they may yet overtake */
} entrant;

static void free_entrant(entrant *e)
{
    slm_free_design(&e->now);
    for (size_t f = 0; f < SLM_MOST_FOLDS; f++)
        slm_tape_free(&e->tapes[f]);
    *e = (entrant){0};
}

static const slm_tape *tape_of(const entrant *e, size_t fold)
{
    return &e->tapes[e->now.recurrent ? 0 : fold];
}

/* Marks all the channels that move if they are few, and otherwise those that a fold's linear fit
 * reads first.
 */
static slimelm_status choose_channels(slm_dynamic_search *s, const candidate *linear, size_t fold,
                                      size_t most, bool *reads, slm_ctx *ctx)
{
    SLM_SCOPED(slm_circuit, fit, slm_circuit_free);
    candidate design = *linear;
    size_t channels = s->series->channels;
    design.filters = most;
    for (size_t c = 0; c < channels; c++)
        reads[c] = channels <= most && s->series->moves[c] && 1 + c != s->calendar.hour.value &&
                   1 + c != s->calendar.weekday.value;
    if (channels <= most)
        return SLIMELM_OK;
    SLM_TRY(slm_fit_filters(s, &design, fold, &fit, ctx));
    for (size_t k = 0; k < fit.term_count; k++)
        if (fit.terms[k].from && fit.terms[k].from <= channels)
            reads[fit.terms[k].from - 1] = true;
    return SLIMELM_OK;
}

static slimelm_status add_curves(const slm_dynamic_search *s, entrant *e, size_t count,
                                 slm_ctx *ctx)
{
    enum { FIRST_ROUND = 5 };
    for (size_t f = 0; f < s->judges; f++) {
        slm_trainee *t = &e->now.folds[f];
        t->persistence = e->by_news ? slm_errors_persistence(&e->now.errors) : 0;
        slm_random random =
            slm_random_start(s->seed, "curves", s->candidate_count * SLM_MOST_FOLDS + f);
        SLM_TRY(slm_add_curves(&t->circuit, t->frozen, count, e->feedback, tape_of(e, f), &random,
                               ctx));
        t->damping = 0;
    }
    e->now.steadiness = e->by_news ? SLM_HALF_STEADY : 0;
    e->curves += count;
    e->round = FIRST_ROUND;
    e->done = false;
    return SLIMELM_OK;
}

/* A linear fit may lean on memories that are no use once there are curves. So some designs start
 * from a fit of the channels alone, and plain averages at paces that are spread evenly up to this
 * share of the slowest. */
static slimelm_status fit_with_averages(slm_dynamic_search *s, size_t fold, size_t count,
                                        double share, const bool *reads, slm_circuit *out,
                                        slm_ctx *ctx)
{
    enum { MOST_PACES = 3 };
    const candidate channels = {.filters = MOST_READ,
                                .rule = {.kinds = SLM_FILTER_CHANNEL, .ridge = 0.1}};
    int paces[MOST_PACES];
    double slowest = share * fmin(ilogb((double)s->longest), SLM_MAX_PACE);
    for (size_t k = 0; k < count; k++)
        paces[k] = (int)fmax(round(slowest * (double)(k + 1) / (double)count), 1);
    SLM_TRY(slm_fit_filters(s, &channels, fold, out, ctx));
    slm_add_averages(out, paces, count, reads);
    return slm_circuit_status(out, ctx);
}

typedef struct {
    size_t filters; /* chosen from the pool; or if there are none, */
    size_t paces;   /* this many averages of each channel */
} filter_design;

static slimelm_status enter_filters(slm_dynamic_search *s, const candidate *linear,
                                    filter_design design, entrant *e, slm_ctx *ctx)
{
    enum { MOST_DIRECT = 8, FIRST_CURVES = 4 };
    const double short_memory = 0.65;
    bool reads[SLM_MAX_DYNAMIC_CHANNELS];
    e->now = *linear;
    e->now.filters = design.filters;
    for (size_t f = 0; f < s->judges; f++) {
        slm_trainee *t = &e->now.folds[f];
        SLM_TRY(choose_channels(s, linear, f, MOST_DIRECT, reads, ctx));
        SLM_TRY(design.filters
                    ? slm_fit_filters(s, &e->now, f, &t->circuit, ctx)
                    : fit_with_averages(s, f, design.paces, short_memory, reads, &t->circuit, ctx));
        t->frozen = t->circuit.unit_count - t->circuit.outputs;
        SLM_TRY(slm_freeze(&t->circuit, t->frozen, &s->tape, slm_for_effort(s, SLM_TRAINING_SCORED),
                           &e->tapes[f], ctx));
        SLM_TRY(slm_open_outputs(&t->circuit, t->frozen, &e->tapes[f], reads, ctx));
    }
    return add_curves(s, e, FIRST_CURVES, ctx);
}

typedef struct {
    size_t states;
    int kind;
    bool feedback;
    bool chosen;  /* from the pool; otherwise they are averages of a fit of the channels */
    bool by_news; /* it is trained by the news in its errors, which leads to other minima */
} state_design;

/* Takes the first filters that have that many states between them. */
static slimelm_status start_states(slm_dynamic_search *s, double ridge, size_t states, size_t fold,
                                   slm_circuit *out, slm_ctx *ctx)
{
    slm_choice choice;
    slm_choice_rule rule = {.kinds = SLM_FILTER_CHANNEL | SLM_FILTER_STATE, .ridge = ridge};
    SLM_TRY(slm_choose_filters(&s->outputs, fold, rule, &choice, ctx));
    for (size_t count = 0;
         count <= choice.count && (!count || out->unit_count < states + out->outputs); count++) {
        slm_circuit_free(out);
        SLM_TRY(slm_choice_circuit(&s->outputs, &choice, count, out, ctx));
    }
    return SLIMELM_OK;
}

static slimelm_status enter_states(slm_dynamic_search *s, const candidate *linear,
                                   state_design design, entrant *e, slm_ctx *ctx)
{
    enum { LINEAR_STEPS = 8, LINEAR_ROUNDS = 3, FIRST_CURVES = 3 };
    bool reads[SLM_MAX_DYNAMIC_CHANNELS];
    e->now.recurrent = true;
    e->feedback = design.feedback;
    e->by_news = design.by_news;
    for (size_t f = 0; f < s->judges; f++) {
        slm_circuit *c = &e->now.folds[f].circuit;
        SLM_TRY(choose_channels(s, linear, f, MOST_READ, reads, ctx));
        SLM_TRY(design.chosen
                    ? start_states(s, fmax(linear->rule.ridge, 1e-3), design.states, f, c, ctx)
                    : fit_with_averages(s, f, design.states, 1, NULL, c, ctx));
        if (f == 0)
            SLM_TRY(slm_training_tape(s, c, 1, &e->tapes[0], ctx));
        SLM_TRY(slm_open_states(c, s->series->from_rest ? SLM_RT_STATE : design.kind,
                                design.feedback, &e->tapes[0], reads, ctx));
        for (size_t v = 1 + c->channels;
             !design.chosen && !s->series->from_rest && v < slm_first_output(c); v++)
            slm_term_of(c, v, v)->spread = 0; /* so that it stays an average, which must forget */
    }
    for (size_t round = 0; round < (design.chosen ? LINEAR_ROUNDS : 0); round++) {
        double before = round ? e->best->loss : INFINITY;
        SLM_TRY(slm_judge(s, &e->now, e->tapes, LINEAR_STEPS, &e->best, ctx));
        if (!(e->best->loss < before - 5 * SLM_LEAST_PROGRESS))
            break;
    }
    return add_curves(s, e, FIRST_CURVES, ctx);
}

static bool has_room(const slm_dynamic_search *s, size_t spare)
{
    return s->candidate_count + spare < SLM_MOST_CANDIDATES;
}

static slimelm_status go_back_to_best(const slm_dynamic_search *s, entrant *e, slm_ctx *ctx)
{
    double work[SLM_MOST_FOLDS];
    for (size_t f = 0; f < s->judges; f++)
        work[f] = e->now.folds[f].work;
    slm_free_design(&e->now);
    SLM_TRY(slm_copy_design(s, e->best, &e->now, ctx));
    for (size_t f = 0; f < s->judges; f++)
        e->now.folds[f].work = work[f];
    return SLIMELM_OK;
}

/* Runs its next round, which is twice as long as the last, up to a limit. One that overfits is
 * undone, and the next has firmer priors. */
static slimelm_status advance(slm_dynamic_search *s, entrant *e, slm_ctx *ctx)
{
    enum { LONGEST_ROUND = 24, SHORTEST_TRIAL = 10, FIRMEST = 3 };
    candidate *kept;
    double before = e->now.steps ? e->now.loss : INFINITY;
    SLM_TRY(slm_judge(s, &e->now, e->tapes, e->round, &kept, ctx));
    e->done = e->round >= SHORTEST_TRIAL && !(kept->loss < before - SLM_LEAST_PROGRESS);
    e->rising = e->now.recurrent && isfinite(before) && kept->loss < before - STEEP_PROGRESS;
    e->round = slm_min(2 * e->round, LONGEST_ROUND);
    if (!e->best || slm_candidate_cost(s, kept) < slm_candidate_cost(s, e->best))
        e->best = kept;
    if (kept->loss < e->best->loss + 2 * SLM_LEAST_PROGRESS || e->firmness == FIRMEST ||
        e->best->bytes < kept->bytes - 1)
        return SLIMELM_OK;
    SLM_TRY(go_back_to_best(s, e, ctx));
    e->firmness++;
    for (size_t f = 0; f < s->judges; f++)
        e->now.folds[f].firmness = e->firmness;
    e->round = SHORTEST_TRIAL;
    e->done = false;
    return SLIMELM_OK;
}

static double work_of(const slm_dynamic_search *s, const entrant *e)
{
    double work = 0;
    for (size_t f = 0; f < s->judges; f++)
        work += e->now.folds[f].work;
    return work;
}

/* Goes on for as long as rounds gain, then adds curves and does so again, until those gain nothing.
 */
static slimelm_status develop(slm_dynamic_search *s, entrant *e, slm_ctx *ctx)
{
    enum { MORE_CURVES = 3, PRUNING_ROUNDS = 16 };
    double most = USUAL_WORK * exp2(s->effort < 0 ? -4 : 2 * s->effort), before = INFINITY;
    while (work_of(s, e) < most && has_room(s, PRUNING_ROUNDS)) {
        SLM_TRY(slm_progress(ctx, "refining", work_of(s, e) / most));
        if (e->done) {
            if (e->curves + MORE_CURVES > MOST_CURVES ||
                slm_candidate_cost(s, e->best) > before - 2 * SLM_LEAST_PROGRESS)
                break;
            before = slm_candidate_cost(s, e->best);
            SLM_TRY(go_back_to_best(s, e, ctx));
            SLM_TRY(add_curves(s, e, MORE_CURVES, ctx));
        }
        SLM_TRY(advance(s, e, ctx));
    }
    return SLIMELM_OK;
}

/* Prunes while that pays; and for a budget, on until little is left. */
static slimelm_status prune(slm_dynamic_search *s, entrant *e, slm_ctx *ctx)
{
    enum { STEPS = 6, FEWEST_BYTES = 100 };
    const double share = 0.25;
    SLM_TRY(go_back_to_best(s, e, ctx));
    for (candidate *kept = e->best;
         has_room(s, 0) && e->now.bytes > FEWEST_BYTES &&
         (s->whole_family ||
          slm_candidate_cost(s, kept) < slm_candidate_cost(s, e->best) + SLM_LEAST_PROGRESS);) {
        double bytes = e->now.bytes;
        for (size_t f = 0; f < s->judges; f++) {
            slm_trainee *t = &e->now.folds[f];
            SLM_TRY(slm_prune_circuit(t, tape_of(e, f), SLM_TRAINS(f), share, ctx));
            SLM_SCOPED(slm_circuit, whole, slm_circuit_free);
            whole = t->circuit;
            SLM_TRY(slm_circuit_copy(&whole, t->frozen, &t->circuit, ctx));
        }
        SLM_TRY(slm_judge(s, &e->now, e->tapes, STEPS, &kept, ctx));
        e->best = slm_candidate_cost(s, kept) < slm_candidate_cost(s, e->best) ? kept : e->best;
        if (e->now.bytes > bytes - 1)
            break;
    }
    return SLIMELM_OK;
}

enum { MOST_ENTRANTS = 12 };

typedef struct {
    size_t count;
    entrant entrants[MOST_ENTRANTS];
} race;

static void free_race(race *r)
{
    for (size_t k = 0; k < r->count; k++)
        free_entrant(&r->entrants[k]);
}

/* Keeps the best, in order. */
static void narrow_race(const slm_dynamic_search *s, race *r, size_t most, double margin)
{
    for (size_t k = 1; k < r->count; k++)
        for (entrant *e = r->entrants + k;
             e > r->entrants && slm_candidate_cost(s, e->best) < slm_candidate_cost(s, e[-1].best);
             e--) {
            entrant better = *e;
            *e = e[-1];
            e[-1] = better;
        }
    double limit = slm_candidate_cost(s, r->entrants->best) + margin;
    while (r->count > most || (slm_candidate_cost(s, r->entrants[r->count - 1].best) > limit &&
                               !r->entrants[r->count - 1].rising))
        free_entrant(&r->entrants[--r->count]);
}

static slimelm_status advance_all(slm_dynamic_search *s, race *r, slm_ctx *ctx)
{
    for (size_t k = 0; k < r->count; k++)
        if (!r->entrants[k].done)
            SLM_TRY(advance(s, &r->entrants[k], ctx));
    return SLIMELM_OK;
}

/* For a race whose first entrant has been developed. Trained states are dear, and two designs of
 * them that have levelled off tend to end alike. */
static slimelm_status develop_rivals(slm_dynamic_search *s, race *r, slm_ctx *ctx)
{
    enum { MOST_RIVALS = 2 };
    const double margin = 0.25;
    double limit = slm_candidate_cost(s, r->entrants->best) + margin;
    for (size_t k = 1, rivals = 0; k < r->count && rivals < MOST_RIVALS; k++) {
        entrant *e = &r->entrants[k];
        bool alike = e->now.recurrent && r->entrants->now.recurrent;
        if (e->rising || (!rivals && !alike && slm_candidate_cost(s, e->best) < limit)) {
            SLM_TRY(develop(s, e, ctx));
            rivals++;
        }
    }
    return SLIMELM_OK;
}

/* Two states are cheap, and often end in a poor minimum, so they start several times, with other
 * curves. Low effort tries only the first two designs of each kind. A state has a weight for each
 * channel that it reads, so many states are tried only where the channels are few. */
static slimelm_status enter_designs(slm_dynamic_search *s, const candidate *linear, race *r,
                                    slm_ctx *ctx)
{
    enum { FEW_DESIGNS = 2, MOST_INPUT_WEIGHTS = 24 };
    static const filter_design filters[] = {{0, 0}, {6, 0}, {0, 2}, {16, 0}};
    static const state_design states[] = {
        {2, SLM_RT_STATE, true, true, false},    {3, SLM_RT_AVERAGE, false, false, false},
        {2, SLM_RT_AVERAGE, false, true, false}, {2, SLM_RT_STATE, true, true, true},
        {2, SLM_RT_STATE, true, true, false},    {2, SLM_RT_STATE, true, true, true},
        {4, SLM_RT_STATE, true, true, false},    {6, SLM_RT_STATE, true, true, false}};
    for (size_t k = 0; k < (s->effort < 0 ? FEW_DESIGNS : SLM_LENGTH(filters)); k++)
        SLM_TRY(enter_filters(s, linear, filters[k], &r->entrants[r->count++], ctx));
    for (size_t k = 0; k < (s->effort < 0 ? FEW_DESIGNS : SLM_LENGTH(states)); k++) {
        size_t count = SLM_LENGTH(states), weights = states[k].states * s->series->channels;
        SLM_TRY(slm_progress(ctx, "trying designs", (double)k / (double)count));
        if (!states[k].chosen || weights <= MOST_INPUT_WEIGHTS)
            SLM_TRY(enter_states(s, linear, states[k], &r->entrants[r->count++], ctx));
    }
    return SLIMELM_OK;
}

/* After each round, only so many go on, and only those whose cost is within a margin of the best,
 * or that are still rising.
 */
slimelm_status slm_run_race(slm_dynamic_search *s, const candidate *linear, slm_ctx *ctx)
{
    static const struct {
        size_t most;
        double margin;
    } heats[] = {{8, 1.0}, {6, 0.6}, {5, 0.3}};
    const double hopeless_margin = 0.1;
    SLM_SCOPED(race, r, free_race);
    SLM_TRY(enter_designs(s, linear, &r, ctx));
    for (size_t k = 0; k < SLM_LENGTH(heats); k++) {
        SLM_TRY(advance_all(s, &r, ctx));
        narrow_race(s, &r, heats[k].most, heats[k].margin);
    }
    if (r.entrants->best->loss > linear->loss + hopeless_margin)
        return SLIMELM_OK;
    SLM_TRY(develop(s, r.entrants, ctx));
    if (s->effort >= 0)
        SLM_TRY(develop_rivals(s, &r, ctx));
    narrow_race(s, &r, 1, 0);
    return prune(s, r.entrants, ctx);
}
