/* Numbers as text that reads back to the same bits, by the C++ library's to_chars. */
#ifndef SLM_BASE_DIGITS_H
#define SLM_BASE_DIGITS_H

#include <slimelm/base.h>

SLIMELM_BEGIN

/* Writes the fewest digits, with an exponent where printf's %g, at a precision of 15 or as
 * many more as are needed, has one. Returns `out`. */
char *slm_format_number(double value, char out[32]);

SLIMELM_END

#endif
