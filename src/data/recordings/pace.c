/* Most sensors sample evenly, and it is their stamps that are uneven: late, coarse, or shared by a
 * batch. A row's *lag* is its stamp less the time that even steps would give it. Such stamps raise
 * the lag for a while, but only lost samples raise its floor. The *beat* is the step that the
 * stamps usually take when they move on: one sample's, a batch's, or a tick of a coarse clock. */
#include "data/recordings/pace.h"

#include "base/sort.h"

#include <math.h>

enum {
    STEPS_SORTED = 2048,
    SMALL_BATCH = 64,   /* rows; more may be a burst, with a true pause after it */
    LARGE_BATCH = 1024, /* and this many are, whatever the signal does */
    FARTHEST_LOOK = 1024,
    SPANS_TO_BELIEVE = 4,
};

#define LONG_STEP 1.5   /* beats; a shorter step loses nothing */
#define OTHER_RATE 0.08 /* a part of a run that strays by this share has a rate of its own */
#define NO_RATE 0.2     /* a step that is in more doubt is unknown */

typedef struct {
    const slm_probe *probe;
    slm_rows rows;
    const double *t;
    size_t count;
    bool *marked; /* room for a flag on each row */
    double *place;
    double beat, step;
    bool fine; /* each row has a stamp of its own */
} job;

/* The steps above `low`, up to and including `high`. */
typedef struct {
    double share, sum, mean;
    size_t count;
} band;

static band band_of(const job *j, double low, double high)
{
    band b = {0};
    for (size_t i = 1; i < j->count; i++) {
        double step = j->t[i] - j->t[i - 1];
        if (step > low && step <= high) {
            b.count++;
            b.sum += step;
        }
    }
    b.share = (double)b.count / (double)(j->count - 1);
    b.mean = b.count ? b.sum / (double)b.count : 0;
    return b;
}

static double median_above(const job *j, double low)
{
    double steps[STEPS_SORTED];
    size_t every = band_of(j, low, INFINITY).count / STEPS_SORTED + 1, count = 0;
    for (size_t i = 1, seen = 0; i < j->count; i++)
        if (j->t[i] - j->t[i - 1] > low && seen++ % every == 0)
            steps[count++] = j->t[i] - j->t[i - 1];
    return slm_median(steps, count);
}

static void mark_above(job *j, double low)
{
    for (size_t i = 1; i < j->count; i++)
        j->marked[i] = j->t[i] - j->t[i - 1] > low;
}

/* Whether most of the marked rows come at even intervals, to within `share` of those and a row. */
static bool recur(const job *j, double share)
{
    double spaces[STEPS_SORTED];
    size_t count = 0, even = 0;
    for (size_t i = 1, last = 0; i < j->count && count < STEPS_SORTED; i++)
        if (j->marked[i]) {
            if (last)
                spaces[count++] = (double)(i - last);
            last = i;
        }
    double usual = slm_median(spaces, count);
    for (size_t k = 0; k < count; k++)
        even += fabs(spaces[k] - usual) <= 1 + share * usual;
    return count >= 3 && 4 * even > 3 * count;
}

/* Whether the pauses lie between batches that were stamped as they were read. */
static bool comes_in_batches(job *j, double tick)
{
    band pauses = band_of(j, SLM_LONGEST_STEP * tick, INFINITY);
    if (pauses.count < 3 || pauses.share < 1.0 / LARGE_BATCH)
        return false;
    mark_above(j, SLM_LONGEST_STEP * tick);
    slm_joint joint = slm_judge_joints(j->probe, j->rows, j->marked);
    if (pauses.share < 1.0 / (SMALL_BATCH + 1))
        return joint == SLM_JOINS && recur(j, 0.25);
    return joint != SLM_JUMPS &&
           (recur(j, 0.25) || pauses.sum > 0.75 * (j->t[j->count - 1] - j->t[0]));
}

/* Whether the double steps come from too few digits: 900 Hz in milliseconds has one in every 9. */
static bool is_rounded(job *j, double tick)
{
    mark_above(j, LONG_STEP * tick);
    return fabs(remainder(log10(tick), 1)) < 1e-3 && recur(j, 0) &&
           median_above(j, LONG_STEP * tick) < SLM_LONGEST_STEP * tick;
}

static double lag(const job *j, size_t i)
{
    return j->t[i] - j->t[0] - j->step * (double)i;
}

