/* Whole files. */
#ifndef SLM_CORE_FILE_H
#define SLM_CORE_FILE_H

#include "core/text.h"

/* Appends a file to `out`. "-" is standard input. */
slimelm_status slm_read_file(const char *path, slm_text *out, slm_ctx *ctx);

/* Writes beside `path`, flushes to disk and renames, so `path` is either whole or as it was.
 * A link is followed, and an existing file's mode is kept. A device or pipe is written directly. */
slimelm_status slm_write_file(const char *path, const void *bytes, size_t count, slm_ctx *ctx);

#endif
