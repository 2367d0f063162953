/* The rows that can be learnt from or scored: those with every target, and a weight above 0. And
 * what the tests of columns need to know of their values. */
#ifndef SLM_DATA_ROLES_ROWS_H
#define SLM_DATA_ROLES_ROWS_H

#include "data/table/table.h"

/* Those of `rows` that are not `unlabelled` and have some weight, allocated in `arena`. `weights`
 * is a column number, or SLM_NO_COLUMN. A missing or negative weight is an error. */
slimelm_status slm_weighed_rows(const slimelm_table *table, slm_rows rows, const bool *unlabelled,
                                size_t weights, slm_arena *arena, slm_rows *out, slm_ctx *ctx);

/* Says how many rows that left out, if any. */
void slm_note_skipped(size_t count, bool weighted, slm_ctx *ctx);

/* A column that is asked what some rows have in common. */
typedef struct {
    size_t column;
    bool categorical;
} slm_witness;

/* Its numbers, or the codes of its levels (see slm_levels). */
slimelm_status slm_read_witness(const slimelm_table *table, slm_witness witness, slm_rows rows,
                                double *out, slm_ctx *ctx);

/* Moves the values that are present to the front, and counts them. */
size_t slm_drop_missing(double *values, size_t count);

/* Over the rows that have an `x`. It is NAN if either is constant there. */
double slm_squared_correlation(const double *x, const double *y, size_t count);

#endif
