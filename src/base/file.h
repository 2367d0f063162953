/* Whole files. */
#ifndef SLM_BASE_FILE_H
#define SLM_BASE_FILE_H

#include "base/text.h"

/* Appends a file to `out`. "-" is standard input. */
slimelm_status slm_read_file(const char *path, slm_text *out, slm_ctx *ctx);

/* Leaves `path` either whole or as it was: see base/platform/replace.h. */
slimelm_status slm_write_file(const char *path, const void *bytes, size_t count, slm_ctx *ctx);

#endif
