/* Other encodings to UTF-8, by the system's converter. */
#ifndef SLM_PLATFORM_ENCODING_H
#define SLM_PLATFORM_ENCODING_H

#include <stdbool.h>
#include <stddef.h>

/* These follow the words of --encoding. */
typedef enum { SLM_UTF8, SLM_UTF16LE, SLM_UTF16BE, SLM_WINDOWS_1252 } slm_encoding;

/* Set `from`, which is not UTF-8, and leave the rest zero. */
typedef struct {
    slm_encoding from;
    void *handle;
} slm_converter;

/* Converts `count` bytes at `*in` to at most three times as many at `*out`, and moves both on.
 * Returns 0, or stops with EINVAL at a character that is cut short, with EILSEQ at one that is
 * invalid, or with another errno. Every byte is valid in Windows-1252, as it is on Windows. */
int slm_convert(slm_converter *converter, const char **in, size_t count, char **out);

void slm_converter_close(slm_converter *converter);

#endif
