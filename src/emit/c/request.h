/* What is asked of the C exporter. */
#ifndef SLM_EMIT_C_REQUEST_H
#define SLM_EMIT_C_REQUEST_H

#include "compile/program.h"

typedef struct {
    const slm_program *program;
    const char *prefix, *capitals;
    const char *header_name; /* what a source file includes; NULL for a header alone */
    size_t bytes;            /* of constant data, as the opening comment states it */
} slm_c_request;

#endif
