/* A cell is wild if a wide gap parts it from all the tame ones. The tame range starts as the bulk
 * of the column, and grows outwards through every value that is close enough to it. So a long tail
 * stays tame however far it reaches, which no rule of so many deviations allows.
 *
 * A wild cell's row is left out, and not mended: that serves every method, and the model and its
 * integer scales then never see it. But in diagnostics a spike may be the very sign to learn, so
 * wild cells that go with the target stay. */
#include "encode/wild.h"

#include "encode/rows.h"

#include <stdio.h>
#include <stdlib.h>

enum { LEAST_ROWS = 20, SAMPLE = 101, MOST_NOTES = 5 };

/* Gaps, in lengths of the tame range. The largest of n values from even a Cauchy distribution lies
 * g times beyond the second only once in g, so the gap grows as the tail does; see least_gap. */
#define WILD_GAP 10.0
#define CODE_GAP 1.0  /* for a value that is a well-known error code */
#define HUGE_GAP 1e4  /* past this, 16 bits leave nothing for the tame cells */
#define MOST_LOST 0.2 /* the share of the rows that may be left out */
/* The log likelihood ratio that shows cells to go with the target: four standard errors. */
#define EVIDENCE 8.0

static bool is_error_code(double value)
{
    static const double codes[] = {999,        999.9,        999.99,      9999,  9999.9,
                                   99999,      999999,       32767,       32768, 65535,
                                   2147483647, 2147483648.0, 4294967295.0};
    double size = fabs(value);
    if (size < 999)
        return value == -127 || value == -99 || value == -99.9;
    for (size_t k = 0; k < SLM_LENGTH(codes); k++)
        if (size == codes[k])
            return true;
    return size > 1e30;
}

typedef struct {
    double distance; /* from the bulk */
    size_t row;      /* among the roles' rows */
} outlier;

typedef struct {
    slm_arena memory;
    const slimelm_table *table;
    slm_roles *roles;
    size_t rows, lost, notes;
    double *values, *target;
    slm_levels classes;
    outlier *outliers;
    bool *skip;
    /* Of the column in hand: */
    size_t wild;      /* its wild cells are the first outliers */
    double low, high; /* the tame range */
    bool huge;
} screen;

static void screen_free(screen *s)
{
    slm_arena_free(&s->memory);
}

static int nearest_first(const void *a, const void *b)
{
    const outlier *x = a, *y = b;
    if (x->distance != y->distance)
        return x->distance < y->distance ? -1 : 1;
    return (x->row > y->row) - (x->row < y->row);
}

/* The 10% and 90% points of a sample without error codes. Its rows follow the golden ratio, so
 * that no period in the table can match them. */
static bool find_bulk(const screen *s, double *low, double *high)
{
    double sample[SAMPLE];
    size_t count = 0;
    for (size_t n = 0; n < slm_min(s->rows, SAMPLE); n++) {
        double turn = (double)n * 0.6180339887498949,
               place = (turn - floor(turn)) * (double)s->rows;
        double value = s->values[s->rows <= SAMPLE ? n : (size_t)place];
        if (isnan(value) || is_error_code(value))
            continue;
        size_t k = count++;
        for (; k && sample[k - 1] > value; k--)
            sample[k] = sample[k - 1];
        sample[k] = value;
    }
    if (count < LEAST_ROWS / 2)
        return false;
    *low = sample[count / 10];
    *high = sample[count - 1 - count / 10];
    return true;
}

/* The range of a normal sample is under 4 times its bulk. Beyond that the tail is heavy, and a
 * column that is mostly one value has no bulk at all. */
static double least_gap(double value, double span, double bulk)
{
    double tail = bulk > 0 ? fmax(span / bulk / 4, 1) : INFINITY;
    if (is_error_code(value))
        return span * CODE_GAP * fmin(tail, WILD_GAP);
    return span * fmin(WILD_GAP * tail * tail, 100 * HUGE_GAP);
}

