/* What becomes of the wild cells of a table. In diagnostics a spike may be the very sign to learn,
 * so it stays if it is an input that goes with the target, or a target that the inputs explain.
 * Otherwise a value that repeats is an error code. Any other is a glitch, whose row is left out and
 * not mended: that serves every method, and the model and its integer scales never see it. */
#include "data/roles/wild.h"

#include "data/roles/inputs.h"

#include <stdio.h>
#include <string.h>

enum { MOST_NOTES = 5, JUDGED_ALONE = 8 /* the fewest equal cells that can be */ };

#define MOST_LOST 0.2 /* the largest share of rows that may be dropped as glitches */
/* A value that is no well-known code is a state of the machine if it fills more than this share of
 * the rows. Zero often is, so less is enough. */
#define MOST_CODED 0.9
#define MOST_ZEROS 0.2
/* A code must lie this many times SLM_CODE_TOLERANCE from every real reading. */
#define CODE_CLEARANCE 100
/* In a signal, the gap must be this many times the readings' range: a real shock can reach -127. */
#define SIGNAL_CODE_GAP 2.0

typedef struct {
    slm_arena *memory;
    const slimelm_table *table;
    slm_rows rows;
    slm_task task;
    const slm_drawn_rows *drawn; /* or NULL */
    bool is_signal;
    size_t inputs, targets;
    slm_witness *columns; /* the inputs, and then the targets */
    slm_column_facts *facts;
    size_t skipped, notes, earlier_notes;
    double all, lost, glitches; /* rows: all, those left out, and those left out as glitches */
    bool *skip;
    /* Of the column in hand: */
    size_t at;
    double *values;
    slm_known_range known;
    slm_wild_cells wild;
} screen;

static bool at_target(const screen *s)
{
    return s->at >= s->inputs;
}

/* How many rows this one stands for. */
static double weight_of(const screen *s, size_t row)
{
    return s->drawn ? s->drawn->weight[row] : 1;
}

static double weigh(const screen *s, const slm_wild_cell *cells, size_t count)
{
    double total = 0;
    for (size_t n = 0; n < count; n++)
        total += weight_of(s, cells[n].row);
    return total;
}

/* "data.csv, line 7, column 'temp': -127 and 3 more cells are far outside the others (15 to 35)" */
static char *describe(const screen *s, const slm_wild_cell *cells, size_t count,
                      char out[static 512])
{
    size_t first = SIZE_MAX, column = s->columns[s->at].column;
    for (size_t n = 0; n < count; n++)
        if (!s->drawn || s->drawn->where[cells[n].row])
            first = slm_min(first, cells[n].row);
    size_t row = slm_row(s->rows, first == SIZE_MAX ? cells->row : first);
    char place[256], room[32], others[64] = "is";
    const char *where = s->drawn ? s->drawn->where[row] : slm_table_where(s->table, row, place);
    double more = round(weigh(s, cells, count)) - 1;
    if (more > 0)
        snprintf(others, sizeof others, "and %s%.0f more cell%s are",
                 more >= (double)count ? "about " : "", more, more > 1 ? "s" : "");
    snprintf(out, 512, "%.255s%scolumn '%.60s': %.40s %s far outside the others (%.6g to %.6g)",
             where ? where : "", where ? ", " : "", slm_column_name(s->table, column),
             slm_column_text(s->table, column, row, room), others, s->wild.low, s->wild.high);
    return out;
}

static void note(screen *s, const slm_wild_cell *cells, size_t count, const char *verdict,
                 slm_ctx *ctx)
{
    char text[512];
    if (s->earlier_notes + s->notes++ < MOST_NOTES)
        slm_note(ctx, "%s; %s", describe(s, cells, count, text), verdict);
}

static void skip_rows(screen *s, const slm_wild_cell *cells, size_t count)
{
    for (size_t n = 0; n < count; n++) {
        s->skipped += !s->skip[cells[n].row];
        s->lost += s->skip[cells[n].row] ? 0 : weight_of(s, cells[n].row);
        s->skip[cells[n].row] = true;
    }
}

static bool any_is_huge(const screen *s)
{
    for (size_t n = 0; n < s->wild.count; n++)
        if (slm_is_huge(&s->wild, s->wild.cell[n].value))
            return true;
    return false;
}

