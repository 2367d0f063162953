/* What a column holds, judged from its cells: its content, decimal mark and order of dates. */
#ifndef SLM_DATA_TABLE_SETTLE_H
#define SLM_DATA_TABLE_SETTLE_H

#include "data/table/columns.h"

slimelm_status slm_table_settle(slimelm_table *table, slm_ctx *ctx);

#endif
