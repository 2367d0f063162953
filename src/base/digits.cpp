#include "base/digits.h"

#include <charconv>
#include <cmath>

char *slm_format_number(double value, char out[32])
{
    double size = std::fabs(value);
    char *end = nullptr;
    bool plain = size == 0 || (size >= 1e-4 && size < 1e15);
    if (!plain) {
        end = std::to_chars(out, out + 31, value, std::chars_format::scientific).ptr;
        /* As in %.16g and %.17g, there is no exponent if the digits reach the units. */
        auto digits = end - out - (value < 0) - 5; /* without the point and "e+15" */
        plain = size >= 1e15 && size < 1e17 && digits >= (size < 1e16 ? 16 : 17);
    }
    if (plain)
        end = std::to_chars(out, out + 31, value, std::chars_format::fixed).ptr;
    *end = '\0';
    return out;
}
