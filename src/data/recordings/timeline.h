/* When each row of a table of samples was taken, and in which recording. */
#ifndef SLM_DATA_RECORDINGS_TIMELINE_H
#define SLM_DATA_RECORDINGS_TIMELINE_H

#include "data/recordings/clock.h"
#include "data/recordings/pace.h"

/* Rates that differ by less than this share are the same, as two sensors of one kind do. */
#define SLM_RATE_TOLERANCE 0.02

/* Zero is empty. */
typedef struct {
    slm_arena memory;
    /* Each recording's rows lie together here, in time order. The arrays below follow it. */
    const slimelm_table *table;
    slimelm_table *copy; /* owned: that table, if any row had to move */
    slm_rows order;      /* each row's number in the table that was given */
    bool interleaved, reversed;
    size_t late; /* how many other rows were out of order */

    size_t recording; /* a column, or SLM_NO_COLUMN */
    slm_levels names; /* of the recordings, if a column has them */
    bool *opens;      /* for each row: a recording starts here */

    slm_clock clock;
    double *place; /* of each row, as slm_find_pace gives it; NULL with no clock */
    size_t run_count;
    slm_clock_run *runs;
    double step; /* that of the runs which last longest together, or 0 */
    double unit; /* the seconds in one unit of a step, or 0 if unknown */
    double rate; /* the samples in a second that those give, or 0 */
} slm_timeline;

slimelm_status slm_find_timeline(const slimelm_table *table, const slm_timing *timing,
                                 slm_timeline *out, slm_ctx *ctx);
void slm_timeline_free(slm_timeline *timeline);

/* Says which rows were moved. */
void slm_note_order(const slm_timeline *timeline, slm_ctx *ctx);

/* The rate of a run, to as many digits as its stamps bear out; or 0 if unknown. */
double slm_run_rate(const slm_timeline *timeline, const slm_clock_run *run);

#endif
