/* The file of --labels: intervals of time, each with a class. */
#ifndef SLM_DATA_RECORDINGS_INTERVALS_H
#define SLM_DATA_RECORDINGS_INTERVALS_H

#include "data/table/table.h"

/* What a start or an end counts. */
typedef enum {
    SLM_BY_GUESS,   /* the file does not say */
    SLM_BY_ELAPSED, /* time from the recording's first sample */
    SLM_BY_CLOCK,   /* readings of the recording's own clock; seconds since 1970, for dates */
    SLM_BY_SAMPLES  /* samples, from 0 */
} slm_interval_basis;

typedef struct {
    double start, end;
    const char *label;
    const char *recording; /* or NULL */
    size_t line;
} slm_interval;

typedef struct {
    size_t count;
    slm_interval *intervals;
    slm_interval_basis basis;
    double unit; /* the seconds in one of their numbers, if the header says; or 0 */
} slm_interval_file;

/* Reads the file, which holds at least one interval. */
slimelm_status slm_read_intervals(const char *path, slm_arena *arena, slm_interval_file *out,
                                  slm_ctx *ctx);

#endif
