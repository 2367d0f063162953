/* A program as C. */
#ifndef SLM_EMIT_C_SOURCE_H
#define SLM_EMIT_C_SOURCE_H

#include "emit/c/request.h"

/* `source` is left alone unless there is a header_name. */
slimelm_status slm_c_write(const slm_c_request *request, slm_text *header, slm_text *source,
                           slm_ctx *ctx);

#endif
