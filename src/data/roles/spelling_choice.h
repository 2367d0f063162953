/* Which spellings of a label or category training keeps. See data/roles/spelling.h. */
#ifndef SLM_DATA_ROLES_SPELLING_CHOICE_H
#define SLM_DATA_ROLES_SPELLING_CHOICE_H

#include "data/roles/assignment.h"

/* The labels of a column over roles->rows, with each under its commonest spelling. `count` is 0 if
 * no two of them look alike. */
slimelm_status slm_choose_spellings(const slimelm_table *table, const slm_roles *roles,
                                    size_t column, slm_arena *arena, char ***labels, size_t *count,
                                    slm_ctx *ctx);

#endif
