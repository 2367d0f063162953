/* Text in any encoding that iconv knows to UTF-8, a piece at a time. */
#ifndef SLM_DATA_SOURCE_DECODE_H
#define SLM_DATA_SOURCE_DECODE_H

#include "base/text.h"

#include <iconv.h>

/* Zero is closed. */
typedef struct {
    char encoding[64];
    bool converts; /* false for UTF-8, which is only checked */
    iconv_t converter;
    bool erased; /* 0xff has come twice running, as in erased flash, and now reads as NUL */
} slm_decoder;

/* The encoding is that of a byte-order mark at `bytes`, or else --encoding, or else UTF-8. Sets
 * `mark` to the bytes that the mark takes. */
slimelm_status slm_decoder_open(slm_decoder *decoder, const char *bytes, size_t count, size_t *mark,
                                slm_ctx *ctx);
void slm_decoder_close(slm_decoder *decoder);

/* The room to give slm_decode. */
static inline size_t slm_decoded_room(size_t count)
{
    return 3 * count + 16;
}

/* Decodes `count` bytes to `*out`, and moves it and `*bytes` on. Leaves a character that is cut
 * short unused, unless these are the `last` bytes. Returns 0, E2BIG if the room filled up first,
 * or EILSEQ at bytes that are not of the encoding. */
int slm_decode(slm_decoder *decoder, const char **bytes, size_t count, bool last, char **out);

#endif
