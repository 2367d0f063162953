#include "platform/encoding.h"

#include <errno.h>
#include <windows.h>

enum { PIECE = 1024 };

/* Copies UTF-16 up to a surrogate that lacks its partner, and returns how many units. */
static int take_units(const char *in, int count, bool big, wchar_t *out)
{
    for (int i = 0; i < count; i++)
        out[i] = (wchar_t)((unsigned char)in[2 * i + !big] << 8 | (unsigned char)in[2 * i + big]);
    int whole = 0;
    while (whole < count && !IS_LOW_SURROGATE(out[whole])) {
        bool pair = IS_HIGH_SURROGATE(out[whole]);
        if (pair && (whole + 1 == count || !IS_LOW_SURROGATE(out[whole + 1])))
            break;
        whole += 1 + pair;
    }
    return whole;
}

int slm_convert(slm_converter *converter, const char **in, size_t count, char **out)
{
    const size_t size = converter->from == SLM_WINDOWS_1252 ? 1 : 2;
    while (count) {
        wchar_t wide[PIECE];
        int units = count / size < PIECE ? (int)(count / size) : PIECE;
        int whole = size == 1 ? MultiByteToWideChar(1252, 0, *in, units, wide, PIECE)
                              : take_units(*in, units, converter->from == SLM_UTF16BE, wide);
        if (!whole)
            return !units || (units == 1 && IS_HIGH_SURROGATE(*wide)) ? EINVAL : EILSEQ;
        *out += WideCharToMultiByte(CP_UTF8, 0, wide, whole, *out, 3 * whole, NULL, NULL);
        *in += (size_t)whole * size;
        count -= (size_t)whole * size;
    }
    return 0;
}

void slm_converter_close(slm_converter *converter)
{
    (void)converter;
}
