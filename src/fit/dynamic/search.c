/* Three designs compete, on the free-run error of held-out recordings or blocks:
 *
 *   - a linear fit of filters chosen from the pool, from none upwards;
 *   - curves on top of those filters, which suit noisy logs with many channels;
 *   - a few states that read every channel and each other, with curves in their feedback, which
 * suit clean physical systems. They start as the filters that a linear fit chose.
 *
 * Each is refined in rounds of growing length, and is judged after each, so that a design which
 * starts to overfit stops there. The best then gains curves for as long as that pays, and is
 * pruned. A design is returned only if, in integers, it forgets its start. */
#include "fit/dynamic/search.h"

#include "base/parallel.h"
#include "fit/dynamic/grow.h"

/* The judging tape has at most this many steps, and fewer where the channels are many. */
enum { MOST_STEPS = 200000, CHANNEL_STEPS = 800000, FEWEST_STEPS = 20000, MOST_JUDGED = 60000 };

/* A circuit is trained on about this many steps, and this many of those are scored. */
enum {
    TRAINING_STEPS = 12000,
    TRAINING_SCORED = 6000,
    SHORTEST_RUN = 768,
    MEMORIES_A_RUN = 12,
    ROWS_A_START = 100
};

enum { FEWEST_FOR_CURVES = 100, MOST_READ = 20, MOST_REFINED_OUTPUTS = 8, MOST_CURVES = 12 };

/* The loss is the logarithm of the error, so a kilobyte more must lower the error by 3%. */
#define BYTE_PRICE 3e-5

/* A trained circuit must also gain this, over the root of the independent errors that judge it, so
 * that the luckiest of many does not displace a linear fit. */
#define CAUTION 0.25

/* A round that gains less than this is the last. */
#define LEAST_PROGRESS 0.01

/* The multiplications that refining the best design may take, at the usual effort. */
#define USUAL_WORK 3e10

static const size_t sizes[] = {1, 2, 3, 4, 6, 8, 12, 16, 24, SLM_MOST_CHOSEN};
static const double ridges[] = {1e-6, 1e-3, 1e-2, 0.1, 0.5};
static const double equal_variances[SLM_AGES] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};

typedef slm_candidate_circuit candidate;

static void free_candidate(candidate *c)
{
    for (size_t f = 0; f < SLM_MOST_FOLDS; f++)
        slm_circuit_free(&c->folds[f].circuit);
}

void slm_dynamic_search_free(slm_dynamic_search *s)
{
    for (size_t k = 0; k < s->candidate_count; k++)
        free_candidate(&s->candidates[k]);
    for (size_t k = 0; s->final && k < s->family_count; k++)
        slm_circuit_free(&s->final[k]);
    slm_filter_outputs_free(&s->outputs);
    slm_filter_pool_free(&s->pool);
    slm_tape_free(&s->tape);
    slm_arena_free(&s->memory);
}

static slimelm_status copy_candidate(const slm_dynamic_search *s, const candidate *from,
                                     candidate *to, slm_ctx *ctx)
{
    *to = *from;
    for (size_t f = 0; f < s->judges; f++)
        to->folds[f].circuit = (slm_circuit){0};
    for (size_t f = 0; f < s->judges; f++)
        SLM_TRY(slm_circuit_copy(&from->folds[f].circuit, from->folds[f].frozen,
                                 &to->folds[f].circuit, ctx));
    return SLIMELM_OK;
}

/* A design in training. Zero is empty. */
typedef struct {
    candidate now;
    slm_tape
        tapes[SLM_MOST_FOLDS]; /* each fold's, if its filters are frozen; otherwise the first */
    bool feedback;
    int firmness;         /* the most that it has been given */
    size_t curves, round; /* the steps in its next round */
    candidate *best;      /* of its rounds so far */
    bool done;
} entrant;

static void free_entrant(entrant *e)
{
    free_candidate(&e->now);
    for (size_t f = 0; f < SLM_MOST_FOLDS; f++)
        slm_tape_free(&e->tapes[f]);
    *e = (entrant){0};
}

