/* Looking at a table: its shape, and a column as numbers or as text. */
#include "base/text.h"
#include "data/table/columns.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

size_t slimelm_table_rows(const slimelm_table *table)
{
    return table ? table->rows : 0;
}

size_t slm_table_columns(const slimelm_table *table)
{
    return table->count;
}

size_t slm_table_path_groups(const slimelm_table *table)
{
    return table->path_groups ? table->path_groups - 1 : SLM_NO_COLUMN;
}

size_t slm_table_placed_columns(const slimelm_table *table)
{
    return table->count - (table->count && table->path_groups == table->count);
}

const char *slm_table_name(const slimelm_table *table)
{
    return table->name;
}

char *slm_table_where(const slimelm_table *table, size_t row, char out[static 256])
{
    if (table->lines)
        snprintf(out, 256, "%.220s, %s %zu",
                 table->file ? table->file_names[table->file[row]] : table->name,
                 table->origin.sheet || table->origin.counts_rows ? "row"
                 : slm_table_is_sound(table)                      ? "sample"
                                                                  : "line",
                 table->lines[row]);
    else
        snprintf(out, 256, "row %zu", row + 1);
    return out;
}

bool slm_table_is_named(const slimelm_table *table)
{
    return table->named;
}

bool slm_table_is_plain(const slimelm_table *table)
{
    return !table->origin.format;
}

bool slm_table_is_sound(const slimelm_table *table)
{
    return table->origin.format && strcmp(table->origin.format, SLM_SOUND_FORMAT) == 0;
}

slm_conventions slm_table_conventions(const slimelm_table *table)
{
    return table->conventions;
}

int slm_table_index_base(const slimelm_table *table)
{
    return table->origin.indexed ? (int)table->origin.index_base : -1;
}

const char *slm_column_name(const slimelm_table *table, size_t column)
{
    return table->names.text[column];
}

size_t slm_column_find(const slimelm_table *table, const char *name)
{
    return slm_index_find(&table->names, name);
}

slm_content slm_column_content(const slimelm_table *table, size_t column)
{
    return table->columns[column].style.content;
}

bool slm_column_is_nominal(const slimelm_table *table, size_t column)
{
    return table->columns[column].style.nominal;
}

bool slm_column_has_unit(const slimelm_table *table, size_t column)
{
    return table->columns[column].style.affixes != 0;
}

slm_unit slm_column_unit(const slimelm_table *table, size_t column)
{
    return table->columns[column].style.unit;
}

bool slm_column_is_sparse(const slimelm_table *table, size_t column, slm_rows *listed)
{
    const slm_column *c = &table->columns[column];
    *listed = (slm_rows){.index = c->rows, .count = slm_column_entries(table, c)};
    return c->sparse && c->style.unlisted == SLM_CELL_ZERO;
}

size_t slm_find_entry(const slm_column *c, size_t row, size_t *next)
{
    if (!c->sparse)
        return row;
    size_t low = *next;
    if ((low < c->entries && c->rows[low] < row) || (low && c->rows[low - 1] >= row)) {
        low = 0;
        for (size_t high = c->entries; low < high;) {
            size_t middle = low + (high - low) / 2;
            if (c->rows[middle] < row)
                low = middle + 1;
            else
                high = middle;
        }
    }
    bool found = low < c->entries && c->rows[low] == row;
    *next = low + found;
    return found ? low : SIZE_MAX;
}

/* A cell's value under a style; NAN if missing. False if it has none. */
static bool styled_number(const slm_style *style, slm_cell cell, double *out)
{
    slm_cell_kind kind = slm_cell_kind_of(cell);
    *out = kind <= SLM_CELL_NOTHING ? NAN : slm_cell_value(cell);
    switch (kind) {
    case SLM_CELL_POINT:
    case SLM_CELL_COMMA:
        return style->decimal != (kind == SLM_CELL_POINT ? SLM_DECIMAL_COMMA : SLM_DECIMAL_POINT);
    case SLM_CELL_POINT_OR_GROUP:
    case SLM_CELL_COMMA_OR_GROUP:
        if (style->decimal != (int)(kind - SLM_CELL_POINT_OR_GROUP))
            *out = round(*out * 1000);
        return style->decimal != SLM_GUESS;
    case SLM_CELL_TRUTH:
        return style->content == SLM_TRUTHS;
    case SLM_CELL_DATE:
        return style->content == SLM_DATES;
    case SLM_CELL_DAY_FIRST:
    case SLM_CELL_MONTH_FIRST:
        return style->content == SLM_DATES && style->date_order == (int)(kind - SLM_CELL_DAY_FIRST);
    case SLM_CELL_EITHER_FIRST: {
        const char *text = slm_cell_word(cell)->text;
        slm_parse_date(text, strlen(text), style->date_order == SLM_DAY_FIRST, out);
        return style->content == SLM_DATES && style->date_order != SLM_GUESS;
    }
    case SLM_CELL_FORMULA:
    case SLM_CELL_TEXT:
        return false;
    default:
        return kind <= SLM_CELL_NOTHING || style->content != SLM_DATES;
    }
}

