/* Text encodings to UTF-8, a piece at a time. */
#ifndef SLM_TABLE_SOURCE_DECODE_H
#define SLM_TABLE_SOURCE_DECODE_H

#include "core/text.h"
#include "platform/encoding.h"

typedef struct {
    slm_encoding encoding;
    slm_converter converter; /* for the caller to close */
    bool lenient;            /* bytes that are not UTF-8 are read as Windows-1252 */
    bool fell_back;          /* and some were */
    bool erased; /* 0xff has come twice running, as in erased flash, and now reads as NUL */
} slm_decoder;

/* Settles the encoding from the first bytes, unless `given` is one. Returns the mark's length. */
size_t slm_decoder_start(slm_decoder *decoder, int given, const char *bytes, size_t count);

/* Writes at most 3 x `count` bytes at `*out`, and moves it and `*bytes` on. Leaves a character that
 * is cut short unused, unless these are the `last` bytes. Returns 0, or the converter's errno. */
int slm_decode(slm_decoder *decoder, const char **bytes, size_t count, bool last, char **out);

#endif
