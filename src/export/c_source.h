/* A program as C. */
#ifndef SLM_EXPORT_C_SOURCE_H
#define SLM_EXPORT_C_SOURCE_H

#include "export/c_text.h"

typedef struct {
    const slm_program *program;
    const char *prefix;
    const char *header_name; /* what a source file includes; NULL for a header alone */
    bool self_test;
} slm_c_request;

/* `source` is left alone unless there is a header_name. */
slimelm_status slm_c_write(const slm_c_request *request, slm_text *header, slm_text *source,
                           slm_ctx *ctx);

/* The program's sizes, with the self-test's. */
size_t slm_c_bytes(const slm_c_request *request);
size_t slm_c_stack(const slm_c_request *request);

/* The opening comment, and the macros that name inputs, categories and outputs. */
slimelm_status slm_c_interface(const slm_c_request *request, const char *capitals,
                               slm_text *comment, slm_text *macros, slm_ctx *ctx);

#endif
