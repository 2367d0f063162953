/* How far a program's answers are from its model's. */
#ifndef SLM_COMPILE_CHECK_H
#define SLM_COMPILE_CHECK_H

#include "base/json.h"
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

/* Adds to `summary` what slimelm_export_describe promises for `check`. `onnx` says that the figures
 * are to stand for the program's graph. It fails if the export scores much worse than the model. */
slimelm_status slm_check_table(const slm_program *program, const slimelm_table *check, bool onnx,
                               json_t **summary, slm_ctx *ctx);

#endif
