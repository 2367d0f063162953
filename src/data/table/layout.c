#include "data/table/reader.h"

#include "base/options.h"
#include "data/table/preamble.h"

#include <stdio.h>
#include <string.h>

enum { MOST_TITLES = 100, MOST_UNIT_ROWS = 8, USUAL_UNIT_ROWS = 3, HEADER_NO = 0, HEADER_YES = 1 };

typedef struct {
    const slm_sample_row *rows;
    size_t count;
    size_t fields, width; /* of a usual row: all of them, and up to the last that is ever filled */
    size_t filled;        /* the most cells that such a row fills */
} sample;

static slm_cell cell_at(const slm_sample_row *row, size_t column)
{
    return column < row->count ? row->cells[column] : SLM_CELL_EMPTY;
}

static size_t filled_width(const slm_sample_row *row)
{
    size_t width = row->count;
    while (width && !row->cells[width - 1])
        width--;
    return width;
}

static size_t count_filled(const slm_sample_row *row)
{
    size_t filled = 0;
    for (size_t j = 0; j < row->count; j++)
        filled += row->cells[j] != SLM_CELL_EMPTY;
    return filled;
}

static bool is_value(slm_cell cell)
{
    slm_cell_kind kind = slm_cell_kind_of(cell);
    return kind > SLM_CELL_NOTHING && kind < SLM_CELL_TEXT;
}

static bool has_missing_word(const slm_sample_row *row)
{
    for (size_t j = 0; j < row->count; j++)
        if (row->cells[j] && slm_cell_kind_of(row->cells[j]) == SLM_CELL_MISSING)
            return true;
    return false;
}

static size_t count_values(const slm_sample_row *row)
{
    size_t values = 0;
    for (size_t j = 0; j < row->count; j++)
        values += is_value(row->cells[j]);
    return values;
}

/* The usual row is the one whose number of fields covers the most cells; the earlier on a tie. */
static void measure(sample *s)
{
    size_t most = 0;
    for (size_t i = 0; i < s->count; i++) {
        size_t fields = s->rows[i].count, same = 0;
        if (s->rows[i].comment || fields == s->fields)
            continue;
        for (size_t k = i; k < s->count; k++)
            same += s->rows[k].count == fields && !s->rows[k].comment;
        if (same * fields > most) {
            most = same * fields;
            s->fields = fields;
        }
    }
    for (size_t i = 0; i < s->count; i++) {
        if (s->rows[i].count != s->fields || s->rows[i].comment)
            continue;
        s->width = slm_max(s->width, filled_width(&s->rows[i]));
        s->filled = slm_max(s->filled, count_filled(&s->rows[i]));
    }
}

/* What lies below one cell. */
typedef struct {
    size_t values, wholes, truths, words, quantities;
    size_t same, repeats; /* words that equal the cell, and that equal the word before */
} column_tally;

static column_tally tally_from(const sample *s, size_t at, size_t first, size_t column)
{
    column_tally t = {0};
    char room[32];
    const char *text = slm_cell_text(s->rows[at].cells[column], room), *previous = "";
    for (size_t i = first; i < s->count; i++) {
        slm_cell below = s->rows[i].comment ? SLM_CELL_EMPTY : cell_at(&s->rows[i], column);
        t.values += is_value(below);
        t.wholes += slm_cell_kind_of(below) == SLM_CELL_WHOLE;
        t.truths += slm_cell_kind_of(below) == SLM_CELL_TRUTH;
        if (!below || slm_cell_kind_of(below) != SLM_CELL_TEXT)
            continue;
        const char *word = slm_cell_word(below)->text;
        t.words++;
        t.quantities += slm_cell_is_quantity(below);
        t.same += strcmp(word, text) == 0;
        t.repeats += strcmp(word, previous) == 0;
        previous = word;
    }
    return t;
}

static column_tally tally(const sample *s, size_t at, size_t column)
{
    return tally_from(s, at, at + 1, column);
}

