#include "data/table/decimal.h"

#include <fast_float/fast_float.h>

const char *slm_read_double(const char *text, const char *limit, double *out)
{
    return fast_float::from_chars(text, limit, *out).ptr;
}

double slm_long_decimal(uint64_t digits, int places)
{
    /* The step that from_chars takes once it has gathered the digits. */
    double value;
    auto nearest = fast_float::compute_float<fast_float::binary_format<double>>(-places, digits);
    fast_float::to_float(false, nearest, value);
    return value;
}
