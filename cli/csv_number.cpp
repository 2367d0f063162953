#include "csv_number.h"

#include <charconv>
#include <cmath>

size_t cli_spell_shortest(double value, char *out)
{
    /* An exponent appears where printf's %.17g would use one. */
    bool plain = value == 0 || (std::fabs(value) >= 1e-4 && std::fabs(value) < 1e17);
    auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
    return static_cast<size_t>(std::to_chars(out, out + CLI_NUMBER_ROOM, value, format).ptr - out);
}
