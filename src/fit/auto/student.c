/* A network that starts with rules ends up with steps where a curve would do, and one that starts
 * smooth spends nodes on edges. So growths from different starts race: the smallest take a step,
 * and one drops out when its candidates keep costing more than a rival's of their size. The
 * cheapest candidate of all is pruned further, and trained to the end. The constants are tuned. */
#include "fit/auto/growth.h"

#include "base/parallel.h"
#include "fit/budget.h"
#include "model/like.h"

/* The length of each of the last trainings, and how hard they prune: see growth.c. */
#define FINAL_LENGTH 2
#define FINAL_STRENGTH 2.5

enum { FINAL_ROUNDS = 3, FINAL_MARQUARDT = 10 };

/* Ratios of size: of a rival to a growth that it can beat, of a growth's next candidate to its
 * last, and of the largest growth that takes a step to the smallest. */
#define RIVAL_SIZE 1.2
#define NEXT_SIZE 1.25
#define MOVING_SIZE 1.5

/* The least of its gap to the committee that a step leaves, once a growth is as large as the best.
 */
#define GAP_LEFT 0.4

/* Steps past this size take long. */
enum { LARGE_SIZE = 400 };

typedef struct {
    slm_start start;
    double size, cost;
} record;

typedef struct {
    slm_student *student;
    slm_growth growth[SLM_STARTS];
    size_t defeats[SLM_STARTS]; /* in a row */
    size_t movers, mover[SLM_STARTS];
    size_t records;
    record record[SLM_MAX_TRIALS];
} race;

static void race_free(race *r)
{
    for (slm_start start = 0; start < SLM_STARTS; start++)
        slm_growth_free(&r->growth[start]);
}

static const slm_dataset *dataset_of(const slm_student *s)
{
    return s->teacher.committee->dataset;
}

/* Whether the options allow it. Rules alone would leave inputs unread. */
static bool is_eligible(const slm_student *s, const slm_candidate *c)
{
    return c->use <= 1 && c->trial.nodes <= dataset_of(s)->problem->keep &&
           (dataset_of(s)->options->select_inputs || !c->net.rules || slm_net_sums(&c->net));
}

/* Keeps a copy of an eligible candidate, if it is the best so far. */
static slimelm_status consider(slm_student *s, const slm_candidate *c, slm_ctx *ctx)
{
    s->overran |= c->use > 1;
    bool counts = c->use > 1 || (c->use > 0 && is_eligible(s, c));
    if (counts && (!s->smallest.keep || c->use < s->smallest.use))
        SLM_TRY(slm_candidate_copy(&s->teacher, c, &s->smallest, ctx));
    if (!is_eligible(s, c))
        return SLIMELM_OK;
    if (s->trial_count < SLM_MAX_TRIALS)
        s->trials[s->trial_count++] = c->trial;
    if (s->best.keep && !(c->cost < s->best.cost))
        return SLIMELM_OK;
    return slm_candidate_copy(&s->teacher, c, &s->best, ctx);
}

/* Whether a rival of about its size has cost less, by more than half of this one's last gain. While
 * all are far behind the committee, such a lead means little, and the smooth growth goes on. */
static bool is_beaten(const race *r, slm_start start)
{
    const slm_student *s = r->student;
    if (start == SLM_SMOOTH && slm_is_far_behind(&s->teacher, &r->growth[start], s->best.cost))
        return false;
    const slm_candidate *own = &r->growth[start].last;
    for (const record *other = r->record; other < r->record + r->records; other++)
        if (other->start != start && other->size <= RIVAL_SIZE * own->size &&
            other->cost < own->cost - fmax(r->growth[start].gain, 0) / 2)
            return true;
    return false;
}

/* Whether the next candidate would cost more than the best even as a perfect copy of the committee.
 */
