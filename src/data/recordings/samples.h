/* The channels of a table as even samples at one rate, before any window is placed on them. */
#ifndef SLM_DATA_RECORDINGS_SAMPLES_H
#define SLM_DATA_RECORDINGS_SAMPLES_H

#include "data/recordings/timeline.h"
#include "data/roles/error_codes.h"

/* How often something happened, and where it first did. */
typedef struct {
    size_t count;
    char where[256];
} slm_tally;

void slm_count(slm_tally *tally, const slimelm_table *table, size_t row);

typedef struct {
    size_t channels;
    const size_t *columns;
    const slm_error_codes *codes; /* of each channel: such samples are missing */
    /* For each row: no window has both it and the row before; and no window has it. */
    const bool *fresh, *skip;
    double step;   /* that is wanted, in the timeline's units; 0 takes each run at its own */
    size_t length; /* of a window, which may cross a few lost samples */
} slm_sampling;

/* Each array has an entry for each sample. */
typedef struct {
    size_t count;
    double *values; /* channels x count; NAN is missing */
    size_t *row;    /* the nearest row of the timeline's table */
    bool *opens;    /* a recording starts here */
    bool *resets;   /* so does that, or it follows a gap */
    bool *fresh;    /* so does either, or no window may have this sample and the one before */
    bool *skip;
    bool *made_up;                     /* it pads a clip; NULL if none does */
    slm_tally gaps, uneven, resampled; /* the last two count stretches */
    double other_rate;                 /* of the first that was resampled, over the wanted one */
} slm_samples;

slimelm_status slm_make_samples(const slm_timeline *timeline, const slm_sampling *wanted,
                                slm_arena *arena, slm_samples *out, slm_ctx *ctx);

/* Whether too much is lost before this row of a run for a window of `length` of its steps. */
bool slm_follows_gap(const slm_timeline *timeline, const slm_clock_run *run, size_t row,
                     double length);

#endif
