#include "base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

static bool reserve(slm_text *text, size_t more)
{
    if (text->failed)
        return false;
    if (text->data && more < text->capacity - text->length)
        return true;
    size_t capacity = slm_max(text->length + more + 1, slm_max(2 * text->capacity, 256));
    char *data = more < PTRDIFF_MAX / 2 ? realloc(text->data, capacity) : NULL;
    if (!data) {
        text->failed = true;
        return false;
    }
    text->data = data;
    text->capacity = capacity;
    return true;
}

void slm_text_append(slm_text *text, const void *bytes, size_t count)
{
    if (!reserve(text, count))
        return;
    if (count)
        memcpy(text->data + text->length, bytes, count);
    text->length += count;
    text->data[text->length] = '\0';
}

void slm_text_printf(slm_text *text, const char *format, ...)
{
    for (size_t room = 64; reserve(text, room);) {
        va_list args;
        va_start(args, format);
        int written = vsnprintf(text->data + text->length, room + 1, format, args);
        va_end(args);
        text->failed = written < 0;
        if (written >= 0 && (size_t)written <= room) {
            text->length += (size_t)written;
            return;
        }
        room = (size_t)written;
    }
}

void slm_text_free(slm_text *text)
{
    free(text->data);
    *text = (slm_text){0};
}

slimelm_status slm_text_take(slm_text *text, char **out, slm_ctx *ctx)
{
    slm_text_append(text, "", 0);
    if (text->failed)
        return slm_no_memory(ctx);
    *out = text->data;
    *text = (slm_text){0};
    return SLIMELM_OK;
}

char *slm_strdup(slm_arena *arena, const char *string)
{
    return slm_alloc_copy(arena, string, strlen(string) + 1, 1);
}

char *slm_next_item(char **rest, char separator)
{
    char *first = *rest, *end = first ? strchr(first, separator) : NULL;
    if (end)
        *end++ = '\0';
    *rest = end;
    return first;
}

size_t slm_utf8_length(const char *text, size_t available)
{
    utf8proc_int32_t code;
    utf8proc_ssize_t bytes =
        utf8proc_iterate((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)available, &code);
    return bytes > 0 ? (size_t)bytes : 0;
}

bool slm_is_utf8(const char *text)
{
    for (size_t left = strlen(text), bytes; left; left -= bytes, text += bytes) {
        bytes = slm_utf8_length(text, left);
        if (!bytes)
            return false;
    }
    return true;
}

static bool within_edits(const char *a, const char *b, size_t edits)
{
    for (; *a && tolower((unsigned char)*a) == tolower((unsigned char)*b); a++)
        b++;
    if (!*a || !*b)
        return strlen(a) + strlen(b) <= edits;
    bool swapped = a[0] == b[1] && a[1] == b[0];
    return edits-- && (within_edits(a + 1, b, edits) || within_edits(a, b + 1, edits) ||
                       within_edits(a + 1 + swapped, b + 1 + swapped, edits));
}

size_t slm_edit_distance(const char *a, const char *b)
{
    size_t edits = 0;
    while (edits < SLM_MANY_EDITS && !within_edits(a, b, edits))
        edits++;
    return edits;
}

bool slm_nearly_equal(const char *typed, const char *name)
{
    return slm_edit_distance(typed, name) <= (strlen(name) > 3 ? 2 : 1);
}
