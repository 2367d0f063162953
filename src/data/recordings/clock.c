/* A clock rises, but so may a temperature, and a count of the cycles that remain falls as a log
 * does that is newest first. The less a column's name says, the more its numbers must. */
#include "data/recordings/clock.h"

#include "base/sort.h"
#include "data/recordings/probe.h"
#include "data/split/name_words.h"

#include <math.h>

/* One order of the rows is plainly smoother than another below this ratio. */
#define SMOOTHER 0.75

enum { FIRST_ROWS = 512, SPANS_SEEN = 2048, FEWEST_SPANS = 8 };

/* A column's steps within recordings. */
typedef struct {
    const double *values;
    const bool *opens;
    size_t rows;
    size_t steps, rises, falls, ones;
    size_t against; /* those that go against the most in their recording */
    bool starts_again;
    double largest;
} course;

static course course_of(const double *values, const bool *opens, size_t rows)
{
    course c = {values, opens, rows, .largest = 0};
    double last = NAN;
    size_t rises = 0, falls = 0;
    bool opened = false;
    for (size_t i = 0; i < rows; i++) {
        opened |= opens[i];
        if (!isnan(values[i])) {
            double step = opened ? NAN : values[i] - last;
            c.starts_again |= values[i] < last;
            c.steps += !isnan(step);
            c.ones += step == 1;
            rises += step > 0;
            falls += step < 0;
            c.largest = values[i] > c.largest ? values[i] : c.largest;
            last = values[i];
            opened = false;
        }
        if (i + 1 == rows || opens[i + 1]) {
            c.rises += rises;
            c.falls += falls;
            c.against += slm_min(rises, falls);
            rises = falls = 0;
        }
    }
    return c;
}

static size_t count_near_median(double *values, size_t count, double share)
{
    double usual = slm_median(values, count);
    size_t near = 0;
    for (size_t k = 0; k < count; k++)
        near += fabs(values[k] - usual) < share * fabs(usual);
    return near;
}

static bool goes_one_way(const course *c)
{
    return 11 * c->against <= c->rises + c->falls;
}

/* How many of some slopes agree. One or two lie at their own median whatever they are, so they
 * count only for a column that goes one way. */
static size_t count_alike(const course *c, double *slopes, size_t count)
{
    return count > 2 || goes_one_way(c) ? count_near_median(slopes, count, 0.25) : 0;
}

/* Whether the slope is nearly always the same over spans of so many changes. Where `each` is set,
 * each recording may have a slope of its own. */
static bool is_straight_over(const course *c, size_t changes, bool each)
{
    double slopes[SPANS_SEEN], last = NAN;
    size_t every = (c->rises + c->falls) / changes / SPANS_SEEN + 1, spans = 0;
    size_t count = 0, judged = 0, near = 0, from = SIZE_MAX, seen = 0;
    for (size_t i = 0; i < c->rows; i++) {
        if (c->opens[i]) {
            near += each ? count_alike(c, slopes + judged, count - judged) : 0;
            judged = each ? count : 0;
            from = SIZE_MAX;
            last = NAN;
        }
        double value = c->values[i];
        bool changed = !isnan(value) && !isnan(last) && value != last;
        last = isnan(value) ? last : value;
        if (!changed || (from != SIZE_MAX && ++seen < changes))
            continue;
        if (from != SIZE_MAX && spans++ % every == 0 && count < SPANS_SEEN)
            slopes[count++] = (value - c->values[from]) / (double)(i - from);
        from = i;
        seen = 0;
    }
    near += count_alike(c, slopes + judged, count - judged);
    return count >= FEWEST_SPANS && 100 * near >= 85 * count;
}

/* The longer spans reach over jitter and batches. */
static bool is_straight(const course *c, bool each)
{
    return is_straight_over(c, 1, each) || is_straight_over(c, 12, each) ||
           is_straight_over(c, 60, each);
}

/* Whether the first recording's values are a clock's, in any order. A wave's are evenly spread too,
 * but it takes small steps both ways. A shuffled clock leaps, or else moves in blocks that go one
 * way. */
static slimelm_status is_shuffled(const course *c, bool *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    double *sorted;
    const double least_step = 0.2;
    double travel = 0;
    size_t count = 0;
    SLM_NEW(ctx, &scratch, sorted, c->rows);
    for (size_t i = 0; i < c->rows && (!i || !c->opens[i]); i++)
        if (!isnan(c->values[i]))
            sorted[count++] = c->values[i];
    *out = false;
    if (count <= FEWEST_SPANS)
        return SLIMELM_OK;
    for (size_t k = 1; k < count; k++)
        travel += fabs(sorted[k] - sorted[k - 1]);
    slm_sort(sorted, count);
    bool jumps = travel > least_step * (double)count * (sorted[count - 1] - sorted[0]);
    for (size_t k = 0; k + 1 < count; k++)
        sorted[k] = sorted[k + 1] - sorted[k];
    bool in_blocks = 3 * c->against <= c->rises + c->falls;
    *out = (jumps || in_blocks) && 4 * count_near_median(sorted, count - 1, 0.5) > 3 * count;
    return SLIMELM_OK;
}

