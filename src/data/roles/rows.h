/* The rows that can be learnt from or scored: those with every target, and a weight above 0. */
#ifndef SLM_DATA_ROLES_ROWS_H
#define SLM_DATA_ROLES_ROWS_H

#include "data/table/table.h"

/* Those of `rows` that are not `unlabelled` and have some weight, allocated in `arena`. `weights`
 * is a column number, or SLM_NO_COLUMN. A missing or negative weight is an error. */
slimelm_status slm_weighed_rows(const slimelm_table *table, slm_rows rows, const bool *unlabelled,
                                size_t weights, slm_arena *arena, slm_rows *out, slm_ctx *ctx);

/* Says how many rows that left out, if any. */
void slm_note_skipped(size_t count, bool weighted, slm_ctx *ctx);

#endif