static void find_wild(screen *s)
{
    double low, high;
    size_t count = 0;
    s->wild = 0;
    s->huge = false;
    if (!find_bulk(s, &low, &high))
        return;
    double bulk = high - low;
    s->low = low;
    s->high = high;
    for (size_t i = 0; i < s->rows; i++) {
        double value = s->values[i];
        if (value < low - bulk || value > high + bulk) {
            s->outliers[count++] = (outlier){fmax(low - value, value - high), i};
            continue;
        }
        s->low = value < s->low ? value : s->low;
        s->high = value > s->high ? value : s->high;
    }
    if (bulk == 0) { /* only error codes can be told from such a column's signal */
        for (size_t n = 0; n < count; n++)
            if (!is_error_code(s->values[s->outliers[n].row]) &&
                s->outliers[n].distance < 100 * HUGE_GAP) {
                s->low = fmin(s->low, s->values[s->outliers[n].row]);
                s->high = fmax(s->high, s->values[s->outliers[n].row]);
                s->outliers[n--] = s->outliers[--count];
            }
    }
    qsort(s->outliers, count, sizeof *s->outliers, nearest_first);
    for (size_t n = 0; n < count; n++) {
        double value = s->values[s->outliers[n].row], span = s->high - s->low;
        double gap = fmax(s->low - value, value - s->high);
        if (span > 0 && gap > least_gap(value, span, bulk)) {
            s->outliers[s->wild++] = s->outliers[n];
            s->huge |= gap > HUGE_GAP * span;
        } else {
            s->low = fmin(s->low, value);
            s->high = fmax(s->high, value);
        }
    }
}

/* Whether the wild rows are most of some class, or else, unless they are huge, far too often of
 * one class to be accidents. */
static slimelm_status go_with_class(screen *s, bool *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    double *all, *wild, evidence = 0;
    if (!s->classes.code)
        SLM_TRY(slm_column_levels(s->table, s->roles->targets[0], s->roles->rows, &s->memory,
                                  &s->classes, ctx));
    SLM_NEW(ctx, &scratch, all, s->classes.count);
    SLM_NEW(ctx, &scratch, wild, s->classes.count);
    for (size_t i = 0; i < s->rows; i++)
        all[s->classes.code[i]] += !s->skip[i];
    for (size_t n = 0; n < s->wild; n++)
        wild[s->classes.code[s->outliers[n].row]] += !s->skip[s->outliers[n].row];
    for (size_t c = 0; c < s->classes.count; c++) {
        *out |= 2 * wild[c] > all[c];
        if (wild[c] > 0)
            evidence += wild[c] * log(wild[c] / (double)s->wild / (all[c] / (double)s->rows));
    }
    *out |= !s->huge && s->wild > 1 && evidence > EVIDENCE + (double)s->classes.count / 2;
    return SLIMELM_OK;
}

/* The same for a regression, by where the wild rows' targets rank among the others'. */
static slimelm_status go_with_target(screen *s, bool *out, slm_ctx *ctx)
{
    if (s->huge)
        return SLIMELM_OK;
    if (!s->target) {
        SLM_NEW(ctx, &s->memory, s->target, s->rows);
        SLM_TRY(
            slm_column_numbers(s->table, s->roles->targets[0], s->roles->rows, s->target, 1, ctx));
    }
    size_t count = slm_min(s->wild, SAMPLE), step = s->rows / 1000 + 1;
    double sum = 0, pairs = 0;
    for (size_t n = 0; n < count; n++)
        for (size_t i = 0; i < s->rows; i += step, pairs++) {
            double own = s->target[s->outliers[n].row];
            sum += (own > s->target[i]) - (own < s->target[i]);
        }
    *out = 1.5 * (double)count * (sum / pairs) * (sum / pairs) > EVIDENCE; /* its variance is 1/3 */
    return SLIMELM_OK;
}

