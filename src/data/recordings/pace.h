/* From the stamps of one run of a clock to its rate, and to where each sample truly lies. */
#ifndef SLM_DATA_RECORDINGS_PACE_H
#define SLM_DATA_RECORDINGS_PACE_H

#include "data/recordings/probe.h"

/* A longer step is a gap: this many allow for jitter and one lost sample. */
#define SLM_LONGEST_STEP 2.5

/* Rows of one recording over which the clock never starts again. */
typedef struct {
    size_t first, end;
    double step;    /* from one sample to the next, in the clock's units; 0 if they do not show */
    double doubt;   /* the share by which that may be wrong */
    double longest; /* the most steps between two rows that are no gap */
} slm_clock_run;

/* Sets the run's step from the `times` of its `rows`, which never fall, and writes each row's
 * `place`: how many steps it lies from the first. Even samples are exactly 1 apart. A clock that is
 * not `timed` only counts, and so shows lost samples but no uneven ones. */
slimelm_status slm_find_pace(const slm_probe *probe, slm_rows rows, const double *times, bool timed,
                             slm_clock_run *run, double *place, slm_ctx *ctx);

#endif