/* Above 0 if row `at` looks like the names of the columns below it, and below 0 if like data. */
static long header_votes(const sample *s, size_t at)
{
    long votes = 0;
    for (size_t j = 0; j < s->rows[at].count; j++) {
        slm_cell cell = s->rows[at].cells[j];
        if (slm_cell_kind_of(cell) <= SLM_CELL_NOTHING)
            continue;
        column_tally below = tally(s, at, j);
        /* "No" above numbers is a name. */
        bool word = slm_cell_kind_of(cell) == SLM_CELL_TRUTH && below.values && !below.truths;
        if (2 * below.quantities > below.words + below.values)
            votes += slm_cell_is_quantity(cell) || is_value(cell) ? -1 : 2;
        else if (is_value(cell) && !word)
            votes += below.words > below.values ? 1 : -1;
        else if (below.values > below.words)
            votes += 2;
        else if (below.same)
            votes -= 2;
        else
            votes += 5 * below.repeats > below.words;
    }
    return votes;
}

/* Whether a row's numbers look like names: 0, 1, 2, ... or evenly spaced years or wavelengths. */
static bool counts_columns(const slm_sample_row *row, size_t *numbers)
{
    double previous = 0, step = 0;
    *numbers = 0;
    for (size_t j = 0; j < row->count; j++) {
        if (!slm_kind_is_number(slm_cell_kind_of(row->cells[j])))
            continue;
        double value = slm_cell_value(row->cells[j]), gap = value - previous;
        if (++*numbers == 2)
            step = gap;
        if (*numbers > 2 && !(gap * step > 0.8 * step * step && gap * step < 1.25 * step * step))
            return false;
        previous = value;
    }
    return *numbers < 2 || step != 0;
}

/* Whether most numbers in row `at` are of a kind that their columns never hold again. */
static bool stands_apart(const sample *s, size_t at)
{
    size_t apart = 0, numbers = 0;
    for (size_t j = 0; j < s->rows[at].count; j++) {
        slm_cell cell = s->rows[at].cells[j];
        if (!slm_kind_is_number(slm_cell_kind_of(cell)))
            continue;
        bool above = true, below = true, whole = slm_cell_kind_of(cell) == SLM_CELL_WHOLE;
        for (size_t i = at + 1; i < s->count; i++) {
            slm_cell other = cell_at(&s->rows[i], j);
            if (!is_value(other))
                continue;
            above &= slm_cell_value(cell) > slm_cell_value(other);
            below &= slm_cell_value(cell) < slm_cell_value(other);
            whole &= slm_cell_kind_of(other) != SLM_CELL_WHOLE;
        }
        numbers++;
        apart += above || below || whole;
    }
    return 2 * apart > numbers;
}

/* A first row of numbers, perhaps with a word, that is nevertheless a header. */
static bool is_numbered_header(const sample *s, size_t at)
{
    size_t numbers, next_numbers;
    if (at + 1 == s->count || !counts_columns(&s->rows[at], &numbers) || numbers < 2)
        return false;
    if (numbers > 2 && counts_columns(&s->rows[at + 1], &next_numbers))
        return false;
    if (numbers > 5)
        return true;
    /* Sorted data may well start 1, 2, 3, so a few must be pandas's 0, 1, 2 or else large. */
    size_t first = !is_value(s->rows[at].cells[0]);
    slm_cell a = cell_at(&s->rows[at], first), b = cell_at(&s->rows[at], first + 1);
    if (!is_value(a) || !is_value(b) || !stands_apart(s, at))
        return false;
    bool from_zero = slm_cell_value(a) == 0 && slm_cell_value(b) == 1;
    if (numbers == 2)
        return from_zero && s->count > 10 && !tally(s, at, first).wholes &&
               !tally(s, at, first + 1).wholes;
    return from_zero || slm_cell_value(a) >= 100;
}

static bool has_word_over_values(const sample *s, size_t at)
{
    for (size_t j = 0; j < s->rows[at].count; j++) {
        if (slm_cell_kind_of(s->rows[at].cells[j]) != SLM_CELL_TEXT)
            continue;
        column_tally below = tally(s, at, j);
        if (below.values && !below.words)
            return true;
    }
    return false;
}

