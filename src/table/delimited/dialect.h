/* Guessing how delimited text is written, from its first rows. */
#ifndef SLM_TABLE_DELIMITED_DIALECT_H
#define SLM_TABLE_DELIMITED_DIALECT_H

#include "table/delimited/fields.h"
#include "table/reader.h"

/* Reads up to the first row of data, and gives the stream's shape its columns. */
slimelm_status slm_find_dialect(slm_stream *stream, slm_dialect *out, slm_ctx *ctx);

/* The length of the comment sign that starts a line (#, % or //), or 0. */
size_t slm_comment_sign(slm_dialect dialect, const char *line);

/* Whether a line holds nothing but spaces and delimiters. */
bool slm_is_blank_line(slm_dialect dialect, const char *line);

#endif
