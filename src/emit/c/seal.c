#include "emit/c/seal.h"

#include "emit/c/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define MARK "slimelm's checksum of this file: "

enum { DIGITS = 8 };

/* Of all the text but the checksum's own digits, which start at `digits`. */
static void checksum(const char *text, const char *digits, char out[static DIGITS + 1])
{
    uint32_t hash = SLM_HASH_START;
    for (const char *c = text; *c; c++)
        if (!isspace((unsigned char)*c) && (c < digits || c - digits >= DIGITS))
            hash = slm_c_hash(hash, (char[]){*c, 0});
    snprintf(out, DIGITS + 1, "%08lx", (unsigned long)hash);
}

void slm_seal(slm_text *text, const char *open, const char *close)
{
    char sum[DIGITS + 1];
    slm_text_printf(text, "%s" MARK, open);
    size_t at = text->length;
    slm_text_printf(text, "%0*d%s\n", DIGITS, 0, close);
    if (text->failed)
        return;
    checksum(text->data, text->data + at, sum);
    memcpy(text->data + at, sum, DIGITS);
}

slm_seal_state slm_seal_state_of(const char *text)
{
    const char *digits = NULL;
    for (const char *c = text; (c = strstr(c, MARK));) /* a label may hold the mark too */
        digits = c += strlen(MARK);
    if (!digits)
        return SLM_UNSEALED;
    char sum[DIGITS + 1];
    checksum(text, digits, sum);
    return strncmp(digits, sum, DIGITS) == 0 ? SLM_UNEDITED : SLM_EDITED;
}