static const slm_tape *tape_of(const entrant *e, size_t fold)
{
    return &e->tapes[e->now.recurrent ? 0 : fold];
}

typedef struct {
    const slm_dynamic_search *search;
    candidate *candidate;
    const entrant *entrant;
    size_t steps;
    slm_errors errors[SLM_MOST_FOLDS];
} round_job;

static slimelm_status run_fold(void *argument, size_t fold, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    round_job *j = argument;
    slm_trainee *t = &j->candidate->folds[fold];
    if (j->steps)
        SLM_TRY(slm_refine_circuit(t, tape_of(j->entrant, fold), SLM_TRAINS(fold), j->steps, ctx));
    return slm_add_errors(&t->circuit, &j->search->tape, SLM_TESTS(fold), equal_variances,
                          &j->errors[fold], ctx);
}

/* Refines a design by some steps, judges it, and keeps a copy among the candidates. */
static slimelm_status judge(slm_dynamic_search *s, candidate *c, const entrant *e, size_t steps,
                            candidate **kept, slm_ctx *ctx)
{
    round_job j = {s, c, e, steps, {{.count = 0}}};
    SLM_TRY(slm_parallel(ctx, NULL, s->judges, run_fold, &j));
    c->errors = (slm_errors){0};
    c->bytes = 0;
    c->steps += steps;
    for (size_t f = 0; f < s->judges; f++) {
        slm_join_errors(&c->errors, &j.errors[f]);
        c->bytes += slm_circuit_bytes(&c->folds[f].circuit) / (double)s->judges;
    }
    c->loss = slm_errors_loss(&c->errors, NULL);
    SLM_ASSERT(s->candidate_count < SLM_MOST_CANDIDATES);
    *kept = &s->candidates[s->candidate_count++];
    return copy_candidate(s, c, *kept, ctx);
}

static double independent_errors(const slm_dynamic_search *s, const slm_errors *errors)
{
    return fmax((double)errors->count / slm_errors_correlation(errors) / s->tape.repeats, 1);
}

/* Few rows are passed over more often, so that there are still many starts. */
static size_t passes_over(const slm_dynamic_search *s)
{
    enum { STEPS = 4000, FEWEST = 2, MOST = 4 };
    return s->effort < 0 ? FEWEST : slm_min(slm_max(STEPS / s->series->rows, FEWEST), MOST);
}

/* What candidates are chosen by. */
static double cost_of(const slm_dynamic_search *s, const candidate *c)
{
    double caution = c->steps ? CAUTION : s->changes && c->filters ? CAUTION / 4 : 0;
    return c->loss + BYTE_PRICE * c->bytes + caution / sqrt(independent_errors(s, &c->errors));
}

/* Linear fits */

/* The circuit of a linear fit, as a fold would make it. The simplest forecast has not even a trend.
 */
static slimelm_status fit_filters(slm_dynamic_search *s, const candidate *c, size_t fold,
                                  slm_circuit *out, slm_ctx *ctx)
{
    slm_choice choice;
    SLM_TRY(
        slm_choose_filters(&s->outputs, fold, c->filters ? c->kinds : 0, c->ridge, &choice, ctx));
    SLM_TRY(slm_choice_circuit(&s->outputs, &choice, c->filters, out, ctx));
    for (size_t k = 0; s->changes && !c->filters && k < out->term_count; k++)
        out->terms[k].weight = 0;
    return SLIMELM_OK;
}

/* Sets the ridge term and the number of filters that do best over all the folds. */
static slimelm_status tune_filters(slm_dynamic_search *s, candidate *c, slm_ctx *ctx)
{
    enum { FILTER_BYTES = 30, UNTESTED_FILTERS = 2 };
    double least = INFINITY;
    c->ridge = ridges[SLM_LENGTH(ridges) / 2];
    c->filters = UNTESTED_FILTERS;
    for (size_t r = 0; s->folds && r < SLM_LENGTH(ridges); r++) {
        slm_errors errors[SLM_LENGTH(sizes)] = {{.count = 0}};
        for (size_t f = 0; f < s->folds; f++) {
            slm_choice choice;
            SLM_TRY(slm_choose_filters(&s->outputs, f, c->kinds, ridges[r], &choice, ctx));
            for (size_t k = 0; k < SLM_LENGTH(sizes); k++)
                SLM_TRY(slm_add_choice_errors(&s->outputs, &choice, sizes[k], f, &errors[k], ctx));
        }
        for (size_t k = 0; k < SLM_LENGTH(sizes); k++) {
            double cost =
                slm_errors_loss(&errors[k], NULL) + BYTE_PRICE * FILTER_BYTES * (double)sizes[k];
            if (cost < least) {
                least = cost;
                c->ridge = ridges[r];
                c->filters = sizes[k];
            }
        }
    }
    return SLIMELM_OK;
}

