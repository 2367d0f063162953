/* Whether the data tells two spellings apart, as it does the vowels "hid" and "hId". */
#ifndef SLM_DATA_ROLES_SPELLING_EVIDENCE_H
#define SLM_DATA_ROLES_SPELLING_EVIDENCE_H

#include "data/roles/assignment.h"

typedef struct {
    const char *text;
    slm_rows rows; /* where it is written, rising */
} slm_spelling;

/* `usual` is at least as common as `other`. Both are cells of `column`, a target or an input. */
slimelm_status slm_told_apart(const slimelm_table *table, const slm_roles *roles, size_t column,
                              slm_spelling usual, slm_spelling other, bool *apart, slm_ctx *ctx);

#endif
