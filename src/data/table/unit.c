#include "data/table/unit.h"

#include "base/store.h"
#include "base/text.h"
#include "data/table/kind.h"

#include <string.h>

slm_unit slm_unit_of(const char *text)
{
    slm_unit unit = {""};
    size_t length = strlen(text);
    if (length >= 2 && strchr("[(", *text) && strchr("])", text[length - 1])) {
        text++;
        length -= 2;
    }
    slm_trim(&text, &length);
    if (length < sizeof unit.text && strspn(text, "-=_:+ ") < length)
        memcpy(unit.text, text, length);
    return unit;
}

/* The bracket that opens a name's unit, or NULL. */
static const char *unit_start(const char *name)
{
    size_t length = strlen(name);
    if (!length || !strchr("])", name[length - 1]))
        return NULL;
    const char *start = strrchr(name, name[length - 1] == ']' ? '[' : '(');
    return start && !slm_is_digit(start[1]) ? start : NULL; /* x[0] is an index */
}

slm_unit slm_unit_in_name(const char *name)
{
    const char *start = unit_start(name);
    return slm_unit_of(start ? start : "");
}

bool slm_same_before_units(const char *a, const char *b)
{
    const char *a_end = unit_start(a), *b_end = unit_start(b);
    return a_end && b_end && a_end - a == b_end - b && strncmp(a, b, (size_t)(a_end - a)) == 0 &&
           *slm_unit_of(a_end).text && *slm_unit_of(b_end).text;
}

/* The bytes in the first of `starts` with which the text starts, or 0. */
static size_t start_length(const char *text, const char *const *starts)
{
    for (; *starts; starts++)
        if (strncmp(text, *starts, strlen(*starts)) == 0)
            return strlen(*starts);
    return 0;
}

static const char *const degrees[] = {"\u00b0", "\u00ba", "deg", "Deg", "DEG", NULL};
static const char *const micros[] = {"\u00b5", "\u03bc", NULL};

/* Without spaces, carets or the sign for degrees, and with "u" for micro. */
static slm_unit plain(slm_unit unit)
{
    slm_unit out = {""};
    char *end = out.text;
    for (const char *p = unit.text + start_length(unit.text, degrees); *p;) {
        size_t micro = start_length(p, micros);
        if (micro)
            *end++ = 'u';
        else if (*p != ' ' && *p != '^')
            *end++ = *p;
        p += micro ? micro : 1;
    }
    return out;
}

bool slm_units_differ(slm_unit a, slm_unit b)
{
    if (!*a.text || !*b.text)
        return false;
    a = plain(a);
    b = plain(b);
    /* Letter case counts only where it is all that tells milli from mega. */
    bool milli_or_mega = *a.text != *b.text && (*a.text == 'm' || *a.text == 'M') && a.text[1] &&
                         strcmp(a.text + 1, b.text + 1) == 0;
    return milli_or_mega || !slm_alike(a.text, b.text);
}

static const char *without_prefix(const char *text)
{
    return text + (*text && text[1] && strchr("pnumchkKMG", *text));
}

bool slm_units_are_akin(slm_unit a, slm_unit b)
{
    if (start_length(a.text, degrees) && start_length(b.text, degrees))
        return true;
    a = plain(a);
    b = plain(b);
    return *a.text && strcmp(without_prefix(a.text), without_prefix(b.text)) == 0;
}

void slm_unit_save(json_t **object, slm_unit unit)
{
    if (*unit.text)
        slm_json_set(object, "unit", json_string(unit.text));
}

slimelm_status slm_unit_load(const json_t *object, slm_unit *out, slm_ctx *ctx)
{
    const json_t *saved = json_object_get(object, "unit");
    *out = (slm_unit){""};
    if (!saved)
        return SLIMELM_OK;
    if (!json_is_string(saved) || json_string_length(saved) >= sizeof out->text)
        return slm_damaged(ctx, "unit");
    memcpy(out->text, json_string_value(saved), json_string_length(saved));
    return SLIMELM_OK;
}
