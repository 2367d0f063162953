/* A column that tells the time of each sample. */
#ifndef SLM_DATA_RECORDINGS_CLOCK_H
#define SLM_DATA_RECORDINGS_CLOCK_H

#include "data/table/table.h"

/* Rates that differ by more than this share move every feature of frequency. */
#define SLM_RATE_TOLERANCE 0.05

/* Zero is no clock. Steps are in the column's units, or in seconds for dates. */
typedef struct {
    size_t column;
    double *times;
    double tick; /* the median step forward; a coarse clock ticks once for several samples */
    double step; /* the mean step, leaving out gaps */
    double rate; /* samples a second, or 0 if the units are unknown */
} slm_clock;

/* Reads the column as a clock, if it behaves as one or is `known` to be. Steps onto a row where
 * `fresh` is set do not count. */
slimelm_status slm_read_clock(const slimelm_table *table, size_t column, const bool *fresh,
                              bool known, slm_arena *arena, slm_clock *out, slm_ctx *ctx);

/* Whether the time jumps on the way to `row`, by too much for a window of that length. */
bool slm_clock_jumps(const slm_clock *clock, size_t row, size_t length);

#endif
