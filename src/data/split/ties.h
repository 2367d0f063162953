/* What ties a table's rows together, though the options do not say so. A random split of such rows
 * flatters a model, and chooses one that has learnt the ties. */
#ifndef SLM_DATA_SPLIT_TIES_H
#define SLM_DATA_SPLIT_TIES_H

#include "base/options.h"
#include "data/roles/assignment.h"

/* Changes the roles of a table that is not cut into windows, and notes each change. Clocks are left
 * out. Unless the options say how to hold out rows, a column that names the source becomes the
 * group, or else rows that are like their neighbours get a layout of recordings or blocks. */
slimelm_status slm_obey_ties(const slimelm_table *table, const slimelm_options *options,
                             slm_roles *roles, slm_ctx *ctx);

/* The same for the first batch of rows that are never all in memory, and so are held out at random.
 * If the roles then say that they are tied, the caller must state no score. */
slimelm_status slm_obey_ties_in_batch(const slimelm_table *table, const slimelm_options *options,
                                      slm_roles *roles, slm_ctx *ctx);

/* Whether rows must not be held out at random. */
static inline bool slm_rows_are_tied(const slm_roles *roles)
{
    return roles->group != SLM_NO_COLUMN || roles->layout.kind != SLM_SPLIT_ROWS;
}

#endif
