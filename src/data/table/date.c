#include "data/table/date.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_PARTS = 3 };

typedef struct {
    int value[MOST_PARTS], digits[MOST_PARTS]; /* a month's name has 0 digits */
    int count, named;                          /* named: which part is that name, or -1 */
    char separator;
    bool timed;
    double seconds;
} parts;

static int read_whole(const char **p, int *digits)
{
    int value = 0;
    for (*digits = 0; slm_is_digit(**p) && *digits < 9; ++*digits)
        value = value * 10 + *(*p)++ - '0';
    return value;
}

static bool is_letter(char c)
{
    return (unsigned)((c | 0x20) - 'a') < 26;
}

/* Which of `names` starts with the word's three or more letters, from 1; or 0. */
static int find_name(const char *const *names, const char *word, size_t length)
{
    for (int i = 0; length >= 3 && names[i]; i++)
        if (strncasecmp(names[i], word, length) == 0)
            return i + 1;
    return 0;
}

/* After the hour: ":MM[:SS[.fff]] [AM|PM] [Z|UTC|GMT] [+HH[:MM]]". */
static bool read_time(const char **text, int hour, parts *out)
{
    const char *p = *text + 1;
    int digits, minute = read_whole(&p, &digits);
    double second = 0;
    if (digits == 2 && *p == ':') {
        p++;
        second = read_whole(&p, &digits);
        if ((*p == '.' || *p == ',') && slm_is_digit(p[1]))
            for (uint64_t unit = 10; slm_is_digit(*++p); unit *= unit < 1e18 ? 10 : 1)
                second += (*p - '0') / (double)unit;
    }
    if (digits != 2 || (hour > 24 && (out->count || *p || p - *text < 6)) || minute > 59 ||
        second >= 61 || out->timed)
        return false;
    p += *p == ' ';
    if (strncasecmp(p, "am", 2) == 0 || strncasecmp(p, "pm", 2) == 0) {
        hour = hour % 12 + ((*p | 0x20) == 'p' ? 12 : 0);
        p += 2 + (p[2] == ' ');
    }
    p += *p == 'Z' ? 1 : strncmp(p, "UTC", 3) == 0 || strncmp(p, "GMT", 3) == 0 ? 3 : 0;
    if ((*p == '+' || *p == '-') && out->count) {
        int sign = *p++ == '+' ? 1 : -1, zone = read_whole(&p, &digits);
        if (digits != 2 && digits != 4)
            return false;
        zone = digits == 4 ? zone / 100 * 60 + zone % 100 : zone * 60;
        if (*p == ':') {
            p++;
            zone += read_whole(&p, &digits);
        }
        minute -= sign * zone;
    }
    out->seconds = hour * 3600.0 + minute * 60.0 + second;
    out->timed = true;
    *text = p;
    return true;
}

static bool read_word(const char **p, parts *out)
{
    static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                         "june",     "july",     "august", "september", "october",
                                         "november", "december", NULL};
    static const char *const days[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday",    NULL};
    const char *word = *p;
    while (is_letter(**p))
        ++*p;
    size_t length = (size_t)(*p - word);
    int month = find_name(months, word, length);
    if (!month)
        return out->count ? slm_in_list("t,st,nd,rd,th,at,of", word, length, true)
                          : find_name(days, word, length) != 0;
    if (out->named >= 0 || out->count == MOST_PARTS)
        return false;
    out->named = out->count;
    out->value[out->count++] = month;
    return true;
}

static bool split(const char *p, parts *out)
{
    while (*p) {
        if (is_letter(*p)) {
            if (!read_word(&p, out))
                return false;
        } else if (slm_is_digit(*p)) {
            int digits, value = read_whole(&p, &digits);
            if (*p == ':' && digits <= (out->count ? 2 : 4)) {
                if (!read_time(&p, value, out))
                    return false;
                continue;
            }
            if (out->count == MOST_PARTS || digits > 4)
                return false;
            if (out->count == 0)
                out->separator = *p;
            else if (out->count == 1 && out->named < 0 && *p && *p != out->separator)
                return false;
            out->digits[out->count] = digits;
            out->value[out->count++] = value;
        } else if (strchr("-/., ", *p) && (out->count || *p != '-')) {
            p++;
        } else {
            return false;
        }
    }
    return true;
}

/* From 1970 to the first day of a month, which may be the 13th. */
static int days_until(int year, int month)
{
    static const int before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    int leaps = year - (month <= 2);
    return (year - 1) * 365 + leaps / 4 - leaps / 100 + leaps / 400 + before[month - 1] - 719162;
}

/* False if there is no such day. Two-digit years run from 1969 to 2068, as in POSIX. */
static bool count_days(const parts *d, int year_at, int month_at, int day_at, double *out)
{
    int year = d->value[year_at], month = d->value[month_at];
    int day = day_at < 0 ? 1 : d->value[day_at];
    if (d->digits[year_at] == 2)
        year += year < 69 ? 2000 : 1900;
    if (year < 1000 || year > 2999 || month < 1 || month > 12 || d->digits[month_at] > 2 ||
        day < 1 || day > days_until(year, month + 1) - days_until(year, month))
        return false;
    *out = days_until(year, month) + day - 1 + d->seconds / 86400;
    return true;
}

