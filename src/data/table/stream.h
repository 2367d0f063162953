/* A file or pipe, read in batches of rows, in memory that does not grow with the file. */
#ifndef SLM_DATA_TABLE_STREAM_H
#define SLM_DATA_TABLE_STREAM_H

#include "data/table/table.h"

typedef struct slm_stream slm_stream;

/* Reads the start of the file ("-" is standard input) and settles its format and columns. */
slimelm_status slm_stream_open(const char *path, slm_stream **out, slm_ctx *ctx);

/* The same, but once so many `lines` of delimited text have come through a pipe, a batch waits for
 * only one row, and has those that have arrived. */
slimelm_status slm_stream_open_live(const char *path, size_t lines, slm_stream **out, slm_ctx *ctx);

/* Gives the next `rows` rows (fewer at the end, or with --bad-rows) as a table that the caller
 * frees, and that may outlive the stream. After the last row it gives NULL, but the first call
 * always gives a table. Batches have the same columns, understood as in the first batch that had
 * cells in them; a LIBSVM batch may have further columns after those. After a failure, only close
 * the stream. */
slimelm_status slm_stream_next(slm_stream *stream, size_t rows, slimelm_table **out, slm_ctx *ctx);

/* The columns known so far. */
size_t slm_stream_columns(const slm_stream *stream);

/* True once it is known that no row is left. */
bool slm_stream_ended(const slm_stream *stream);

/* The share of the file that has been read, or 0 for a pipe. */
double slm_stream_fraction(const slm_stream *stream);

/* Whether opening the path again would give the same rows. */
bool slm_stream_is_rereadable(const slm_stream *stream);

void slm_stream_close(slm_stream *stream);

/* For SLM_SCOPED. */
static inline void slm_stream_release(slm_stream **stream)
{
    slm_stream_close(*stream);
}

#endif
