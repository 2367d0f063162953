/* Growing text, and small helpers for strings. */
#ifndef SLM_BASE_TEXT_H
#define SLM_BASE_TEXT_H

#include "base/digits.h"
#include "base/memory.h"

/* Zero is empty. A failed allocation is remembered, so that only the last step needs a check. */
typedef struct {
    char *data; /* ends with a NUL, once anything has been added */
    size_t length, capacity;
    bool failed;
} slm_text;

#define SLM_TEXT(name) SLM_SCOPED(slm_text, name, slm_text_free)

void slm_text_append(slm_text *text, const void *bytes, size_t count);
void slm_text_printf(slm_text *text, const char *format, ...) SLM_PRINTF(2, 3);
void slm_text_free(slm_text *text);

/* Hands the text over, to be freed with free(), and leaves `text` empty. */
slimelm_status slm_text_take(slm_text *text, char **out, slm_ctx *ctx);

char *slm_strdup(slm_arena *arena, const char *string);

/* Ends `*rest` at its first `separator` and returns it, like BSD's strsep. `*rest` moves past the
 * separator, or becomes NULL if there is none. */
char *slm_next_item(char **rest, char separator);

/* The bytes in the first character, or 0 if it is not valid UTF-8. */
size_t slm_utf8_length(const char *text, size_t available);
bool slm_is_utf8(const char *text);

/* Whether two names are the same to a reader: but for padding, letter case, invisible marks, and
 * the several ways to write one letter (macOS may give "o" and two dots where Windows gives "ö").
 */
bool slm_alike(const char *a, const char *b);

/* Appends `text` in the form that slm_alike compares, without its spaces. */
void slm_append_letters(slm_text *out, const char *text);

/* For "did you mean": the edits from one word to another, up to SLM_MANY_EDITS. A swap of
 * neighbours is one edit, and a change of case is none. */
enum { SLM_MANY_EDITS = 3 };
size_t slm_edit_distance(const char *a, const char *b);
bool slm_nearly_equal(const char *typed, const char *name);

#endif
