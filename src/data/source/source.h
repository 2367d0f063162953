/* A file or pipe as UTF-8 text whose lines all end with LF, however it was packed and encoded. */
#ifndef SLM_DATA_SOURCE_SOURCE_H
#define SLM_DATA_SOURCE_SOURCE_H

#include "base/text.h"

enum { SLM_MAX_LINE_BYTES = 1 << 26 };
enum { SLM_END_BYTES = 24 }; /* so that digits can be read many at a time */

/* Packed input may grow to this many times its size, or to the floor if that is more. */
enum { SLM_MAX_EXPANSION = 500, SLM_EXPANSION_FLOOR = 1 << 28 };

#define SLM_BAD_ROW_ADVICE " (--bad-rows skip reads the rest)"

typedef struct {
    const char *name;
    const char *text; /* the unread text, with SLM_END_BYTES of NULs after it */
    size_t length;
    size_t line;       /* the number of the line that `text` starts */
    bool ended;        /* no more is to come; the text then ends with LF, unless it is empty */
    bool unterminated; /* that last LF was not in the file */
    bool gzip;
    bool zip, sound; /* of either, `text` is the bytes as they are */
    bool rereadable; /* an ordinary file */
    bool live;       /* its text is taken as it arrives */
    struct slm_pipeline *pipeline;
} slm_source;

/* "-" is standard input. Close the source even if this fails. Unless `live_lines` is 0, text from a
 * pipe or a device is live, once that many lines have come. */
slimelm_status slm_source_open(slm_source *source, const char *path, size_t live_lines,
                               slm_ctx *ctx);
void slm_source_close(slm_source *source);

/* Reads on until `length` is at least `wanted` or the input ends. A live source waits for no more
 * than some text, unless all is wanted. May move `text`. */
slimelm_status slm_source_fill(slm_source *source, size_t wanted, slm_ctx *ctx);

/* Reads on because the unread text holds no whole line or row. */
slimelm_status slm_source_extend(slm_source *source, slm_ctx *ctx);

static inline void slm_source_skip(slm_source *source, size_t bytes, size_t lines)
{
    source->text += bytes;
    source->length -= bytes;
    source->line += lines;
}

/* Finds the LF that ends the first unread line; NULL after the last line. */
slimelm_status slm_source_line(slm_source *source, const char **end, slm_ctx *ctx);

/* The share of the file that has been read, or 0 for a pipe. */
double slm_source_fraction(const slm_source *source);

/* About how many bytes of text are left; for a pipe, those in hand. */
double slm_source_remaining(const slm_source *source);

/* The name of its encoding, which lasts until the source is closed. */
const char *slm_source_encoding(const slm_source *source);

#endif
