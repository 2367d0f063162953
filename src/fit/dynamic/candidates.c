#include "fit/dynamic/candidates.h"

#include "base/parallel.h"
#include "fit/dynamic/discord.h"

/* A trained circuit must gain this, over the root of the independent errors that judge it, so that
 * the luckiest of many does not displace a linear fit. */
#define CAUTION 0.25

/* The loss hardly sees a start's errors, so what they add to the plain error counts too, but only
 * up to this. Every close fit of a clean system reaches it, and their starts differ by luck. */
#define MOST_START_COST 0.15

typedef slm_candidate_circuit candidate;

/* Few rows are passed over more often, so that there are still many starts. With only a few, a
 * slow state learns where each run began, and is useless from anywhere else. */
size_t slm_tape_passes(const slm_dynamic_search *s)
{
    enum { STEPS = 16000, FEWEST = 2, MOST = 8 };
    return s->effort < 0 ? FEWEST : slm_min(slm_max(STEPS / s->series->rows, FEWEST), MOST);
}

/* The runs are long enough for the slowest state to settle. */
slimelm_status slm_training_tape(const slm_dynamic_search *s, const slm_circuit *c, size_t scale,
                                 slm_tape *out, slm_ctx *ctx)
{
    enum { STEPS = 14000, SHORTEST_RUN = 768, MEMORIES_A_RUN = 12, ROWS_A_START = 100, START = 24 };
    size_t length = slm_max(SHORTEST_RUN, MEMORIES_A_RUN * slm_longest_memory(c));
    size_t steps = scale * slm_for_effort(s, STEPS);
    slm_tape_plan plan = {.length = slm_min(length, s->longest),
                          .passes = slm_tape_passes(s),
                          .most_steps = steps,
                          .most_scored = scale * slm_for_effort(s, SLM_TRAINING_SCORED),
                          .seed = s->seed + scale,
                          .starts = slm_min(steps, s->series->rows) / ROWS_A_START,
                          .start_length = START};
    return slm_tape_create(s->series, plan, out, ctx);
}

void slm_free_design(candidate *c)
{
    for (size_t f = 0; f < SLM_MOST_FOLDS; f++)
        slm_circuit_free(&c->folds[f].circuit);
}

slimelm_status slm_copy_design(const slm_dynamic_search *s, const candidate *from, candidate *to,
                               slm_ctx *ctx)
{
    *to = *from;
    for (size_t f = 0; f < s->judges; f++)
        to->folds[f].circuit = (slm_circuit){0};
    for (size_t f = 0; f < s->judges; f++)
        SLM_TRY(slm_circuit_copy(&from->folds[f].circuit, from->folds[f].frozen,
                                 &to->folds[f].circuit, ctx));
    return SLIMELM_OK;
}

typedef struct {
    const slm_dynamic_search *search;
    candidate *candidate;
    const slm_tape *tapes;
    size_t steps;
} round_job;

static slimelm_status run_fold(void *argument, size_t fold, size_t worker, slm_ctx *ctx)
{
    (void)worker;
    const round_job *j = argument;
    candidate *c = j->candidate;
    if (j->steps)
        SLM_TRY(slm_refine_circuit(&c->folds[fold], &j->tapes[c->recurrent ? 0 : fold],
                                   SLM_TRAINS(fold), j->steps, ctx));
    slm_errors *halves = &c->by_part[2 * fold];
    halves[0] = halves[1] = (slm_errors){0};
    return slm_add_fold_errors(&c->folds[fold].circuit, &j->search->tape, fold, halves, ctx);
}

slimelm_status slm_judge(slm_dynamic_search *s, candidate *c, const slm_tape *tapes, size_t steps,
                         candidate **kept, slm_ctx *ctx)
{
    SLM_TRY(slm_parallel(ctx, NULL, s->judges, run_fold, &(round_job){s, c, tapes, steps}));
    if (s->disturbed.count)
        SLM_TRY(slm_measure_discord(c->folds, s->judges, &s->disturbed, &c->discord, ctx));
    c->bytes = 0;
    for (size_t f = 0; f < s->judges; f++)
        c->bytes += slm_circuit_bytes(&c->folds[f].circuit) / (double)s->judges;
    c->lineage = c->steps ? c->lineage : s->candidate_count;
    c->steps += steps;
    c->errors = slm_errors_without(c->by_part, 2 * s->judges, SLM_NO_PART);
    c->loss = slm_errors_loss(&c->errors, NULL);
    SLM_ASSERT(s->candidate_count < SLM_MOST_CANDIDATES);
    *kept = &s->candidates[s->candidate_count++];
    return slm_copy_design(s, c, *kept, ctx);
}

double slm_independent_errors(const slm_dynamic_search *s, const slm_errors *errors)
{
    return fmax((double)errors->count / slm_errors_correlation(errors) / s->tape.repeats, 1);
}

double slm_cost_without(const slm_dynamic_search *s, const candidate *c, size_t part)
{
    slm_errors errors = slm_errors_without(c->by_part, 2 * s->judges, part);
    double caution = c->steps ? CAUTION : s->changes && c->filters ? CAUTION / 4 : 0;
    double credit = c->steadiness * s->credit_rate * fmin(exp(c->loss), s->credit_limit);
    double loss = slm_errors_loss(&errors, NULL);
    if (isfinite(loss))
        loss += log1p(c->discord / exp(2 * loss)) / 2 +
                fmin(slm_errors_log_rms(&errors) - loss, MOST_START_COST);
    return loss - credit + SLM_BYTE_PRICE * c->bytes +
           caution / sqrt(slm_independent_errors(s, &errors));
}
