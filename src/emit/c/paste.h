/* The runtime's text, as one model's own. */
#ifndef SLM_EMIT_C_PASTE_H
#define SLM_EMIT_C_PASTE_H

#include "emit/c/parts.h"

/* The macros with which the runtime reads constants. */
extern const char slm_c_flash_access[];

/* Appends the definitions in `library` that `roots` needs, directly or not. A blank line ends each,
 * and each defines those of its slm_rt_ names that no earlier one has. */
slimelm_status slm_c_link(const char *library, const char *roots, slm_text *out, slm_ctx *ctx);

/* Appends `code` with the model's own names and types, wrapped anew. It holds no user's text. */
void slm_c_rename(const slm_c_request *request, const slm_text *code, slm_text *out);

#endif
