/* Which numbers of one column are wild, which of those look like error codes, and whether their
 * rows are alike in other columns too, and so are no accident. */
#ifndef SLM_DATA_ROLES_WILD_CELLS_H
#define SLM_DATA_ROLES_WILD_CELLS_H

#include "data/roles/rows.h"

/* Fewer rows do not show what is usual. */
enum { SLM_LEAST_SCREENED_ROWS = 20 };

/* What earlier rows held. Zero is nothing known. */
typedef struct {
    double low, high, deviation;
} slm_known_range;

typedef enum {
    SLM_PLAIN_VALUE,
    SLM_POSSIBLE_CODE, /* such as 999 or -1, which can also be a reading */
    SLM_CERTAIN_CODE
} slm_code_look;

typedef struct {
    double value, distance; /* from the bulk */
    size_t row;             /* its place among the values */
    slm_code_look look;
} slm_wild_cell;

typedef struct {
    slm_wild_cell *cell; /* the caller's, with room for every value. Equal ones are neighbours */
    size_t count;
    double low, high; /* the tame range */
} slm_wild_cells;

/* NAN is missing. The first `uniform` values show what is usual. */
void slm_find_wild_cells(const double *values, size_t count, size_t uniform, slm_known_range known,
                         slm_wild_cells *out);

/* Whether the value is so far out that 16 bits would leave nothing for the tame ones. */
bool slm_is_huge(const slm_wild_cells *wild, double value);

/* Some wild cells, each of which names one of `rows`. */
typedef struct {
    const slimelm_table *table;
    slm_rows rows;
    const slm_wild_cell *cell;
    size_t count;
    const double *weight; /* how many rows each of `rows` stands for; NULL if only itself */
} slm_wild_rows;

/* Whether they are most of some class, or else, unless they `must_be_most`, far too often of one
 * class. */
slimelm_status slm_go_with_class(slm_wild_rows wild, size_t column, bool must_be_most, bool *out,
                                 slm_ctx *ctx);

/* Whether they gather in some stretch or category of one of the columns, or near one another in all
 * of them. */
slimelm_status slm_go_with_columns(slm_wild_rows wild, const slm_witness *columns, size_t count,
                                   bool *out, slm_ctx *ctx);

#endif
