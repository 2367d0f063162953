/* People write one label or category in several ways: in another letter case or Unicode form, with
 * other spaces or a final full stop, or as 1.0 for 1. These are one, unless the data tells them
 * apart. Classes from memory are the caller's own, and are never merged. */
#ifndef SLM_DATA_ROLES_SPELLING_H
#define SLM_DATA_ROLES_SPELLING_H

#include "base/text.h"
#include "base/text_index.h"
#include "data/roles/assignment.h"

/* Adds to `index` what a label has in common with its other spellings, and returns its place there;
 * or SIZE_MAX if memory ran out. `folded` is scratch. */
size_t slm_add_folded(slm_index *index, slm_arena *arena, const char *label, slm_text *folded);

/* Merges each level into the one `known` label, or else the earlier level, that it is a spelling
 * of. `known` may have repeats. */
slimelm_status slm_respell_levels(slm_levels *levels, size_t rows, char *const *known, size_t count,
                                  slm_arena *arena, slm_ctx *ctx);

/* Gives each level whose `index` is -1 that of the one label which it could be a spelling of, as
 * TRUE is of true once a spreadsheet has saved it. Notes the first. */
slimelm_status slm_match_spellings(const slimelm_table *table, size_t column,
                                   const slm_levels *levels, char *const *labels, size_t count,
                                   double *index, slm_ctx *ctx);

typedef struct {
    const char *text;
    slm_rows rows; /* where it is written, rising */
} slm_spelling;

/* Whether the data tells two spellings apart, as it does the vowels "hid" and "hId". `usual` is at
 * least as common as `other`. Both are cells of `column`, a target or an input. */
slimelm_status slm_told_apart(const slimelm_table *table, const slm_roles *roles, size_t column,
                              slm_spelling usual, slm_spelling other, bool *apart, slm_ctx *ctx);

/* The labels of a column over roles->rows, with each under its commonest spelling. `count` is 0 if
 * no two of them look alike. */
slimelm_status slm_choose_spellings(const slimelm_table *table, const slm_roles *roles,
                                    size_t column, slm_arena *arena, char ***labels, size_t *count,
                                    slm_ctx *ctx);

#endif