static slimelm_status add_linear(slm_dynamic_search *s, candidate design, candidate **kept,
                                 slm_ctx *ctx)
{
    SLM_SCOPED(candidate, c, free_candidate);
    c = design;
    for (size_t f = 0; f < s->judges; f++)
        SLM_TRY(fit_filters(s, &c, f, &c.folds[f].circuit, ctx));
    return judge(s, &c, NULL, 0, kept, ctx);
}

/* Every fold judges where the examples are few. One is enough if it tests many independent ones. */
static slimelm_status count_judges(slm_dynamic_search *s, slm_ctx *ctx)
{
    enum { FEW_EXAMPLES = 2000, ENOUGH_INDEPENDENT = 1000, USUAL_JUDGES = 2 };
    SLM_SCOPED(slm_circuit, constant, slm_circuit_free);
    slm_errors errors = {0};
    s->judges = s->folds;
    if (!s->folds || (s->series->examples < FEW_EXAMPLES && s->effort >= 0) || s->filters_only)
        return SLIMELM_OK;
    SLM_TRY(fit_filters(s, &(candidate){.filters = 0}, 0, &constant, ctx));
    SLM_TRY(slm_add_errors(&constant, &s->tape, SLM_TESTS(0), equal_variances, &errors, ctx));
    size_t wanted = independent_errors(s, &errors) >= ENOUGH_INDEPENDENT ? 1 : USUAL_JUDGES;
    s->judges = slm_min(s->effort > 0 ? 2 * wanted : wanted, s->folds);
    return SLIMELM_OK;
}

/* No filter at all, no memory, linear filters, and any. Gives the best of the last two. */
static slimelm_status try_linear_fits(slm_dynamic_search *s, candidate *best, slm_ctx *ctx)
{
    static const unsigned kinds[] = {SLM_FILTER_CHANNEL, SLM_ANY_FILTER & ~SLM_FILTER_NONLINEAR,
                                     SLM_ANY_FILTER};
    candidate *kept;
    double least = INFINITY;
    if (!s->filters_only || s->changes)
        SLM_TRY(add_linear(s, (candidate){.filters = 0}, &kept, ctx));
    for (size_t k = 0; k < SLM_LENGTH(kinds); k++) {
        candidate design = {.kinds = kinds[k]};
        SLM_TRY(tune_filters(s, &design, ctx));
        SLM_TRY(add_linear(s, design, &kept, ctx));
        if (k > 0 && !(cost_of(s, kept) >= least)) {
            least = cost_of(s, kept);
            *best = design;
            best->loss = kept->loss;
        }
    }
    candidate smaller = *best;
    for (size_t k = 0; s->whole_family && sizes[k] < best->filters; k++) {
        smaller.filters = sizes[k];
        SLM_TRY(add_linear(s, smaller, &kept, ctx));
    }
    return SLIMELM_OK;
}

/* Trained circuits */

/* Marks all the channels if they are few, and otherwise those that a fold's linear fit reads first.
 */
