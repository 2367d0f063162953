/* The column that names the machine, person or recording that each row came from. */
#ifndef SLM_DATA_SPLIT_SOURCES_H
#define SLM_DATA_SPLIT_SOURCES_H

#include "data/roles/assignment.h"

/* Marks the inputs that name a source, in `names`, and gives the column with the fewest sources,
 * which is the strictest to hold out, or SLM_NO_COLUMN. */
slimelm_status slm_find_sources(const slimelm_table *table, const slm_roles *roles, bool *names,
                                size_t *group, slm_ctx *ctx);

#endif
