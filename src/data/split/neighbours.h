/* Whether neighbouring rows are alike, as they are in a recording. */
#ifndef SLM_DATA_SPLIT_NEIGHBOURS_H
#define SLM_DATA_SPLIT_NEIGHBOURS_H

#include "data/split/course.h"

/* For a classification or a regression: whether the targets of `pairs` are alike. */
slimelm_status slm_targets_run(const slimelm_table *table, const slm_roles *roles, slm_rows pairs,
                               bool *out, slm_ctx *ctx);

typedef enum {
    SLM_UNLIKE,
    SLM_ALIKE, /* as in a recording, but also in a table that lists related rows together */
    SLM_CLOSE  /* as only in a series */
} slm_likeness;

/* How alike their measured inputs are, even among the rows of one class. If the table is `sorted`
 * by an input, they must be more alike than the order of that input makes them. */
slimelm_status slm_inputs_run(const slimelm_table *table, const slm_roles *roles, slm_rows pairs,
                              const slm_course *courses, bool sorted, slm_likeness *out,
                              slm_ctx *ctx);

#endif
