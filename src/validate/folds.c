/* Rows are dealt to folds in groups; without --group each row is its own. The largest group goes
 * first, to the fold that has least of its classes. That is the fold f that minimises
 *
 *     sum over the group's rows i of  held[f][class i] / total[class i]^2,
 *
 * which is the growth in the sum of squares of every fold's share of every class. Ties go to the
 * smallest fold, so single rows are dealt exactly evenly. */
#include "validate/folds.h"

#include "core/options.h"
#include "core/random.h"

#include <stdlib.h>

/* The distinct cells of a column, numbered by their first row. Missing cells are one more value. */
typedef struct {
    size_t count;
    size_t *of; /* for each row */
} values;

static slimelm_status number_values(const slimelm_table *table, size_t column, slm_rows rows,
                                    slm_arena *arena, values *out, slm_ctx *ctx)
{
    slm_levels levels;
    size_t *number;
    SLM_TRY(slm_column_levels(table, column, rows, arena, &levels, ctx));
    SLM_NEW(ctx, arena, number, levels.count + 1);
    out->count = 0;
    for (size_t i = 0; i < rows.count; i++) {
        size_t *known = &number[levels.code[i] + 1];
        *known = *known ? *known : ++out->count;
        out->of[i] = *known - 1;
    }
    return SLIMELM_OK;
}

typedef struct {
    size_t size, rank, first; /* `first` starts a chain of rows through `next` */
} group;

static int largest_first(const void *a, const void *b)
{
    const group *x = a, *y = b;
    if (x->size != y->size)
        return x->size > y->size ? -1 : 1;
    return (x->rank > y->rank) - (x->rank < y->rank);
}

static slimelm_status deal(values groups, values classes, size_t seed, slm_folds *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t rows = out->rows.count, k = out->count, *next, *rank, *size;
    double *total, *held;
    group *order;
    SLM_NEW(ctx, &scratch, next, rows);
    SLM_NEW(ctx, &scratch, rank, groups.count);
    SLM_NEW(ctx, &scratch, order, groups.count);
    SLM_NEW(ctx, &scratch, size, k);
    SLM_NEW(ctx, &scratch, total, classes.count);
    SLM_NEW(ctx, &scratch, held, slm_times(k, classes.count));
    slm_random random = slm_random_start(seed, "folds", 0);
    slm_random_order(&random, rank, groups.count);
    for (size_t i = 0; i < rows; i++) {
        group *g = &order[groups.of[i]];
        next[i] = g->first;
        /* Among equals, one class is dealt after another. */
        *g = (group){g->size + 1, classes.of[i] * groups.count + rank[groups.of[i]], i};
        total[classes.of[i]]++;
    }
    qsort(order, groups.count, sizeof *order, largest_first);
    for (const group *g = order; g < order + groups.count; g++) {
        size_t best = 0;
        double least = INFINITY;
        for (size_t f = 0; f < k; f++) {
            double cost = 0;
            for (size_t n = 0, i = g->first; n < g->size; n++, i = next[i])
                cost += held[f * classes.count + classes.of[i]] /
                        (total[classes.of[i]] * total[classes.of[i]]);
            if (cost < least || (cost == least && size[f] < size[best])) {
                least = cost;
                best = f;
            }
        }
        for (size_t n = 0, i = g->first; n < g->size; n++, i = next[i]) {
            out->part[i] = best;
            held[best * classes.count + classes.of[i]]++;
        }
        size[best] += g->size;
        SLM_TRY(slm_poll(ctx));
    }
    return SLIMELM_OK;
}

static slimelm_status choose_count(const slimelm_table *table, const slimelm_options *options,
                                   size_t units, slm_folds *out, slm_ctx *ctx)
{
    const char *name = slm_table_name(table), *unit = options->group ? "group" : "row";
    size_t most = units - (units && options->time_order);
    if (most < 2)
        return slm_fail(ctx, SLIMELM_EDATA, "%s has %zu %s%s, too few to cross-validate", name,
                        units, unit, units == 1 ? "" : "s");
    if (most < options->folds && SLM_GIVEN(options, folds))
        return slm_fail(ctx, SLIMELM_EINVAL, "%s has %zu %ss, so --folds can be at most %zu", name,
                        units, unit, most);
    if (most < options->folds)
        slm_note(ctx, "using %zu folds, since there are only %zu %ss", most, units, unit);
    out->count = slm_min(options->folds, most);
    return SLIMELM_OK;
}

slimelm_status slm_make_folds(const slimelm_table *table, const slm_roles *roles,
                              const slimelm_options *options, slm_arena *arena, slm_folds *out,
                              slm_ctx *ctx)
{
    if (options->time_order && options->group)
        return slm_fail(ctx, SLIMELM_EINVAL, "give either --group or --time-order, not both");
    SLM_ARENA(scratch);
    size_t rows = roles->rows.count;
    values groups = {.count = rows}, classes = {.count = 1};
    *out = (slm_folds){.rows = roles->rows, .time_order = options->time_order};
    SLM_NEW(ctx, arena, out->part, rows);
    SLM_NEW(ctx, &scratch, groups.of, rows);
    SLM_NEW(ctx, &scratch, classes.of, rows);
    for (size_t i = 0; i < rows; i++)
        groups.of[i] = i;
    if (roles->group != SLM_NO_COLUMN)
        SLM_TRY(number_values(table, roles->group, roles->rows, &scratch, &groups, ctx));
    SLM_TRY(choose_count(table, options, groups.count, out, ctx));
    if (options->time_order) {
        for (size_t i = 0; i < rows; i++)
            out->part[i] = i * (out->count + 1) / rows;
        return SLIMELM_OK;
    }
    if (roles->task == SLM_TASK_CLASSIFICATION)
        SLM_TRY(number_values(table, roles->targets[0], roles->rows, &scratch, &classes, ctx));
    return deal(groups, classes, options->seed, out, ctx);
}

slimelm_status slm_fold_rows(const slm_folds *folds, size_t fold, slm_arena *arena, slm_rows *train,
                             slm_rows *test, slm_ctx *ctx)
{
    size_t *trained, *tested, part = fold + folds->time_order;
    SLM_NEW(ctx, arena, trained, folds->rows.count);
    SLM_NEW(ctx, arena, tested, folds->rows.count);
    *train = (slm_rows){.index = trained};
    *test = (slm_rows){.index = tested};
    for (size_t i = 0; i < folds->rows.count; i++) {
        if (folds->part[i] == part)
            tested[test->count++] = slm_row(folds->rows, i);
        else if (!folds->time_order || folds->part[i] < part)
            trained[train->count++] = slm_row(folds->rows, i);
    }
    return SLIMELM_OK;
}
