#include "table/source/decode.h"

#include <errno.h>
#include <string.h>

enum { ASCII_RUN = 256 }; /* bytes that are checked at once */

size_t slm_decoder_start(slm_decoder *decoder, int given, const char *bytes, size_t count)
{
    static const char *const marks[] = {"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"};
    *decoder = (slm_decoder){.encoding = given < 0 ? SLM_UTF8 : given, .lenient = given < 0};
    for (int e = SLM_UTF8; e <= SLM_UTF16BE; e++) {
        size_t length = strlen(marks[e]), skip = 0;
        while ((given < 0 || given == e) && count - skip >= length &&
               memcmp(bytes + skip, marks[e], length) == 0)
            skip += length;
        if (skip) {
            decoder->encoding = e;
            return skip;
        }
    }
    /* Without a mark, UTF-16 shows as a NUL in every other byte of digits and delimiters. */
    size_t nuls[2] = {0}, sample = slm_min(count, 4096);
    for (size_t i = 0; i < sample; i++)
        nuls[i % 2] += !bytes[i];
    for (int odd = 0; given < 0 && odd < 2; odd++)
        if (nuls[odd] > sample / 8 && nuls[!odd] <= nuls[odd] / 16)
            decoder->encoding = odd ? SLM_UTF16LE : SLM_UTF16BE;
    return 0;
}

static int decode_utf8(slm_decoder *d, const char **in, const char *end, bool last, char **out)
{
    while (*in < end) {
        size_t left = (size_t)(end - *in), length = slm_min(left, ASCII_RUN);
        unsigned char bits = 0;
        for (size_t i = 0; i < length; i++)
            bits |= (unsigned char)(*in)[i];
        if (bits >= 0x80 && (unsigned char)**in >= 0x80)
            length = slm_utf8_length(*in, left);
        else if (bits >= 0x80)
            for (length = 1; (unsigned char)(*in)[length] < 0x80;)
                length++;
        memcpy(*out, *in, length);
        *out += length;
        *in += length;
        if (length)
            continue;
        if (left < 4 && !last)
            return EINVAL;
        d->erased |= left > 1 && memcmp(*in, "\xff\xff", 2) == 0;
        if (d->erased && **in == '\xff') {
            *(*out)++ = '\0';
            ++*in;
            continue;
        }
        d->fell_back = d->lenient;
        int code = d->lenient ? slm_convert(&d->converter, in, 1, out) : EILSEQ;
        if (code)
            return code;
    }
    return 0;
}

int slm_decode(slm_decoder *d, const char **bytes, size_t count, bool last, char **out)
{
    d->converter.from = d->encoding == SLM_UTF8 ? SLM_WINDOWS_1252 : d->encoding;
    int code = d->encoding == SLM_UTF8 ? decode_utf8(d, bytes, *bytes + count, last, out)
                                       : slm_convert(&d->converter, bytes, count, out);
    return code == EINVAL && last ? EILSEQ : code == EINVAL ? 0 : code;
}
