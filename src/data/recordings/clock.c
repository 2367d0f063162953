#include "data/recordings/clock.h"

#include "base/sort.h"
#include "data/table/kind.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* A longer step is a gap: this many ticks allow for jitter and one lost sample. */
#define LONGEST_STEP 2.5

enum { STEPS_SORTED = 2048 };

/* Whether a word of the name, as in "time (ms)", "t_us" or "elapsedMillis", is in the list. */
static bool has_word(const char *name, const char *list)
{
    for (const char *start = name; *start;) {
        const char *end = start;
        while (isalpha((unsigned char)*end) &&
               !(end > start && isupper((unsigned char)*end) && islower((unsigned char)end[-1])))
            end++;
        if (end > start && slm_in_list(list, start, (size_t)(end - start), true))
            return true;
        start = end > start ? end : start + 1;
    }
    return false;
}

/* The seconds in the unit that a name states, or 0. */
static double named_unit(const char *name)
{
    if (strstr(name, "\u00b5s") || strstr(name, "\u03bcs")) /* the micro sign, and Greek mu */
        return 1e-6;
    return has_word(name, "ms,msec,millis,milliseconds")   ? 1e-3
           : has_word(name, "us,usec,micros,microseconds") ? 1e-6
           : has_word(name, "ns,nsec,nanos,nanoseconds")   ? 1e-9
           : has_word(name, "s,sec,secs,second,seconds")   ? 1
                                                           : 0;
}

static double median_rise(const double *times, const bool *fresh, size_t rows, size_t rises)
{
    double steps[STEPS_SORTED];
    size_t every = rises / STEPS_SORTED + 1, count = 0;
    for (size_t i = 1, seen = 0; i < rows; i++)
        if (!fresh[i] && times[i] > times[i - 1] && seen++ % every == 0)
            steps[count++] = times[i] - times[i - 1];
    return slm_median(steps, count);
}

slimelm_status slm_read_clock(const slimelm_table *table, size_t column, const bool *fresh,
                              bool known, slm_arena *arena, slm_clock *out, slm_ctx *ctx)
{
    *out = (slm_clock){0};
    slm_content content = slm_column_content(table, column);
    if (content != SLM_NUMBERS && content != SLM_DATES)
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    size_t rows = slimelm_table_rows(table), rises = 0, falls = 0, steps = 0;
    double *times;
    SLM_NEW(ctx, &scratch, times, rows);
    slm_ctx silent = {.call = ctx->call};
    if (slm_column_numbers(table, column, slm_all_rows(table), times, 1, &silent) != SLIMELM_OK)
        return SLIMELM_OK;
    for (size_t i = 0; i < rows && content == SLM_DATES; i++)
        times[i] *= 86400;
    for (size_t i = 1; i < rows; i++) {
        steps += !fresh[i] && !isnan(times[i] - times[i - 1]);
        rises += !fresh[i] && times[i] > times[i - 1];
        falls += !fresh[i] && times[i] < times[i - 1];
    }
    const char *name = slm_column_name(table, column);
    double unit = content == SLM_DATES ? 1 : named_unit(name);
    bool timely = has_word(name, "t,ts,time,timestamp,elapsed,clock,epoch,uptime");
    /* A clock falls only where it starts again. With no such name, it must also be steady. */
    if (!rises || (!known && 10 * falls > rises))
        return SLIMELM_OK;
    double tick = median_rise(times, fresh, rows, rises), sum = 0;
    size_t steady = 0, counted = 0;
    for (size_t i = 1; i < rows; i++) {
        double step = fresh[i] ? NAN : times[i] - times[i - 1];
        steady += fabs(step - tick) < tick / 4;
        if (step >= 0 && step <= LONGEST_STEP * tick) {
            sum += step;
            counted++;
        }
    }
    if (!known && !timely && unit == 0 && 10 * steady < 9 * steps)
        return SLIMELM_OK;
    *out = (slm_clock){.column = column, .tick = tick, .step = sum / (double)counted};
    if (unit == 0 && timely && tick < 0.9) /* whole steps could be in any unit */
        unit = 1;
    if (unit > 0) { /* to four figures, which leaves the noise of the clock's digits behind */
        double rate = 1 / (unit * out->step), place = pow(10, floor(log10(rate)) - 3);
        out->rate =
            place < 1 ? round(rate / place) / round(1 / place) : round(rate / place) * place;
    }
    SLM_COPY(ctx, arena, out->times, times, rows);
    return SLIMELM_OK;
}

bool slm_clock_jumps(const slm_clock *clock, size_t row, size_t length)
{
    double step = clock->times[row] - clock->times[row - 1];
    /* Losing a 32nd of a window changes its features less than their own noise does. */
    double longest = fmax(LONGEST_STEP * clock->tick, clock->step * (double)length / 32);
    return step > longest || step < -clock->tick;
}