static bool is_rising(const course *c)
{
    return 10 * c->falls <= c->rises;
}

/* `leads` is set for the first column of a table with no names, where a clock usually stands. */
static slimelm_status keeps_time(const course *c, slm_clock_hint hint, bool leads, bool *out,
                                 slm_ctx *ctx)
{
    bool rising = is_rising(c), one_way = goes_one_way(c);
    bool counts = 20 * c->ones >= 19 * c->rises && 3 * c->rises >= 2 * c->steps;
    switch (hint) {
    case SLM_HINT_STAMP:
        *out = true;
        break;
    case SLM_HINT_TIME:
        *out = rising || is_straight(c, true) || (one_way && c->largest > 1e9);
        return *out ? SLIMELM_OK : is_shuffled(c, out, ctx);
    case SLM_HINT_LOOSE:
        *out = rising;
        break;
    case SLM_HINT_COUNTER:
        *out = counts || (rising && (10 * c->rises >= 9 * c->steps || is_straight(c, true)));
        break;
    case SLM_NO_HINT:
        counts &= 6 * c->rises >= 5 * c->steps; /* a short ramp is likelier a signal */
        *out = counts || ((rising || (leads && one_way)) && is_straight(c, leads));
    }
    return SLIMELM_OK;
}

/* A quick look at the first rows, which passes over nearly every channel. */
static slimelm_status might_keep_time(const slimelm_table *table, size_t column, slm_rows rows,
                                      const bool *opens, bool *out, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_stamps s;
    rows.count = slm_min(rows.count, FIRST_ROWS);
    *out = slm_hint_of_name(slm_column_name(table, column)) != SLM_NO_HINT ||
           slm_column_content(table, column) == SLM_DATES;
    SLM_TRY(slm_read_stamps(table, column, rows, &scratch, &s, ctx));
    if (s.values && !*out) {
        course c = course_of(s.values, opens, rows.count);
        *out = s.hint != SLM_NO_HINT || 3 * c.against <= c.rises + c.falls;
    }
    return SLIMELM_OK;
}

slimelm_status slm_looks_like_time(const slimelm_table *table, size_t column, bool *out,
                                   slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_stamps s;
    slm_rows rows = {.count = slm_min(slimelm_table_rows(table), FIRST_ROWS)};
    SLM_TRY(slm_read_stamps(table, column, rows, &scratch, &s, ctx));
    *out = s.hint >= SLM_HINT_TIME || (column == 0 && !slm_table_is_named(table)) ||
           slm_hint_of_name(slm_column_name(table, column)) >= SLM_HINT_TIME;
    return SLIMELM_OK;
}

/* How rough the signal of the first recording is as its rows stand, and in the column's order. */
static slimelm_status find_roughness(const slimelm_table *table, size_t column, slm_rows rows,
                                     const course *c, double *standing, double *sorted,
                                     slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_keyed *by;
    size_t *order, count = 0, end = 0;
    SLM_NEW(ctx, &scratch, by, c->rows);
    SLM_NEW(ctx, &scratch, order, c->rows);
    for (; end < c->rows && (!end || !c->opens[end]); end++)
        if (!isnan(c->values[end]))
            by[count++] = (slm_keyed){c->values[end], end};
    slm_sort_keyed(by, count);
    for (size_t k = 0; k < count; k++)
        order[k] = slm_row(rows, by[k].index);
    slm_probe probe = slm_probe_of(table, column, ctx);
    *standing = slm_usual_distance(&probe, slm_rows_part(rows, 0, end), 1);
    *sorted = slm_usual_distance(&probe, (slm_rows){order, 0, count}, 1);
    return SLIMELM_OK;
}

/* A column that training never saw may be a new sensor, whose name says time by chance. It may
 * shuffle the rows only if the signal then runs more smoothly. If its name is one letter, such as
 * "t", it must otherwise rise evenly, as a temperature seldom does. Where nothing shows which it
 * is, the table is refused, unless it `has_other` times: those that training had. */
