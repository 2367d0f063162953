/* Text encodings to UTF-8, and line endings to LF, a piece at a time. */
#ifndef SLM_TABLE_DECODE_H
#define SLM_TABLE_DECODE_H

#include <stdbool.h>
#include <stddef.h>

/* These follow the words of --encoding. */
typedef enum { SLM_UTF8, SLM_UTF16LE, SLM_UTF16BE, SLM_WINDOWS_1252 } slm_encoding;

typedef struct {
    slm_encoding encoding;
    bool lenient;   /* bytes that are not UTF-8 are read as Windows-1252 */
    bool fell_back; /* and some were */
    bool after_cr;
    bool invalid; /* decoding stopped at a NUL, or at bytes that the encoding does not allow */
} slm_decoder;

/* Settles the encoding from the first bytes, unless `given` is one. Returns the mark's length. */
size_t slm_decoder_start(slm_decoder *decoder, int given, const char *bytes, size_t count);

/* Writes at most 3 x `count` bytes and returns how many. Leaves a character that is cut short
 * unused, unless these are the `last` bytes. */
size_t slm_decode(slm_decoder *decoder, const char *bytes, size_t count, bool last, char *out,
                  size_t *used);

/* Writes one character, and returns its end. */
char *slm_put_utf8(char *out, unsigned long code);

#endif
