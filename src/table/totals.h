/* A spreadsheet's last row of totals, which is no observation. */
#ifndef SLM_TABLE_TOTALS_H
#define SLM_TABLE_TOTALS_H

#include "table/columns.h"

/* Drops the last row of a whole table, with a note, if it holds totals or averages. */
void slm_drop_totals(slimelm_table *table, slm_ctx *ctx);

#endif