/* Why a cell is no number, with the way past; or NULL if no option would make it one. */
static const char *cause_and_remedy(const slm_style *style, slm_cell cell)
{
    slm_cell_kind kind = slm_cell_kind_of(cell);
    if (kind == SLM_CELL_FORMULA)
        return "is a formula with no stored result; open the workbook in a spreadsheet and save "
               "it, or leave the column out (--ignore)";
    if (style->content == SLM_DATES) {
        if (kind == SLM_CELL_EITHER_FIRST)
            return "could have the day or the month first; say which with --date-order";
        return slm_kind_is_date(kind)
                   ? "has its day and month the other way round; see --date-order"
                   : NULL;
    }
    if (style->content == SLM_TRUTHS && !slm_kind_is_number(kind))
        return NULL;
    if (kind == SLM_CELL_POINT || kind == SLM_CELL_COMMA)
        return kind == SLM_CELL_POINT ? "is not a number with a decimal comma; see --decimal"
                                      : "is not a number with a decimal point; see --decimal";
    if (slm_kind_is_number(kind))
        return "could have a decimal mark or a thousands separator; say which mark is the decimal "
               "one with --decimal point or --decimal comma";
    if (kind == SLM_CELL_TEXT && style->affixes &&
        slm_units_are_akin(style->unit, slm_quantity_unit(slm_cell_word(cell)->text)))
        return "has another unit than the column's first cell; write the column in one unit, or "
               "leave it out (--ignore)";
    return NULL;
}

static slimelm_status refuse(const slimelm_table *table, size_t column, size_t row,
                             const char *text, const char *why, const char *advice, slm_ctx *ctx)
{
    char where[256];
    return slm_fail(ctx, SLIMELM_EDATA, "%s, column '%.80s': '%.60s' %s%s",
                    slm_table_where(table, row, where), slm_column_name(table, column), text, why,
                    advice);
}

static slimelm_status refuse_cell(const slimelm_table *table, size_t column, size_t row,
                                  slm_cell cell, const char *advice, slm_ctx *ctx)
{
    const slm_style *style = &table->columns[column].style;
    const char *known = cause_and_remedy(style, cell),
               *why = style->content == SLM_DATES    ? "is not a date"
                      : style->content == SLM_TRUTHS ? "is not true or false"
                                                     : "is not a number";
    char room[32];
    return refuse(table, column, row, slm_cell_text(cell, room), known ? known : why,
                  known ? "" : advice, ctx);
}

/* Converts cells up to the first that is no short whole number, and returns how many. */
static size_t convert_wholes(const slm_cell *cells, size_t count, double *out, size_t stride)
{
    size_t i = 0;
    for (; i < count && slm_cell_is_short_whole(cells[i]); i++)
        out[stride * i] = slm_signs[cells[i] >> 1 & 1] * (double)(int64_t)(cells[i] >> 7);
    return i;
}

/* Converts cells up to the first that needs a look at the style, and returns how many. Whole
 * numbers need none, and nor do those with a point if that is the mark. */
static size_t convert_run(const slm_column *c, slm_rows rows, double *out, size_t stride)
{
    if (c->sparse || !c->cells || c->style.content == SLM_DATES)
        return 0;
    uint64_t forms = c->style.decimal == SLM_DECIMAL_POINT ? SLM_POINT_FORMS : 1;
    const slm_cell *cells = c->cells;
    size_t i = rows.index ? 0 : convert_wholes(cells + rows.first, rows.count, out, stride);
    while (i < rows.count) {
        slm_cell cell = cells[slm_row(rows, i)];
        bool plain = (cell & 1) && (cell >> 2 & 31) < forms;
        if (plain && !slm_packed_is_long(cell))
            out[stride * i++] = slm_packed_value(cell);
        else if (!plain && (forms == 1 || slm_cell_kind_of(cell) != SLM_CELL_POINT))
            break;
        else if (forms > 1 && !rows.index && (plain || slm_cell_is_scientific(cell)))
            i += slm_cell_values(cells + rows.first + i, rows.count - i, out + stride * i, stride);
        else
            out[stride * i++] = slm_cell_value(cell);
    }
    return i;
}

