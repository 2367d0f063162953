/* A program as an ONNX file. */
#ifndef SLM_EMIT_ONNX_ONNX_H
#define SLM_EMIT_ONNX_ONNX_H

#include "base/text.h"
#include "compile/program.h"

/* The program is float or double. `bytes` gets the size of the graph's constants. */
slimelm_status slm_onnx_write(const slm_program *program, const char *name, slm_text *out,
                              size_t *bytes, slm_ctx *ctx);

#endif
