/* How far a program's answers are from its model's. */
#ifndef SLM_EXPORT_CHECK_H
#define SLM_EXPORT_CHECK_H

#include "core/json.h"
#include "export/lower/program.h"

/* Adds to `summary` what slimelm_export_describe promises for `check`. `onnx` says that the figures
 * are to stand for the program's graph. */
slimelm_status slm_check_table(const slm_program *program, const slimelm_table *check, bool onnx,
                               json_t **summary, slm_ctx *ctx);

/* Tries the program on sample rows, and notes what its precision cannot hold. */
slimelm_status slm_check_precision(const slm_program *program, slm_ctx *ctx);

#endif
