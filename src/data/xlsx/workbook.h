/* An Excel workbook (ECMA-376, SpreadsheetML): its list of sheets, and one sheet's cells. */
#ifndef SLM_DATA_XLSX_WORKBOOK_H
#define SLM_DATA_XLSX_WORKBOOK_H

#include "data/table/cell.h"
#include "data/xlsx/archive.h"

typedef struct {
    const char *name, *id, *part; /* `part` is NULL for a chart */
    bool hidden;
} slm_sheet;

typedef struct {
    uint32_t row;    /* from 1 */
    uint16_t column; /* from 0 */
    bool stored;     /* it is a number, and not text that spells one */
    slm_cell cell;
} slm_sheet_cell;

/* What a number format shows. */
enum { SLM_SHOWS_NUMBER, SLM_SHOWS_TIME, SLM_SHOWS_DATE };

enum { SLM_SHEET_COLUMNS = 16384 };

/* Zero is closed. The texts are used as growing arrays. */
typedef struct {
    slm_archive archive;
    slm_words words;
    slm_text sheets;  /* slm_sheet */
    slm_text strings; /* slm_cell, for each shared string */
    slm_text shows;   /* a char for each style */
    slm_text cells;   /* slm_sheet_cell, for those of the last sheet read that are not empty */
    bool from_1904;
    bool uncalculated; /* its writer asks for formulas to be worked out when it is opened */
} slm_workbook;

#define SLM_ITEMS(type, text) ((type *)(void *)(text).data)
#define SLM_ITEM_COUNT(type, text) ((text).length / sizeof(type))

/* Borrows `bytes`. Close the workbook even if this fails. */
slimelm_status slm_workbook_open(slm_workbook *book, const void *bytes, size_t count, slm_ctx *ctx);
void slm_workbook_close(slm_workbook *book);

/* Adds an item to one of the book's lists, within the memory allowed. */
slimelm_status slm_workbook_push(slm_workbook *book, slm_text *list, const void *item, size_t size,
                                 slm_ctx *ctx);

/* Gathers the text of a string: its <t> elements, but not those that give its pronunciation. */
typedef struct {
    slm_text text;
    bool phonetic;
} slm_rich_text;

void slm_rich_text_tag(slm_rich_text *rich, const char *name, const char *text_or_null);

/* Turns the gathered text into a cell, and starts afresh. */
slimelm_status slm_rich_text_take(slm_rich_text *rich, slm_workbook *book, slm_cell *out,
                                  slm_ctx *ctx);

/* Fills book->cells from one worksheet, in reading order. */
slimelm_status slm_sheet_read(slm_workbook *book, const slm_sheet *sheet, slm_ctx *ctx);

#endif