static bool is_out_of_reach(const slm_student *s, const slm_candidate *last)
{
    double loss = slm_reported_loss(dataset_of(s), s->teacher.transfer.loss);
    if (last->size >= s->best.size)
        loss += GAP_LEFT * fmin(last->trial.loss - loss, s->best.trial.loss - loss);
    size_t flexible = last->net.direct ? 0 : last->trial.numbers;
    return slm_model_cost(dataset_of(s), loss, NEXT_SIZE * last->size,
                          (size_t)(NEXT_SIZE * (double)flexible)) > s->best.cost + SLM_COST_NOISE;
}

/* The defeats in a row that end a growth. The first two starts win far more often than the rest. */
static size_t chances(const slm_growth *g)
{
    return 1 + (size_t)(g->last.size < SLM_SMALL_SIZE) +
           (g->start <= SLM_STEPPED && g->last.size <= LARGE_SIZE);
}

/* Takes in the latest candidates of the growths that moved, and ends those that have lost. */
static slimelm_status judge(race *r, slm_ctx *ctx)
{
    for (const size_t *start = r->mover; start < r->mover + r->movers; start++) {
        slm_growth *g = &r->growth[*start];
        SLM_TRY(consider(r->student, &g->last, ctx));
        if (r->records < SLM_MAX_TRIALS && is_eligible(r->student, &g->last))
            r->record[r->records++] = (record){(slm_start)*start, g->last.size, g->last.cost};
    }
    for (const size_t *start = r->mover; start < r->mover + r->movers; start++) {
        slm_growth *g = &r->growth[*start];
        size_t *defeats = &r->defeats[*start];
        *defeats = g->steps && is_beaten(r, (slm_start)*start) ? *defeats + 1 : 0;
        if (*defeats >= chances(g) || is_out_of_reach(r->student, &g->last))
            g->growing = false;
    }
    return SLIMELM_OK;
}

static slimelm_status move(void *job, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    race *r = job;
    slm_growth *g = &r->growth[r->mover[task]];
    return g->growing ? slm_growth_step(&r->student->teacher, g, ctx)
                      : slm_growth_start(&r->student->teacher, (slm_start)r->mover[task], g, ctx);
}

/* A start is tried only if the committee's member that is most like it comes near the best. */
static void choose_starts(race *r)
{
    const slm_teacher *t = &r->student->teacher;
    const slm_committee *c = t->committee;
    static const double near[] = {
        [SLM_STEPPED] = 1.1, [SLM_CLUSTERED] = 1.03, [SLM_LINEAR] = 1.15, [SLM_LOGICAL] = 1.1};
    r->mover[r->movers++] = SLM_SMOOTH;
    if (c->constant || !c->dataset->data.features)
        return;
    double smooth = c->linear->loss, clustered = INFINITY;
    for (const slm_member *m = c->member; m < c->member + c->count; m++)
        if (m->settings.nodes) {
            double *own = m->settings.kind == SLM_NODE_GAUSSIAN ? &clustered : &smooth;
            *own = fmin(*own, m->loss);
        }
    if (!slm_may_call(c->dataset->problem->like, "softclip_nodes_q")) /* then it is no rival */
        smooth = INFINITY;
    if (t->cuttable && c->trees->loss < near[SLM_STEPPED] * smooth)
        r->mover[r->movers++] = SLM_STEPPED;
    if (clustered < near[SLM_CLUSTERED] * smooth)
        r->mover[r->movers++] = SLM_CLUSTERED;
    if (c->linear->loss <= near[SLM_LINEAR] * smooth)
        r->mover[r->movers++] = SLM_LINEAR;
    if (t->direction) /* the committee's members keep none */
        return;
    if (c->logic && c->logic->loss < near[SLM_LOGICAL] * fmin(smooth, c->trees->loss))
        r->mover[r->movers++] = SLM_LOGICAL;
    if (c->exacting && c->dataset->options->refine && isfinite(smooth))
        r->mover[r->movers++] = SLM_EXACT;
}

static void choose_movers(race *r)
{
    double smallest = INFINITY;
    for (slm_start start = 0; start < SLM_STARTS; start++)
        if (r->growth[start].growing)
            smallest = fmin(smallest, r->growth[start].last.size);
    r->movers = 0;
    for (slm_start start = 0; start < SLM_STARTS; start++)
        if (r->growth[start].growing && r->growth[start].last.size <= MOVING_SIZE * smallest)
            r->mover[r->movers++] = start;
}