static slimelm_status choose_channels(slm_dynamic_search *s, const candidate *linear, size_t fold,
                                      size_t most, bool *reads, slm_ctx *ctx)
{
    SLM_SCOPED(slm_circuit, fit, slm_circuit_free);
    candidate design = *linear;
    size_t channels = s->series->channels;
    design.filters = most;
    for (size_t c = 0; c < channels; c++)
        reads[c] = channels <= most && 1 + c != s->calendar.hour.value &&
                   1 + c != s->calendar.weekday.value;
    if (channels <= most)
        return SLIMELM_OK;
    SLM_TRY(fit_filters(s, &design, fold, &fit, ctx));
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
        slm_random random =
            slm_random_start(s->seed, "curves", s->candidate_count * SLM_MOST_FOLDS + f);
        SLM_TRY(slm_add_curves(&t->circuit, t->frozen, count, e->feedback, tape_of(e, f), &random,
                               ctx));
        t->damping = 0;
    }
    e->curves += count;
    e->round = FIRST_ROUND;
    e->done = false;
    return SLIMELM_OK;
}

static size_t scaled(const slm_dynamic_search *s, size_t usual)
{
    return s->effort < 0 ? usual / 2 : s->effort > 0 ? 2 * usual : usual;
}

/* A linear fit may lean on memories that are no use once there are curves. So some designs start
 * from a fit of the channels alone, and plain averages at paces that are spread evenly up to this
 * share of the slowest. */
static slimelm_status fit_with_averages(slm_dynamic_search *s, size_t fold, size_t count,
                                        double share, const bool *reads, slm_circuit *out,
                                        slm_ctx *ctx)
{
    enum { MOST_PACES = 3 };
    const candidate channels = {.filters = MOST_READ, .kinds = SLM_FILTER_CHANNEL, .ridge = 0.1};
    int paces[MOST_PACES];
    double slowest = share * fmin(ilogb((double)s->longest), SLM_MAX_PACE);
    for (size_t k = 0; k < count; k++)
        paces[k] = (int)fmax(round(slowest * (double)(k + 1) / (double)count), 1);
    SLM_TRY(fit_filters(s, &channels, fold, out, ctx));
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
                    ? fit_filters(s, &e->now, f, &t->circuit, ctx)
                    : fit_with_averages(s, f, design.paces, short_memory, reads, &t->circuit, ctx));
        t->frozen = t->circuit.unit_count - t->circuit.outputs;
        SLM_TRY(slm_freeze(&t->circuit, t->frozen, &s->tape, scaled(s, TRAINING_SCORED),
                           &e->tapes[f], ctx));
        SLM_TRY(slm_open_outputs(&t->circuit, t->frozen, &e->tapes[f], reads, ctx));
    }
    return add_curves(s, e, FIRST_CURVES, ctx);
}

/* The runs that train states are long enough for the slowest of them to settle. */
static slimelm_status make_training_tape(const slm_dynamic_search *s, const slm_circuit *c,
                                         size_t scale, slm_tape *out, slm_ctx *ctx)
{
    size_t length = SHORTEST_RUN;
    for (size_t u = 0; u < c->unit_count; u++)
        length = slm_max(length, (size_t)MEMORIES_A_RUN << c->units[u].pace);
    size_t steps = scale * scaled(s, TRAINING_STEPS);
    slm_tape_plan plan = {slm_min(length, s->longest),
                          passes_over(s),
                          steps,
                          scale * scaled(s, TRAINING_SCORED),
                          s->seed + scale,
                          slm_min(steps, s->series->rows) / ROWS_A_START};
    return slm_tape_create(s->series, plan, out, ctx);
}

typedef struct {
    size_t states;
    int kind;
    bool feedback;
    bool chosen; /* from the pool; otherwise they are averages of a fit of the channels */
} state_design;

