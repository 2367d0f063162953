#include "data/recordings/stamps.h"

#include "base/sort.h"
#include "data/split/name_words.h"
#include "data/table/date.h"
#include "data/table/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DAY 86400.0
#define UNIX_FIRST 1e9 /* 2001 */
#define UNIX_LAST 2.5e9
#define SHEET_EPOCH 25569.0 /* 1970, as a spreadsheet counts days */

enum { VALUES_SEEN = 255 };

static const char digits[] = "0123456789";

static const struct {
    const char *words;
    double seconds;
} units[] = {
    {"ms,msec,msecs,millis,millisecond,milliseconds", 1e-3},
    {"us,usec,usecs,micros,microsecond,microseconds,\u00b5s,\u03bcs", 1e-6}, /* micro, and mu */
    {"ns,nsec,nsecs,nanos,nanosec,nanosecond,nanoseconds", 1e-9},
    {"s,sec,secs,second,seconds", 1},
    {"min,mins,minute,minutes", 60},
    {"h,hr,hrs,hour,hours", 3600},
    {"day,days", DAY},
};

/* The share of a second that a word such as the first of "mSec" stands for, or 1. */
static double prefix_of(const char *word)
{
    return slm_word_is(word, "m,milli")                 ? 1e-3
           : slm_word_is(word, "u,micro,\u00b5,\u03bc") ? 1e-6
           : slm_word_is(word, "n,nano")                ? 1e-9
                                                        : 1;
}

/* The seconds in the last unit that a name states, or 0. In "m/s" or "per hour" the unit is
 * another, and a letter that starts a longer name, as in "S_Timestamp", is none. */
static double named_unit(const char *name)
{
    slm_name_words words = slm_words_of(name);
    bool timely = slm_count_words(&words, "t,time,timestamp,elapsed,uptime");
    if (!timely && (strchr(name, '/') || slm_count_words(&words, "per")))
        return 0;
    for (size_t w = words.count; w-- && (w || words.count == 1 || words.word[0][1]);)
        for (size_t k = 0; k < SLM_LENGTH(units); k++)
            if (slm_word_is(words.word[w], units[k].words) && (units[k].seconds <= 1 || timely))
                return units[k].seconds == 1 && w ? prefix_of(words.word[w - 1]) : units[k].seconds;
    return 0;
}

slm_clock_hint slm_hint_of_name(const char *name)
{
    static const char times[] = "t,ts,time,times,elapsed,clock,epoch,uptime,unix,utc";
    slm_name_words words = slm_words_of(name);
    if (slm_count_words(&words, "timestamp,timestamps,stamp,datetime,unixtime"))
        return SLM_HINT_STAMP;
    if (name[0] == 'T' && !words.word[0][1] && named_unit(name) == 0) /* a temperature */
        return SLM_NO_HINT;
    if (strcmp(name, "X_Value") == 0) /* LabVIEW's name for it */
        return SLM_HINT_LOOSE;
    size_t timely = slm_count_words(&words, times), plain = timely;
    for (size_t k = 0; k < SLM_LENGTH(units); k++)
        plain += slm_count_words(&words, units[k].words);
    plain += slm_count_words(&words, "in,since,boot,start,rel,relative,sys,system,log,device,local,"
                                     "host,sensor,sample,m,u,milli,micro");
    bool numbered = name[0] && slm_is_digit(name[1]); /* s2 and t1 are usually sensors */
    if (timely || named_unit(name) > 0)
        return plain == words.count && !numbered ? SLM_HINT_TIME : SLM_HINT_LOOSE;
    return slm_count_words(&words, "packet,pkt,seq,sequence,counter,cnt,frame,sample,samples,index,"
                                   "idx,tick,ticks,row,record")
               ? SLM_HINT_COUNTER
               : SLM_NO_HINT;
}

/* A date and a time whose digits run from the year to the second or beyond, whatever parts them:
 * 20240301T120000 or 2024-03-01_12-00-00-250. */
