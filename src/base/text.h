/* Growing text, and small helpers for strings. */
#ifndef SLM_BASE_TEXT_H
#define SLM_BASE_TEXT_H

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

/* The shortest of 15, 16 or 17 digits that reads back to the same bits. Returns `out`. */
char *slm_format_number(double value, char out[static 32]);

/* The bytes in the first character, or 0 if it is not valid UTF-8. */
size_t slm_utf8_length(const char *text, size_t available);
bool slm_is_utf8(const char *text);

/* For "did you mean": whether two short words are at most two edits apart. */
bool slm_nearly_equal(const char *a, const char *b);

#endif