/* Whether the other columns show these cells to be no accident. */
static slimelm_status are_telling(const screen *s, const slm_wild_cell *cells, size_t count,
                                  bool huge, bool *out, slm_ctx *ctx)
{
    slm_wild_rows wild = {s->table, s->rows, cells, count, s->drawn ? s->drawn->weight : NULL};
    *out = false;
    if (at_target(s))
        return slm_go_with_columns(wild, s->columns, s->inputs, out, ctx);
    if (s->task == SLM_TASK_CLASSIFICATION)
        return slm_go_with_class(wild, s->columns[s->inputs].column, huge, out, ctx);
    if (slm_task_kind(s->task)->detects || huge)
        return SLIMELM_OK;
    return slm_go_with_columns(wild, s->columns + s->inputs, s->targets, out, ctx);
}

/* Takes the value of `count` cells as an error code, if there is room for it. */
static slimelm_status remember(screen *s, const slm_wild_cell *cells, size_t count, bool *done,
                               slm_ctx *ctx)
{
    slm_error_codes *codes = s->facts[s->at].codes;
    double value = cells->value, gap = fmax(s->wild.low - value, value - s->wild.high);
    if (gap < CODE_CLEARANCE * SLM_CODE_TOLERANCE * fabs(value) ||
        !slm_add_error_code(codes, value))
        return SLIMELM_OK;
    *done = true;
    slm_blank_error_codes(codes, s->values, s->rows.count, 1);
    if (at_target(s)) {
        skip_rows(s, cells, count);
        note(s, cells, count,
             "took that value as an error code, so its rows have no target (--use keeps a column's "
             "values)",
             ctx);
        return SLIMELM_OK;
    }
    note(s, cells, count,
         "took that value as an error code, which the model reads as missing (--use keeps a "
         "column's values)",
         ctx);
    bool telling;
    SLM_TRY(are_telling(s, cells, count, false, &telling, ctx));
    codes->telling |= telling && count > 1;
    return SLIMELM_OK;
}

/* Whether one value fills so many of the wild cells that a few codes could account for all. */
static bool is_common(const screen *s, const slm_wild_cell *cell, size_t run)
{
    return weigh(s, cell, run) * SLM_MOST_ERROR_CODES >= weigh(s, s->wild.cell, s->wild.count);
}

/* Where wild cells as a whole go with the target, whether one repeated value among them stands so
 * far apart that it may still be an error code. */
static bool strays(const screen *s, const slm_wild_cell *cell, size_t run)
{
    if (run < JUDGED_ALONE || run == s->wild.count || cell->value == 0 || !is_common(s, cell, run))
        return false;
    for (const slm_wild_cell *other = s->wild.cell; other < s->wild.cell + s->wild.count; other++)
        if (other->value != cell->value &&
            fabs(other->value - cell->value) < s->wild.high - s->wild.low)
            return false;
    return true;
}

/* A value is likely to be a code if it looks like one, or else if it repeats, and in enough of the
 * wild cells that this is no accident of rounding. */
static bool is_likely(const screen *s, const slm_wild_cell *cell, size_t run)
{
    double most = (cell->value == 0 ? MOST_ZEROS : MOST_CODED) * s->all;
    bool repeats = run > 1 && is_common(s, cell, run);
    return (repeats || cell->look == SLM_POSSIBLE_CODE) && weigh(s, cell, run) <= most;
}

typedef enum { CERTAIN, LIKELY, STRAY, IN_SIGNAL } code_kind;

/* Remembers each wild value that is of this kind. The last two kinds must not be telling. */
static slimelm_status remember_codes(screen *s, code_kind kind, bool *done, slm_ctx *ctx)
{
    double room = SIGNAL_CODE_GAP * (s->wild.high - s->wild.low);
    for (size_t n = 0, run; n < s->wild.count; n += run) {
        const slm_wild_cell *cell = &s->wild.cell[n];
        for (run = 1; n + run < s->wild.count && cell[run].value == cell->value;)
            run++;
        bool far = cell->value < s->wild.low - room || cell->value > s->wild.high + room;
        bool code = kind == LIKELY  ? is_likely(s, cell, run)
                    : kind == STRAY ? strays(s, cell, run)
                                    : cell->look == SLM_CERTAIN_CODE && (kind == CERTAIN || far);
        bool telling = false, huge = kind == IN_SIGNAL && slm_is_huge(&s->wild, cell->value);
        if (code && kind >= STRAY)
            SLM_TRY(are_telling(s, cell, run, huge, &telling, ctx));
        if (code && !telling)
            SLM_TRY(remember(s, cell, run, done, ctx));
    }
    return SLIMELM_OK;
}

