#include "table/settle.h"

#include "core/options.h"
#include "core/parallel.h"

#include <string.h>

enum { CELLS_PER_TASK = 1 << 18, FEW_WORDS = 3, MANY_NUMBERS = 20, MOST_NOTES = 10 };
enum { FIRST_WORDS = 100 }; /* among which a unit must appear */

typedef struct {
    size_t kinds[SLM_CELL_KINDS];
} census;

typedef struct {
    slimelm_table *table;
    census *counts;
    size_t step;
} survey;

static size_t count_between(const census *counts, slm_cell_kind first, slm_cell_kind last)
{
    size_t sum = 0;
    for (size_t kind = first; kind <= last; kind++)
        sum += counts->kinds[kind];
    return sum;
}

/* Whether the column has over `limit` different numbers, or else different words. */
static bool varies(const slm_column *c, size_t entries, bool numbers, size_t limit)
{
    slm_cell seen[MANY_NUMBERS];
    size_t count = 0;
    for (size_t i = 0; i < entries; i++) {
        slm_cell_kind kind = slm_cell_kind_of(c->cells[i]);
        if (kind <= SLM_CELL_NOTHING || slm_kind_is_number(kind) != numbers)
            continue;
        char a[32], b[32];
        const char *text = slm_cell_text(c->cells[i], a);
        size_t k = 0;
        while (k < count && strcmp(slm_cell_text(seen[k], b), text) != 0)
            k++;
        if (k == limit)
            return true;
        if (k == count)
            seen[count++] = c->cells[i];
    }
    return false;
}

static slm_content judge(const slm_column *c, size_t entries, const census *counts)
{
    size_t numbers = count_between(counts, SLM_CELL_WHOLE, SLM_CELL_COMMA_OR_GROUP);
    size_t dates = count_between(counts, SLM_CELL_DATE, SLM_CELL_EITHER_FIRST);
    size_t present = count_between(counts, SLM_CELL_WHOLE, SLM_CELL_TEXT);
    if (counts->kinds[SLM_CELL_FORMULA])
        return SLM_NUMBERS;
    if (!present)
        return counts->kinds[SLM_CELL_NOTHING] ? SLM_WORDS : SLM_EMPTY;
    if (counts->kinds[SLM_CELL_TRUTH] == present)
        return SLM_TRUTHS;
    if (2 * dates > present)
        return SLM_DATES;
    /* Words among numbers are strays if they are rare, or are a few words among measurements. */
    size_t words = present - numbers;
    if (10 * words <= present || (words == 1 && numbers > 1) ||
        (4 * numbers >= present && !varies(c, entries, false, FEW_WORDS) &&
         varies(c, entries, true, MANY_NUMBERS)))
        return SLM_NUMBERS;
    return SLM_WORDS;
}

static census take_census(const slimelm_table *table, const slm_column *c)
{
    census counts = {{0}};
    for (size_t i = 0, entries = slm_column_entries(table, c); i < entries; i++)
        counts.kinds[slm_cell_kind_of(c->cells[i])]++;
    return counts;
}

static slimelm_status survey_columns(void *job, size_t task, size_t worker, slm_ctx *ctx)
{
    (void)worker, (void)ctx;
    const survey *s = job;
    for (size_t j = task * s->step; j < slm_min((task + 1) * s->step, s->table->count); j++)
        s->counts[j] = take_census(s->table, &s->table->columns[j]);
    return SLIMELM_OK;
}

/* Whether a cell is a number in the unit, which the first such cell sets if it is 0. */
static slm_cell_kind in_unit(slm_cell cell, uint64_t *unit, double *value)
{
    uint64_t own = 0;
    slm_cell_kind kind = slm_parse_quantity(slm_cell_word(cell)->text, value, &own);
    *unit = *unit || kind == SLM_CELL_TEXT ? *unit : own;
    return own == *unit ? kind : SLM_CELL_TEXT;
}

/* One cell such as "4WD" may be a code, but a column that shares one unit holds numbers. This makes
 * them so, keeping their text, and returns one of them or 0. Among `many` different words, some may
 * be strays. */
static slm_cell read_units(slimelm_table *table, slm_column *c, bool many)
{
    size_t entries = slm_column_entries(table, c), words = 0, numbers = 0, fitting = 0;
    uint64_t unit = c->style.unit;
    double value;
    for (size_t i = 0; i < entries && (unit || words < FIRST_WORDS); i++) {
        slm_cell_kind kind = slm_cell_kind_of(c->cells[i]);
        numbers += slm_kind_is_number(kind);
        words += kind == SLM_CELL_TEXT;
        fitting += kind == SLM_CELL_TEXT && in_unit(c->cells[i], &unit, &value) != SLM_CELL_TEXT;
    }
    if (!c->style.unit && (fitting <= numbers || (many ? 2 * fitting <= words : fitting < words)))
        return SLM_CELL_EMPTY;
    c->style.unit = unit;
    slm_cell example = SLM_CELL_EMPTY;
    for (slm_cell *cell = c->cells; cell < c->cells + entries; cell++) {
        slm_cell_kind kind = slm_cell_kind_of(*cell);
        if (kind != SLM_CELL_TEXT || (kind = in_unit(*cell, &unit, &value)) == SLM_CELL_TEXT)
            continue;
        const char *text = slm_cell_word(*cell)->text;
        *cell = slm_cell_make(table->stores, text, strlen(text), kind, value);
        example = example ? example : *cell;
    }
    return example;
}

