/* A last row that is no observation. Each of these drops it from a table that ends its file. */
#ifndef SLM_DATA_TABLE_LAST_ROW_H
#define SLM_DATA_TABLE_LAST_ROW_H

#include "data/table/columns.h"

/* A spreadsheet's totals or averages. */
void slm_drop_totals(slimelm_table *table, slm_ctx *ctx);

/* For a file with no final line break: a row whose last cell looks cut short. */
void slm_drop_cut_row(slimelm_table *table, slm_ctx *ctx);

#endif