static slm_cell_kind date_if(bool valid)
{
    return valid ? SLM_CELL_DATE : SLM_CELL_TEXT;
}

slm_cell_kind slm_parse_date(const char *text, size_t length, bool day_first, double *days)
{
    char copy[64] = "";
    parts d = {.named = -1};
    if (length < 4 || length >= sizeof copy || !split(memcpy(copy, text, length), &d))
        return SLM_CELL_TEXT;
    if (d.count < 2) {
        *days = d.seconds / 86400;
        return date_if(d.count == 0 && d.timed);
    }
    bool year_first = d.digits[0] == 4;
    if (d.named < 0 && (!d.separator || !strchr(d.count == 2 ? "-/" : "-/.", d.separator)))
        return SLM_CELL_TEXT;
    if (d.count == 2 && year_first)
        return date_if(d.digits[1] != 1 && count_days(&d, 0, 1, -1, days));
    if (d.count == 2)
        return date_if((d.named == 0 || (d.digits[0] == 2 && d.digits[1] == 4)) &&
                       count_days(&d, 1, 0, -1, days));
    if (year_first)
        return date_if(d.named != 2 && count_days(&d, 0, 1, 2, days));
    if (d.named >= 0)
        return date_if(d.named < 2 && count_days(&d, 2, d.named, 1 - d.named, days));

    double by_day = 0, by_month = 0;
    bool day = count_days(&d, 2, 1, 0, &by_day);
    bool month = d.separator != '.' && count_days(&d, 2, 0, 1, &by_month);
    *days = day && (day_first || !month) ? by_day : by_month;
    if (day && month)
        return by_day == by_month ? SLM_CELL_DATE : SLM_CELL_EITHER_FIRST;
    return day ? SLM_CELL_DAY_FIRST : month ? SLM_CELL_MONTH_FIRST : SLM_CELL_TEXT;
}

/* The end of the field that `width` of a pattern's `letter` stand for. */
static const char *pass_field(const char *p, char letter, size_t width, bool abuts)
{
    if (strchr("XZz", letter))
        return p + strspn(p, "+-:0123456789ZUTCGM");
    size_t digits = strspn(p, "0123456789");
    while (!digits && strchr("MEa", letter) && is_letter(*p))
        p++;
    return p + (abuts ? slm_min(digits, width) : digits);
}

/* Puts the fields in the order of ISO 8601, and reads that. */
slm_cell_kind slm_parse_date_as(const char *pattern, const char *text, double *days)
{
    static const char letters[] = "yMdHmsSaXE", others[] = "YhkKZz", same[] = "yHHHXX";
    char f[sizeof letters][12] = {"1970", "1", "1"}, iso[128];
    for (bool quoted = false; *pattern;) {
        bool toggles = *pattern == '\'' && *++pattern != '\'';
        quoted ^= toggles;
        if (toggles || quoted || !is_letter(*pattern)) {
            if (!toggles && *text++ != *pattern++)
                return SLM_CELL_TEXT;
            continue;
        }
        const char *other = strchr(others, *pattern);
        const char *field = strchr(letters, other ? same[other - others] : *pattern);
        size_t width = strspn(pattern, (char[]){*pattern, '\0'});
        const char *end = pass_field(text, *pattern, width, is_letter(pattern[width]));
        if (!field || end == text || end - text >= (ptrdiff_t)sizeof *f)
            return SLM_CELL_TEXT;
        snprintf(f[field - letters], sizeof *f, "%.*s", (int)(end - text), text);
        pattern += width;
        text = end;
    }
    const char *century = strlen(f[0]) != 2 ? "" : strcmp(f[0], "69") < 0 ? "20" : "19";
    int length = snprintf(iso, sizeof iso, "%s%s-%s-%s %ld:%02ld:%02ld.%03ld%s%s", century, f[0],
                          f[1], f[2], atol(f[3]), atol(f[4]), atol(f[5]), atol(f[6]), f[7], f[8]);
    return *text ? SLM_CELL_TEXT : slm_parse_date(iso, (size_t)length, true, days);
}

char *slm_format_date(double days, char out[static SLM_DATE_ROOM])
{
    /* Windows has no gmtime for the years before 1970. */
    double rounded = round(days * 86400);
    int day = (int)floor(rounded / 86400), second = (int)(rounded - day * 86400.0);
    int year = 1971 + day / 365, month = 12, length = 0;
    while (days_until(year, 1) > day)
        year--;
    while (days_until(year, month) > day)
        month--;
    if (days < 0 || days >= 1)
        length = snprintf(out, SLM_DATE_ROOM, "%d-%02d-%02d", year, month,
                          day - days_until(year, month) + 1);
    if (second || !length)
        snprintf(out + length, SLM_DATE_ROOM - length, "%s%02d:%02d:%02d", length ? " " : "",
                 second / 3600, second / 60 % 60, second % 60);
    return out;
}
