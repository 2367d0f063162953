/* Whether the rows that have wild cells are alike in other columns too, and so are no accident. */
#ifndef SLM_DATA_ROLES_WILD_EVIDENCE_H
#define SLM_DATA_ROLES_WILD_EVIDENCE_H

#include "data/roles/wild_cells.h"
#include "data/table/table.h"

/* Some wild cells, each of which names one of `rows`. */
typedef struct {
    const slimelm_table *table;
    slm_rows rows;
    const slm_wild_cell *cell;
    size_t count;
} slm_wild_rows;

typedef struct {
    size_t column;
    bool categorical;
} slm_witness;

/* Whether they are most of some class, or else, unless they `must_be_most`, far too often of one
 * class. */
slimelm_status slm_go_with_class(slm_wild_rows wild, size_t column, bool must_be_most, bool *out,
                                 slm_ctx *ctx);

/* Whether they gather in some stretch or category of one of the columns, or near one another in all
 * of them. */
slimelm_status slm_go_with_columns(slm_wild_rows wild, const slm_witness *columns, size_t count,
                                   bool *out, slm_ctx *ctx);

#endif
