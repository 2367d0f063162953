/* Rows that must stay together form a unit: a group, or a row with its copies. The largest unit is
 * dealt first, to the part that has least of its strata. That is the part p that minimises
 *
 *     sum over the unit's rows i of  held[p][stratum i] / total[stratum i]^2,
 *
 * which is the growth in the sum of squares of every part's share of every stratum. Ties go to the
 * smallest part, so single rows are dealt exactly evenly.
 *
 * A recording that must be divided is cut instead: each stratum's rows, in time order, into one
 * block for each part. A fold then leaves out of training the rows that overlap its test rows
 * (purging, as in Lopez de Prado 2018, chapter 7).
 *
 * With groups in time order, a fold tests some groups' later rows and trains on the others' earlier
 * ones. It tests the groups that are new in its part, and of the older ones those whose turn it is.
 */
#include "data/split/split.h"

#include "base/random.h"
#include "base/sort.h"

#include <stdlib.h>
#include <string.h>

#define ALWAYS_TRAINED SIZE_MAX

/* A recording is cut if holding it out whole would take more than this share of a stratum. It lies
 * above 1/2, so that two recordings of about one length stay whole. */
#define MOST_SHARE 0.7

typedef struct {
    slm_arena *memory;
    const slm_data *data;
    slm_split_plan plan;
    slm_split *split;
    size_t rows, parts;
    size_t strata, *stratum, *total; /* for each row; rows of each */
    size_t units, *unit;
    bool *cut; /* for each unit */
    uint64_t *keys;
} job;

void slm_split_free(slm_split *split)
{
    slm_arena_free(&split->memory);
    *split = (slm_split){0};
}

bool slm_rows_are_independent(const slm_data *data)
{
    return !data->origin;
}

static slimelm_status find_strata(job *j, slm_ctx *ctx)
{
    const int32_t *given = j->plan.strata ? j->plan.strata : j->data->label;
    for (size_t i = 0; i < j->rows; i++)
        j->keys[i] = given ? (uint64_t)given[i] : 0;
    SLM_NEW(ctx, j->memory, j->stratum, j->rows);
    SLM_TRY(slm_number_keys(j->keys, j->rows, j->stratum, &j->strata, ctx));
    SLM_NEW(ctx, j->memory, j->total, j->strata);
    for (size_t i = 0; i < j->rows; i++)
        j->total[j->stratum[i]]++;
    return SLIMELM_OK;
}

typedef struct {
    size_t size, rank, first; /* `first` starts a chain of rows through `next` */
} sortable;

static int largest_first(const void *a, const void *b)
{
    const sortable *x = a, *y = b;
    if (x->size != y->size)
        return x->size > y->size ? -1 : 1;
    if (x->rank != y->rank)
        return x->rank < y->rank ? -1 : 1;
    return (x->first > y->first) - (x->first < y->first);
}

/* Copies the origins, with the copies numbered from 0, and sorts the rows by time. */
static slimelm_status read_origins(job *j, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_split *s = j->split;
    size_t *copy;
    SLM_COPY(ctx, &s->memory, s->origin, j->data->origin, j->rows);
    SLM_NEW(ctx, &scratch, copy, j->rows);
    for (size_t i = 0; i < j->rows; i++)
        j->keys[i] = s->origin[i].copy;
    SLM_TRY(slm_number_keys(j->keys, j->rows, copy, &s->copies, ctx));
    for (size_t i = 0; i < j->rows; i++)
        s->origin[i].copy = copy[i];
    if (j->data->layout.kind == SLM_SPLIT_ROWS)
        return SLIMELM_OK;
    slm_keyed *times;
    SLM_NEW(ctx, &scratch, times, j->rows);
    SLM_NEW(ctx, &s->memory, s->by_time, j->rows);
    for (size_t i = 0; i < j->rows; i++)
        times[i] = (slm_keyed){(double)s->origin[i].time, i};
    slm_sort_keyed(times, j->rows);
    for (size_t i = 0; i < j->rows; i++)
        s->by_time[i] = times[i].index;
    return SLIMELM_OK;
}

static slimelm_status find_units(job *j, slm_split_kind kind, slm_ctx *ctx)
{
    const slm_origin *origin = j->split->origin;
    for (size_t i = 0; i < j->rows; i++)
        j->keys[i] = !origin ? i : kind == SLM_SPLIT_ROWS ? origin[i].copy : origin[i].group;
    SLM_TRY(slm_number_keys(j->keys, j->rows, j->unit, &j->units, ctx));
    SLM_NEW(ctx, j->memory, j->cut, j->units);
    return SLIMELM_OK;
}

