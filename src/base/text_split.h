/* Taking a list apart in place. */
#ifndef SLM_BASE_TEXT_SPLIT_H
#define SLM_BASE_TEXT_SPLIT_H

#include <string.h>

/* Ends `*rest` at its first `separator` and returns it, like BSD's strsep. `*rest` moves past the
 * separator, or becomes NULL if there is none. */
static inline char *slm_next_item(char **rest, char separator)
{
    char *first = *rest, *end = first ? strchr(first, separator) : NULL;
    if (end)
        *end++ = '\0';
    *rest = end;
    return first;
}

#endif