/* Widens the usual range to the nearer half of the wild cells. The next search then accepts the
 * rest too, except any that lies far beyond them. */
static void keep(screen *s, slm_ctx *ctx)
{
    double middle = s->wild.cell[(s->wild.count - 1) / 2].value;
    note(s, s->wild.cell, s->wild.count,
         at_target(s) ? "kept, as the inputs explain that" : "kept, as that goes with the target",
         ctx);
    s->known.low = fmin(s->wild.low, middle);
    s->known.high = fmax(s->wild.high, middle);
}

static bool can_spare_rows(const screen *s)
{
    double lost = s->glitches;
    for (size_t n = 0; n < s->wild.count; n++)
        lost += s->skip[s->wild.cell[n].row] ? 0 : weight_of(s, s->wild.cell[n].row);
    return lost <= MOST_LOST * s->all;
}

/* A limit lies in the middle of the gap. */
static void narrow_limits(const slm_wild_cells *wild, slm_tame_limits *limits)
{
    for (const slm_wild_cell *cell = wild->cell; cell < wild->cell + wild->count; cell++)
        if (cell->value < wild->low)
            limits->low = fmax(limits->low, wild->low / 2 + cell->value / 2);
        else
            limits->high = fmin(limits->high, wild->high / 2 + cell->value / 2);
}

static void leave_out(screen *s, slm_ctx *ctx)
{
    double before = s->lost;
    skip_rows(s, s->wild.cell, s->wild.count);
    s->glitches += s->lost - before;
    if (s->facts[s->at].limits)
        narrow_limits(&s->wild, s->facts[s->at].limits);
    note(s, s->wild.cell, s->wild.count,
         s->wild.count > 1 ? "left out those rows (--use keeps a column's values)"
                           : "left out that row (--use keeps a column's values)",
         ctx);
}

/* Sets `again` if it has settled some of the cells, after which the others may look otherwise. */
static slimelm_status judge(screen *s, bool *again, slm_ctx *ctx)
{
    bool few_rows = s->rows.count < SLM_LEAST_SCREENED_ROWS;
    bool is_known = s->known.high > s->known.low;
    if (s->is_signal && !at_target(s))
        return remember_codes(s, IN_SIGNAL, again, ctx);
    /* To an anomaly model, a sensor that seldom fails must still be strange when it does. */
    if (slm_task_kind(s->task)->detects && (few_rows ? is_known : can_spare_rows(s))) {
        leave_out(s, ctx);
        return SLIMELM_OK;
    }
    SLM_TRY(remember_codes(s, CERTAIN, again, ctx));
    if (*again || (few_rows && !is_known))
        return SLIMELM_OK;
    bool telling, huge = any_is_huge(s);
    bool mostly_huge = slm_is_huge(&s->wild, s->wild.cell[(s->wild.count - 1) / 2].value);
    SLM_TRY(are_telling(s, s->wild.cell, s->wild.count, mostly_huge, &telling, ctx));
    if (telling) {
        SLM_TRY(remember_codes(s, STRAY, again, ctx));
        if (!*again)
            keep(s, ctx);
        *again = true;
        return SLIMELM_OK;
    }
    SLM_TRY(remember_codes(s, LIKELY, again, ctx));
    if (*again)
        return SLIMELM_OK;
    char text[512];
    /* A few new rows cannot show a far input to be a glitch, and not a new way of working. A far
     * target would do too much harm to be given that benefit. */
    if (few_rows ? at_target(s) || huge : can_spare_rows(s))
        leave_out(s, ctx);
    else if (huge)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s, and too many rows have such cells to leave them out; correct them, or "
                        "give --use to keep the column's values",
                        describe(s, s->wild.cell, s->wild.count, text));
    return SLIMELM_OK; /* they are too common to be glitches */
}

static slimelm_status screen_column(screen *s, slm_ctx *ctx)
{
    const slm_column_facts *facts = &s->facts[s->at];
    size_t column = s->columns[s->at].column;
    slm_rows listed;
    if (!facts->codes || facts->codes->trusted ||
        slm_column_content(s->table, column) != SLM_NUMBERS ||
        slm_column_is_sparse(s->table, column, &listed))
        return SLIMELM_OK;
    SLM_TRY(slm_column_numbers(s->table, column, s->rows, s->values, 1, ctx));
    slm_blank_error_codes(facts->codes, s->values, s->rows.count, 1);
    for (size_t i = 0; s->skipped && i < s->rows.count; i++)
        s->values[i] = s->skip[i] ? NAN : s->values[i];
    s->known = facts->known;
    for (bool again = true; again;) {
        again = false;
        slm_find_wild_cells(s->values, s->rows.count, s->drawn ? s->drawn->uniform : s->rows.count,
                            s->known, &s->wild);
        if (s->wild.count)
            SLM_TRY(judge(s, &again, ctx));
    }
    return SLIMELM_OK;
}