/* A cell is the rows of one stratum in one unit. Gives each row's cell, and each cell's size. */
static slimelm_status find_cells(job *j, size_t **cell, size_t **size, slm_ctx *ctx)
{
    size_t cells;
    SLM_NEW(ctx, j->memory, *cell, j->rows);
    for (size_t i = 0; i < j->rows; i++)
        j->keys[i] = (uint64_t)j->unit[i] * j->strata + j->stratum[i];
    SLM_TRY(slm_number_keys(j->keys, j->rows, *cell, &cells, ctx));
    SLM_NEW(ctx, j->memory, *size, cells);
    for (size_t i = 0; i < j->rows; i++)
        (*size)[(*cell)[i]]++;
    return SLIMELM_OK;
}

/* Cuts into blocks every unit, or else those that hold most of a stratum. */
static slimelm_status cut_units(job *j, bool all, slm_ctx *ctx)
{
    slm_split *s = j->split;
    size_t *cell, *size, *seen;
    SLM_TRY(find_cells(j, &cell, &size, ctx));
    SLM_NEW(ctx, j->memory, seen, j->rows);
    s->kind = SLM_SPLIT_GROUPS;
    for (size_t i = 0; i < j->rows; i++)
        if (all || (double)size[cell[i]] > MOST_SHARE * (double)j->total[j->stratum[i]]) {
            j->cut[j->unit[i]] = true;
            s->kind = SLM_SPLIT_BLOCKS;
        }
    for (size_t n = 0; n < j->rows; n++) {
        size_t i = s->by_time[n];
        if (j->cut[j->unit[i]]) /* units start at different parts, in case they are short */
            s->part[i] = (seen[cell[i]]++ * j->parts / size[cell[i]] + j->unit[i]) % j->parts;
    }
    return SLIMELM_OK;
}

/* Whether a unit holds all the rows of one class and no others. Holding it out would leave that
 * class unlearnt, so it always trains. */
static bool is_lone_class(const job *j, const sortable *unit, const size_t *next)
{
    size_t stratum = j->stratum[unit->first];
    if (j->plan.exact || j->plan.strata || !j->data->classes || unit->size != j->total[stratum])
        return false;
    for (size_t n = 0, i = unit->first; n < unit->size; n++, i = next[i])
        if (j->stratum[i] != stratum)
            return false;
    return true;
}

static size_t emptiest_part(const job *j, const sortable *unit, const size_t *next,
                            const double *held, const size_t *size)
{
    size_t best = 0;
    double least = INFINITY;
    for (size_t p = 0; p < j->parts; p++) {
        double cost = 0;
        for (size_t n = 0, i = unit->first; n < unit->size; n++, i = next[i]) {
            double total = (double)j->total[j->stratum[i]];
            cost += held[p * j->strata + j->stratum[i]] / (total * total);
        }
        if (cost < least || (cost == least && size[p] < size[best])) {
            least = cost;
            best = p;
        }
    }
    return best;
}

static slimelm_status deal_units(job *j, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t *part = j->split->part, *next, *rank, *size;
    double *held;
    sortable *order;
    SLM_NEW(ctx, &scratch, next, j->rows);
    SLM_NEW(ctx, &scratch, rank, j->units);
    SLM_NEW(ctx, &scratch, order, j->units);
    SLM_NEW(ctx, &scratch, size, j->parts);
    SLM_NEW(ctx, &scratch, held, slm_times(j->parts, j->strata));
    slm_random random = slm_random_start(j->plan.seed, "folds", 0);
    slm_random_order(&random, rank, j->units);
    for (size_t i = 0; i < j->rows; i++) {
        sortable *unit = &order[j->unit[i]];
        if (j->cut[j->unit[i]]) {
            held[part[i] * j->strata + j->stratum[i]]++;
            size[part[i]]++;
            continue;
        }
        next[i] = unit->first;
        /* Units of equal size are dealt to the parts stratum by stratum. */
        *unit = (sortable){unit->size + 1, j->stratum[i] * j->units + rank[j->unit[i]], i};
    }
    qsort(order, j->units, sizeof *order, largest_first);
    for (const sortable *unit = order; unit < order + j->units && unit->size; unit++) {
        bool lone = is_lone_class(j, unit, next);
        size_t best = lone ? ALWAYS_TRAINED : emptiest_part(j, unit, next, held, size);
        for (size_t n = 0, i = unit->first; n < unit->size; n++, i = next[i]) {
            part[i] = best;
            if (!lone) {
                held[best * j->strata + j->stratum[i]]++;
                size[best]++;
            }
        }
        SLM_TRY(slm_poll(ctx));
    }
    return SLIMELM_OK;
}

/* Marks the rows that no fold can test: those whose fold would train on nothing, or, unless the
 * plan is exact, on nothing of their class. */