static void note(screen *s, size_t column, const char *verdict, slm_ctx *ctx)
{
    if (s->notes++ >= MOST_NOTES)
        return;
    size_t first = SIZE_MAX;
    for (size_t n = 0; n < s->wild; n++)
        first = slm_min(first, s->outliers[n].row);
    size_t row = slm_row(s->roles->rows, first);
    char where[256], room[32], others[64] = "is";
    if (s->wild > 1)
        snprintf(others, sizeof others, "and %zu more cell%s are", s->wild - 1,
                 s->wild > 2 ? "s" : "");
    slm_note(ctx, "%s, column '%.60s': %.40s %s far outside the others (%.6g to %.6g); %s",
             slm_table_where(s->table, row, where), slm_column_name(s->table, column),
             slm_column_text(s->table, column, row, room), others, s->low, s->high, verdict);
}

static slimelm_status screen_column(screen *s, size_t column, bool is_target, bool may_drop,
                                    slm_ctx *ctx)
{
    slm_rows listed;
    if (slm_column_content(s->table, column) != SLM_NUMBERS ||
        slm_column_is_sparse(s->table, column, &listed))
        return SLIMELM_OK;
    SLM_TRY(slm_column_numbers(s->table, column, s->roles->rows, s->values, 1, ctx));
    find_wild(s);
    if (!s->wild)
        return SLIMELM_OK;
    bool telling = false;
    size_t lost = s->lost;
    for (size_t n = 0; n < s->wild; n++)
        lost += !s->skip[s->outliers[n].row];
    if (s->roles->task == SLM_TASK_CLASSIFICATION)
        SLM_TRY(go_with_class(s, &telling, ctx));
    else if (s->roles->task == SLM_TASK_REGRESSION && !is_target)
        SLM_TRY(go_with_target(s, &telling, ctx));
    if (telling || !may_drop || (double)lost > MOST_LOST * (double)s->rows) {
        note(s, column,
             telling ? "kept, as that goes with the target (name an error code in --missing)"
                     : "kept, though that can spoil the model (name an error code in --missing)",
             ctx);
        return SLIMELM_OK;
    }
    for (size_t n = 0; n < s->wild; n++)
        s->skip[s->outliers[n].row] = true;
    s->lost = lost;
    note(s, column,
         s->wild > 1 ? "left out those rows (--missing names an error code, and --use keeps a "
                       "column's values)"
                     : "left out that row (--missing names an error code, and --use keeps a "
                       "column's values)",
         ctx);
    return SLIMELM_OK;
}

slimelm_status slm_screen_wild_cells(const slimelm_table *table, const uint8_t *marks,
                                     unsigned trusted, bool may_drop, slm_roles *roles,
                                     slm_ctx *ctx)
{
    if (roles->rows.count < LEAST_ROWS)
        return SLIMELM_OK;
    SLM_SCOPED(screen, s, screen_free);
    s = (screen){.table = table, .roles = roles, .rows = roles->rows.count};
    SLM_NEW(ctx, &s.memory, s.values, s.rows);
    SLM_NEW(ctx, &s.memory, s.outliers, s.rows);
    SLM_NEW(ctx, &s.memory, s.skip, s.rows);
    for (size_t t = 0; t < roles->target_count && roles->task == SLM_TASK_REGRESSION; t++)
        if (!(marks[roles->targets[t]] & trusted))
            SLM_TRY(screen_column(&s, roles->targets[t], true, may_drop, ctx));
    for (size_t k = 0; k < roles->input_count; k++)
        if (roles->kinds[k] == SLM_INPUT_NUMBER && !(marks[roles->inputs[k]] & trusted))
            SLM_TRY(screen_column(&s, roles->inputs[k], false, may_drop, ctx));
    if (s.notes > MOST_NOTES)
        slm_note(ctx, "%zu more column%s such cells; %zu row%s left out in all",
                 s.notes - MOST_NOTES, s.notes > MOST_NOTES + 1 ? "s have" : " has", s.lost,
                 s.lost == 1 ? " was" : "s were");
    if (!s.lost)
        return SLIMELM_OK;
    return slm_weighed_rows(table, roles->rows, s.skip, SLM_NO_COLUMN, &roles->memory, &roles->rows,
                            ctx);
}
