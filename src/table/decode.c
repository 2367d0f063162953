#include "table/decode.h"

#include "core/text.h"

#include <string.h>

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

char *slm_put_utf8(char *out, unsigned long code)
{
    static const unsigned char lead[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(lead[more] | code >> 6 * more);
    while (more--)
        *out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return out;
}

static unsigned long from_windows(unsigned char byte)
{
    static const uint16_t upper[32] = {
        0x20ac, 0x81,   0x201a, 0x192,  0x201e, 0x2026, 0x2020, 0x2021, 0x2c6,  0x2030, 0x160,
        0x2039, 0x152,  0x8d,   0x17d,  0x8f,   0x90,   0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x2dc,  0x2122, 0x161,  0x203a, 0x153,  0x9d,   0x17e,  0x178};
    return byte >= 0x80 && byte < 0xa0 ? upper[byte - 0x80] : byte;
}

/* The length of a prefix with no NUL and no byte above 127. */
static size_t ascii_prefix(const char *bytes, size_t count)
{
    size_t i = 0;
    for (; count - i >= 64; i += 64) {
        unsigned char high = 0;
        for (size_t k = 0; k < 64; k++)
            high |= (unsigned char)(bytes[i + k] | (bytes[i + k] - 1));
        if (high & 0x80)
            break;
    }
    while (i < count && (signed char)bytes[i] > 0)
        i++;
    return i;
}

static char *decode_bytes(slm_decoder *d, const char *bytes, size_t count, bool last, char *out,
                          size_t *used)
{
    size_t i = 0;
    while (i < count) {
        size_t length = ascii_prefix(bytes + i, count - i);
        if (!length && bytes[i] && d->encoding == SLM_UTF8) {
            length = slm_utf8_length(bytes + i, count - i);
            if (!length && count - i < 4 && !last)
                break;
        }
        if (length) {
            out = mempcpy(out, bytes + i, length);
            i += length;
            continue;
        }
        d->invalid = !bytes[i] || (d->encoding == SLM_UTF8 && !d->lenient);
        if (d->invalid)
            break;
        d->fell_back = d->lenient;
        out = slm_put_utf8(out, from_windows((unsigned char)bytes[i++]));
    }
    *used = i;
    return out;
}

static unsigned long unit_at(const slm_decoder *d, const char *bytes)
{
    bool big = d->encoding == SLM_UTF16BE;
    return (unsigned long)(unsigned char)bytes[!big] << 8 | (unsigned char)bytes[big];
}

static char *decode_units(slm_decoder *d, const char *bytes, size_t count, bool last, char *out,
                          size_t *used)
{
    size_t i = 0;
    while (count - i >= 2) {
        unsigned long code = unit_at(d, bytes + i);
        bool pair = code >> 10 == 0x36;
        if (pair && count - i < 4)
            break;
        unsigned long low = pair ? unit_at(d, bytes + i + 2) : 0;
        d->invalid = pair ? low >> 10 != 0x37 : !code || code >> 10 == 0x37;
        if (d->invalid)
            break;
        out = slm_put_utf8(out, pair ? 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff)) : code);
        i += pair ? 4 : 2;
    }
    d->invalid |= last && i < count;
    *used = i;
    return out;
}

static size_t unify_line_ends(slm_decoder *d, char *text, size_t length)
{
    if (!length)
        return 0;
    const char *p = text + (d->after_cr && *text == '\n'), *end = text + length;
    d->after_cr = end[-1] == '\r';
    char *out = text;
    while (p < end) {
        const char *cr = memchr(p, '\r', (size_t)(end - p));
        size_t run = (size_t)((cr ? cr : end) - p);
        if (out != p)
            memmove(out, p, run);
        out += run;
        if (!cr)
            break;
        p = cr + 1 + (cr + 1 < end && cr[1] == '\n');
        *out++ = '\n';
    }
    return (size_t)(out - text);
}

size_t slm_decode(slm_decoder *decoder, const char *bytes, size_t count, bool last, char *out,
                  size_t *used)
{
    bool wide = decoder->encoding == SLM_UTF16LE || decoder->encoding == SLM_UTF16BE;
    char *end = (wide ? decode_units : decode_bytes)(decoder, bytes, count, last, out, used);
    return unify_line_ends(decoder, out, (size_t)(end - out));
}
