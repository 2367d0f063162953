/* What each column of a table is for. */
#ifndef SLM_DATA_ROLES_ROLES_H
#define SLM_DATA_ROLES_ROLES_H

#include "base/options.h"
#include "data/roles/assignment.h"

/* Applies the "columns" options and --group. Notes what it leaves out. */
slimelm_status slm_assign_roles(const slimelm_table *table, const slimelm_options *options,
                                slm_roles *out, slm_ctx *ctx);
void slm_roles_free(slm_roles *roles);

/* slm_assign_roles for a batch that more rows will follow: one class is enough, and a column that
 * is constant so far is kept. */
slimelm_status slm_assign_first_roles(const slimelm_table *table, const slimelm_options *options,
                                      slm_roles *out, slm_ctx *ctx);

/* The same, but wild cells are left to a survey of all the rows. */
slimelm_status slm_assign_surveyed_roles(const slimelm_table *table, const slimelm_options *options,
                                         slm_roles *out, slm_ctx *ctx);

/* slm_assign_roles for samples. The columns that `is_clock` marks are neither inputs nor the
 * target, and nor is `recording`, which may be SLM_NO_COLUMN, an input. */
slimelm_status slm_assign_sample_roles(const slimelm_table *table, const slimelm_options *options,
                                       const bool *is_clock, size_t recording, slm_roles *out,
                                       slm_ctx *ctx);

/* A target of whole numbers is taken as classes if it has no more than this many. */
enum { SLM_MOST_GUESSED_CLASSES = 20 };

slimelm_status slm_require_two_classes(const char *target, char *const *classes, size_t count,
                                       slm_ctx *ctx);

#endif