/* The targets come first, as a row without one is of no use. */
static slimelm_status run(screen *s, slm_arena *arena, slm_rows *out, slm_ctx *ctx)
{
    SLM_NEW(ctx, s->memory, s->values, s->rows.count);
    SLM_NEW(ctx, s->memory, s->wild.cell, s->rows.count);
    SLM_NEW(ctx, s->memory, s->skip, s->rows.count);
    for (size_t i = 0; i < s->rows.count; i++)
        s->all += weight_of(s, i);
    for (size_t k = 0, count = s->inputs + s->targets; k < count; k++) {
        s->at = (s->inputs + k) % count;
        SLM_TRY(screen_column(s, ctx));
    }
    if (!s->earlier_notes && s->notes > MOST_NOTES)
        slm_note(ctx, "there %s %zu more such finding%s; %.0f row%s left out in all",
                 s->notes > MOST_NOTES + 1 ? "are" : "is", s->notes - MOST_NOTES,
                 s->notes > MOST_NOTES + 1 ? "s" : "", s->lost, s->lost == 1 ? " was" : "s were");
    if (!s->skipped)
        return SLIMELM_OK;
    return slm_weighed_rows(s->table, s->rows, s->skip, SLM_NO_COLUMN, arena, out, ctx);
}

slimelm_status slm_screen_wild_cells(const slimelm_table *table, slm_screened kind,
                                     slm_roles *roles, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    screen s = {.memory = &scratch, .table = table, .rows = roles->rows, .task = roles->task};
    s.is_signal = kind == SLM_SAMPLES;
    s.inputs = roles->input_count;
    s.targets = roles->target_count;
    size_t count = s.inputs + s.targets;
    slm_error_codes *codes;
    SLM_NEW(ctx, s.memory, s.columns, count);
    SLM_NEW(ctx, s.memory, s.facts, count);
    SLM_NEW(ctx, s.memory, codes, count);
    for (size_t k = 0; k < count; k++) {
        bool input = k < s.inputs;
        size_t column = input ? roles->inputs[k] : roles->targets[k - s.inputs];
        bool number = input ? roles->kinds[k] == SLM_INPUT_NUMBER : s.task == SLM_TASK_REGRESSION;
        s.columns[k] = (slm_witness){column, input && !number};
        codes[k].trusted = number && (kind == SLM_FIRST_BATCH || kind == SLM_SURVEYED) &&
                           (roles->marks[column] & SLM_ROLE_USE);
        s.facts[k].codes = number && !(roles->marks[column] & SLM_ROLE_USE) ? &codes[k] : NULL;
    }
    if (kind != SLM_SURVEYED)
        SLM_TRY(run(&s, &roles->memory, &roles->rows, ctx));

    size_t coded = 0;
    for (size_t k = 0; k < count; k++)
        coded += codes[k].count || codes[k].trusted;
    SLM_NEW(ctx, &roles->memory, roles->coded, coded);
    for (size_t k = 0; k < count; k++) {
        const char *name = slm_column_name(table, s.columns[k].column);
        if (!codes[k].count && !codes[k].trusted)
            continue;
        slm_coded_column *own = &roles->coded[roles->coded_count++];
        own->codes = codes[k];
        SLM_COPY(ctx, &roles->memory, own->name, name, strlen(name) + 1);
    }
    return SLIMELM_OK;
}

slimelm_status slm_screen_known_columns(slm_known_columns known, const slimelm_table *table,
                                        slm_arena *arena, slm_rows *rows, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    screen s = {.memory = &scratch,
                .table = table,
                .rows = *rows,
                .task = known.task,
                .drawn = known.drawn};
    s.inputs = known.inputs;
    s.targets = known.targets;
    s.columns = known.columns;
    s.facts = known.facts;
    s.earlier_notes = *known.notes;
    SLM_TRY(run(&s, arena, rows, ctx));
    *known.notes += s.notes;
    return SLIMELM_OK;
}