static double read_year_first(const char *text)
{
    char run[32], iso[64];
    size_t count = 0;
    for (const char *c = text; *c && count + 1 < sizeof run; c++)
        if (slm_is_digit(*c))
            run[count++] = *c;
        else if (!strchr("-/_:., TZ", *c))
            return NAN;
    run[count] = '\0';
    if (count < 14 || (strncmp(run, "19", 2) != 0 && strncmp(run, "20", 2) != 0))
        return NAN;
    int length = snprintf(iso, sizeof iso, "%.4s-%.2s-%.2s %.2s:%.2s:%.2s.%s0", run, run + 4,
                          run + 6, run + 8, run + 10, run + 12, run + 14);
    double days;
    return slm_parse_date(iso, (size_t)length, true, &days) == SLM_CELL_DATE ? days * DAY : NAN;
}

/* The time in a text that is no date: 12:00:00:250, 59:30.5, or 2 days 01:00:00. */
static double read_colons(const char *text, double *cycle)
{
    const char *p = strchr(text, ':');
    if (!p || p == text || !slm_is_digit(p[-1]))
        return NAN;
    while (p > text && slm_is_digit(p[-1]))
        p--;
    char *end;
    double seconds = (double)strtoul(p, &end, 10);
    size_t fields = 1;
    for (; fields < 3 && *end == ':' && strspn(end + 1, digits) == 2; fields++)
        seconds = 60 * seconds + (double)strtoul(end + 1, &end, 10);
    size_t places = *end && strchr(".,:", *end) ? strspn(end + 1, digits) : 0;
    if (places) { /* after a colon it counts milliseconds, and may lack its leading zeros */
        double scale = pow(10, (double)(*end == ':' ? slm_max(places, 3) : places));
        seconds += (double)strtoull(end + 1, &end, 10) / scale;
    }
    if (fields == 1 || *end == ':')
        return NAN;
    seconds *= fields == 2 && !places ? 60 : 1;
    bool counts_days = strstr(text, " day") != NULL, half_day = strpbrk(end, "Mm") != NULL;
    *cycle = counts_days ? 0 : fields == 2 && places ? 3600 : half_day ? DAY / 2 : DAY;
    return seconds + (counts_days ? DAY * (double)strtoul(text, NULL, 10) : 0);
}

bool slm_ends_in_reading(const char *text)
{
    const char *last = strrchr(text, ' ');
    double value;
    if (!last || !slm_kind_is_number(slm_parse_number(last + 1, strlen(last + 1), &value)))
        return false;
    size_t count = strlen(last + 1 + (last[1] == '+' || last[1] == '-'));
    bool of_time = count == 4 ? !strchr(last, '.') : count == 3 && !strchr(text, '.');
    return !of_time && memchr(text, ':', (size_t)(last - text));
}

/* For the spellings that a table keeps as text. Gives whether nearly every cell is a time. */
static bool read_texts(const slimelm_table *table, size_t column, slm_rows rows, slm_stamps *out)
{
    size_t read = 0, unread = 0;
    for (size_t i = 0; i < rows.count && unread <= read / 8 + 2; i++) {
        char room[32];
        const char *text = slm_column_text(table, column, slm_row(rows, i), room);
        double value = read_year_first(text);
        out->calendar |= !isnan(value);
        out->values[i] = isnan(value) ? read_colons(text, &out->cycle) : value;
        out->values[i] = slm_ends_in_reading(text) ? NAN : out->values[i];
        read += !isnan(out->values[i]);
        unread += *text && isnan(out->values[i]);
    }
    out->hint = SLM_HINT_STAMP;
    out->unit = 1;
    return read && unread <= read / 8;
}

