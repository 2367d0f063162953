#include "data/table/number.h"

#include "base/text_index.h"
#include "data/table/decimal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXPONENT_ROOM = 16, LONGEST_LABEL = 40, LONGEST_UNIT = 16, LONGEST_HEX = 16 };

/* A sign, digits with at most one point or comma, and an exponent; times 10^shift. Writes over the
 * text, and up to EXPONENT_ROOM bytes after it. */
static slm_cell_kind parse_bare(char *text, size_t length, int shift, double *value)
{
    char *first = text + ((*text == '-') | (*text == '+')), *end = text + length;
    *end = '\0';
    char *mark = first + strspn(first, "0123456789");
    bool comma = *mark == ',', marked = comma || *mark == '.';
    size_t places = marked ? strspn(mark + 1, "0123456789") : 0;
    char *last = mark + marked + places;
    if (marked)
        *mark = '.';
    if ((!places && (comma || mark == first)) || slm_read_double(first, end, value) != end)
        return SLM_CELL_TEXT;
    if (shift) { /* multiplying would round a second time */
        double power = last < end ? fmax(fmin(strtod(last + 1, NULL), 9999), -9999) : 0;
        slm_read_double(first, last + snprintf(last, EXPONENT_ROOM, "e%d", (int)power + shift),
                        value);
    }
    *value *= 1 - 2 * (*text == '-');
    if (!isfinite(*value))
        return SLM_CELL_TEXT;
    if (!marked)
        return SLM_CELL_WHOLE;
    bool group = places == 3 && last == end && mark > first && mark - first <= 3 && *first != '0';
    return (group && !shift ? SLM_CELL_POINT_OR_GROUP : SLM_CELL_POINT) + comma;
}

static const char *const spaces[] = {" ", "\u00a0", "\u202f", "\u2009", NULL};
static const char *const currencies[] = {"$", "\u20ac", "\u00a3", "\u00a5", "\u20b9", NULL};
static const char *const minuses[] = {"-", "\u2212", "\u2013", NULL};
static const char *const separators[] = {",",      ".",      " ", "\u00a0", "\u202f",
                                         "\u2009", "\u2019", "'", NULL};
static const char *const percent[] = {"%", NULL};

typedef struct {
    const char *p, *end;
} span;

/* Takes one of `signs` from the front or the back of `s`, and returns it. */
static const char *take(span *s, const char *const *signs, bool back)
{
    for (; *signs; signs++) {
        size_t length = strlen(*signs);
        if ((size_t)(s->end - s->p) < length ||
            memcmp(back ? s->end - length : s->p, *signs, length) != 0)
            continue;
        if (back)
            s->end -= length;
        else
            s->p += length;
        return *signs;
    }
    return NULL;
}

/* Copies the digits before the decimal mark without their separator, which it returns. Groups are
 * of three digits, or of two before a last of three, as in India. */
static const char *ungroup(span *s, char **out)
{
    const char *p = s->p;
    while (p < s->end && slm_is_digit(*p))
        p++;
    if (p == s->p || p - s->p > 3 || *s->p == '0')
        return NULL;
    span rest = {p, s->end};
    const char *separator = take(&rest, separators, false), *const same[] = {separator, NULL};
    size_t groups = 0, size = 0;
    for (rest.p = p; take(&rest, same, false); groups++) {
        for (size = 0; rest.p < rest.end && slm_is_digit(*rest.p); rest.p++)
            size++;
        if (size != 3 && (size != 2 || *separator != ','))
            return NULL;
    }
    bool marks = separator && (*separator == ',' || *separator == '.');
    if (size != 3 || (marks && groups == 1 && (rest.p == rest.end || (*rest.p | 0x20) == 'e')))
        return NULL;
    for (; s->p < rest.p; s->p++)
        if (slm_is_digit(*s->p))
            *(*out)++ = *s->p;
    return separator;
}

