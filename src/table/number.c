/* Text to the nearest double. The exact cases follow Clinger (1990), "How to read floating point
 * numbers accurately": if the digits and the power of ten are both exact, one operation rounds
 * correctly. Everything else goes to strtod. */
#include "table/cell.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST = 400 }; /* holds any double written without an exponent */

const double slm_powers_of_ten[23] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                      1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                      1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* digits x 10^power, unless that cannot be rounded cheaply. */
static bool scale(uint64_t digits, long power, double *out)
{
    long size = labs(power);
    if (!(digits >> 53) && size <= 22) {
        double ten = slm_powers_of_ten[size];
        *out = power < 0 ? (double)digits / ten : (double)digits * ten;
        return true;
    }
#if LDBL_MANT_DIG == 64 && defined(__x86_64__)
    /* Rounding to 64 bits and then to 53 is wrong only if the first lands on a midpoint. */
    if (size <= 27) {
        long double ten =
            (long double)slm_powers_of_ten[size / 2] * slm_powers_of_ten[size - size / 2];
        long double wide = power < 0 ? (long double)digits / ten : (long double)digits * ten;
        uint64_t bits;
        memcpy(&bits, &wide, sizeof bits);
        *out = (double)wide;
        return (bits & 0x7ff) != 0x400;
    }
#endif
    return false;
}

static const char *read_digits(const char *p, const char *end, uint64_t *digits)
{
    uint64_t sum = *digits;
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    /* Eight at a time: pairs, then fours, then the whole. */
    for (uint64_t eight; end - p >= 8; p += 8) {
        memcpy(&eight, p, 8);
        eight ^= 0x3030303030303030;
        if ((eight | (eight + 0x7676767676767676)) & 0x8080808080808080)
            break;
        eight = (eight * 10 + (eight >> 8)) & 0x00ff00ff00ff00ff;
        eight = (eight * 100 + (eight >> 16)) & 0x0000ffff0000ffff;
        sum = sum * 100000000 + ((eight * 10000 + (eight >> 32)) & 0xffffffff);
    }
#endif
    for (; p < end && slm_is_digit(*p); p++)
        sum = sum * 10 + (uint64_t)(*p - '0');
    *digits = sum;
    return p;
}

static const char *read_exponent(const char *p, const char *end, long *out)
{
    if (p == end || (*p | 0x20) != 'e')
        return p;
    bool negative = ++p < end && *p == '-';
    p += p < end && (*p == '-' || *p == '+');
    const char *first = p;
    for (*out = 0; p < end && slm_is_digit(*p) && p - first < 4; p++)
        *out = *out * 10 + (*p - '0');
    *out = negative ? -*out : *out;
    return p > first ? p : NULL;
}

/* A sign, digits with at most one point or comma, and an exponent; times 10^shift. */
static slm_cell_kind parse_bare(const char *text, const char *end, long shift, double *value)
{
    const char *first = text + (*text == '-' || *text == '+');
    uint64_t digits = 0;
    const char *mark = read_digits(first, end, &digits), *last = mark;
    bool marked = mark < end && (*mark == '.' || *mark == ',');
    if (marked)
        last = read_digits(mark + 1, end, &digits);
    long places = marked ? last - mark - 1 : 0, count = mark - first + places, power = 0;
    if (!count || read_exponent(last, end, &power) != end || (marked && *mark == ',' && !places))
        return SLM_CELL_TEXT;
    for (const char *p = first; count > 19 && (*p == '0' || p == mark); p++)
        count -= p != mark;
    if (count > 19 || !scale(digits, power + shift - places, value)) {
        char copy[LONGEST + 16];
        snprintf(copy, sizeof copy, "%.*se%ld", (int)(last - first), first, power + shift);
        if (marked)
            copy[mark - first] = '.';
        *value = strtod(copy, NULL);
    }
    *value = *text == '-' ? -*value : *value;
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

    char bare[LONGEST + 2] = "-", *end = bare + negative;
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
    slm_cell_kind kind = parse_bare(text, text + length, 0, value);
    return kind != SLM_CELL_TEXT ? kind : parse_dressed((span){text, text + length}, value);
}
