/* Inputs that only tell when a row was taken. */
#ifndef SLM_DATA_SPLIT_CLOCKS_H
#define SLM_DATA_SPLIT_CLOCKS_H

#include "data/split/course.h"

/* What the other columns say of the table. */
typedef struct {
    bool measured;      /* some input is a sensor's, so it is no grid */
    bool class_runs;    /* neighbouring rows have the same class */
    bool classes_recur; /* in long runs, more than one for each */
    bool series;        /* neighbouring rows have like inputs */
    bool regression;
} slm_clock_signs;

typedef struct {
    bool leave_out;
    bool restarts; /* it starts again for each recording */
    bool shuffled; /* the rows are not in its order */
} slm_clock_verdict;

slimelm_status slm_judge_clock(const slimelm_table *table, size_t column, slm_rows rows,
                               const slm_course *course, slm_clock_signs signs,
                               slm_clock_verdict *out, slm_ctx *ctx);

#endif
