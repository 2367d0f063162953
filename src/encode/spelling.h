/* Labels and categories are kept as written, and people write one in several ways. */
#ifndef SLM_ENCODE_SPELLING_H
#define SLM_ENCODE_SPELLING_H

#include "table/table.h"

/* Notes two of a column's levels (over `rows` rows) that look like spellings of one. */
slimelm_status slm_note_spellings(const slimelm_table *table, size_t column,
                                  const slm_levels *levels, size_t rows, slm_ctx *ctx);

/* Gives each level whose `index` is -1 that of the one label which it could be a spelling of, as
 * TRUE is of true once a spreadsheet has saved it. Notes the first. */
slimelm_status slm_match_spellings(const slimelm_table *table, size_t column,
                                   const slm_levels *levels, char *const *labels, size_t count,
                                   double *index, slm_ctx *ctx);

#endif