/* As spreadsheets show numbers: $1,234.50, (12), 12-, 1 234,5 or 12%. */
static slm_cell_kind parse_dressed(span s, double *value)
{
    int negative = 0;
    take(&s, currencies, false);
    take(&s, spaces, false);
    if (s.end - s.p > 2 && *s.p == '(' && s.end[-1] == ')') {
        s = (span){s.p + 1, s.end - 1};
        negative++;
    }
    negative += take(&s, minuses, false) != NULL;
    s.p += !negative && s.p < s.end && *s.p == '+';
    if (take(&s, currencies, false))
        take(&s, spaces, false);
    int shift = take(&s, percent, true) ? -2 : 0;
    if (shift || take(&s, currencies, true))
        take(&s, spaces, true);
    negative += take(&s, minuses, true) != NULL;
    if (negative > 1 || s.p == s.end || !(slm_is_digit(*s.p) || *s.p == '.'))
        return SLM_CELL_TEXT;

    char bare[SLM_LONGEST_NUMBER + 1 + EXPONENT_ROOM] = "-", *end = bare + negative;
    const char *separator = ungroup(&s, &end);
    memcpy(end, s.p, (size_t)(s.end - s.p));
    slm_cell_kind kind = parse_bare(bare, (size_t)(end - bare + (s.end - s.p)), shift, value);
    if (!separator || kind == SLM_CELL_TEXT)
        return kind;
    return *separator == ',' ? SLM_CELL_POINT : *separator == '.' ? SLM_CELL_COMMA : kind;
}

slm_cell_kind slm_parse_number(const char *text, size_t length, double *value)
{
    if (!length || length > SLM_LONGEST_NUMBER || (unsigned)((*text | 0x20) - 'a') < 26)
        return SLM_CELL_TEXT;
    char copy[SLM_LONGEST_NUMBER + EXPONENT_ROOM];
    slm_cell_kind kind = parse_bare(memcpy(copy, text, length), length, 0, value);
    return kind != SLM_CELL_TEXT ? kind : parse_dressed((span){text, text + length}, value);
}

size_t slm_name_length(const char *text, size_t length)
{
    bool named = length && !slm_is_digit(*text) && *text != '<' && *text != '>';
    for (size_t i = 1; i < slm_min(length, LONGEST_LABEL) && named; i++)
        if (text[i] == ':' || text[i] == '=')
            return i + 1;
    return 0;
}

static const char *past_number(const char *p)
{
    p += *p == '-' || *p == '+';
    p += strspn(p, "0123456789.,");
    if ((*p | 0x20) == 'e' && slm_is_digit(p[1 + (p[1] == '-' || p[1] == '+')]))
        p += 2 + strspn(p + 2, "0123456789");
    return p;
}

slm_unit slm_quantity_unit(const char *text)
{
    double value;
    if (slm_parse_number(text, strlen(text), &value) != SLM_CELL_TEXT) {
        for (const char *const *sign = currencies; *sign; sign++)
            if (strstr(text, *sign))
                return slm_unit_of(*sign);
        return slm_unit_of("");
    }
    const char *first = text + slm_name_length(text, strlen(text));
    first += strspn(first, " ");
    const char *end = past_number(first);
    bool hexadecimal = *first == '0' && (first[1] | 0x20) == 'x';
    return slm_unit_of(hexadecimal || end == first ? "" : end);
}

slm_cell_kind slm_parse_quantity(const char *text, double *value, uint64_t *affixes)
{
    size_t label = slm_name_length(text, strlen(text)), digits;
    const char *first = text + label + strspn(text + label, " ");
    *affixes = slm_hash(text, label) | 1;
    if (*first == '0' && (first[1] | 0x20) == 'x') {
        digits = strspn(first + 2, "0123456789abcdefABCDEF");
        *value = (double)strtoull(first, NULL, 16);
        if (digits && digits <= LONGEST_HEX && !first[2 + digits])
            return SLM_CELL_WHOLE;
    }
    const char *end = past_number(first), *name = end;
    size_t length = strlen(name);
    slm_trim(&name, &length);
    if (length ? length > LONGEST_UNIT || ((unsigned char)*name < 'A' && !strchr("*%/\"'", *name))
               : !label)
        return SLM_CELL_TEXT;
    *affixes += slm_hash(name, length) << 1;
    return slm_parse_number(first, (size_t)(end - first), value);
}
