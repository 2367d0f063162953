/* The C++ library's printer of numbers. With printf, writing would take most of `predict`'s time.
 */
#ifndef CLI_CSV_NUMBER_H
#define CLI_CSV_NUMBER_H

#include <slimelm/base.h>

SLIMELM_BEGIN

enum { CLI_NUMBER_ROOM = 32 };

/* Writes the fewest digits that read back to the same bits, with no NUL. Returns the length. */
size_t cli_spell_shortest(double value, char *out);

SLIMELM_END

#endif