slimelm_status slm_column_numbers_or_advise(const slimelm_table *table, size_t column,
                                            slm_rows rows, double *out, size_t stride,
                                            const char *advice, slm_ctx *ctx)
{
    const slm_column *c = &table->columns[column];
    char room[32];
    for (size_t i = 0, next = 0; i < rows.count; i++) {
        if (!c->numbers)
            i += convert_run(c, slm_rows_part(rows, i, rows.count - i), out + i * stride, stride);
        if (i == rows.count)
            break;
        size_t row = slm_row(rows, i), entry = slm_find_entry(c, row, &next);
        double *value = &out[i * stride];
        if (c->numbers) {
            *value = entry == SIZE_MAX ? 0 : c->numbers[(ptrdiff_t)entry * c->stride];
            if (isinf(*value))
                return refuse(table, column, row, slm_format_number(*value, room),
                              "is not a finite number", advice, ctx);
            continue;
        }
        slm_cell cell = entry == SIZE_MAX ? c->style.unlisted : c->cells[entry];
        if (cell == SLM_CELL_ZERO && c->style.content != SLM_DATES)
            *value = 0;
        else if (!styled_number(&c->style, cell, value))
            return refuse_cell(table, column, row, cell, advice, ctx);
    }
    return SLIMELM_OK;
}

/* A cell as bits that are the same only for the same text; 0 if it is missing. */
static uint64_t cell_key(const slm_column *c, size_t entry, bool as_written)
{
    if (c->numbers) {
        double value = entry == SIZE_MAX ? 0 : c->numbers[(ptrdiff_t)entry * c->stride] + 0.0;
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        return isnan(value) ? 0 : ~bits;
    }
    slm_cell cell = entry == SIZE_MAX ? c->style.unlisted : c->cells[entry];
    slm_cell_kind kind = slm_cell_kind_of(cell);
    bool missing = kind == SLM_CELL_MISSING || (kind == SLM_CELL_NOTHING && c->style.has_numbers);
    return missing && !as_written ? 0 : cell;
}

static const char *key_text(const slm_column *c, uint64_t key, char room[static 32])
{
    if (!c->numbers)
        return slm_cell_text(key, room);
    double value;
    key = ~key;
    memcpy(&value, &key, sizeof value);
    return slm_format_number(value, room);
}

const char *slm_column_text(const slimelm_table *table, size_t column, size_t row,
                            char room[static 32])
{
    const slm_column *c = &table->columns[column];
    size_t next = 0;
    uint64_t key = cell_key(c, slm_find_entry(c, row, &next), true);
    return key ? key_text(c, key, room) : "";
}

slimelm_status slm_column_levels(const slimelm_table *table, size_t column, slm_rows rows,
                                 slm_arena *arena, slm_levels *out, slm_ctx *ctx)
{
    const slm_column *c = &table->columns[column];
    struct {
        uint64_t key;
        int32_t code;
    } recent[128] = {{0}};
    slm_index seen = {0};
    SLM_NEW(ctx, arena, out->code, rows.count);
    SLM_NEW(ctx, arena, out->text, 0);
    for (size_t i = 0, next = 0; i < rows.count; i++) {
        size_t row = slm_row(rows, i);
        uint64_t key = cell_key(c, slm_find_entry(c, row, &next), false);
        size_t slot = key * UINT64_C(0x9e3779b97f4a7c15) >> 57;
        if (key && recent[slot].key != key) {
            char room[32];
            if (!c->numbers && slm_cell_kind_of(key) == SLM_CELL_FORMULA)
                return refuse_cell(table, column, row, key, "", ctx);
            size_t code = slm_index_add(&seen, arena, key_text(c, key, room));
            if (code == SIZE_MAX)
                return slm_no_memory(ctx);
            recent[slot].key = key;
            recent[slot].code = (int32_t)code;
        }
        out->code[i] = key ? recent[slot].code : -1;
    }
    out->count = seen.count;
    if (seen.count)
        out->text = seen.text;
    return SLIMELM_OK;
}