/* The samples that were lost just before row `i`. None was lost from `since` to there. */
static double lost_before(const job *j, size_t since, size_t i)
{
    double step = j->t[i] - j->t[i - 1], before = INFINITY, after = INFINITY;
    if (step <= LONG_STEP * j->beat)
        return 0;
    size_t back = (size_t)fmin(fmax(32, 8 * j->beat / j->step), (double)j->count);
    size_t ahead = slm_max(back, (size_t)fmin(4 * step / j->step, FARTHEST_LOOK));
    for (size_t k = i - slm_min(back, i - since); k < i; k++)
        before = fmin(before, lag(j, k));
    for (size_t k = i; k < slm_min(i + ahead, j->count) && lag(j, k) < lag(j, i) + step / 2; k++)
        after = fmin(after, lag(j, k));
    /* The rows since a long gap may all be late, and seem to have caught up by too little. */
    double lost = fmin(after - before, step) / j->step;
    return lost > fmax(0.6, j->beat / j->step / 2) ? fmin(round(lost), 1e9) : 0;
}

static void place_evenly(job *j)
{
    for (size_t i = 1, since = 0; i < j->count; i++) {
        double lost = lost_before(j, since, i);
        j->place[i] = j->place[i - 1] + 1 + lost;
        since = lost > 0 ? i : since;
    }
}

static bool follows_loss(const job *j, size_t i)
{
    return !i || j->place[i] - j->place[i - 1] > 1;
}

/* Fits parallel lines, one between each two losses, to the stamps that begin a beat. Gives the
 * doubt in their slope. */
static double fit_step(job *j)
{
    double n = 0, mean_x = 0, mean_y = 0, xx = 0, xy = 0, yy = 0, free = -1;
    for (size_t i = 0; i < j->count; i++) {
        n = follows_loss(j, i) ? 0 : n;
        if (!j->fine && (follows_loss(j, i) || j->t[i] - j->t[i - 1] < j->beat / 2))
            continue;
        double x = (double)i, y = lag(j, i) / j->step;
        mean_x = n > 0 ? mean_x : x;
        mean_y = n > 0 ? mean_y : y;
        double a = x - mean_x, b = y - mean_y;
        free += n > 0;
        n++;
        mean_x += a / n;
        mean_y += b / n;
        xx += a * (x - mean_x);
        xy += a * (y - mean_y);
        yy += b * (y - mean_y);
    }
    if (!(xx > 0 && xy / xx > -0.9))
        return INFINITY;
    j->step *= 1 + xy / xx;
    double scatter = fmax(yy - xy * xy / xx, 0) / fmax(free, 1);
    return 3 * sqrt((scatter + (j->fine ? 0 : 0.1)) / xx); /* a beat may begin a row late */
}

/* The row of least lag in the first quarter of a span. */
static size_t knot(const job *j, size_t first, size_t span)
{
    size_t best = first;
    for (size_t i = first; i < first + span / 4; i++)
        best = lag(j, i) < lag(j, best) ? i : best;
    return best;
}

/* If the rate changes on the way, places the rows along lines through the floor of their lag. */
static slimelm_status follow_changes(job *j, slm_clock_run *run, slm_ctx *ctx)
{
    size_t span = (size_t)fmin(fmax(32, 16 * j->beat / j->step), (double)j->count + 1);
    size_t spans = j->count / span, streak = 0, longest = 0, count = 0;
    if (spans <= SPANS_TO_BELIEVE)
        return SLIMELM_OK;
    SLM_ARENA(scratch);
    double *pace, *sorted; /* in steps for each place */
    SLM_NEW(ctx, &scratch, pace, spans);
    SLM_NEW(ctx, &scratch, sorted, spans);
    for (size_t s = 0; s + 1 < spans; s++) {
        size_t a = knot(j, s * span, span), b = knot(j, (s + 1) * span, span);
        bool unbroken = j->place[b] - j->place[a] == (double)(b - a);
        pace[s] = unbroken ? (j->t[b] - j->t[a]) / j->step / (double)(b - a) : s ? pace[s - 1] : 1;
        bool strays = unbroken && fabs(pace[s] - 1) > OTHER_RATE && pace[s] > 1.0 / 16;
        streak = !strays ? 0 : s && (pace[s] > 1) == (pace[s - 1] > 1) ? streak + 1 : 1;
        longest = slm_max(longest, streak);
        sorted[count] = pace[s];
        count += unbroken;
    }
    double usual = slm_median(sorted, count), slowest = 1, previous = 0;
    if (longest < SPANS_TO_BELIEVE || !(usual > 0))
        return SLIMELM_OK;
    for (size_t i = 1, s = 0, next = knot(j, span, span); i < j->count; i++) {
        if (i > next && s + 2 < spans)
            next = knot(j, (++s + 1) * span, span);
        double lost = j->place[i] - previous - 1;
        previous = j->place[i];
        j->place[i] = j->place[i - 1] + (pace[s] + lost) / usual;
        slowest = fmax(slowest, pace[s] / usual);
    }
    j->step *= usual;
    run->longest *= slowest;
    run->doubt = 0.25 / (double)span;
    return SLIMELM_OK;
}

