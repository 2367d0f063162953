#include "platform/encoding.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <utf8proc.h>

int slm_convert(slm_converter *converter, const char **in, size_t count, char **out)
{
    static const char *const names[] = {"UTF-8", "UTF-16LE", "UTF-16BE", "WINDOWS-1252"};
    if (!converter->handle) {
        iconv_t handle = iconv_open("UTF-8", names[converter->from]);
        if ((intptr_t)handle == -1)
            return errno == EINVAL ? ENOTSUP : errno;
        converter->handle = handle;
    }
    size_t room = 3 * count;
    while (iconv(converter->handle, (char **)in, &count, out, &room) == (size_t)-1) {
        if (errno != EILSEQ || converter->from != SLM_WINDOWS_1252)
            return errno;
        /* iconv refuses five bytes that Windows gives the code points of the same numbers. */
        *out += utf8proc_encode_char((unsigned char)*(*in)++, (utf8proc_uint8_t *)*out);
        room = 3 * --count;
    }
    return 0;
}

void slm_converter_close(slm_converter *converter)
{
    if (converter->handle)
        iconv_close(converter->handle);
    converter->handle = NULL;
}