static slimelm_status vet_newcomer(const slimelm_table *table, size_t column, slm_rows rows,
                                   const slm_stamps *s, const course *c, bool has_other,
                                   bool *keeps, slm_ctx *ctx)
{
    const char *name = slm_column_name(table, column);
    if (s->hint != SLM_HINT_TIME || s->calendar || is_straight(c, true))
        return SLIMELM_OK;
    if (is_rising(c) || goes_one_way(c)) {
        if (name[1] || c->rises + c->falls <= 2 * (size_t)FEWEST_SPANS)
            return SLIMELM_OK;
    } else {
        double standing, sorted;
        SLM_TRY(find_roughness(table, column, rows, c, &standing, &sorted, ctx));
        *keeps = sorted < SMOOTHER * standing;
        if (*keeps || standing < SMOOTHER * sorted)
            return SLIMELM_OK;
    }
    *keeps = false;
    if (has_other)
        return SLIMELM_OK;
    return slm_fail(ctx, SLIMELM_EDATA,
                    "%s: training had no column '%.80s', and it could be a sensor or a clock; name "
                    "it 'timestamp' if it tells the time, and otherwise take it out of the file",
                    slm_table_name(table), name);
}

/* A clock with a known unit is best, unless it holds only the fraction of a second. Then comes one
 * that measures time, and then the finest. */
static double merit(const slm_clock *clock, const course *c)
{
    bool fraction =
        clock->unit > 0 && clock->unit < 1 && c->largest * clock->unit <= 1 && c->falls > 0;
    return (fraction ? 0 : 4 * (clock->unit > 0) + 2 * clock->timed) +
           (10 * (c->rises + c->falls) > 9 * c->rows ? 1 : (double)c->rises / (double)c->rows);
}

static slimelm_status judge(const slimelm_table *table, size_t column, const slm_stamps *s,
                            const course *c, const slm_timing *timing, slm_clock *out, slm_ctx *ctx)
{
    bool leads = column == 0 && !slm_table_is_named(table), keeps = column == timing->clock;
    bool nameless = s->hint == SLM_NO_HINT;
    if (!(c->rises + c->falls) || (nameless && !keeps && timing->keeps_ages && c->starts_again) ||
        (nameless && slm_use_of(timing, column) == SLM_COLUMN_LAST && 2 * c->rises < c->steps))
        return SLIMELM_OK;
    if (!keeps && (!timing->later || s->hint >= SLM_HINT_TIME || leads))
        SLM_TRY(keeps_time(c, s->hint, leads, &keeps, ctx));
    if (!keeps)
        return SLIMELM_OK;
    slm_name_words words = slm_words_of(slm_column_name(table, column));
    bool counts = 2 * c->ones > c->rises && c->rises > c->falls;
    *out =
        (slm_clock){.column = column,
                    .times = s->values,
                    .hint = s->hint,
                    .unit = s->unit,
                    .cycle = s->cycle,
                    .calendar = s->calendar,
                    .timed = s->hint >= SLM_HINT_LOOSE || (leads && !counts),
                    .counts_packets = slm_count_words(&words, "packet,pkt,seq,sequence,counter")};
    return SLIMELM_OK;
}

slimelm_status slm_find_clock(const slimelm_table *table, slm_rows rows, const bool *opens,
                              const slm_timing *timing, slm_arena *arena, slm_clock *out,
                              slm_ctx *ctx)
{
    bool *is_clock;
    double best = -1;
    const slm_trained_columns *known = timing->known;
    bool has_known_clock = false;
    for (size_t j = 0; known && j < slm_table_columns(table); j++)
        has_known_clock |= known->named && slm_is_known_clock(known, table, j);
    *out = (slm_clock){0};
    SLM_NEW(ctx, arena, is_clock, slm_table_columns(table));
    for (size_t j = 0; j < slm_table_columns(table); j++) {
        SLM_ARENA(scratch);
        bool might = j == timing->clock;
        if (j == timing->recording || slm_use_of(timing, j) > SLM_COLUMN_LAST)
            continue;
        if (!might)
            SLM_TRY(might_keep_time(table, j, rows, opens, &might, ctx));
        if (might && j != timing->clock && known && slm_is_timeless(known, table, j))
            continue;
        slm_stamps s = {0};
        if (might)
            SLM_TRY(slm_read_stamps(table, j, rows, &scratch, &s, ctx));
        if (!s.values)
            continue;
        course c = course_of(s.values, opens, rows.count);
        slm_clock clock = {0};
        SLM_TRY(judge(table, j, &s, &c, timing, &clock, ctx));
        is_clock[j] = clock.times != NULL;
        if (is_clock[j] && known && !slm_is_known_clock(known, table, j))
            SLM_TRY(vet_newcomer(table, j, rows, &s, &c, has_known_clock, &is_clock[j], ctx));
        double own = !is_clock[j]                        ? -1
                     : j == timing->clock && clock.timed ? INFINITY
                                                         : merit(&clock, &c);
        if (own > best) {
            best = own;
            *out = clock;
            SLM_COPY(ctx, arena, out->times, s.values, rows.count);
        }
    }
    out->is_clock = is_clock;
    return slm_poll(ctx);
}
