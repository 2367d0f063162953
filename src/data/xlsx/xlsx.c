/* A table from one sheet of a workbook. The sheet is held whole, since an archive is. */
#include "base/text.h"
#include "data/table/columns.h"
#include "data/table/reader.h"
#include "data/xlsx/workbook.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLE_ROWS = 200 };

typedef struct {
    slm_workbook book;
    slm_sheet_cell *next, *end;
    size_t left, right; /* the table's first and last columns */
    bool skips_headers;
} reader;

static slimelm_status load(reader *r, const slm_sheet *sheet, slm_ctx *ctx)
{
    SLM_TRY(slm_sheet_read(&r->book, sheet, ctx));
    size_t count = SLM_ITEM_COUNT(slm_sheet_cell, r->book.cells);
    r->next = SLM_ITEMS(slm_sheet_cell, r->book.cells);
    r->end = count ? r->next + count : r->next;
    return SLIMELM_OK;
}

/* Whether at least two rows have two cells, as a cover page's notes do not. */
static bool holds_table(const reader *r)
{
    uint32_t first = 0;
    for (const slm_sheet_cell *c = r->next; c != r->end && c + 1 != r->end; c++) {
        if (c->row == c[1].row && first && first != c->row)
            return true;
        first = c->row == c[1].row ? c->row : first;
    }
    return false;
}

static const slm_sheet *find_sheet(const slm_sheet *sheets, size_t count, const char *wanted)
{
    for (size_t i = 0; i < count; i++)
        if (slm_alike(sheets[i].name, wanted))
            return &sheets[i];
    char *end;
    size_t number = strtoul(wanted, &end, 10);
    return !*end && number >= 1 && number <= count ? &sheets[number - 1] : NULL;
}

static slimelm_status choose_sheet(reader *r, slimelm_table *shape, slm_ctx *ctx)
{
    const char *wanted = ctx->call->options->sheet;
    const slm_sheet *sheets = SLM_ITEMS(slm_sheet, r->book.sheets), *chosen = NULL;
    size_t count = SLM_ITEM_COUNT(slm_sheet, r->book.sheets), visible = 0;
    if (!count)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "this zip archive has no sheets; unpack it, or save it as .xlsx or CSV");
    char names[256] = "";
    for (size_t i = 0; i < count; i++) {
        snprintf(strchr(names, '\0'), sizeof names - strlen(names), "%s'%s'", i ? ", " : "",
                 sheets[i].name);
        visible += !sheets[i].hidden && sheets[i].part;
    }
    if (wanted) {
        chosen = find_sheet(sheets, count, wanted);
        if (!chosen)
            return slm_fail(ctx, SLIMELM_EINVAL,
                            "--sheet: there is no sheet '%.60s'; the sheets are %s", wanted, names);
    }
    bool loaded = false;
    for (size_t i = 0; !wanted && !loaded && i < count; i++) {
        if (sheets[i].hidden)
            continue;
        SLM_TRY(load(r, &sheets[i], ctx));
        loaded = holds_table(r);
        if (loaded || (!chosen && r->next != r->end))
            chosen = &sheets[i];
    }
    chosen = chosen ? chosen : sheets;
    if (!loaded)
        SLM_TRY(load(r, chosen, ctx));
    if (!wanted && visible > 1)
        slm_note(ctx, "%s: read sheet '%.60s' of %s (--sheet chooses another)", shape->name,
                 chosen->name, names);
    shape->origin.sheet = chosen->name;
    return SLIMELM_OK;
}

static const slm_sheet_cell *row_end(const reader *r, const slm_sheet_cell *first)
{
    const slm_sheet_cell *c = first;
    while (c != r->end && c->row == first->row)
        c++;
    return c;
}

/* The table's columns are those that are well filled, those between them, and any next to them that
 * start as high up, as a named one does. Drops the remarks that lie to either side. */
static slimelm_status find_edges(reader *r, const char *name, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t *filled, *top, most = 0, start = 0;
    SLM_NEW(ctx, &scratch, filled, SLM_SHEET_COLUMNS + 1);
    SLM_NEW(ctx, &scratch, top, SLM_SHEET_COLUMNS);
    for (const slm_sheet_cell *c = r->end; c-- != r->next;) {
        most = slm_max(most, ++filled[c->column]);
        top[c->column] = c->row;
    }
    r->left = SIZE_MAX;
    for (size_t j = 0; j < SLM_SHEET_COLUMNS; j++) {
        if (4 * filled[j] <= most)
            continue;
        r->left = slm_min(r->left, r->right = j);
        start = slm_max(start, top[j]);
    }
    while (r->left && filled[r->left - 1] && top[r->left - 1] <= start)
        r->left--;
    while (filled[r->right + 1] && top[r->right + 1] <= start)
        r->right++;
    slm_sheet_cell *kept = r->next;
    for (const slm_sheet_cell *c = r->next; c != r->end; c++) {
        if (c->column >= r->left && c->column <= r->right)
            *kept++ = *c;
        else if (kept == c)
            slm_note(ctx, "%s: cells beside the table were left out, from row %u", name,
                     (unsigned)c->row);
    }
    r->end = kept;
    return SLIMELM_OK;
}

