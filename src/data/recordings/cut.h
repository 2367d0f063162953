/* Cutting a table of samples into windows. */
#ifndef SLM_DATA_RECORDINGS_CUT_H
#define SLM_DATA_RECORDINGS_CUT_H

#include "data/recordings/clock.h"
#include "data/recordings/windows.h"
#include "data/roles/error_codes.h"

/* Start one, set its other fields and mark any further breaks, then cut. Zero is empty. */
typedef struct {
    slm_arena memory;
    const slimelm_table *table;
    size_t recording; /* a column, or SIZE_MAX */
    bool *opens;      /* for each row: a recording starts here */
    bool *fresh;      /* no window has both this row and the one before */
    bool *skip;       /* no window has this row */
    slm_levels names; /* of the recordings, if a column has them */

    size_t length, hop;
    size_t channels, *columns;
    slm_error_codes *codes; /* of each channel: such samples are missing */
    slm_clock clock;
    bool at_end;   /* other columns give their cell at a window's last sample, not its middle */
    bool training; /* windows that are mostly missing are left out */
    const char **rename; /* for each column: as for slm_table_take */
} slm_cut;

/* Marks where files and the `recording` column change. */
slimelm_status slm_cut_start(const slimelm_table *table, size_t recording, slm_cut *out,
                             slm_ctx *ctx);
void slm_cut_free(slm_cut *cut);

/* Lets no window cross a change in this column. */
slimelm_status slm_cut_at_changes(slm_cut *cut, size_t column, slm_ctx *ctx);

/* Makes the table of windows, of which there must be one, and notes what was mended or left out. */
slimelm_status slm_cut_windows(slm_cut *cut, slimelm_table **out, slm_windows **windows,
                               slm_ctx *ctx);

/* The row of the samples whose cells a window has. */
static inline size_t slm_cut_row(const slm_cut *cut, size_t start)
{
    return start + (cut->at_end ? cut->length - 1 : cut->length / 2);
}

#endif
