#include "table/decimal.h"

#include <charconv>
#include <fast_float/fast_float.h>

const char *slm_read_double(const char *text, const char *limit, double *out)
{
    return fast_float::from_chars(text, limit, *out).ptr;
}

double slm_long_decimal(uint64_t digits, int places)
{
    char text[24], *end = std::to_chars(text, text + 20, digits).ptr;
    *end++ = 'e';
    *end++ = '-';
    double value = 0;
    slm_read_double(text, std::to_chars(end, end + 2, places).ptr, &value);
    return value;
}
