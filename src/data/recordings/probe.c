#include "data/recordings/probe.h"

#include "base/random.h"
#include "data/recordings/stamps.h"

#include <math.h>

enum { ROWS_SEEN = 512, COLUMNS_SEEN = 32 };

#define FARTHEST 4.0 /* so that one wild value does not outweigh the rest */

static double value_at(const slm_probe *probe, size_t column, size_t row)
{
    double value;
    slm_ctx silent = probe->silent;
    slm_rows one = {.first = row, .count = 1};
    return slm_column_numbers(probe->table, column, one, &value, 1, &silent) == SLIMELM_OK ? value
                                                                                           : NAN;
}

/* The places that are looked at, from `first` to below `end`. They are drawn at random, as even
 * strides could keep step with a batch. */
typedef struct {
    slm_random random;
    size_t first, range, count;
} draws;

static draws start_draws(size_t first, size_t end)
{
    size_t range = end > first ? end - first : 0;
    return (draws){slm_random_start(0, "probe", 0), first, range, slm_min(range, ROWS_SEEN)};
}

static size_t draw(draws *d, size_t k)
{
    return d->first + (d->count == d->range ? k : slm_random_below(&d->random, d->range));
}

slm_probe slm_probe_of(const slimelm_table *table, size_t without, const slm_ctx *ctx)
{
    slm_probe p = {.table = table, .silent = {.call = ctx->call}};
    size_t rows = slimelm_table_rows(table),
           columns = slm_min(slm_table_columns(table), COLUMNS_SEEN);
    for (size_t j = 0; j < columns && p.count < SLM_PROBED_COLUMNS; j++) {
        if (j == without || slm_column_content(table, j) != SLM_NUMBERS ||
            slm_hint_of_name(slm_column_name(table, j)) != SLM_NO_HINT)
            continue;
        draws d = start_draws(1, rows);
        size_t rises = 0, falls = 0, pairs = 0;
        double spread = 0;
        for (size_t k = 0; k < d.count; k++) {
            size_t row = draw(&d, k);
            double here = value_at(&p, j, row), step = here - value_at(&p, j, row - 1);
            double far = fabs(here - value_at(&p, j, slm_random_below(&d.random, rows)));
            rises += step > 0;
            falls += step < 0;
            pairs += isfinite(far);
            spread += isfinite(far) ? far : 0;
        }
        if (spread > 0 && 6 * slm_min(rises, falls) > d.count) {
            p.column[p.count] = j;
            p.spread[p.count++] = spread / (double)pairs;
        }
    }
    return p;
}

/* How far row `b` lies from the point a `share` of the way from `a` to `c`. */
static double miss(const slm_probe *p, size_t a, size_t b, size_t c, double share)
{
    double sum = 0;
    for (size_t k = 0; k < p->count; k++) {
        double from = value_at(p, p->column[k], a),
               to = a == c ? from : value_at(p, p->column[k], c);
        double off = fabs(value_at(p, p->column[k], b) - from - share * (to - from)) / p->spread[k];
        sum += isnan(off) ? 0 : fmin(off, FARTHEST) / (double)p->count;
    }
    return sum;
}

double slm_distance(const slm_probe *probe, size_t a, size_t b)
{
    return miss(probe, a, b, a, 0);
}

double slm_usual_distance(const slm_probe *probe, slm_rows rows, size_t lag)
{
    draws d = start_draws(lag, rows.count);
    double mean = 0;
    for (size_t k = 0; k < d.count; k++) {
        size_t i = draw(&d, k);
        mean += slm_distance(probe, slm_row(rows, i - lag), slm_row(rows, i)) / (double)d.count;
    }
    return mean;
}

slm_joint slm_judge_joints(const slm_probe *probe, slm_rows rows, const bool *marked)
{
    double at[ROWS_SEEN], beside = 0, mean = 0;
    size_t count = 0;
    for (size_t i = 2; i < rows.count && count < ROWS_SEEN; i++)
        if (marked[i] && !marked[i - 1]) {
            at[count++] = slm_distance(probe, slm_row(rows, i - 1), slm_row(rows, i));
            beside += slm_distance(probe, slm_row(rows, i - 2), slm_row(rows, i - 1));
        }
    if (!count)
        return SLM_MAY_JOIN;
    beside = fmax(beside / (double)count, slm_usual_distance(probe, rows, 1));
    double jump = (1.25 + 2.5 / sqrt((double)count)) * beside; /* the mean of few may stray */
    for (size_t k = 0; k < count; k++) /* and a few true breaks do not speak for the rest */
        mean += fmin(at[k], 2 * jump) / (double)count;
    if (mean > jump)
        return SLM_JUMPS;
    double far = (slm_usual_distance(probe, rows, 11) + slm_usual_distance(probe, rows, 37)) / 2;
    return 1.5 * fmax(beside, mean) < far ? SLM_JOINS : SLM_MAY_JOIN;
}

bool slm_follows_times(const slm_probe *probe, slm_rows rows, const double *times, double longest)
{
    enum { FEWEST = 16 };
    draws d = start_draws(2, rows.count);
    double by_time = 0, by_row = 0;
    size_t seen = 0;
    for (size_t k = 0; k < d.count; k++) {
        size_t i = draw(&d, k);
        size_t a = slm_row(rows, i - 2), b = slm_row(rows, i - 1), c = slm_row(rows, i);
        double before = times[i - 1] - times[i - 2], after = times[i] - times[i - 1];
        if (fmax(before, after) > longest || !(fabs(before - after) > (before + after) / 16))
            continue;
        by_time += miss(probe, a, b, c, before / (before + after));
        by_row += miss(probe, a, b, c, 0.5);
        seen++;
    }
    return seen >= FEWEST && by_time < (1 - 1.5 / sqrt((double)seen)) * by_row;
}
