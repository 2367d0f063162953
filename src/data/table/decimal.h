/* Decimal digits to the nearest double, by fast_float. With the C library's strtod, numbers of 17
 * digits would take several times as long to read as in pandas. */
#ifndef SLM_DATA_TABLE_DECIMAL_H
#define SLM_DATA_TABLE_DECIMAL_H

#include <slimelm/base.h>

SLIMELM_BEGIN

/* Reads the number that starts at `text`, and returns its end, or `text` if there is none. */
const char *slm_read_double(const char *text, const char *limit, double *out);

/* digits / 10^places, for up to 27 places, which never need a second look. */
double slm_long_decimal(uint64_t digits, int places);

SLIMELM_END

#endif
