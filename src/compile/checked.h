/* Rows of a table, as firmware would give them to a program. */
#ifndef SLM_COMPILE_CHECKED_H
#define SLM_COMPILE_CHECKED_H

#include "compile/machine.h"

/* The rows that are being checked. */
typedef struct slm_checked {
    const slm_program *program;
    const slimelm_table *table;
    size_t rows;
    double *raw;       /* as slm_read_model_inputs gives them */
    double *truth;     /* as slm_read_targets does, or NULL */
    size_t *channels;  /* with a front, the table's channel for each of its own, */
    double *samples;   /* and room for a row's samples */
    double *summaries; /* each row's `in`, if that comes from a stream */
} slm_checked;

/* A row as firmware passes it in `in`. It lasts until the next is asked for. */
const double *slm_checked_row(const slm_checked *checked, size_t row);

/* The same for a program that has not had the samples before it, so that a missing first sample is
 * the one that it repeats. */
const double *slm_checked_row_alone(const slm_checked *checked, size_t row);

/* Pushes the samples of a row that the stream has not had: all of them, after a reset, unless the
 * row is one hop on from the last. Returns what the last push does. */
int slm_checked_push(const slm_checked *checked, slm_machine *machine, size_t row);

#endif