/* The samples were taken when they were stamped. */
static void place_as_stamped(job *j, double longest, slm_clock_run *run)
{
    band kept = band_of(j, -1, longest);
    run->step = kept.mean;
    run->doubt = 1 / sqrt((double)kept.count);
    run->longest = fmax(longest / kept.mean, SLM_LONGEST_STEP);
    for (size_t i = 0; i < j->count; i++)
        j->place[i] = fmin((j->t[i] - j->t[0]) / kept.mean, 1e15);
}

/* Many rows share each stamp, and the signal jumps where it moves: it dates bursts, not samples. */
static bool dates_bursts(job *j, double ties)
{
    mark_above(j, 0);
    if (ties < 1 - 1.0 / SMALL_BATCH || slm_judge_joints(j->probe, j->rows, j->marked) != SLM_JUMPS)
        return false;
    for (size_t i = 1; i < j->count; i++)
        j->place[i] = j->place[i - 1] + (j->marked[i] ? 1e6 : 1);
    return true;
}

slimelm_status slm_find_pace(const slm_probe *probe, slm_rows rows, const double *times, bool timed,
                             slm_clock_run *run, double *place, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    job j = {.probe = probe, .rows = rows, .t = times, .count = rows.count, .place = place};
    run->longest = SLM_LONGEST_STEP;
    for (size_t i = 0; i < j.count; i++)
        place[i] = (double)i;
    if (j.count < 2 || !isfinite(times[j.count - 1] - times[0]) || times[j.count - 1] <= times[0])
        return SLIMELM_OK;
    SLM_NEW(ctx, &scratch, j.marked, j.count);
    double tick = median_above(&j, 0), ties = band_of(&j, -1, 0).share;
    if (ties > 0.5 && dates_bursts(&j, ties))
        return SLIMELM_OK;
    /* The bounds are a little wide, for steps of exactly half as much again. */
    band near = band_of(&j, 0.49 * tick, 1.51 * tick), exact = band_of(&j, 0.9 * tick, 1.1 * tick);
    double longs = band_of(&j, 1.51 * tick, INFINITY).share;
    j.beat = longs > 0.125 ? median_above(&j, 1.51 * tick) : tick;
    bool as_stamped = timed && ties < 0.125 && exact.share < 0.9 &&
                      slm_follows_times(probe, rows, times, SLM_LONGEST_STEP * j.beat);
    if (as_stamped && (exact.share < 0.5 || exact.share + longs < 0.95)) {
        place_as_stamped(&j, SLM_LONGEST_STEP * j.beat, run);
        return SLIMELM_OK;
    }
    if (!as_stamped && comes_in_batches(&j, tick))
        j.beat = median_above(&j, SLM_LONGEST_STEP * tick);
    else if (!as_stamped && longs > 0 && is_rounded(&j, tick))
        j.beat = 2 * tick;
    else
        j.fine = as_stamped || (near.share > 2.0 / 3 && longs <= 0.125);
    j.beat = j.fine ? tick : j.beat;
    j.step = j.fine ? near.mean : band_of(&j, -1, SLM_LONGEST_STEP * j.beat).mean;
    for (int pass = 0; pass < 2; pass++) { /* the losses and the step each need the other */
        place_evenly(&j);
        run->doubt = fit_step(&j);
    }
    if (timed && isfinite(run->doubt))
        SLM_TRY(follow_changes(&j, run, ctx));
    run->step = run->doubt < NO_RATE && isnormal(j.step) ? j.step : 0;
    return SLIMELM_OK;
}