static slimelm_status mark_untested(job *j, slm_ctx *ctx)
{
    slm_split *s = j->split;
    const int32_t *label = j->plan.exact ? NULL : j->data->label;
    size_t classes = label ? j->data->classes : 1, *least, *most;
    SLM_NEW(ctx, j->memory, least, classes);
    SLM_NEW(ctx, j->memory, most, classes);
    memset(least, 0xff, classes * sizeof *least);
    for (size_t i = 0; i < j->rows; i++) {
        size_t c = label ? (size_t)label[i] : 0;
        least[c] = slm_min(least[c], s->part[i]);
        most[c] = slm_max(most[c], s->part[i]);
    }
    for (size_t i = 0; i < j->rows; i++) {
        size_t c = label ? (size_t)label[i] : 0;
        s->untested[i] = s->part[i] == ALWAYS_TRAINED ||
                         (s->kind == SLM_SPLIT_TIME ? s->part[i] : most[c]) == least[c];
    }
    return SLIMELM_OK;
}

/* In time order, marks the rows of the groups that their part trains on, and unless the plan is
 * exact those whose class is in none of these. */
static slimelm_status mark_trained_groups(job *j, slm_ctx *ctx)
{
    slm_split *s = j->split;
    const int32_t *label = j->plan.exact ? NULL : j->data->label;
    size_t *arrival, *taught, groups = 0, earlier = 0; /* groups are numbered from 1 as they come */
    SLM_TRY(find_units(j, SLM_SPLIT_GROUPS, ctx));
    SLM_NEW(ctx, j->memory, arrival, j->units);
    SLM_NEW(ctx, j->memory, taught, j->data->classes); /* the last part that trains on each */
    for (size_t first = 0, end; first < j->rows; first = end, earlier = groups) {
        size_t part = s->part[s->by_time[first]], turns = slm_min(earlier, j->parts);
        size_t wait = turns; /* a turn that has no group in this part passes to the next */
        for (end = first; turns && end < j->rows && s->part[s->by_time[end]] == part; end++) {
            size_t group = arrival[j->unit[s->by_time[end]]];
            wait = group ? slm_min(wait, (group + part) % turns) : wait;
        }
        for (end = 0; end < j->rows && s->part[s->by_time[end]] <= part; end++) {
            size_t i = s->by_time[end], *group = &arrival[j->unit[i]];
            *group = *group ? *group : ++groups;
            s->origin[i].group = j->unit[i];
            bool trains = *group <= earlier && (turns < 2 || (*group + part) % turns != wait);
            if (end >= first)
                s->untested[i] |= trains || (label && taught[label[i]] != part);
            else if (trains && label)
                taught[label[i]] = part;
        }
    }
    return SLIMELM_OK;
}

static slimelm_status choose_folds(job *j, slm_ctx *ctx)
{
    slm_split *s = j->split;
    bool *testable;
    SLM_TRY(mark_untested(j, ctx));
    if (s->kind == SLM_SPLIT_TIME && s->whole_groups)
        SLM_TRY(mark_trained_groups(j, ctx));
    SLM_NEW(ctx, j->memory, testable, j->parts + 1);
    SLM_NEW(ctx, &s->memory, s->tested_part, j->parts + 1);
    for (size_t i = 0; i < j->rows; i++)
        if (!s->untested[i])
            testable[s->part[i]] = true;
    size_t count = 0;
    for (size_t p = 0; p <= j->parts; p++)
        if (testable[p])
            s->tested_part[count++] = p;
    s->count = j->plan.folds ? slm_min(j->plan.folds, count) : count;
    if (s->kind == SLM_SPLIT_TIME)
        s->tested_part += count - s->count;
    return SLIMELM_OK;
}

static slimelm_status split_as(job *j, slm_split_kind kind, slm_ctx *ctx)
{
    slm_split *s = j->split;
    s->kind = kind;
    j->parts = slm_max(slm_min(j->plan.parts, j->rows - (kind == SLM_SPLIT_TIME)), 1);
    if (kind == SLM_SPLIT_TIME) { /* one more part, since the first is never tested */
        for (size_t n = 0; n < j->rows; n++)
            s->part[s->by_time[n]] = n * (j->parts + 1) / j->rows;
        return choose_folds(j, ctx);
    }
    if (j->plan.in_turn) {
        for (size_t i = 0; i < j->rows; i++)
            s->part[i] = i % j->parts;
        return choose_folds(j, ctx);
    }
    SLM_TRY(find_units(j, kind, ctx));
    if (kind == SLM_SPLIT_RECORDINGS || kind == SLM_SPLIT_BLOCKS)
        SLM_TRY(cut_units(j, kind == SLM_SPLIT_BLOCKS, ctx));
    SLM_TRY(deal_units(j, ctx));
    return choose_folds(j, ctx);
}

