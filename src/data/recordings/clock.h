/* Finding the column that tells the time of each sample. */
#ifndef SLM_DATA_RECORDINGS_CLOCK_H
#define SLM_DATA_RECORDINGS_CLOCK_H

#include "data/recordings/stamps.h"
#include "data/recordings/trained_columns.h"

typedef enum {
    SLM_COLUMN_FREE,
    SLM_COLUMN_LAST,    /* the target, unless it is a clock */
    SLM_COLUMN_ROLE,    /* a target, a group or the weights: no clock, but it may name sources */
    SLM_COLUMN_SETTLED, /* a channel, or left out, whatever it looks like */
} slm_column_use;

/* What is known of a table of samples before it is looked at. */
typedef struct {
    size_t recording;                 /* a column, or SLM_NO_COLUMN */
    size_t clock;                     /* likewise: the one that a model's training had */
    const slm_column_use *uses;       /* of each column; NULL if all are free */
    const slm_trained_columns *known; /* of a model's training, or NULL */
    bool later;      /* it is for a model, so only what plainly tells the time counts */
    bool keeps_ages; /* a nameless count that starts again is an age, and no clock */
    double rate;     /* if neither a clock nor the file gives one; or 0 */
    size_t length;   /* of a window, or 0 if not yet known */
} slm_timing;

static inline slm_column_use slm_use_of(const slm_timing *timing, size_t column)
{
    return timing->uses ? timing->uses[column] : SLM_COLUMN_FREE;
}

typedef struct {
    bool *is_clock; /* for each column: it tells the time, or counts the rows */
    /* The rest is of the best of those, as in slm_stamps. `times` is NULL if there is none. */
    size_t column;
    double *times;
    slm_clock_hint hint;
    double unit, cycle;
    bool calendar;
    bool timed;          /* it measures time, so that its steps show a rate */
    bool counts_packets; /* by its name, so that it may wrap at any number */
} slm_clock;

/* `opens` says at which of the `rows` a recording starts. The times are those rows', as read. */
slimelm_status slm_find_clock(const slimelm_table *table, slm_rows rows, const bool *opens,
                              const slm_timing *timing, slm_arena *arena, slm_clock *out,
                              slm_ctx *ctx);

/* Whether a later file's search for a clock might take this column, whatever its values do. */
slimelm_status slm_looks_like_time(const slimelm_table *table, size_t column, bool *out,
                                   slm_ctx *ctx);

#endif