/* The medians of the first values, and of the sizes of their steps. */
static void usual_sizes(const double *values, size_t count, double *value, double *step)
{
    double seen[VALUES_SEEN], steps[VALUES_SEEN];
    size_t kept = 0;
    for (size_t i = 0; i < count && kept < VALUES_SEEN; i++)
        if (!isnan(values[i]) && (!kept || values[i] != seen[kept - 1])) {
            steps[kept] = kept ? fabs(values[i] - seen[kept - 1]) : 0;
            seen[kept++] = values[i];
        }
    *value = slm_median(seen, kept);
    *step = kept ? slm_median(steps + 1, kept - 1) : 0;
}

/* A timer's count may pass through the sizes of Unix time, but then has steps that no log has. */
static double unix_unit(double value, double step)
{
    for (int power = 0; power <= 9; power += 3) {
        double unit = pow(10, -power), seconds = step * unit;
        if (value * unit >= UNIX_FIRST && value * unit <= UNIX_LAST &&
            (seconds < 90 || fabs(remainder(seconds, 60)) < 1.5))
            return unit;
    }
    return 0;
}

static void guess_unit(slm_stamps *s, size_t count, double value, double step)
{
    double unit = unix_unit(value, step);
    if (unit > 0 && (s->unit == 0 || fabs(s->unit / unit - 1) < 0.5)) {
        s->unit = unit;
        s->calendar = true;
        s->hint = s->hint > SLM_HINT_TIME ? s->hint : SLM_HINT_TIME;
    }
    if (s->unit > 0 || s->hint < SLM_HINT_LOOSE || !(step < 0.9)) /* whole steps have any unit */
        return;
    s->unit = 1;
    double seconds = (value - SHEET_EPOCH) * DAY;
    s->calendar = seconds >= UNIX_FIRST && seconds <= UNIX_LAST && step * DAY < 1.5;
    for (size_t i = 0; s->calendar && i < count; i++)
        s->values[i] = (s->values[i] - SHEET_EPOCH) * DAY;
}

slimelm_status slm_read_stamps(const slimelm_table *table, size_t column, slm_rows rows,
                               slm_arena *arena, slm_stamps *out, slm_ctx *ctx)
{
    slm_content content = slm_column_content(table, column);
    slm_stamps s = {0};
    *out = s;
    if (content == SLM_EMPTY || content == SLM_TRUTHS)
        return SLIMELM_OK;
    SLM_NEW(ctx, arena, s.values, rows.count);
    slm_ctx silent = {.call = ctx->call};
    if (content == SLM_WORDS ||
        slm_column_numbers(table, column, rows, s.values, 1, &silent) != SLIMELM_OK) {
        if (read_texts(table, column, rows, &s))
            *out = s;
        return SLIMELM_OK;
    }
    double value, step;
    usual_sizes(s.values, rows.count, &value, &step);
    if (content == SLM_DATES) {
        for (size_t i = 0; i < rows.count; i++) /* days as a double are not finer than this */
            s.values[i] = round(s.values[i] * DAY * 1e6) / 1e6;
        *out = (slm_stamps){s.values, SLM_HINT_STAMP, 1, value < 1 ? DAY : 0, value >= 1};
        return SLIMELM_OK;
    }
    double year = value / pow(10, 10 + 3 * (value > 1e16));
    if (year >= 1970 && year < 2100) {
        if (read_texts(table, column, rows, &s)) {
            s.hint = SLM_HINT_TIME;
            *out = s;
            return SLIMELM_OK;
        }
        SLM_TRY(slm_column_numbers(table, column, rows, s.values, 1, ctx));
    }
    const char *name = slm_column_name(table, column);
    *out = (slm_stamps){s.values, slm_hint_of_name(name), .unit = named_unit(name)};
    double written = named_unit(slm_column_unit(table, column).text);
    if (written > 0) {
        out->unit = written;
        out->hint = out->hint > SLM_HINT_LOOSE ? out->hint : SLM_HINT_LOOSE;
    }
    guess_unit(out, rows.count, value, step);
    return SLIMELM_OK;
}
