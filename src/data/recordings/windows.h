/* Tables whose rows are windows. A channel is a column that has a run of samples in each row. */
#ifndef SLM_DATA_RECORDINGS_WINDOWS_H
#define SLM_DATA_RECORDINGS_WINDOWS_H

#include "data/recordings/trained_columns.h"
#include "data/table/table.h"

#include <math.h>

enum { SLM_MAX_WINDOW = 32767, SLM_MAX_HOP = 1000000000, SLM_MAX_CHANNELS = 4096 };

/* Owned by its table. */
typedef struct slm_windows {
    size_t length, channels;
    size_t *column;         /* of each channel */
    const double **samples; /* of each channel; a row's are from start[row] on. NAN is missing */
    size_t *start;
    bool by_position; /* the channels' names were made up */

    /* Of windows that were cut from recordings; otherwise 0 or NULL. */
    size_t hop;
    size_t *recording;     /* for each row, a number that its recording's other windows share */
    size_t *stretch;       /* likewise for the unbroken stretch that holds it */
    const bool **repeated; /* like `samples`: which repeat the one before; NULL if none does */
    slm_trained_columns source; /* of the table of samples */
    char *recording_column;
    bool ignores_clock; /* the options overruled a column that tells the time */
    double rate;        /* samples a second */
    double clock_step;  /* in the clock's own units */

    /* If the samples' labels mark events: those, in order, and how many of its own samples had a
     * label. */
    const struct slm_labelled_event *events;
    size_t event_count, recorded;

    /* Of the samples, those that neither an earlier table nor a later one answers for. */
    struct {
        size_t first, end;
    } own;

    /* If a recording comes as one table after another: see stage/stage.h. */
    struct slm_carry *carry;
    bool follows;   /* an earlier table had windows of the same file */
    bool continues; /* its first stretch goes on from the last of the table before */
} slm_windows;

/* NULL for a table of ordinary rows. */
const slm_windows *slm_table_windows(const slimelm_table *table);

static inline const double *slm_window_samples(const slm_windows *windows, size_t row,
                                               size_t channel)
{
    return windows->samples[channel] + windows->start[row];
}

/* A row's sample as it was read: NAN if it was missing, though it may have been filled since. */
static inline double slm_window_reading(const slm_windows *windows, size_t row, size_t channel,
                                        size_t t)
{
    size_t at = windows->start[row] + t;
    return windows->repeated && windows->repeated[channel][at] ? NAN
                                                               : windows->samples[channel][at];
}

/* A copy of some rows, as ordinary ones, that borrows nothing. Its columns count as named: those
 * whose entry in `names` is set take that name. `names` may be NULL. */
slimelm_status slm_table_take(const slimelm_table *table, slm_rows rows, const char *const *names,
                              slimelm_table **out, slm_ctx *ctx);

/* Such a copy that is read just as the table would be. */
slimelm_status slm_table_reorder(const slimelm_table *table, slm_rows rows, slimelm_table **out,
                                 slm_ctx *ctx);

/* Adds a column of numbers to such a copy, and gives the place to write them. */
slimelm_status slm_table_add_values(slimelm_table *table, const char *name, double **values,
                                    slm_ctx *ctx);

/* Adds a column of text to it, whose row i is text[i]. */
slimelm_status slm_table_add_words(slimelm_table *table, const char *name, const char *const *text,
                                   slm_ctx *ctx);

/* Replaces one of its columns likewise. NULL is a missing cell. */
slimelm_status slm_table_set_words(slimelm_table *table, size_t column, const char *const *text,
                                   slm_ctx *ctx);

/* Makes each channel's column hold a mean of its window, with weights so uneven that only equal
 * windows agree. That is how the splitter finds copies. */
slimelm_status slm_table_summarise_runs(slimelm_table *table, const slm_windows *windows,
                                        slm_ctx *ctx);

/* Gives it windows with room for the channels and rows, and the arena for what they point to. */
slimelm_status slm_table_add_runs(slimelm_table *table, size_t channels, size_t length,
                                  slm_windows **out, slm_arena **memory, slm_ctx *ctx);

#endif
