/* A cell is wild if a wide gap parts it from all the tame ones. The tame range starts as the bulk
 * of the column, and grows outwards through every value that is close enough to it. So a long tail
 * stays tame however far it reaches, which no rule of so many deviations allows. */
#include "data/roles/wild_cells.h"

#include "base/memory.h"
#include "base/sort.h"

#include <math.h>
#include <stdlib.h>

enum {
    SAMPLE = 101,
    MOST_DRAWS = 20 * SAMPLE,
    MANY_VALUES = 10, /* distinct ones: with fewer, a column is a list of states or set points */
    REPEATS = 3
};

/* Gaps, in lengths of the tame range. The largest of n values from even a Cauchy distribution lies
 * g times beyond the second only once in g, so the gap grows as the tail does; see least_gap. */
#define WILD_GAP 10.0
#define REPEATED_GAP 2.0  /* for one value that repeats, far from any other */
#define CODE_GAP 1.0      /* for a well-known error code */
#define NEGATIVE_GAP 0.25 /* for a column's only negative value */
#define HUGE_GAP 1e4

/* A column's only negative value needs no gap if it is this low. */
#define LOW_CODE (-99.0)
/* The middle 80% of a normal distribution, in deviations. */
#define NORMAL_BULK 2.56

static bool is_well_known(double value)
{
    static const double codes[] = {999,        999.9,        999.99,      9999,  9999.9,
                                   99999,      999999,       32767,       32768, 65535,
                                   2147483647, 2147483648.0, 4294967295.0};
    double size = fabs(value);
    if (size < 999)
        return value == -127 || value == -99 || value == -99.9 || value == (float)-99.9;
    for (size_t k = 0; k < SLM_LENGTH(codes); k++)
        if (size == codes[k] || size == (float)codes[k])
            return true;
    return size > 1e30;
}

/* The column's only negative value, if that is well known, or whole and repeated; otherwise NAN. */
static double find_lone_negative(const double *values, size_t count)
{
    double negative = NAN;
    size_t seen = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(values[i] < 0))
            continue;
        if (seen++ && values[i] != negative)
            return NAN;
        negative = values[i];
    }
    bool repeated = seen >= REPEATS && negative == floor(negative);
    return repeated || is_well_known(negative) ? negative : NAN;
}

typedef struct {
    double value[SAMPLE]; /* rising */
    size_t count;
} sample;

/* Samples the values that cannot be error codes. Rows are picked by multiples of the golden ratio,
 * so that the sample cannot fall in step with a period in the table. */
static void draw_sample(const double *values, size_t count, double lone_negative, sample *out)
{
    out->count = 0;
    for (size_t n = 0; n < slm_min(count, MOST_DRAWS) && out->count < SAMPLE; n++) {
        double turn = (double)n * 0.6180339887498949, place = (turn - floor(turn)) * (double)count;
        double value = values[count <= SAMPLE ? n : (size_t)place];
        if (isnan(value) || is_well_known(value) || value == lone_negative)
            continue;
        size_t k = out->count++;
        for (; k && out->value[k - 1] > value; k--)
            out->value[k] = out->value[k - 1];
        out->value[k] = value;
    }
}

/* The 10% and 90% points. One value that is far from the rest may be an error code however common
 * it is, so at either end it does not count. */
static void find_bulk(const sample *s, double *low, double *high)
{
    const double *v = s->value;
    size_t first = 0, end = s->count, inner_first = 0, inner_end = end;
    while (inner_first < end && v[inner_first] == v[0])
        inner_first++;
    while (inner_end > inner_first && v[inner_end - 1] == v[end - 1])
        inner_end--;
    if (slm_count_distinct(v + inner_first, inner_end - inner_first) >= MANY_VALUES) {
        double gap = v[inner_end - 1] - v[inner_first];
        first = v[inner_first] - v[0] > gap ? inner_first : first;
        end = v[end - 1] - v[inner_end - 1] > gap ? inner_end : end;
    }
    *low = v[first + (end - first) / 10];
    *high = v[end - 1 - (end - first) / 10];
}

/* The range of a normal sample is under 4 times its bulk. Beyond that the tail is heavy, and a
 * column that is mostly one value has no bulk at all. */
static double least_gap(double value, double lone_negative, bool repeated, double span, double bulk)
{
    double tail = bulk > 0 ? fmax(span / bulk / 4, 1) : INFINITY;
    if (value == lone_negative)
        return value <= LOW_CODE ? 0 : span * NEGATIVE_GAP;
    if (is_well_known(value))
        return span * CODE_GAP * fmin(tail, WILD_GAP);
    return span * fmin((repeated ? REPEATED_GAP : WILD_GAP) * tail * tail, 100 * HUGE_GAP);
}

