/* Numbers as programs write them, and as spreadsheets show them. */
#include "table/cell.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST = 400 }; /* holds any double written without an exponent */

/* A sign, digits with at most one point or comma, and an exponent; times 10^shift. There is room
 * for SLM_OVERREAD bytes at `end`. */
static slm_cell_kind parse_bare(const char *text, char *end, long shift, double *value)
{
    memset(end, 0, SLM_OVERREAD);
    const char *first = text + ((*text == '-') | (*text == '+'));
    uint64_t digits = 0;
    const char *mark = slm_read_digits(first, &digits), *last = mark;
    bool marked = *mark == '.' || *mark == ',';
    if (marked)
        last = slm_read_digits(mark + 1, &digits);
    long places = marked ? last - mark - 1 : 0, count = mark - first + places, power = 0;
    if (!count || slm_read_exponent(last, &power) != end || (marked && *mark == ',' && !places))
        return SLM_CELL_TEXT;
    for (const char *p = first; count > 19 && (*p == '0' || p == mark); p++)
        count -= p != mark;
    if (count <= 19) {
        *value = slm_decimal(digits, power + shift - places);
    } else {
        char copy[LONGEST + 16];
        snprintf(copy, sizeof copy, "%.*se%ld", (int)(last - first), first, power + shift);
        if (marked)
            copy[mark - first] = '.';
        *value = strtod(copy, NULL);
    }
    *value *= 1 - 2 * (*text == '-');
    if (!isfinite(*value))
        return SLM_CELL_TEXT;
    if (!marked)
        return SLM_CELL_WHOLE;
    bool group = places == 3 && last == end && mark > first && mark - first <= 3 && *first != '0';
    return (group && !shift ? SLM_CELL_POINT_OR_GROUP : SLM_CELL_POINT) + (*mark == ',');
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
    long shift = take(&s, percent, true) ? -2 : 0;
    if (shift || take(&s, currencies, true))
        take(&s, spaces, true);
    negative += take(&s, minuses, true) != NULL;
    if (negative > 1 || s.p == s.end || !(slm_is_digit(*s.p) || *s.p == '.'))
        return SLM_CELL_TEXT;

    char bare[LONGEST + 1 + SLM_OVERREAD] = "-", *end = bare + negative;
    const char *separator = ungroup(&s, &end);
    memcpy(end, s.p, (size_t)(s.end - s.p));
    slm_cell_kind kind = parse_bare(bare, end + (s.end - s.p), shift, value);
    if (!separator || kind == SLM_CELL_TEXT)
        return kind;
    return *separator == ',' ? SLM_CELL_POINT : *separator == '.' ? SLM_CELL_COMMA : kind;
}

slm_cell_kind slm_parse_number(const char *text, size_t length, double *value)
{
    if (!length || length > LONGEST || (unsigned)((*text | 0x20) - 'a') < 26)
        return SLM_CELL_TEXT;
    char copy[LONGEST + SLM_OVERREAD];
    slm_cell_kind kind = parse_bare(copy, mempcpy(copy, text, length), 0, value);
    return kind != SLM_CELL_TEXT ? kind : parse_dressed((span){text, text + length}, value);
}
