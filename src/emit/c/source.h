/* A program as C. */
#ifndef SLM_EMIT_C_SOURCE_H
#define SLM_EMIT_C_SOURCE_H

#include "emit/c/request.h"

/* `source` is left alone unless there is a header_name. */
slimelm_status slm_c_write(const slm_c_request *request, slm_text *header, slm_text *source,
                           slm_ctx *ctx);

/* The constants that the C holds. Straight code holds most of them in its instructions. */
slimelm_status slm_c_constant_bytes(const slm_program *program, size_t *bytes, slm_ctx *ctx);

#endif