slimelm_status slm_split_create(const slm_data *data, slm_split_plan plan, slm_split *out,
                                slm_ctx *ctx)
{
    size_t rows = data->rows;
    slm_split_kind kind = data->origin ? data->layout.kind : SLM_SPLIT_ROWS;
    *out = (slm_split){.rows = rows, .kind = kind, .overlap = data->layout.overlap};
    out->whole_groups = data->layout.whole_groups;
    if (rows < 2)
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    job j = {.memory = &scratch, .data = data, .plan = plan, .split = out, .rows = rows};
    SLM_NEW(ctx, j.memory, j.keys, rows);
    SLM_NEW(ctx, j.memory, j.unit, rows);
    SLM_NEW(ctx, &out->memory, out->part, rows);
    SLM_NEW(ctx, &out->memory, out->untested, rows);
    if (plan.shuffle) {
        SLM_NEW(ctx, &out->memory, out->order, rows);
        slm_random random = slm_random_start(plan.seed, "fold order", 0);
        slm_random_order(&random, out->order, rows);
    }
    SLM_TRY(find_strata(&j, ctx));
    if (data->origin)
        SLM_TRY(read_origins(&j, ctx));
    SLM_TRY(split_as(&j, kind, ctx));
    if (!out->count && !plan.exact && kind != SLM_SPLIT_ROWS)
        SLM_TRY(split_as(&j, SLM_SPLIT_BLOCKS, ctx));
    if (!out->count && !plan.exact && out->origin) { /* each class is copies of a single row */
        out->origin = NULL;
        SLM_TRY(split_as(&j, SLM_SPLIT_ROWS, ctx));
    }
    return SLIMELM_OK;
}

/* Marks the rows that share samples or a whole group with a row of `part`, or are copies of one. */
static slimelm_status mark_purged(const slm_split *s, size_t part, bool *purged, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    bool *copied;
    SLM_NEW(ctx, &scratch, copied, s->copies);
    for (size_t i = 0; i < s->rows; i++)
        copied[s->origin[i].copy] |= s->part[i] == part;
    for (size_t i = 0; i < s->rows; i++)
        purged[i] = copied[s->origin[i].copy];
    if (s->kind == SLM_SPLIT_TIME && s->whole_groups) {
        bool *tested; /* for each group */
        SLM_NEW(ctx, &scratch, tested, s->rows);
        for (size_t i = 0; i < s->rows; i++)
            tested[s->origin[i].group] |= s->part[i] == part && !s->untested[i];
        for (size_t i = 0; i < s->rows; i++)
            purged[i] |= tested[s->origin[i].group];
    }
    for (int backwards = 0; backwards < 2 && s->kind != SLM_SPLIT_GROUPS; backwards++) {
        const slm_origin *tested = NULL;
        for (size_t n = 0; n < s->rows; n++) {
            size_t i = s->by_time[backwards ? s->rows - 1 - n : n], time = s->origin[i].time;
            if (s->part[i] == part)
                tested = &s->origin[i];
            else if (tested && (backwards ? tested->time - time : time - tested->time) < s->overlap)
                purged[i] = true;
        }
    }
    return SLIMELM_OK;
}

static size_t list_training(const slm_split *s, size_t part, const bool *purged, size_t *out)
{
    size_t count = 0;
    for (size_t n = 0; n < s->rows; n++) {
        size_t i = s->order ? s->order[n] : n;
        if ((s->kind == SLM_SPLIT_TIME ? s->part[i] < part : s->part[i] != part) &&
            !(purged && purged[i]))
            out[count++] = i;
    }
    return count;
}

slimelm_status slm_split_fold(const slm_split *split, size_t fold, slm_arena *arena,
                              slm_rows *train, slm_rows *test, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t part = split->tested_part[fold], *index;
    bool *purged = NULL;
    SLM_NEW(ctx, arena, index, split->rows);
    if (split->kind != SLM_SPLIT_ROWS) {
        SLM_NEW(ctx, &scratch, purged, split->rows);
        SLM_TRY(mark_purged(split, part, purged, ctx));
    }
    size_t trained = list_training(split, part, purged, index), count;
    if (!trained) /* there are too few rows to afford a gap */
        trained = list_training(split, part, NULL, index);
    count = trained;
    for (size_t n = 0; n < split->rows; n++) {
        size_t i = split->order ? split->order[n] : n;
        if (split->part[i] == part && !split->untested[i])
            index[count++] = i;
    }
    *train = (slm_rows){.index = index, .count = trained};
    *test = (slm_rows){.index = index + trained, .count = count - trained};
    return SLIMELM_OK;
}