static void settle_contents(slimelm_table *table, census *counts, slm_ctx *ctx)
{
    for (size_t j = 0, noted = 0; j < table->count; j++) {
        slm_column *c = &table->columns[j];
        size_t entries = slm_column_entries(table, c);
        bool first = c->style.content == SLM_EMPTY;
        slm_cell example = SLM_CELL_EMPTY;
        if (counts[j].kinds[SLM_CELL_TEXT] && (first || c->style.unit))
            example = read_units(table, c, varies(c, entries, false, MANY_NUMBERS));
        if (example)
            counts[j] = take_census(table, c);
        if (first)
            c->style.content = judge(c, entries, &counts[j]);
        c->style.has_numbers |= c->style.content == SLM_NUMBERS;
        if (example && first && c->style.has_numbers && noted++ < MOST_NOTES)
            slm_note(ctx,
                     "%s: cells such as '%.60s' in column '%.80s' count as numbers (--categorical "
                     "keeps them as text)",
                     table->name, slm_cell_word(example)->text, slm_column_name(table, j));
    }
}

static int8_t majority(size_t first, size_t second)
{
    return (int8_t)(first + second == 0 ? SLM_GUESS : second > first);
}

/* What the whole table shows, by decimal mark and by order of dates. */
typedef struct {
    size_t marks[2], orders[2];
    bool noted;
} evidence;

/* The mark for a column that has only cells such as 1,234 in a file where no other cell tells. */
static int8_t presume_decimal(char delimiter, const census *counts)
{
    if (!counts->kinds[SLM_CELL_COMMA_OR_GROUP])
        return SLM_DECIMAL_POINT;
    if (counts->kinds[SLM_CELL_POINT_OR_GROUP] || (delimiter != ';' && delimiter != ','))
        return SLM_GUESS;
    return delimiter == ';' ? SLM_DECIMAL_COMMA : SLM_DECIMAL_POINT;
}

/* A column follows its own cells, or else the other columns if they agree, or else the mark that
 * a model remembers. */
static void settle_decimal(slimelm_table *table, size_t column, const census *counts, evidence *e,
                           slm_ctx *ctx)
{
    slm_style *style = &table->columns[column].style;
    size_t points = counts->kinds[SLM_CELL_POINT_OR_GROUP],
           commas = counts->kinds[SLM_CELL_COMMA_OR_GROUP];
    style->decimal = majority(counts->kinds[SLM_CELL_POINT], counts->kinds[SLM_CELL_COMMA]);
    bool presumed = style->decimal == SLM_GUESS && !e->marks[0] == !e->marks[1];
    if (presumed && ctx->call->options->decimal != SLM_GUESS && points + commas) {
        style->decimal = (int8_t)ctx->call->options->decimal;
        return;
    }
    if (style->decimal == SLM_GUESS && points + commas)
        style->decimal = presumed ? presume_decimal(table->origin.delimiter, counts)
                                  : majority(e->marks[0], e->marks[1]);
    if (style->decimal == SLM_GUESS || style->content != SLM_NUMBERS || e->noted)
        return;
    /* One mistyped cell must not silently make a column a thousand times as large. */
    size_t grouped = style->decimal == SLM_DECIMAL_COMMA ? points : commas;
    e->noted = presumed ? commas || table->origin.delimiter == ';'
                        : grouped > 4 * e->marks[style->decimal];
    bool comma = grouped ? style->decimal == SLM_DECIMAL_POINT : commas > 0;
    if (e->noted)
        slm_note(ctx,
                 "%s: numbers such as 1%c234 in column '%.80s' could be read two ways; the %s was "
                 "taken as a %s (--decimal %s reads it the other way)",
                 table->name, comma ? ',' : '.', slm_column_name(table, column),
                 comma ? "comma" : "point", grouped ? "thousands separator" : "decimal mark",
                 style->decimal == SLM_DECIMAL_COMMA ? "point" : "comma");
}

static void settle_marks(slimelm_table *table, const census *counts, slm_ctx *ctx)
{
    const slimelm_options *options = ctx->call->options;
    evidence e = {0};
    for (size_t j = 0; j < table->count; j++) {
        slm_content content = table->columns[j].style.content;
        for (size_t k = 0; k < 2; k++) {
            e.marks[k] += content == SLM_NUMBERS ? counts[j].kinds[SLM_CELL_POINT + k] : 0;
            e.orders[k] += content == SLM_DATES ? counts[j].kinds[SLM_CELL_DAY_FIRST + k] : 0;
        }
    }
    for (size_t j = 0; j < table->count; j++) {
        slm_style *style = &table->columns[j].style;
        const size_t *kinds = counts[j].kinds;
        if (SLM_GIVEN(options, decimal))
            style->decimal = (int8_t)options->decimal;
        else if (style->decimal == SLM_GUESS)
            settle_decimal(table, j, &counts[j], &e, ctx);
        if (SLM_GIVEN(options, date_order))
            style->date_order = (int8_t)options->date_order;
        if (style->date_order == SLM_GUESS)
            style->date_order = majority(kinds[SLM_CELL_DAY_FIRST], kinds[SLM_CELL_MONTH_FIRST]);
        if (style->date_order == SLM_GUESS && kinds[SLM_CELL_EITHER_FIRST] &&
            !(e.orders[0] && e.orders[1]))
            style->date_order = e.orders[0] + e.orders[1] ? majority(e.orders[0], e.orders[1])
                                                          : (int8_t)options->date_order;
    }
}

slimelm_status slm_table_settle(slimelm_table *table, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    survey s = {.table = table, .step = CELLS_PER_TASK / (table->rows + 1) + 1};
    SLM_NEW(ctx, &scratch, s.counts, table->count);
    SLM_TRY(slm_parallel(ctx, NULL, (table->count + s.step - 1) / s.step, survey_columns, &s));
    settle_contents(table, s.counts, ctx);
    settle_marks(table, s.counts, ctx);
    return slm_table_check_memory(table, 0, ctx);
}