static slimelm_status find_table(reader *r, slimelm_table *shape, slm_ctx *ctx)
{
    while (r->next != r->end && r->next->row <= ctx->call->options->skip)
        r->next++;
    if (r->next == r->end)
        return slm_fail(ctx, SLIMELM_EDATA, "%s: sheet '%.60s' is empty", shape->name,
                        shape->origin.sheet);
    SLM_TRY(find_edges(r, shape->name, ctx));
    size_t width = r->right + 1 - r->left, count = 0;
    SLM_ARENA(scratch);
    slm_sample_row rows[SAMPLE_ROWS] = {0};
    const slm_sheet_cell *c = r->next;
    for (; c != r->end && count < SAMPLE_ROWS; count++) {
        rows[count] =
            (slm_sample_row){.line = c->row, .offset = (size_t)(c - r->next), .count = width};
        SLM_NEW(ctx, &scratch, rows[count].cells, width);
        for (const slm_sheet_cell *end = row_end(r, c); c != end; c++)
            rows[count].cells[c->column - r->left] = c->cell;
    }
    slm_table_layout layout;
    SLM_TRY(slm_find_layout(rows, count, shape, &layout, ctx));
    r->next += layout.first < count ? rows[layout.first].offset : (size_t)(c - r->next);
    r->skips_headers = layout.header && !layout.like_data;
    return SLIMELM_OK;
}

static slimelm_status open_xlsx(slm_stream *stream, slm_ctx *ctx)
{
    slm_source *source = &stream->source;
    reader *r;
    SLM_NEW(ctx, &stream->memory, r, 1);
    stream->state = r;
    SLM_TRY(slm_source_fill(source, SIZE_MAX, ctx));
    slimelm_status status = slm_workbook_open(&r->book, source->text, source->length, ctx);
    if (status == SLIMELM_OK)
        status = choose_sheet(r, stream->shape, ctx);
    SLM_TRY(slm_explain(ctx, status, "%s", source->name));
    return find_table(r, stream->shape, ctx);
}

static slimelm_status read_xlsx(slm_stream *stream, slimelm_table *table, size_t rows, slm_ctx *ctx)
{
    reader *r = stream->state;
    while (table->rows < rows && r->next != r->end) {
        SLM_TRY(slm_table_reserve(table, 1, 0, ctx));
        size_t row = table->lines[table->rows] = r->next->row;
        for (size_t j = 0; j < table->count; j++)
            table->columns[j].cells[table->rows] = SLM_CELL_EMPTY;
        bool header = r->skips_headers, words = false;
        for (; r->next != r->end && r->next->row == row; r->next++) {
            size_t column = r->next->column - r->left;
            if (column >= table->count)
                return slm_fail(ctx, SLIMELM_EDATA,
                                "%s, row %zu: a cell lies to the right of the table's %zu columns",
                                table->name, row, table->count);
            char room[32];
            slm_cell cell = r->next->cell;
            const char *text = slm_cell_text(cell, room);
            header = header && strcmp(text, slm_column_name(table, column)) == 0;
            words |= slm_cell_kind_of(cell) == SLM_CELL_TEXT;
            /* A stored number is the same under any decimal mark, as a whole one is. */
            bool marked =
                r->next->stored && slm_kind_is_number(slm_cell_kind_of(cell)) && strchr(text, '.');
            table->columns[column].cells[table->rows] =
                marked ? slm_cell_make(table->stores, text, strlen(text), SLM_CELL_WHOLE,
                                       slm_cell_value(cell))
                       : slm_cell_copy(table->stores, cell);
        }
        if (header && words)
            slm_count_skipped(stream, SLM_HEADINGS, row);
        else
            table->rows++;
    }
    if (r->next == r->end)
        slm_drop_totals(table, ctx);
    return SLIMELM_OK;
}

static void close_xlsx(slm_stream *stream)
{
    slm_workbook_close(&((reader *)stream->state)->book);
}

const slm_format slm_format_xlsx = {
    .name = "xlsx",
    .options = {SLM_OPT(input_format), SLM_OPT(sheet), SLM_OPT(header), SLM_OPT(skip),
                SLM_OPT(decimal), SLM_OPT(date_order), SLM_OPT(missing)},
    .open = open_xlsx,
    .read = read_xlsx,
    .close = close_xlsx,
};