static slm_pruning final_pruning(const slm_student *s, double strength, const bool *without)
{
    return (slm_pruning){s->best.size, strength, FINAL_LENGTH,
                         s->teacher.committee->exacting ? FINAL_MARQUARDT : 0, without};
}

/* Real rows judge this pruning: the cost cannot, since it takes the committee for the truth. */
static slimelm_status drop_useless(slm_student *s, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    SLM_SCOPED(slm_candidate, c, slm_candidate_free);
    const slm_dataset *dataset = dataset_of(s);
    bool *useless;
    double worth;
    SLM_NEW(ctx, &memory, useless, s->best.net.features);
    SLM_TRY(slm_find_useless(&s->teacher, &s->best, useless, &worth, ctx));
    if (worth == 0)
        return SLIMELM_OK;
    slm_pruning pruning =
        final_pruning(s, slm_has_budget(dataset->options) ? 1 : FINAL_STRENGTH, useless);
    SLM_TRY(slm_candidate_create_safely(&s->teacher, &s->best.net, s->best.keep, pruning, &c, ctx));
    if (slm_row_loss(dataset, c.trial.loss) > slm_row_loss(dataset, s->best.trial.loss) + worth)
        return SLIMELM_OK;
    double cost = s->best.cost;
    s->best.cost = INFINITY;
    SLM_TRY(consider(s, &c, ctx));
    s->best.cost = isinf(s->best.cost) ? cost : s->best.cost;
    return SLIMELM_OK;
}

/* Prunes the best candidate and trains it for long, for as long as that pays. */
static slimelm_status finish(slm_student *s, slm_ctx *ctx)
{
    const slm_candidate *best = &s->best;
    double strength = slm_has_budget(dataset_of(s)->options) ? 0 : FINAL_STRENGTH;
    for (size_t round = 0; round < FINAL_ROUNDS; round++) {
        SLM_SCOPED(slm_candidate, c, slm_candidate_free);
        double before = best->cost;
        SLM_TRY(slm_progress(ctx, "finishing the model", (double)round / FINAL_ROUNDS));
        SLM_TRY(slm_candidate_create(&s->teacher, &best->net, best->keep,
                                     final_pruning(s, strength, NULL), &c, ctx));
        SLM_TRY(consider(s, &c, ctx));
        if (c.cost > before + SLM_COST_NOISE && strength > 0)
            strength = 0;
        else if (!(c.cost < before - 2 * SLM_COST_NOISE))
            break;
    }
    return dataset_of(s)->options->select_inputs ? drop_useless(s, ctx) : SLIMELM_OK;
}

slimelm_status slm_student_search(const slm_committee *committee, slm_student *s, slm_ctx *ctx)
{
    SLM_SCOPED(race, r, race_free);
    r.student = s;
    SLM_TRY(slm_teacher_create(committee, &s->teacher, ctx));
    s->teacher.flattery = slm_estimate_flattery(committee, &s->teacher.transfer.check);
    for (choose_starts(&r); r.movers; choose_movers(&r)) {
        SLM_TRY(slm_progress(ctx, "growing a small model", 1 - exp(-(double)r.records / 12)));
        SLM_TRY(slm_parallel(ctx, NULL, r.movers, move, &r));
        SLM_TRY(judge(&r, ctx));
        if (committee->constant || !committee->dataset->data.features)
            return SLIMELM_OK;
    }
    if (slm_head_width(&s->best.net) > 1 || !s->overran)
        return finish(s, ctx);
    /* Nothing that fits beats a constant. If the smallest model does not fit either, the driver's
     * refusal names its size. */
    return slm_candidate_copy(&s->teacher, &s->smallest, &s->best, ctx);
}

void slm_student_free(slm_student *student)
{
    slm_teacher_free(&student->teacher);
    slm_candidate_free(&student->best);
    slm_candidate_free(&student->smallest);
}
