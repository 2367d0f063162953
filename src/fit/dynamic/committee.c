#include "fit/dynamic/committee.h"

#include "base/random.h"
#include "base/sort.h"
#include "stage/dynamic/dynamic.h"

#include <string.h>

enum { MOST_LINEAGES = 4, MOST_MEMBERS = MOST_LINEAGES * SLM_MOST_FOLDS, STEPS_A_POLL = 1024 };

/* A design has a seat if its cost is within this of the winner's, over the root of the independent
 * errors that judged them. */
#define SEAT_MARGIN 1.5

/* A made-up run is a real one, plus up to this share of another, and with each channel moved by up
 * to so many deviations. */
#define MOST_BLEND 0.6
#define MOST_SHIFT 0.8

typedef slm_candidate_circuit candidate;

typedef struct {
    size_t count;
    slm_player members[MOST_MEMBERS];
} committee;

/* Seats each fold's circuit, of the winner and of the best design of some other lineages. */
static slimelm_status seat(const slm_dynamic_search *s, const candidate *winner, slm_arena *arena,
                           committee *out, slm_ctx *ctx)
{
    bool seated[SLM_MOST_CANDIDATES] = {false};
    double limit = slm_candidate_cost(s, winner) +
                   SEAT_MARGIN / sqrt(slm_independent_errors(s, &winner->errors));
    const candidate *next = winner;
    for (size_t k = 0; next && k < MOST_LINEAGES; k++) {
        for (size_t f = 0; f < s->judges; f++)
            SLM_TRY(slm_player_create(&next->folds[f].circuit, arena, &out->members[out->count++],
                                      ctx));
        seated[next->lineage] = true;
        next = NULL;
        for (const candidate *c = s->candidates; c < s->candidates + s->candidate_count; c++)
            if (!seated[c->lineage] && !c->unsettled &&
                slm_candidate_cost(s, c) < (next ? slm_candidate_cost(s, next) : limit))
                next = c;
    }
    return SLIMELM_OK;
}

/* Fills a row of `x` for each of the tape's steps. */
static void make_up_inputs(const slm_dynamic_search *s, const slm_tape *tape, float *x)
{
    slm_random random = slm_random_start(s->seed, "made-up runs", 0);
    double blend = 0, shifts[SLM_MAX_DYNAMIC_CHANNELS] = {0};
    size_t channels = tape->channels, rows = s->series->rows, other = 0;
    for (const slm_tick *step = tape->steps; step < tape->steps + tape->count; step++) {
        if (!step->age) {
            other = slm_random_below(&random, rows);
            blend = slm_random_uniform(&random, -MOST_BLEND, MOST_BLEND);
            for (size_t c = 0; c < channels; c++)
                shifts[c] = slm_random_uniform(&random, -MOST_SHIFT, MOST_SHIFT);
        }
        const float *own = tape->x + step->row * channels;
        const float *added = tape->x + (other + step->age) % rows * channels;
        for (size_t c = 0; c < channels; c++) {
            bool clock = 1 + c == s->calendar.hour.value || 1 + c == s->calendar.weekday.value;
            *x++ = clock ? own[c] : (float)(own[c] + blend * added[c] + shifts[c]);
        }
    }
}

/* The mean of the middle half of the members' answers, so that one that diverges does no harm. Adds
 * the square of that half's range to `discord`. */
static double middle_answer(const committee *c, size_t output, double *discord)
{
    double answers[MOST_MEMBERS], sum = 0;
    size_t first = (c->count + 1) / 4, end = c->count - first;
    for (size_t m = 0; m < c->count; m++)
        answers[m] = c->members[m].z[slm_first_output(c->members[m].circuit) + output];
    slm_sort(answers, c->count);
    for (size_t m = first; m < end; m++)
        sum += answers[m];
    *discord += pow(answers[end - 1] - answers[first], 2);
    return sum / (double)(end - first);
}

/* Sets the targets of the tape's later half. Each counts for less as the members' discord outgrows
 * the usual error of its age. */
static slimelm_status teach(committee *c, const candidate *design, const slm_tape *tape,
                            slm_series *taught, slm_ctx *ctx)
{
    double variance[SLM_AGES];
    slm_errors_loss(&design->errors, variance);
    for (size_t t = tape->count / 2; t < tape->count; t++) {
        const slm_tick *step = &tape->steps[t];
        double discord = 0;
        if (t % STEPS_A_POLL == 0)
            SLM_TRY(slm_poll(ctx));
        for (size_t m = 0; m < c->count; m++)
            slm_play(&c->members[m], tape, step, step->uses);
        for (size_t k = 0; step->uses && k < taught->outputs; k++)
            taught->y[t * taught->outputs + k] = middle_answer(c, k, &discord);
        taught->weight[t] /=
            1 + discord / (double)taught->outputs / variance[slm_age_band(step->age)];
    }
    return SLIMELM_OK;
}

slimelm_status slm_add_made_up_runs(const slm_dynamic_search *s, const candidate *design,
                                    slm_tape *tape, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_series *real = s->series;
    size_t count = tape->count, channels = tape->channels, outputs = real->outputs;
    committee c = {0};
    slm_series *taught;
    slm_tick *steps;
    float *x;
    SLM_TRY(seat(s, design, &scratch, &c, ctx));
    if (c.count < 2 || real->from_rest)
        return SLIMELM_OK;
    SLM_NEW(ctx, &tape->memory, taught, 1);
    SLM_NEW(ctx, &tape->memory, taught->y, slm_times(2 * count, outputs));
    SLM_NEW(ctx, &tape->memory, taught->weight, 2 * count);
    SLM_NEW(ctx, &tape->memory, steps, 2 * count);
    SLM_NEW(ctx, &tape->memory, x, slm_times(2 * count, channels));
    taught->outputs = outputs;
    for (size_t t = 0; t < count; t++) {
        const slm_tick *step = &tape->steps[t];
        memcpy(x + t * channels, tape->x + step->row * channels, channels * sizeof *x);
        for (size_t twin = t; twin < 2 * count; twin += count) {
            steps[twin] = *step;
            steps[twin].row = steps[twin].example = twin;
            taught->weight[twin] = step->uses ? real->weight[step->example] : 0;
        }
        if (step->uses)
            memcpy(taught->y + t * outputs, real->y + step->example * outputs,
                   outputs * sizeof *real->y);
    }
    make_up_inputs(s, tape, x + count * channels);
    tape->series = taught;
    tape->steps = steps;
    tape->x = x;
    tape->count *= 2;
    tape->scored *= 2;
    return teach(&c, design, tape, taught, ctx);
}
