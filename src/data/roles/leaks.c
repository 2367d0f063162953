/* Inputs that give the target away: one that separates the classes by itself, where chance could
 * hardly do so, or one that is the numeric target in other units. */
#include "data/roles/inputs.h"

#include "data/roles/rows.h"

enum { FIRST_LOOK = 48, LEAST_ROWS = 20, MOST_WARNINGS = 5 };

#define SAME_QUANTITY 0.9999 /* a squared correlation */

typedef struct {
    const slimelm_table *table;
    const slm_roles *roles;
    slm_rows rows;
    size_t classes;
    int32_t *label;
    double *target, *values, *low, *high;
} probe;

static slimelm_status probe_start(probe *p, slm_arena *arena, slm_ctx *ctx)
{
    size_t column = p->roles->targets[0];
    SLM_NEW(ctx, arena, p->values, p->rows.count);
    if (p->roles->task != SLM_TASK_CLASSIFICATION) {
        SLM_NEW(ctx, arena, p->target, p->rows.count);
        return slm_column_numbers(p->table, column, p->rows, p->target, 1, ctx);
    }
    slm_levels levels;
    SLM_TRY(slm_column_levels(p->table, column, p->rows, arena, &levels, ctx));
    p->label = levels.code;
    p->classes = levels.count;
    SLM_NEW(ctx, arena, p->low, p->classes);
    SLM_NEW(ctx, arena, p->high, p->classes);
    return SLIMELM_OK;
}

/* Whether no two classes' ranges overlap.  */
static bool separates(const probe *p)
{
    for (size_t k = 0; k < p->classes; k++) {
        p->low[k] = INFINITY;
        p->high[k] = -INFINITY;
    }
    for (size_t i = 0; i < p->rows.count; i++) {

        p->low[p->label[i]] = fmin(p->low[p->label[i]], p->values[i]);
        p->high[p->label[i]] = fmax(p->high[p->label[i]], p->values[i]);
    }
    for (size_t a = 0; a < p->classes; a++)
        for (size_t b = 0; b < a; b++)
            if (p->low[a] <= p->high[b] && p->low[b] <= p->high[a])
                return false;
    return true;
}

/* Whether each of a few categories goes with one class. */
static slimelm_status determines(const probe *p, size_t column, bool *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_levels levels;
    int32_t *owner; /* a class plus 1 */
    SLM_TRY(slm_column_levels(p->table, column, p->rows, &scratch, &levels, ctx));
    SLM_NEW(ctx, &scratch, owner, levels.count + 1);
    *out = levels.count <= 2 * p->roles->class_count;
    for (size_t i = 0; *out && i < p->rows.count; i++) {
        int32_t *slot = &owner[levels.code[i] + 1];
        *out = !*slot || *slot == p->label[i] + 1;
        *slot = p->label[i] + 1;
    }
    return SLIMELM_OK;
}

/* A column with a missing value gives nothing away. */
static slimelm_status gives_away(const probe *p, size_t input, bool *out, slm_ctx *ctx)
{
    size_t column = p->roles->inputs[input];
    *out = false;
    if (p->roles->kinds[input] == SLM_INPUT_CATEGORY)
        return p->classes ? determines(p, column, out, ctx) : SLIMELM_OK;
    SLM_TRY(slm_column_numbers(p->table, column, p->rows, p->values, 1, ctx));
    if (slm_drop_missing(p->values, p->rows.count) == p->rows.count)
        *out = p->classes
                   ? separates(p)
                   : slm_squared_correlation(p->values, p->target, p->rows.count) > SAME_QUANTITY;
    return SLIMELM_OK;
}

/* Whether some input could order the rows by class through luck: there are K! such orders among
 * n! / (n1! ... nK!) of them. */
static bool could_be_luck(const probe *p)
{
    double odds = -log((double)p->roles->input_count);
    for (size_t k = 0; k < p->classes; k++) {
        odds -= log((double)k + 1);
        p->low[k] = 0;
    }
    for (size_t i = 0; i < p->rows.count && odds < 10; i++)
        odds += log(((double)i + 1) / ++p->low[p->label[i]]);
    return odds < 10;
}

slimelm_status slm_warn_of_leaks(const slimelm_table *table, const slm_roles *roles, slm_ctx *ctx)
{
    size_t count = roles->rows.count, index[FIRST_LOOK], warnings = 0;
    if (ctx->quiet || !ctx->call->options->on_note || count < LEAST_ROWS ||
        roles->input_count < 2 || slm_task_kind(roles->task)->detects)
        return SLIMELM_OK;
    /* A few rows from all over the table are enough to show that most columns do not leak. */
    slm_rows few = {.index = index, .count = slm_min(count, FIRST_LOOK)};
    for (size_t i = 0; i < few.count; i++)
        index[i] = slm_row(roles->rows, (count - 1) * i / (few.count - 1));
    SLM_ARENA(scratch);
    probe quick = {.table = table, .roles = roles, .rows = few}, full = quick;
    full.rows = roles->rows;
    SLM_TRY(probe_start(&quick, &scratch, ctx));
    for (size_t j = 0; j < roles->input_count && warnings < MOST_WARNINGS; j++) {
        bool leaks;
        SLM_TRY(gives_away(&quick, j, &leaks, ctx));
        if (leaks && !full.values) {
            SLM_TRY(probe_start(&full, &scratch, ctx));
            if (full.classes && could_be_luck(&full))
                break;
        }
        if (leaks)
            SLM_TRY(gives_away(&full, j, &leaks, ctx));
        if (leaks)
            slm_note(ctx,
                     "warning: column '%.80s' alone gives the target away; if it will not be known "
                     "when predicting, leave it out (--ignore)",
                     slm_column_name(table, roles->inputs[j]));
        warnings += leaks;
    }
    return SLIMELM_OK;
}