/* Takes the first filters that have that many states between them. */
static slimelm_status start_states(slm_dynamic_search *s, double ridge, size_t states, size_t fold,
                                   slm_circuit *out, slm_ctx *ctx)
{
    slm_choice choice;
    SLM_TRY(slm_choose_filters(&s->outputs, fold, SLM_FILTER_CHANNEL | SLM_FILTER_STATE, ridge,
                               &choice, ctx));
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
    for (size_t f = 0; f < s->judges; f++) {
        slm_circuit *c = &e->now.folds[f].circuit;
        SLM_TRY(choose_channels(s, linear, f, MOST_READ, reads, ctx));
        SLM_TRY(design.chosen ? start_states(s, fmax(linear->ridge, 1e-3), design.states, f, c, ctx)
                              : fit_with_averages(s, f, design.states, 1, NULL, c, ctx));
        if (f == 0)
            SLM_TRY(make_training_tape(s, c, 1, &e->tapes[0], ctx));
        SLM_TRY(slm_open_states(c, s->series->from_rest ? SLM_RT_STATE : design.kind,
                                design.feedback, &e->tapes[0], reads, ctx));
        for (size_t v = 1 + c->channels;
             !design.chosen && !s->series->from_rest && v < slm_first_output(c); v++)
            slm_term_of(c, v, v)->spread = 0; /* so that it stays an average, which must forget */
    }
    for (size_t round = 0; round < (design.chosen ? LINEAR_ROUNDS : 0); round++) {
        double before = round ? e->best->loss : INFINITY;
        SLM_TRY(judge(s, &e->now, e, LINEAR_STEPS, &e->best, ctx));
        if (!(e->best->loss < before - 5 * LEAST_PROGRESS))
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
    free_candidate(&e->now);
    SLM_TRY(copy_candidate(s, e->best, &e->now, ctx));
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
    SLM_TRY(judge(s, &e->now, e, e->round, &kept, ctx));
    e->done = e->round >= SHORTEST_TRIAL && !(kept->loss < before - LEAST_PROGRESS);
    e->round = slm_min(2 * e->round, LONGEST_ROUND);
    if (!e->best || cost_of(s, kept) < cost_of(s, e->best))
        e->best = kept;
    if (kept->loss < e->best->loss + 2 * LEAST_PROGRESS || e->firmness == FIRMEST ||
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
                cost_of(s, e->best) > before - 2 * LEAST_PROGRESS)
                break;
            before = cost_of(s, e->best);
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
         (s->whole_family || cost_of(s, kept) < cost_of(s, e->best) + LEAST_PROGRESS);) {
        double bytes = e->now.bytes;
        for (size_t f = 0; f < s->judges; f++) {
            slm_trainee *t = &e->now.folds[f];
            SLM_TRY(slm_prune_circuit(t, tape_of(e, f), SLM_TRAINS(f), share, ctx));
            SLM_SCOPED(slm_circuit, whole, slm_circuit_free);
            whole = t->circuit;
            SLM_TRY(slm_circuit_copy(&whole, t->frozen, &t->circuit, ctx));
        }
        SLM_TRY(judge(s, &e->now, e, STEPS, &kept, ctx));
        e->best = cost_of(s, kept) < cost_of(s, e->best) ? kept : e->best;
        if (e->now.bytes > bytes - 1)
            break;
    }
    return SLIMELM_OK;
}

enum { MOST_ENTRANTS = 9 };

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
             e > r->entrants && cost_of(s, e->best) < cost_of(s, e[-1].best); e--) {
            entrant better = *e;
            *e = e[-1];
            e[-1] = better;
        }
    while (r->count > most ||
           cost_of(s, r->entrants[r->count - 1].best) > cost_of(s, r->entrants->best) + margin)
        free_entrant(&r->entrants[--r->count]);
}

static slimelm_status advance_all(slm_dynamic_search *s, race *r, slm_ctx *ctx)
{
    for (size_t k = 0; k < r->count; k++)
        if (!r->entrants[k].done)
            SLM_TRY(advance(s, &r->entrants[k], ctx));
    return SLIMELM_OK;
}

/* Low effort tries only the first two designs of each kind. A state has a weight for each channel
 * that it reads, so many states are tried only where the channels are few. */
