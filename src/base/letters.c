#include "base/text.h"

#include <ctype.h>
#include <utf8proc.h>

enum { LONGEST_EXPANSION = 18 }; /* of U+FDFA */

typedef struct {
    const utf8proc_uint8_t *text;
    utf8proc_ssize_t next, count;
    utf8proc_int32_t pending[LONGEST_EXPANSION];
} reader;

/* Gives 0 at the end. A byte that is not UTF-8 stands for itself. */
static utf8proc_int32_t next_letter(reader *r)
{
    while (r->next >= r->count) {
        utf8proc_int32_t code;
        if (!*r->text)
            return 0;
        utf8proc_ssize_t bytes = *r->text < 0x80 ? 0 : utf8proc_iterate(r->text, -1, &code);
        if (bytes <= 0)
            return tolower(*r->text++);
        r->text += bytes;
        r->next = 0;
        r->count = utf8proc_decompose_char(
            code, r->pending, LONGEST_EXPANSION,
            UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE, NULL);
        if (r->count > LONGEST_EXPANSION)
            r->count = LONGEST_EXPANSION;
    }
    return r->pending[r->next++];
}

/* `letter`, or if it is padding the first one after it that is not. */
static utf8proc_int32_t past_padding(reader *r, utf8proc_int32_t letter)
{
    while (letter == ' ' || letter == '\t')
        letter = next_letter(r);
    return letter;
}

bool slm_alike(const char *a, const char *b)
{
    reader left = {.text = (const utf8proc_uint8_t *)a},
           right = {.text = (const utf8proc_uint8_t *)b};
    utf8proc_int32_t x = past_padding(&left, ' '), y = past_padding(&right, ' ');
    while (x && x == y) {
        x = next_letter(&left);
        y = next_letter(&right);
    }
    return !past_padding(&left, x) && !past_padding(&right, y);
}

void slm_append_letters(slm_text *out, const char *text)
{
    reader r = {.text = (const utf8proc_uint8_t *)text};
    for (utf8proc_int32_t letter; (letter = past_padding(&r, ' '));) {
        utf8proc_uint8_t bytes[4];
        slm_text_append(out, bytes, (size_t)utf8proc_encode_char(letter, bytes));
    }
}
