/* The cells of one worksheet. */
#ifndef SLM_TABLE_XLSX_SHEET_H
#define SLM_TABLE_XLSX_SHEET_H

#include "table/xlsx/workbook.h"

/* Fills book->cells, in reading order. */
slimelm_status slm_sheet_read(slm_workbook *book, const slm_sheet *sheet, slm_ctx *ctx);

#endif
