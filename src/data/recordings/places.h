/* Where each row lies in its recording, as the intervals of --labels count it. Here a recording is
 * a file, or the rows of one that share a cell of --recording. */
#ifndef SLM_DATA_RECORDINGS_PLACES_H
#define SLM_DATA_RECORDINGS_PLACES_H

#include "base/text_index.h"
#include "data/recordings/trained_columns.h"
#include "data/table/table.h"

typedef struct {
    const char *name;       /* a path, or a cell of --recording */
    size_t samples, passed; /* all of them, and those of the present pass over the files */
    double rate;            /* that its file declares, or 0 */
    double first, last;     /* readings of the clock */
    size_t restart;         /* the first line at which the clock starts again, or 0 */
} slm_surveyed;

/* Zero is empty. Set those before `memory`. */
typedef struct {
    const slm_trained_columns *known; /* of the model that the rows are for, or NULL */
    const char *option;               /* --recording, or NULL */
    const char *use, *ignore;         /* those options, whose columns are no clocks; or NULL */
    double rate; /* --rate, or 0; and afterwards that of most recordings, if it is known */

    slm_arena memory;
    slm_index keys; /* of the recordings */
    size_t room;
    slm_surveyed *recordings;
    bool by_column; /* --recording names the recordings, and not their files */

    const char *clock; /* its column, or NULL */
    double step;       /* from one reading to the next */
    double seconds;    /* in one unit of the clock, or 0 if unknown */
    double unit;       /* the same, if the file says so */
    double latest;     /* the reading on the last row so far */
    bool disordered;   /* rows are out of order, or tables differ in their clock */
} slm_recording_survey;

/* Some rows of a table. If files come a block at a time, the rows before `first` are the last of
 * the block before, and `file` is their file's number; otherwise both are 0. */
typedef struct {
    slimelm_table *table;
    size_t first, file;
    size_t columns; /* that the files gave */
} slm_new_rows;

/* For each row of the table. */
typedef struct {
    size_t *recording, *sample;
    double *reading; /* of the clock, or NULL */
} slm_row_places;

/* Adds the rows to their recordings. What it gives for blocks is wrong once they are `disordered`.
 */
slimelm_status slm_place_rows(slm_recording_survey *survey, slm_new_rows rows, slm_arena *arena,
                              slm_row_places *out, slm_ctx *ctx);

#endif
