#include "data/split/survey.h"

#include "base/random.h"
#include "base/sort.h"
#include "data/roles/rows.h"

enum {
    LEAST_TICKS = 8,    /* the values of a sorted column, which many rows may share */
    LEAST_READINGS = 10 /* the values of a measured one */
};

/* Shares of the pairs in which a column changes, or falls. */
#define OFTEN 0.25
#define SELDOM 0.1
#define HARDLY 0.03

#define BOTH_WAYS 0.36  /* of the changes go the rarer way; on an axis of three levels, 1/3 do */
#define SMALL_STEP 0.25 /* in standard deviations: the last digit of a slow sensor */

slimelm_status slm_spaced_rows(slm_rows rows, size_t most, slm_arena *arena, slm_rows *out,
                               slm_ctx *ctx)
{
    size_t count = slm_min(rows.count, most), *index;
    slm_random random = slm_random_start(0, "spaced rows", 0);
    SLM_NEW(ctx, arena, index, count);
    for (size_t i = 0; i < count; i++) {
        size_t first = i * rows.count / count, end = (i + 1) * rows.count / count;
        index[i] = slm_row(rows, first + slm_random_below(&random, end - first));
    }
    *out = (slm_rows){.index = index, .count = count};
    return SLIMELM_OK;
}

static slm_course course_of(double *values, size_t count)
{
    slm_course c = {0};
    double steps[SLM_PAIRS], squares = 0, pairs = 0, falls = 0, last = NAN;
    size_t changes = 0, higher = 0, lower = 0;
    for (size_t i = 0; i < count; i += 2) {
        double value = values[i], step = values[i + 1] - value, gap = value - c.mean;
        if (isnan(step))
            continue;
        c.mean += gap / ++pairs;
        squares += gap * (value - c.mean);
        falls += step < 0;
        if (step != 0)
            steps[changes++] = fabs(step);
        higher += value > last;
        lower += value < last;
        last = value;
    }
    if (!(squares > 0) || !isfinite(squares))
        return (slm_course){0};
    c.deviation = sqrt(squares / pairs);
    double changing = (double)changes / pairs, rises = (double)changes - falls;
    bool flickers = changing > HARDLY && slm_median(steps, changes) < SMALL_STEP * c.deviation;
    c.rising = falls <= SELDOM * pairs && higher >= LEAST_TICKS && higher > lower;
    c.sorted = slm_max(higher, lower) >= LEAST_TICKS && !slm_min(higher, lower);
    bool both_ways = fmin(rises, falls) > BOTH_WAYS * (double)changes;
    count = slm_drop_missing(values, count);
    slm_sort(values, count);
    bool coarse = slm_count_distinct(values, count) < LEAST_READINGS;
    c.measured = (changing > OFTEN || flickers) && both_ways && !coarse;
    c.cycles = changing > 1 - SELDOM && !both_ways && coarse;
    c.stepwise = !c.measured && changing < SELDOM;
    return c;
}

static slm_course course_of_category(double *codes, size_t count)
{
    double changes = 0;
    bool several = false; /* levels, which are numbered from 0 */
    for (size_t i = 0; i < count; i += 2) {
        changes += codes[i] != codes[i + 1];
        several |= codes[i] > 0 || codes[i + 1] > 0;
    }
    return (slm_course){.stepwise = several && 2 * changes < SELDOM * (double)count};
}

slimelm_status slm_survey_rows(slm_survey *v, slm_arena *arena, slm_ctx *ctx)
{
    double values[2 * SLM_PAIRS];
    slm_rows firsts, listed;
    size_t *index;
    SLM_TRY(
        slm_spaced_rows((slm_rows){.count = v->order.count - 1}, SLM_PAIRS, arena, &firsts, ctx));
    SLM_NEW(ctx, arena, index, 2 * firsts.count);
    v->pairs = (slm_rows){.index = index, .count = 2 * firsts.count};
    for (size_t i = 0; i < v->pairs.count; i++)
        index[i] = slm_row(v->order, firsts.index[i / 2] + i % 2);
    SLM_NEW(ctx, arena, v->courses, v->roles->input_count);
    for (size_t k = 0; k < v->roles->input_count; k++) {
        slm_witness input = {v->roles->inputs[k], v->roles->kinds[k] != SLM_INPUT_NUMBER};
        if (slm_column_is_sparse(v->table, input.column, &listed))
            continue;
        SLM_TRY(slm_read_witness(v->table, input, v->pairs, values, ctx));
        v->courses[k] =
            (input.categorical ? course_of_category : course_of)(values, v->pairs.count);
    }
    return SLIMELM_OK;
}