/* Whether the first row of the sample holds names. Says so if that is in doubt. */
static bool guess_header(const sample *s, const char *name, slm_ctx *ctx)
{
    const slm_sample_row *row = s->rows;
    long votes = header_votes(s, 0);
    size_t values = count_values(row), numbers;
    bool header, doubtful;
    if (!values) {
        /* With nothing to go by, words are names, unless some cell is marked as missing or the
         * file is for a model whose training file had none. */
        header = votes > 0 ||
                 (votes == 0 && !has_missing_word(row) && !slm_cell_is_quantity(row->cells[0]) &&
                  ctx->call->options->header != HEADER_NO);
        doubtful = votes == 0 && s->count > 2 && row->count > 1;
    } else if (votes >= 0 && s->count > 1) {
        header = true;
        doubtful = votes == 0;
    } else {
        bool word = has_word_over_values(s, 0);
        bool mixed = values < count_filled(row) && s->count > 10;
        header =
            is_numbered_header(s, 0) || (mixed && stands_apart(s, 0) &&
                                         (word || (values > 5 && counts_columns(row, &numbers))));
        doubtful = header || word;
    }
    if (doubtful)
        slm_note(ctx,
                 "%s: line %zu could be names or data, and was read as %s (--header %s reads it "
                 "the other way)",
                 name, row->line, header ? "names" : "data", header ? "no" : "yes");
    return header;
}

/* A spreadsheet's merged cells leave a name at the start of each group of columns, and blanks
 * after it. The row below then names every column, and so is no row of units. */
static bool names_groups(const sample *s, size_t at)
{
    const slm_sample_row *row = &s->rows[at], *next = row + 1;
    if (at + 2 >= s->count || !cell_at(row, 0) || count_filled(row) >= s->width ||
        count_values(row) || next->comment || !count_values(next + 1))
        return false;
    for (size_t j = 0; j < s->width; j++)
        if (slm_cell_kind_of(cell_at(next, j)) != SLM_CELL_TEXT ||
            strchr("[(-=_", *slm_cell_word(next->cells[j])->text) || tally(s, at + 1, j).same)
            return false;
    return row->count == next->count && header_votes(s, at + 1) > 0;
}

/* A row above the table: a comment, a row of another width, or a few words in a wide row. */
static bool is_title(const sample *s, size_t at)
{
    const slm_sample_row *row = &s->rows[at];
    char room[32];
    /* Campbell's loggers start with a line about the station, which may be as wide as the table. */
    if (row->comment || strcmp(slm_cell_text(row->cells[0], room), "TOA5") == 0 ||
        names_groups(s, at))
        return true;
    size_t filled = count_filled(row);
    bool narrow = row->count != s->fields || filled <= s->filled / 2;
    /* It is a title only if a better header follows, or if it is nothing like a row. */
    for (size_t i = at + 1; narrow && i < slm_min(s->count - 1, MOST_TITLES); i++) {
        const slm_sample_row *next = &s->rows[i];
        if (!next->comment && next->count <= s->fields && count_filled(next) + 1 >= s->filled &&
            (count_filled(next) > filled || row->count != s->fields) &&
            2 * count_values(next) <= count_filled(next) && next->count + 1 >= s->width &&
            header_votes(s, i) > 0)
            return true;
    }
    return row->count == 1 && s->width > 2 && slm_cell_kind_of(row->cells[0]) == SLM_CELL_TEXT;
}

/* The last comment above rows of data may be their header, as NumPy writes it. */
static bool is_commented_header(const sample *s, size_t at)
{
    const slm_sample_row *row = &s->rows[at];
    if (!row->comment || at + 1 == s->count || s->rows[at + 1].comment)
        return false;
    return filled_width(row) == s->width && 2 * count_values(row) < s->width &&
           header_votes(s, at + 1) < 0;
}

/* A further header row, of units or a ruled line, above data that starts at row `first`. It has
 * words that never recur above columns of values: two, or one in brackets or in a long table. */
