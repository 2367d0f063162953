/* Whether rows are a series: adjacent rows (neighbours) are compared with rows from elsewhere in
 * the table (strangers). The thresholds were set on public tables, to tell series from tables that
 * are only sorted. docs/benchmarks/scores.md lists where they fire. */
#include "data/split/survey.h"

#include "base/random.h"
#include "base/sort.h"
#include "data/roles/rows.h"

enum {
    LEAST_PAIRS = 30,
    STRANGERS = 8,     /* rows from elsewhere that each neighbour is compared with */
    MOST_INPUTS = 256, /* that distances are measured in */
    STRETCHES = 8,     /* a sorted table's strangers lie within one of these, on either side */
};

#define NEAR_TARGETS 0.62 /* neighbours' targets differ by this share of strangers' */
#define NEAR_INPUTS 0.33  /* a close neighbour lies at this share of a stranger's distance */

/* The share of neighbours that are nearer than all their strangers, where 1 in 9 is chance. Above
 * the second share, the distance itself is ignored: with many inputs, all distances are alike. */
#define OFTEN_NEAREST 0.6
#define MOSTLY_NEAREST 0.85

static slimelm_status read_target(const slm_survey *v, double *out, slm_ctx *ctx)
{
    slm_witness target = {v->roles->targets[0], v->roles->task == SLM_TASK_CLASSIFICATION};
    return slm_read_witness(v->table, target, v->pairs, out, ctx);
}

static double target_gap(bool classes, double a, double b)
{
    return classes ? a != b : fabs(a - b);
}

/* By more than chance allows when a class is rare, and not because a numeric target is sorted. */
slimelm_status slm_targets_run(const slm_survey *v, bool *out, slm_ctx *ctx)
{
    bool classes = v->roles->task == SLM_TASK_CLASSIFICATION;
    slm_random random = slm_random_start(0, "strangers", 0);
    double y[2 * SLM_PAIRS], near = 0, apart = 0, rises = 0, falls = 0;
    SLM_TRY(read_target(v, y, ctx));
    for (size_t i = 0; i < v->pairs.count; i += 2) {
        near += target_gap(classes, y[i], y[i + 1]);
        for (size_t s = 0; s < STRANGERS; s++)
            apart +=
                target_gap(classes, y[i], y[slm_random_below(&random, v->pairs.count)]) / STRANGERS;
        rises += i && y[i] > y[i - 2];
        falls += i && y[i] < y[i - 2];
    }
    *out = near < NEAR_TARGETS * apart &&
           (classes ? apart - near >= 2 * sqrt(apart) : rises > 0 && falls > 0);
    return SLIMELM_OK;
}

typedef struct {
    size_t rows, inputs, reach;
    double *x; /* standardised, an input at a time */
    double label[2 * SLM_PAIRS];
} sample;

static double squared_distance(const sample *s, size_t i, size_t j)
{
    double sum = 0;
    for (const double *x = s->x; x < s->x + s->inputs * s->rows; x += s->rows)
        sum += (x[i] - x[j]) * (x[i] - x[j]);
    return sum;
}

/* A row of the same class from another pair, or SIZE_MAX if none turns up. */
static size_t find_stranger(const sample *s, size_t row, slm_random *random)
{
    size_t first = row - slm_min(row, s->reach), end = slm_min(row + s->reach, s->rows);
    for (size_t tries = 0; tries < s->rows; tries++) {
        size_t other = first + slm_random_below(random, end - first);
        if ((other + 1 < row || other > row + 2) && s->label[other] == s->label[row])
            return other;
    }
    return SIZE_MAX;
}

static slm_likeness likeness_of(const sample *s)
{
    slm_random random = slm_random_start(0, "strangers", 1);
    double near[SLM_PAIRS], far[SLM_PAIRS], nearest = 0;
    size_t count = 0;
    for (size_t i = 0; i < s->rows; i += 2) {
        double least = INFINITY;
        near[count] = squared_distance(s, i, i + 1);
        if (near[count] == 0 || s->label[i] != s->label[i + 1])
            continue; /* copies are held out together anyway */
        for (size_t n = 0, other; n < STRANGERS; n++)
            if ((other = find_stranger(s, i, &random)) != SIZE_MAX)
                least = fmin(least, far[count] = squared_distance(s, i, other));
        if (isfinite(least))
            nearest += near[count++] < least;
    }
    if (count < LEAST_PAIRS)
        return SLM_UNLIKE;
    nearest /= (double)count;
    if (nearest <= OFTEN_NEAREST)
        return SLM_UNLIKE;
    bool close = slm_median(near, count) < NEAR_INPUTS * NEAR_INPUTS * slm_median(far, count);
    return close || nearest > MOSTLY_NEAREST ? SLM_CLOSE : SLM_ALIKE;
}

slimelm_status slm_inputs_run(const slm_survey *v, slm_likeness *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    bool sorted = false;
    for (size_t k = 0; k < v->roles->input_count; k++)
        sorted |= v->courses[k].sorted;
    sample s = {.rows = v->pairs.count, .reach = v->pairs.count / (sorted ? STRETCHES : 1)};
    SLM_NEW(ctx, &scratch, s.x, s.rows * slm_min(v->roles->input_count, MOST_INPUTS));
    if (v->roles->task == SLM_TASK_CLASSIFICATION)
        SLM_TRY(read_target(v, s.label, ctx));
    for (size_t k = 0; k < v->roles->input_count && s.inputs < MOST_INPUTS; k++) {
        if (!v->courses[k].measured)
            continue;
        double *x = s.x + s.inputs++ * s.rows;
        SLM_TRY(slm_column_numbers(v->table, v->roles->inputs[k], v->pairs, x, 1, ctx));
        for (size_t i = 0; i < s.rows; i++)
            x[i] = isnan(x[i]) ? 0 : (x[i] - v->courses[k].mean) / v->courses[k].deviation;
    }
    *out = likeness_of(&s);
    return SLIMELM_OK;
}
