/* How far a program's answers are from its model's. */
#ifndef SLM_COMPILE_CHECK_H
#define SLM_COMPILE_CHECK_H

#include "base/json.h"
#include "compile/checked.h"

/* Adds to `summary` what slimelm_export_describe promises for `check`. `onnx` says that the figures
 * are to stand for the program's graph. It fails if the export scores much worse than the model. */
slimelm_status slm_check_table(const slm_program *program, const slimelm_table *check, bool onnx,
                               json_t **summary, slm_ctx *ctx);

#endif
