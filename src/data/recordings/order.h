/* Putting the rows of one recording in the order of their clock. */
#ifndef SLM_DATA_RECORDINGS_ORDER_H
#define SLM_DATA_RECORDINGS_ORDER_H

#include "data/recordings/clock.h"
#include "data/recordings/probe.h"

/* The arrays have an entry for each row of the recording. */
typedef struct {
    size_t count;
    size_t *rows;   /* in the table */
    double *times;  /* afterwards none is missing, unless all are, and they fall only at restarts */
    bool *restarts; /* set where the clock starts again */
    bool reversed;  /* the newest row came first */
    size_t late;    /* how many other rows were out of order */
} slm_ordering;

/* Fills in missing stamps, undoes the clock's wrapping, and reorders `rows` and `times`. */
slimelm_status slm_put_in_order(const slm_clock *clock, const slm_probe *probe, slm_ordering *o,
                                slm_ctx *ctx);

#endif
