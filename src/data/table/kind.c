#include "data/table/kind.h"

#include <string.h>
#include <strings.h>

bool slm_in_list(const char *list, const char *text, size_t length, bool any_case)
{
    for (;;) {
        const char *end = list;
        while (*end && *end != ',')
            end++;
        if ((size_t)(end - list) == length &&
            (any_case ? strncasecmp(list, text, length) : memcmp(list, text, length)) == 0)
            return true;
        if (!*end)
            return false;
        list = end + 1;
    }
}

bool slm_is_sheet_error(const char *text, size_t length)
{
    if (length < 3 || *text != '#' || memchr(text, ' ', length))
        return false;
    return (length <= 16 && text[1] >= 'A' && text[1] <= 'Z' && strchr("!?", text[length - 1])) ||
           slm_in_list("#N/A,#NA,#NV,#GETTING_DATA", text, length, true);
}

void slm_trim(const char **text, size_t *length)
{
    const char *p = *text, *end = p + *length;
    while (p < end) {
        if (*p == ' ' || *p == '\t' || *p == '\n')
            p++;
        else if (end[-1] == ' ' || end[-1] == '\t' || end[-1] == '\n')
            end--;
        else if (end - p >= 2 && memcmp(p, "\u00a0", 2) == 0)
            p += 2;
        else if (end - p >= 2 && memcmp(end - 2, "\u00a0", 2) == 0)
            end -= 2;
        else
            break;
    }
    *text = p;
    *length = (size_t)(end - p);
}
