/* Where a table starts among the first rows of a text file or a sheet, and whether it has names. */
#ifndef SLM_DATA_TABLE_LAYOUT_H
#define SLM_DATA_TABLE_LAYOUT_H

#include "data/table/columns.h"

/* A row that is not blank. */
typedef struct {
    size_t line, offset; /* where it starts */
    size_t count;        /* of fields */
    slm_cell *cells;
    bool comment; /* or a repeated heading. `cells` leaves out the comment sign */
} slm_sample_row;

typedef struct {
    size_t first;           /* the first row of data; may be one past the sample */
    size_t columns;         /* without trailing empty ones */
    bool named_cells;       /* there is no header, and cells are written name:value */
    bool header, like_data; /* whether there is one, and whether a row could equal it */
} slm_table_layout;

/* Finds the titles and the header, and gives `shape` its columns. There is at least one row. */
slimelm_status slm_find_layout(slm_sample_row *rows, size_t count, slimelm_table *shape,
                               slm_table_layout *out, slm_ctx *ctx);

#endif
