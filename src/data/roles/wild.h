/* Wild cells: overload readings and error codes, far outside the rest of their column. An error
 * code is remembered as missing, a value that the other columns explain is kept, and the row of any
 * other is left out. Notes say which. */
#ifndef SLM_DATA_ROLES_WILD_H
#define SLM_DATA_ROLES_WILD_H

#include "data/roles/assignment.h"
#include "data/roles/wild_cells.h"

typedef enum {
    SLM_WHOLE_TABLE,
    SLM_FIRST_BATCH, /* so the columns that are trusted are remembered */
    SLM_SURVEYED,    /* the same, but the cells are judged later: see survey.h */
    SLM_SAMPLES      /* of signals, whose spikes may be what they have to say: only codes count */
} slm_screened;

/* Sets roles->coded, and narrows roles->rows. A column that --use names is taken as it is. */
slimelm_status slm_screen_wild_cells(const slimelm_table *table, slm_screened kind,
                                     slm_roles *roles, slm_ctx *ctx);

/* A column's numbers outside these are glitches. */
typedef struct {
    double low, high;
} slm_tame_limits;

typedef struct {
    slm_error_codes *codes; /* it gains those that are found; NULL if the column is not screened */
    slm_known_range known;
    slm_tame_limits *limits; /* they narrow to shut out the glitches that are found; may be NULL */
} slm_column_facts;

/* Rows that were drawn from many more. */
typedef struct {
    size_t uniform;       /* the first so many are a uniform sample */
    const double *weight; /* how many rows each stands for */
    char *const *where;   /* for messages: where each came from, or NULL */
} slm_drawn_rows;

/* The columns of rows that follow those which the roles were settled on. */
typedef struct {
    slm_task task;
    size_t inputs, targets;
    slm_witness *columns;        /* the inputs, and then the targets */
    slm_column_facts *facts;     /* likewise */
    const slm_drawn_rows *drawn; /* NULL if the table has every row */
    size_t *notes; /* counts those given, so that a long stream does not repeat them */
} slm_known_columns;

/* Narrows `rows`, in `arena`. */
slimelm_status slm_screen_known_columns(slm_known_columns known, const slimelm_table *table,
                                        slm_arena *arena, slm_rows *rows, slm_ctx *ctx);

#endif