static double gap_of(const slm_wild_cells *wild, double value)
{
    return fmax(wild->low - value, value - wild->high);
}

bool slm_is_huge(const slm_wild_cells *wild, double value)
{
    return gap_of(wild, value) > HUGE_GAP * (wild->high - wild->low);
}

/* How much a value looks like an error code. -100 and -1000 may as well be real scores or
 * penalties. */
static slm_code_look look_of(const slm_wild_cells *wild, double value, double lone_negative)
{
    bool far = gap_of(wild, value) > WILD_GAP * (wild->high - wild->low);
    if (is_well_known(value))
        return value < 0 || far ? SLM_CERTAIN_CODE : SLM_POSSIBLE_CODE;
    if (value != lone_negative)
        return SLM_PLAIN_VALUE;
    return value <= LOW_CODE && value != -100 && value != -1000 ? SLM_CERTAIN_CODE
                                                                : SLM_POSSIBLE_CODE;
}

static int nearest_first(const void *a, const void *b)
{
    const slm_wild_cell *x = a, *y = b;
    if (x->distance != y->distance)
        return x->distance < y->distance ? -1 : 1;
    if (x->value != y->value)
        return x->value < y->value ? -1 : 1;
    return (x->row > y->row) - (x->row < y->row);
}

/* Whether the first of some outliers repeats, with no other close behind it. Zero does not count,
 * as it is so often a true reading. */
static bool repeats_alone(const slm_wild_cell *cell, size_t count, double span)
{
    size_t run = 1;
    while (run < count && cell[run].value == cell->value)
        run++;
    return cell->value != 0 && run >= REPEATS &&
           (run == count || fabs(cell[run].value - cell->value) > span);
}

static void tame(slm_wild_cells *wild, double value)
{
    wild->low = value < wild->low ? value : wild->low;
    wild->high = value > wild->high ? value : wild->high;
}

void slm_find_wild_cells(const double *values, size_t count, size_t uniform, slm_known_range known,
                         slm_wild_cells *out)
{
    sample s;
    bool is_known = known.high > known.low;
    double negative = known.low < 0 ? NAN : find_lone_negative(values, count);
    double low = known.low, high = known.high, bulk = NORMAL_BULK * known.deviation;
    draw_sample(values, uniform, negative, &s);
    bool varied = s.count >= MANY_VALUES && slm_count_distinct(s.value, s.count) >= MANY_VALUES;
    out->count = 0;
    if (is_known ? varied && count >= SLM_LEAST_SCREENED_ROWS
                 : s.count >= SLM_LEAST_SCREENED_ROWS / 2) {
        find_bulk(&s, &low, &high);
        bulk = high - low;
    } else if (!is_known) {
        return;
    }
    negative = varied || (is_known && negative <= LOW_CODE) ? negative : NAN;
    out->low = is_known ? fmin(low, known.low) : low;
    out->high = is_known ? fmax(high, known.high) : high;

    size_t outliers = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        bool outside = value < low - bulk || value > high + bulk || value == negative;
        double distance = outside ? fmax(low - value, value - high) : 0;
        /* Only error codes can be told from the signal of a column that has no bulk. */
        if (outside &&
            (bulk > 0 || is_well_known(value) || value == negative || distance >= 100 * HUGE_GAP))
            out->cell[outliers++] = (slm_wild_cell){value, distance, i, SLM_PLAIN_VALUE};
        else
            tame(out, value);
    }
    qsort(out->cell, outliers, sizeof *out->cell, nearest_first);
    size_t wild = 0;
    for (size_t n = 0; n < outliers;) {
        double value = out->cell[n].value, span = out->high - out->low;
        bool repeated = varied && repeats_alone(out->cell + n, outliers - n, span);
        bool far =
            span > 0 && gap_of(out, value) > least_gap(value, negative, repeated, span, bulk);
        for (; n < outliers && out->cell[n].value == value; n++)
            if (far)
                out->cell[wild++] = out->cell[n];
        if (!far)
            tame(out, value);
    }
    for (size_t n = 0; n < wild; n++) {
        slm_wild_cell cell = out->cell[n];
        cell.look = look_of(out, cell.value, negative);
        if (gap_of(out, cell.value) > 0) /* the tame range may since have grown past it */
            out->cell[out->count++] = cell;
    }
}