static bool is_units_row(const sample *s, size_t at, size_t first)
{
    size_t signs = 0;
    for (size_t j = 0; j < s->rows[at].count; j++) {
        slm_cell cell = s->rows[at].cells[j];
        if (slm_cell_kind_of(cell) == SLM_CELL_MISSING)
            continue;
        const char *text = slm_cell_word(cell)->text;
        column_tally below = tally_from(s, at, first, j);
        if (below.same)
            return false;
        if (below.values && !below.words && !slm_cell_is_quantity(cell))
            signs += *text == '[' || *text == '(' || below.values > 10 ? 2 : 1;
    }
    return signs >= 2 || (signs && at > 1);
}

static size_t count_units_rows(const sample *s)
{
    size_t first = 1, at = 1;
    while (first <= MOST_UNIT_ROWS && first + 2 < s->count && !count_values(&s->rows[first]))
        first++;
    while (at < first && !s->rows[at].comment && is_units_row(s, at, first))
        at++;
    return at - 1;
}

static bool same_cell(const slm_sample_row *a, const slm_sample_row *b, size_t column)
{
    char x[32], y[32];
    return strcmp(slm_cell_text(cell_at(a, column), x), slm_cell_text(cell_at(b, column), y)) == 0;
}

static bool are_same(const slm_sample_row *a, const slm_sample_row *b)
{
    size_t j = 0;
    while (j < a->count && same_cell(a, b, j))
        j++;
    return j == a->count && j == b->count && j > 1;
}

/* Whether the first row's words come only in whole copies of it, which never follow each other,
 * though the words of other rows mix. A header that is often repeated is like that. */
static bool keeps_to_itself(const slm_sample_row *rows, size_t count)
{
    bool others_mix = false;
    for (size_t i = 1; i < count; i++) {
        bool copy = are_same(&rows[i], rows);
        if (copy && are_same(&rows[i - 1], rows))
            return false;
        for (size_t j = 0; !copy && j < rows->count; j++) {
            if (same_cell(&rows[i], rows, j))
                return false;
            for (size_t k = 1; k < i && !others_mix; k++)
                others_mix = same_cell(&rows[i], &rows[k], j) && !are_same(&rows[i], &rows[k]);
        }
    }
    return others_mix;
}

/* A restart repeats the lines that open a file. They must not count as evidence about its rows. In
 * a table of words alone that is the first line, unless it recurs as a row might. */
static void set_repeats_aside(slm_sample_row *rows, size_t count)
{
    size_t top = 1, copies = 0;
    while (top < slm_min(count, MOST_TITLES) && !count_values(&rows[top]))
        copies += are_same(&rows[top++], rows);
    if (top == slm_min(count, MOST_TITLES))
        top = 10 * copies <= top || keeps_to_itself(rows, top);
    for (size_t i = 1; i < count; i++)
        for (size_t k = 0; k < slm_min(top, i) && !count_values(&rows[i]); k++)
            rows[i].comment |= are_same(&rows[i], &rows[k]);
}

/* The name that starts nearly all of a column's cells, as Arduino's plotter takes them; or "". */
static const char *shared_name(const sample *s, size_t column, char out[static 64])
{
    char a[32], b[32];
    const char *text = slm_cell_text(cell_at(&s->rows[s->count / 2], column), a);
    size_t length = slm_name_length(text, strlen(text)), same = 0;
    for (size_t i = 0; length && i < s->count; i++)
        same += strncmp(slm_cell_text(cell_at(&s->rows[i], column), b), text, length) == 0;
    /* A capture may start and end in the middle of a line. */
    bool shared = 2 * same > s->count && s->count - same <= 2 + s->count / 10;
    snprintf(out, 64, "%.*s", shared ? (int)length - 1 : 0, text);
    return out;
}

