/* What a firmware engineer reads: the opening comment, and the macros that name inputs, categories,
 * outputs and scales. */
#ifndef SLM_EMIT_C_INTERFACE_H
#define SLM_EMIT_C_INTERFACE_H

#include "emit/c/request.h"

/* Every opening comment says this, in its first line. */
#define SLM_C_SIGNATURE "a model exported by slimelm"
#define SLM_C_SOURCE_SIGNATURE "Exported by slimelm." /* and so does a source file */

slimelm_status slm_c_interface(const slm_c_request *request, slm_text *comment, slm_text *macros,
                               slm_ctx *ctx);

#endif
