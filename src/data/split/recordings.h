/* Where one recording ends and the next begins, in a table that does not say. */
#ifndef SLM_DATA_SPLIT_RECORDINGS_H
#define SLM_DATA_SPLIT_RECORDINGS_H

#include "data/split/course.h"

/* What the runs of rows between changes of class, and jumps of the measured inputs, are like. */
typedef struct {
    size_t count;
    double spread; /* the share of the variance within a class that is within its runs */
    bool separate; /* one run's level says little of the next one's, as it does in a drift */
} slm_runs;

/* Marks in `starts` each of `rows` that begins a run. */
slimelm_status slm_find_runs(const slimelm_table *table, const slm_roles *roles, slm_rows rows,
                             const slm_course *courses, bool *starts, slm_runs *out, slm_ctx *ctx);

/* Whether the classes come in long runs, and come back. A table sorted by class has one run of
 * each. */
slimelm_status slm_classes_recur(const slimelm_table *table, const slm_roles *roles, slm_rows rows,
                                 bool *out, slm_ctx *ctx);

#endif