static slimelm_status add_columns(const sample *s, size_t shift, slm_table_layout *layout,
                                  slimelm_table *shape, slm_ctx *ctx)
{
    SLM_TRY(slm_table_check_columns(shape, layout->columns, ctx));
    char room[64];
    for (size_t j = 0; !layout->header && j < layout->columns; j++)
        layout->named_cells |=
            slm_cell_is_quantity(cell_at(&s->rows[s->count / 2], j)) && *shared_name(s, j, room);
    if (layout->named_cells)
        slm_note(ctx, "%s: the columns are named by their name:value cells", shape->name);
    for (size_t j = 0, noted = false; j < layout->columns; j++) {
        const char *name = layout->header && j >= shift
                               ? slm_cell_text(cell_at(s->rows, j - shift), room)
                           : layout->named_cells ? shared_name(s, j, room)
                                                 : "";
        SLM_TRY(slm_table_add_column(shape, name, false, ctx));
        if (*name && !noted && strcmp(name, slm_column_name(shape, j)) != 0) {
            slm_note(ctx, "%s: the name '%.80s' is repeated, so column %zu is called '%.100s'",
                     shape->name, name, j + 1, slm_column_name(shape, j));
            noted = true;
        }
    }
    shape->named = layout->header || layout->named_cells;
    return SLIMELM_OK;
}

/* The `count` rows under the header hold units. The first of them that is no ruled line counts. */
static void keep_units(const sample *s, size_t count, slimelm_table *shape)
{
    bool found = false;
    for (size_t i = 1; i <= count && !found; i++)
        for (size_t j = 0; j < shape->count; j++) {
            slm_cell cell = cell_at(&s->rows[i], j);
            if (slm_cell_kind_of(cell) == SLM_CELL_TEXT)
                shape->columns[j].style.unit = slm_unit_of(slm_cell_word(cell)->text);
            found |= *shape->columns[j].style.unit.text != '\0';
        }
}

/* R writes no name above its row names, which are all different and often quoted numbers. */
static bool lacks_first_name(const sample *s, size_t at)
{
    if (s->rows[at].count + 1 != s->fields || s->width != s->fields || at + 2 >= s->count)
        return false;
    for (size_t i = at + 1; i < s->count; i++) {
        slm_cell cell = s->rows[i].cells[0];
        slm_cell_kind kind = slm_cell_kind_of(cell);
        if (s->rows[i].count != s->fields || (kind != SLM_CELL_WHOLE && kind != SLM_CELL_TEXT))
            return false;
        char a[32], b[32];
        for (size_t k = at + 1; k < i; k++)
            if (strcmp(slm_cell_text(cell, a), slm_cell_text(s->rows[k].cells[0], b)) == 0)
                return false;
    }
    return true;
}

static slimelm_status lay_out_table(const slm_sample_row *rows, size_t count, slimelm_table *shape,
                                    slm_table_layout *out, slm_ctx *ctx)
{
    const slimelm_options *options = ctx->call->options;
    sample s = {.rows = rows, .count = count};
    *out = (slm_table_layout){0};
    measure(&s);
    int given = SLM_GIVEN(options, header) ? options->header : SLM_GUESS;
    size_t at = 0, titles = 0;
    while (!SLM_GIVEN(options, skip) && at + 1 < count && is_title(&s, at) &&
           (given == HEADER_NO || !is_commented_header(&s, at)))
        titles += !rows[at++].comment;
    /* A capture may start in the middle of a line. */
    for (; options->bad_rows && at + 1 < count && !rows[at].comment && rows[at].count < s.width &&
           !lacks_first_name(&s, at);
         at++)
        titles++;
    if (titles)
        slm_note(ctx,
                 "%s: the table starts at line %zu, and the text above it was skipped (see --skip)",
                 shape->name, rows[at].line);
    shape->origin.skipped_lines = rows[at].line - 1;

    s = (sample){.rows = rows + at, .count = count - at};
    measure(&s);
    bool header = given == SLM_GUESS ? guess_header(&s, shape->name, ctx) : given == HEADER_YES;
    size_t shift = header && lacks_first_name(&s, 0);
    if (shift)
        slm_note(ctx,
                 "%s: the header has one name too few, so the first column was taken as row names",
                 shape->name);
    /* Data to the right of the last name is an unnamed column, if the header has a field there. */
    out->columns = slm_max(filled_width(s.rows), slm_min(s.width, s.rows->count + shift));
    if (!header && count - at < 10)
        out->columns = slm_max(out->columns, slm_min(s.rows->count, s.width + (s.count == 1)));
    out->columns = slm_max(out->columns, 1);
    out->first = at + header;
    out->header = header;
    out->like_data = header && !count_values(s.rows) && header_votes(&s, 0) < 0;
    size_t units =
        header && (!SLM_GIVEN(options, skip) || options->bad_rows) ? count_units_rows(&s) : 0;
    for (size_t i = 1; i <= units; i++)
        slm_note(ctx,
                 "%s: line %zu was taken as units, and skipped (with --skip, no row is skipped on "
                 "a guess)",
                 shape->name, s.rows[i].line);
    out->first += units;
    SLM_TRY(add_columns(&s, shift, out, shape, ctx));
    keep_units(&s, units, shape);
    return SLIMELM_OK;
}