static slimelm_status enter_designs(slm_dynamic_search *s, const candidate *linear, race *r,
                                    slm_ctx *ctx)
{
    enum { FEW_DESIGNS = 2, MOST_INPUT_WEIGHTS = 24 };
    static const filter_design filters[] = {{0, 0}, {6, 0}, {0, 2}, {16, 0}};
    static const state_design states[] = {{2, SLM_RT_STATE, true, true},
                                          {3, SLM_RT_AVERAGE, false, false},
                                          {2, SLM_RT_AVERAGE, false, true},
                                          {4, SLM_RT_STATE, true, true},
                                          {6, SLM_RT_STATE, true, true}};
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

/* After each round, only so many go on, and only those whose cost is within a margin of the best.
 */
static slimelm_status run_race(slm_dynamic_search *s, const candidate *linear, slm_ctx *ctx)
{
    static const struct {
        size_t most;
        double margin;
    } heats[] = {{5, 1.0}, {3, 0.6}, {2, 0.3}};
    const double runner_up_margin = 0.25, hopeless_margin = 0.1;
    SLM_SCOPED(race, r, free_race);
    SLM_TRY(enter_designs(s, linear, &r, ctx));
    for (size_t k = 0; k < SLM_LENGTH(heats); k++) {
        SLM_TRY(advance_all(s, &r, ctx));
        narrow_race(s, &r, heats[k].most, heats[k].margin);
    }
    if (r.entrants->best->loss > linear->loss + hopeless_margin)
        return SLIMELM_OK;
    SLM_TRY(develop(s, r.entrants, ctx));
    narrow_race(s, &r, 2, runner_up_margin);
    /* Trained states are dear, and two designs of them tend to end alike. */
    if (r.count == 2 && s->effort >= 0 &&
        !(r.entrants[0].now.recurrent && r.entrants[1].now.recurrent))
        SLM_TRY(develop(s, &r.entrants[1], ctx));
    narrow_race(s, &r, 1, 0);
    return prune(s, r.entrants, ctx);
}

/* The family */

slimelm_status slm_round_and_settle(const slm_dynamic_search *s, const slm_circuit *circuit,
                                    const candidate *c, slm_rounded *out, slm_ctx *ctx)
{
    enum { RUNS_TO_SETTLE = 4, LEAST_PATIENCE = 1024, PACES_TO_SETTLE = 32 };
    const double share_of_error = 0.5, least_tolerance = 2e-3;
    double variance[SLM_AGES];
    slm_errors_loss(&c->errors, variance);
    SLM_TRY(slm_round_circuit(circuit, s->front, &s->tape, out, ctx));
    if (s->series->from_rest)
        return SLIMELM_OK;
    size_t most =
        slm_max((c->recurrent ? RUNS_TO_SETTLE : PACES_TO_SETTLE) * s->longest, LEAST_PATIENCE);
    return slm_measure_settling(
        out, &s->tape, fmax(share_of_error * sqrt(variance[SLM_AGES - 1]), least_tolerance), most,
        &out->dynamic.settling, ctx);
}

/* The folds started alike, but may have ended in different minima. */
static slimelm_status find_best_fold(const slm_dynamic_search *s, const candidate *c, size_t *best,
                                     double *least, slm_ctx *ctx)
{
    *least = INFINITY;
    *best = 0;
    for (size_t f = 0; f < s->judges; f++) {
        slm_errors errors = {0};
        SLM_TRY(slm_add_errors(&c->folds[f].circuit, &s->tape, SLM_ANY_USE, NULL, &errors, ctx));
        *best = slm_errors_loss(&errors, NULL) < *least ? f : *best;
        *least = fmin(*least, slm_errors_loss(&errors, NULL));
    }
    return SLIMELM_OK;
}

static void free_trainee(slm_trainee *t)
{
    slm_circuit_free(&t->circuit);
}

/* Trains a candidate on every example: afresh if it is linear, or else on from its best fold. */
static slimelm_status train_on_all(slm_dynamic_search *s, const candidate *c, slm_circuit *out,
                                   slm_ctx *ctx)
{
    enum { MORE_DATA = 3, FEWEST_STEPS_ON = 2, MOST_STEPS_ON = 10 };
    SLM_SCOPED(slm_trainee, t, free_trainee);
    SLM_SCOPED(slm_tape, tape, slm_tape_free);
    size_t best;
    double before;
    slm_errors after = {0};
    if (!c->steps)
        return fit_filters(s, c, s->folds, out, ctx);
    SLM_TRY(find_best_fold(s, c, &best, &before, ctx));
    t = c->folds[best];
    SLM_TRY(slm_circuit_copy(&c->folds[best].circuit, t.frozen, &t.circuit, ctx));
    SLM_TRY(c->recurrent ? make_training_tape(s, &t.circuit, MORE_DATA, &tape, ctx)
                         : slm_freeze(&t.circuit, t.frozen, &s->tape,
                                      MORE_DATA * scaled(s, TRAINING_SCORED), &tape, ctx));
    SLM_TRY(slm_refine_circuit(&t, &tape, SLM_ANY_USE,
                               slm_min(FEWEST_STEPS_ON + c->steps / 4, MOST_STEPS_ON), ctx));
    SLM_TRY(slm_add_errors(&t.circuit, &s->tape, SLM_ANY_USE, NULL, &after, ctx));
    bool gained = slm_errors_loss(&after, NULL) < before + LEAST_PROGRESS;
    return slm_circuit_copy(gained ? &t.circuit : &c->folds[best].circuit, 0, out, ctx);
}

/* Adds the best candidate of at most that size which forgets its start, if there is one. */
static slimelm_status add_to_family(slm_dynamic_search *s, double bytes, bool *refused,
                                    slm_ctx *ctx)
{
    for (;;) {
        SLM_SCOPED(slm_circuit, circuit, slm_circuit_free);
        SLM_SCOPED(slm_rounded, rounded, slm_rounded_free);
        candidate *best = NULL;
        for (candidate *c = s->candidates; c < s->candidates + s->candidate_count; c++)
            if (c->bytes <= bytes && !refused[c - s->candidates] &&
                (!best || cost_of(s, c) < cost_of(s, best)))
                best = c;
        if (!best)
            return SLIMELM_OK;
        SLM_TRY(train_on_all(s, best, &circuit, ctx));
        if (best->recurrent)
            SLM_TRY(slm_round_and_settle(s, &circuit, best, &rounded, ctx));
        refused[best - s->candidates] = true;
        if (rounded.dynamic.settling == SLM_NEVER_SETTLES)
            continue;
        s->final[s->family_count] = circuit;
        s->family[s->family_count++] = best;
        circuit = (slm_circuit){0};
        return SLIMELM_OK;
    }
}

static slimelm_status gather_family(slm_dynamic_search *s, slm_ctx *ctx)
{
    const double smaller = 0.85;
    bool refused[SLM_MOST_CANDIDATES] = {false};
    SLM_NEW(ctx, &s->memory, s->final, SLM_MOST_CANDIDATES);
    SLM_TRY(add_to_family(s, INFINITY, refused, ctx));
    for (size_t count = 0; s->whole_family && count < s->family_count;)
        SLM_TRY(add_to_family(s, smaller * s->family[count++]->bytes, refused, ctx));
    return SLIMELM_OK;
}

slimelm_status slm_search_circuits(slm_dynamic_search *s, slm_ctx *ctx)
{
    const slm_series *series = s->series;
    size_t steps = slm_max(slm_min(CHANNEL_STEPS / series->channels, MOST_STEPS), FEWEST_STEPS);
    s->longest = slm_longest_run(series);
    SLM_NEW(ctx, &s->memory, s->candidates, SLM_MOST_CANDIDATES);
    SLM_TRY(slm_progress(ctx, "choosing filters", 0));
    slm_tape_plan plan = {s->longest, passes_over(s), scaled(s, steps), MOST_JUDGED, s->seed, 0};
    SLM_TRY(slm_tape_create(series, plan, &s->tape, ctx));
    SLM_TRY(slm_draw_filters(series, s->longest, &s->calendar, s->seed, &s->pool, ctx));
    SLM_TRY(slm_run_filters(&s->pool, &s->tape, s->folds, &s->outputs, ctx));
    SLM_TRY(count_judges(s, ctx));
    candidate linear = {0};
    SLM_TRY(try_linear_fits(s, &linear, ctx));
    if (!s->filters_only && s->judges && series->examples >= FEWEST_FOR_CURVES &&
        series->outputs <= MOST_REFINED_OUTPUTS)
        SLM_TRY(run_race(s, &linear, ctx));
    return gather_family(s, ctx);
}
