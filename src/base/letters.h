/* Text as a reader sees it: without letter case, invisible marks, or the several ways in which
 * Unicode can write one letter (macOS may give "o" and two dots where Windows gives "ö"). */
#ifndef SLM_BASE_LETTERS_H
#define SLM_BASE_LETTERS_H

#include "base/text.h"

/* Whether two names are the same in that way, and but for padding. */
bool slm_alike(const char *a, const char *b);

/* Appends the letters of `text`, without its spaces. */
void slm_append_letters(slm_text *out, const char *text);

#endif
