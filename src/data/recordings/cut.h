/* Cutting a table of samples into windows. */
#ifndef SLM_DATA_RECORDINGS_CUT_H
#define SLM_DATA_RECORDINGS_CUT_H

#include "data/recordings/samples.h"
#include "data/recordings/windows.h"

/* What was mended or left out, in one table or in all the blocks so far. Zero is nothing. */
typedef struct {
    slm_retiming retiming;
    slm_tally missing, brief, blank;
    size_t windows, longest; /* the longest stretch */
} slm_mending;

/* Start one, set its other fields and mark any further breaks, then cut. Zero is empty. */
typedef struct slm_cut {
    slm_arena memory;
    slm_timeline time;
    const slimelm_table *table; /* the timeline's, so perhaps not the one that was given */
    bool *fresh;                /* for each row: no window has both this row and the one before */
    bool *skip;                 /* no window has this row */

    double rate; /* of the windows, or 0 if unknown; see slm_cut_at_rate */
    double step; /* the same in the timeline's units, or 0 to resample nothing */
    size_t length, hop;
    size_t delay; /* the samples that must follow a window, for a device to answer it */
    size_t channels, *columns;
    slm_error_codes *codes; /* of each channel: such samples are missing */
    bool at_end;   /* other columns give their cell at a window's last sample, not its middle */
    bool training; /* windows that are mostly missing are left out */
    /* If not NULL, each window starts at another phase of its hop, so long as it then ends on a row
     * that is marked here. A device may be started at any phase, and the data may repeat with it.
     */
    const bool *any_phase;
    bool ignores_clock;  /* the options overrule a column that tells the time */
    bool *timeless;      /* for each column: it has values, and is no clock */
    const char **rename; /* for each column: as for slm_table_take */

    /* If the table is one block of a file. `to` is for the next, which starts with its last rows.
     */
    bool more, among_files;
    slm_resumption from, to;
    double *held; /* for each channel, what fills its first sample if that is missing; is updated */
    size_t ahead; /* further samples that a window waits for, unless its stretch ends first */
    size_t handed; /* the sample at which the next block's first window starts */

    slm_samples samples; /* from slm_cut_samples */
    slm_mending mending;
} slm_cut;

/* Finds the recordings and their clock, puts the rows in order, and takes their commonest rate. */
slimelm_status slm_cut_start(const slimelm_table *table, const slm_timing *timing, slm_cut *out,
                             slm_ctx *ctx);
void slm_cut_free(slm_cut *cut);

/* Has the recordings whose rate is known resampled to this one. */
void slm_cut_at_rate(slm_cut *cut, double rate);

/* Lets no window cross a change in this column. */
slimelm_status slm_cut_at_changes(slm_cut *cut, size_t column, slm_ctx *ctx);

/* Makes the samples, for a caller that would change them before they are cut. */
slimelm_status slm_cut_samples(slm_cut *cut, slm_ctx *ctx);

/* Makes the table of windows, of which there must be one, and notes what was mended or left out. */
slimelm_status slm_cut_windows(slm_cut *cut, slimelm_table **out, slm_windows **windows,
                               slm_ctx *ctx);

/* Its two halves: one for each block, which gives NULL if that has no window, and one at the end.
 */
slimelm_status slm_cut_block(slm_cut *cut, slimelm_table **out, slm_windows **windows,
                             slm_ctx *ctx);
slimelm_status slm_cut_conclude(const slm_cut *cut, slm_ctx *ctx);

/* Where windows lie. Each array has an entry for each window. */
typedef struct {
    size_t count;
    size_t *start, *stretch; /* as in slm_windows */
    size_t *row, *opening;   /* the row whose cells it has, and the first of its recording */
    double *number;          /* of its first sample, in its recording */
} slm_placing;

/* One with no window, and room for `most`. */
slimelm_status slm_placing_create(size_t most, slm_arena *arena, slm_placing *out, slm_ctx *ctx);

/* The table of those windows, but for their samples. The caller frees it, even after a failure. */
slimelm_status slm_windows_table(slm_cut *cut, const slm_placing *placed, slimelm_table **out,
                                 slm_windows **windows, slm_ctx *ctx);

/* The row of the table whose cells the window at this sample has. */
static inline size_t slm_cut_row(const slm_cut *cut, size_t start)
{
    return cut->samples.row[start + (cut->at_end ? cut->length - 1 : cut->length / 2)];
}

#endif
