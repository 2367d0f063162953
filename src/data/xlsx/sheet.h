/* The cells of one worksheet. */
#ifndef SLM_DATA_XLSX_SHEET_H
#define SLM_DATA_XLSX_SHEET_H

#include "data/xlsx/workbook.h"

/* Fills book->cells, in reading order. */
slimelm_status slm_sheet_read(slm_workbook *book, const slm_sheet *sheet, slm_ctx *ctx);

#endif
