#include "data/xlsx/workbook.h"

#include "base/options.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 1 << 30 };

/* Serial numbers of 1970-01-01. */
enum { EPOCH_1900 = 25569, EPOCH_1904 = 24107 };

typedef struct {
    slm_workbook *book;
    slm_rich_text rich;
    size_t row, next_column;
    char type[16], formula[64]; /* "" if the cell has none */
    int shows;
    bool in_data, in_cell, has_value;
    bool calculated[SLM_SHEET_COLUMNS]; /* some formula in the column has a result other than 0 */
} walker;

static void walker_free(walker *w)
{
    slm_text_free(&w->rich.text);
}

static slimelm_status start_cell(walker *w, const char **attributes, slm_ctx *ctx)
{
    size_t column = 0;
    const char *place = slm_xml_attribute(attributes, "r");
    for (; *place >= 'A' && *place <= 'Z' && column <= SLM_SHEET_COLUMNS; place++)
        column = column * 26 + (size_t)(*place - 'A') + 1;
    column = column ? column : w->next_column + 1;
    if (!w->row || column <= w->next_column || column > SLM_SHEET_COLUMNS)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "the workbook is damaged (a cell of row %zu is out of place)", w->row);
    w->next_column = column;
    size_t style = strtoul(slm_xml_attribute(attributes, "s"), NULL, 10);
    w->shows = style < w->book->shows.length ? w->book->shows.data[style] : SLM_SHOWS_NUMBER;
    strncpy(w->type, slm_xml_attribute(attributes, "t"), sizeof w->type - 1);
    w->in_cell = true;
    w->has_value = false;
    *w->formula = '\0';
    w->rich.text.length = 0;
    return SLIMELM_OK;
}

static slimelm_status start(void *user, const char *name, const char **attributes, slm_ctx *ctx)
{
    walker *w = user;
    w->in_data |= strcmp(name, "sheetData") == 0;
    if (!w->in_data)
        return SLIMELM_OK;
    if (strcmp(name, "c") == 0)
        return start_cell(w, attributes, ctx);
    if (strcmp(name, "is") == 0) /* inline text replaces a value that is stored before it */
        w->rich.text.length = 0;
    slm_rich_text_tag(&w->rich, name, NULL);
    if (strcmp(name, "row") != 0)
        return SLIMELM_OK;
    const char *number = slm_xml_attribute(attributes, "r");

    size_t row = *number ? strtoul(number, NULL, 10) : w->row + 1;
    if (row <= w->row || row > MOST_ROWS || w->in_cell)
        return slm_fail(ctx, SLIMELM_EDATA, "the workbook is damaged (row %zu is out of place)",
                        row);
    w->row = row;
    w->next_column = 0;
    return SLIMELM_OK;
}

/* Excel writes 17 digits; this gives the spelling that it shows. */
static slm_cell number_cell(walker *w, double value, slm_ctx *ctx)
{
    char room[SLM_DATE_ROOM];
    slm_words *words = &w->book->words;
    if (w->shows == SLM_SHOWS_NUMBER || value < 0 || value >= 3e6)
        return slm_cell_read(words, room, strlen(slm_format_number(value, room)),
                             ctx->call->options->missing);
    /* A time with no date is elapsed time, unless it is years long. */
    if (value >= (w->shows == SLM_SHOWS_TIME ? 3650 : 1)) /* Excel's 1900 has a 29 February */
        value -= w->book->from_1904 ? EPOCH_1904 : EPOCH_1900 - (value < 60);
    slm_format_date(value, room);
    return slm_cell_make(words, room, strlen(room), SLM_CELL_DATE, value);
}

static slimelm_status make_cell(walker *w, slm_sheet_cell *entry, slm_ctx *ctx)
{
    slm_cell *out = &entry->cell;
    const slm_workbook *book = w->book;
    const char *text = w->rich.text.length ? w->rich.text.data : "";
    char *end;
    double value = strtod(text, &end);
    bool number = end > text && !*end && isfinite(value);
    /* Writers that cannot calculate store nothing, or 0. */
    bool doubtful = !w->has_value || (book->uncalculated && number && value == 0 &&
                                      *w->type != 'b' && *w->type != 's');
    w->calculated[entry->column] |= *w->formula && !doubtful;
    if (*w->formula && doubtful) {
        *out = slm_cell_make(&w->book->words, w->formula, strlen(w->formula), SLM_CELL_FORMULA,
                             w->has_value ? 0 : NAN);
    } else if (*text && strcmp(w->type, "e") == 0) {
        *out = slm_cell_make(&w->book->words, text, strlen(text), SLM_CELL_MISSING, NAN);
    } else if (*text && strcmp(w->type, "s") == 0) {
        size_t strings = SLM_ITEM_COUNT(slm_cell, book->strings);
        if (!number || value < 0 || value >= (double)strings)
            return slm_fail(ctx, SLIMELM_EDATA,
                            "the workbook is damaged (row %zu names a text that it lacks)", w->row);
        *out = SLM_ITEMS(slm_cell, book->strings)[(size_t)value];
    } else if (number && strcmp(w->type, "b") == 0) {
        *out = slm_cell_read(&w->book->words, value ? "TRUE" : "FALSE", value ? 4 : 5, NULL);
    } else if (number && (!*w->type || strcmp(w->type, "n") == 0)) {
        *out = number_cell(w, value, ctx);
        entry->stored = true;
    } else {
        return slm_rich_text_take(&w->rich, w->book, out, ctx);
    }
    return book->words.failed || w->rich.text.failed ? slm_no_memory(ctx) : SLIMELM_OK;
}

static slimelm_status end(void *user, const char *name, const char *text, slm_ctx *ctx)
{
    walker *w = user;
    slm_workbook *book = w->book;
    w->in_data &= strcmp(name, "sheetData") != 0;
    if (!w->in_cell)
        return SLIMELM_OK;
    bool value = strcmp(name, "v") == 0;
    if (!value || !w->rich.text.length)
        slm_rich_text_tag(&w->rich, value ? "t" : name, text);
    w->has_value |= value ? *text || strcmp(w->type, "str") == 0 : strcmp(name, "is") == 0;
    if (strcmp(name, "f") == 0)
        snprintf(w->formula, sizeof w->formula, "=%.*s", strlen(text) > 60 ? 0 : 60, text);
    if (strcmp(name, "c") != 0)
        return SLIMELM_OK;
    w->in_cell = false;
    slm_sheet_cell entry = {.row = (uint32_t)w->row, .column = (uint16_t)(w->next_column - 1)};
    SLM_TRY(make_cell(w, &entry, ctx));
    return entry.cell ? slm_workbook_push(book, &book->cells, &entry, sizeof entry, ctx)
                      : SLIMELM_OK;
}

slimelm_status slm_sheet_read(slm_workbook *book, const slm_sheet *sheet, slm_ctx *ctx)
{
    SLM_SCOPED(walker, w, walker_free);
    w.book = book;
    book->cells.length = 0;
    if (!sheet->part)
        return SLIMELM_OK;
    SLM_TRY(
        slm_archive_parse(&book->archive, sheet->part, (slm_xml_handlers){start, end}, &w, ctx));
    for (size_t i = 0; i < SLM_ITEM_COUNT(slm_sheet_cell, book->cells); i++) {
        slm_sheet_cell *c = &SLM_ITEMS(slm_sheet_cell, book->cells)[i];
        if (w.calculated[c->column] && slm_cell_kind_of(c->cell) == SLM_CELL_FORMULA &&
            slm_cell_value(c->cell) == 0)
            c->cell = SLM_CELL_ZERO;
    }
    return SLIMELM_OK;
}