static slimelm_status lay_out_samples(const slm_sample_row *rows, size_t count,
                                      const slm_sample_block *block, slimelm_table *shape,
                                      slm_table_layout *out, slm_ctx *ctx)
{
    bool named = block->names != SIZE_MAX;
    size_t top = named ? block->names : block->begin;
    sample s = {.rows = rows + top, .count = count - top};
    *out = (slm_table_layout){.first = block->begin,
                              .columns = block->fields,
                              .header = named,
                              .described = true,
                              .margin = block->margin};
    if (named)
        out->remarks = slm_max(filled_width(s.rows), block->fields) - block->fields;
    if (block->begin)
        slm_note(ctx, "%s: the samples start at line %zu, below a header (see --skip)", shape->name,
                 rows[block->begin].line);
    if (block->margin)
        slm_note(ctx, "%s: the remarks in the first %zu columns were skipped", shape->name,
                 block->margin);
    shape->origin.skipped_lines = rows[top].line - 1;
    SLM_TRY(add_columns(&s, 0, out, shape, ctx));
    keep_units(&s, block->units != SIZE_MAX, shape);
    return SLIMELM_OK;
}

/* In ";Headers, time, x, y" the first cell names no column. */
static void drop_comment_key(slm_sample_row *names, size_t fields)
{
    char room[32];
    if (filled_width(names) == fields + 1 && *slm_cell_text(names->cells[0], room) == ';') {
        names->cells++;
        names->count--;
    }
}

/* Whether reading it as a table would take lines of its header for rows or for many rows of units,
 * or lack cells. */
static slimelm_status needs_samples(const slm_sample_row *rows, size_t count,
                                    const slm_sample_block *block, bool *out, slm_ctx *ctx)
{
    *out = block->margin > 0;
    if (*out || block->begin < 2)
        return SLIMELM_OK;
    SLM_SCOPED(slimelm_table *, trial, slm_table_release);
    slm_table_layout usual;
    slm_ctx quiet = *ctx;
    quiet.quiet = true;
    SLM_TRY(slm_table_new("", 1, &trial, ctx));
    SLM_TRY(lay_out_table(rows, count, trial, &usual, &quiet));
    size_t top = 0;
    while (rows[top].line <= trial->origin.skipped_lines)
        top++;
    *out = usual.first < block->last_foreign ||
           (block->names < count && block->names > top + USUAL_UNIT_ROWS) ||
           (block->last_foreign > 1 && usual.columns > rows[count - 1].count &&
            usual.columns > rows[block->begin].count);
    return SLIMELM_OK;
}

slimelm_status slm_find_layout(slm_sample_row *rows, size_t count, slimelm_table *shape,
                               slm_table_layout *out, slm_ctx *ctx)
{
    const slimelm_options *options = ctx->call->options;
    slm_sample_block block;
    bool described = false;
    set_repeats_aside(rows, count);
    if (!SLM_GIVEN(options, skip) && !SLM_GIVEN(options, header) && !shape->origin.sheet &&
        slm_find_samples(rows, count, &block)) {
        shape->origin.rate = block.rate;
        SLM_TRY(needs_samples(rows, count, &block, &described, ctx));
    }
    if (described && block.names < count)
        drop_comment_key(&rows[block.names], block.fields);
    return described ? lay_out_samples(rows, count, &block, shape, out, ctx)
                     : lay_out_table(rows, count, shape, out, ctx);
}
