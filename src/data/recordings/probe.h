/* Stamps alone cannot tell a pause from a batch, or a counter that wraps from one that starts
 * again. The signal often can: samples that follow each other are more alike than others. */
#ifndef SLM_DATA_RECORDINGS_PROBE_H
#define SLM_DATA_RECORDINGS_PROBE_H

#include "data/table/table.h"

enum { SLM_PROBED_COLUMNS = 6 };

/* A few columns that move as signals do. With none, every distance is 0. */
typedef struct {
    const slimelm_table *table;
    slm_ctx silent;
    size_t count, column[SLM_PROBED_COLUMNS];
    double spread[SLM_PROBED_COLUMNS]; /* the mean distance between rows far apart */
} slm_probe;

/* `without` is a column, or SLM_NO_COLUMN. */
slm_probe slm_probe_of(const slimelm_table *table, size_t without, const slm_ctx *ctx);

/* How unlike two rows are: about 1 if they have nothing to do with each other. */
double slm_distance(const slm_probe *probe, size_t a, size_t b);

/* The mean distance between those of `rows` that are `lag` apart. */
double slm_usual_distance(const slm_probe *probe, slm_rows rows, size_t lag);

typedef enum { SLM_JUMPS, SLM_MAY_JOIN, SLM_JOINS } slm_joint;

/* What the signal does on the way to those of `rows` that are `marked`. One as rough as noise does
 * not show that it joins. */
slm_joint slm_judge_joints(const slm_probe *probe, slm_rows rows, const bool *marked);

/* Whether the samples were taken at these uneven times, and not evenly and then stamped so. Steps
 * over `longest` are passed over. */
bool slm_follows_times(const slm_probe *probe, slm_rows rows, const double *times, double longest);

#endif
