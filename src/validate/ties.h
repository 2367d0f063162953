/* Signs that a table's rows are not independent, so that a random split flatters a model. */
#ifndef SLM_VALIDATE_TIES_H
#define SLM_VALIDATE_TIES_H

#include "encode/data.h"

typedef struct {
    bool runs;       /* neighbouring rows have like targets */
    bool neighbours; /* and like inputs, even for rows of one class */
    size_t clock;    /* an input column that rises with the rows, or SLM_NO_COLUMN */
    size_t category; /* one that nearly gives the target, or SLM_NO_COLUMN */
} slm_ties;

/* For a classification or a regression. It reads a few thousand rows at most. */
slimelm_status slm_find_ties(const slimelm_table *table, const slm_roles *roles, slm_ties *out,
                             slm_ctx *ctx);

/* At most `most` of the rows, in order: one at random from each of as many even stretches. */
slimelm_status slm_spaced_rows(slm_rows rows, size_t most, slm_arena *arena, slm_rows *out,
                               slm_ctx *ctx);

#endif
