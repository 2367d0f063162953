/* What an export may replace: only an earlier one with the same interface, as slimelm wrote it.
 * With --force, or where `path` is NULL or "-", there is nothing to check. */
#ifndef SLM_EMIT_C_EARLIER_H
#define SLM_EMIT_C_EARLIER_H

#include "emit/c/parts.h"

/* Each refuses the file at `path`, if there is one that the new file may not replace. */
slimelm_status slm_check_earlier_header(const slm_c_request *request, const char *path,
                                        slm_ctx *ctx);
slimelm_status slm_check_earlier_source(const char *path, slm_ctx *ctx);
slimelm_status slm_check_earlier_onnx(const char *path, const slm_text *graph, slm_ctx *ctx);
slimelm_status slm_check_earlier_image(const char *path, uint32_t interface_hash, slm_ctx *ctx);

/* For a file that its user may edit, such as an example. It `stays`, with a note, unless its
 * checksum shows that it is as slimelm wrote it. One that lacks `signature` is refused. */
slimelm_status slm_check_earlier_editable(const char *path, const char *signature, bool *stays,
                                          slm_ctx *ctx);

/* Appends a checksum between the marks of a comment, by which a later export knows whether the file
 * was edited. It ignores white space, so other line ends or indents are no edit. */
void slm_seal(slm_text *text, const char *open, const char *close);

#endif
