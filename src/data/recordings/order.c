/* A clock may step back because the log is newest first, because it wraps, because it starts again,
 * because a row came late, or because a stamp is wrong. They are told apart in that order. */
#include "data/recordings/order.h"

#include "base/sort.h"

#include <math.h>
#include <string.h>

enum { ROWS_BEFORE_WRAP = 64, RESTART_ROWS = 8 };

#define SMALLEST_TIMER 65536.0

static slm_rows rows_of(const slm_ordering *o)
{
    return (slm_rows){o->rows, 0, o->count};
}

/* Where only some rows have stamps, each has that of its batch's first row, or else of its last. */
static void fill_stamps(double *t, size_t count)
{
    size_t missing = 0;
    for (size_t i = 0; i < count; i++)
        missing += isnan(t[i]) != 0;
    bool forward = 3 * missing > count && !isnan(t[0]);
    for (size_t i = count - 1; missing && !forward && i > 0; i--)
        t[i - 1] = isnan(t[i - 1]) ? t[i] : t[i - 1];
    for (size_t i = 1; missing && i < count; i++)
        t[i] = isnan(t[i]) ? t[i - 1] : t[i];
}

static size_t count_steps(const slm_ordering *o, double sign)
{
    size_t count = 0;
    for (size_t i = 1; i < o->count; i++)
        count += sign * (o->times[i] - o->times[i - 1]) > 0;
    return count;
}

static void reverse(slm_ordering *o, size_t first, size_t end)
{
    for (; first + 1 < end; first++, end--) {
        size_t row = o->rows[first];
        double time = o->times[first];
        o->rows[first] = o->rows[end - 1];
        o->times[first] = o->times[end - 1];
        o->rows[end - 1] = row;
        o->times[end - 1] = time;
    }
}

static void reverse_ties(slm_ordering *o)
{
    for (size_t first = 0, end = 1; first < o->count; first = end++) {
        while (end < o->count && o->times[end] == o->times[first])
            end++;
        reverse(o, first, end);
    }
}

/* The summed distance between rows whose stamps differ. */
static double roughness_at_ticks(const slm_probe *probe, const slm_ordering *o)
{
    double sum = 0;
    for (size_t i = 1, seen = 0; i < o->count && seen < 512; i++)
        if (o->times[i] != o->times[i - 1]) {
            sum += slm_distance(probe, o->rows[i - 1], o->rows[i]);
            seen++;
        }
    return sum;
}

/* Rows that share a stamp may have kept their order, as a query that sorts by time leaves them. */
static void turn_round(const slm_probe *probe, slm_ordering *o)
{
    reverse(o, 0, o->count);
    o->reversed = true;
    double wholly = roughness_at_ticks(probe, o);
    reverse_ties(o);
    if (!(roughness_at_ticks(probe, o) < 0.8 * wholly))
        reverse_ties(o);
}

/* Marks the falls that adding `cycle` turns into ordinary steps, and gives whether most long falls
 * are such. */
static bool mark_wraps(const slm_ordering *o, double cycle, bool *marked)
{
    const double *t = o->times;
    size_t falls = 0, wraps = 0;
    for (size_t i = 1; i < o->count; i++) {
        double step = t[i] - t[i - 1], usual = 0;
        marked[i] = false;
        if (!(step < -cycle / 2))
            continue;
        for (size_t k = i - slm_min(i - 1, ROWS_BEFORE_WRAP); k < i; k++)
            usual = t[k] - t[k - 1] < cycle / 2 ? fmax(usual, t[k] - t[k - 1]) : usual;
        marked[i] = step + cycle <= 2.5 * usual;
        falls++;
        wraps += marked[i];
    }
    return 2 * wraps > falls;
}

/* The count at which the clock wraps, or 0. An index of the samples in each recording falls in the
 * same way, so the less that the number and the name say, the more the signal must. */
static double find_cycle(const slm_clock *clock, const slm_probe *probe, const slm_ordering *o,
                         bool *marked)
{
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < o->count; i++) {
        if (o->times[i] != floor(o->times[i]))
            return 0;
        least = fmin(least, o->times[i]);
        most = fmax(most, o->times[i]);
    }
    double range = most - least + 1, binary = exp2(ceil(log2(range)));
    bool is_binary =
        (clock->hint < SLM_HINT_LOOSE || binary >= SMALLEST_TIMER) && mark_wraps(o, binary, marked);
    if (!is_binary && (clock->hint >= SLM_HINT_LOOSE || !mark_wraps(o, range, marked)))
        return 0;
    slm_joint joint = slm_judge_joints(probe, rows_of(o), marked);
    if (is_binary)
        return joint != SLM_JUMPS || binary >= SMALLEST_TIMER ? binary : 0;
    return joint == SLM_JOINS || (joint == SLM_MAY_JOIN && clock->counts_packets) ? range : 0;
}

static void unwrap(slm_ordering *o, double cycle)
{
    double added = 0, before = o->times[0], last = 0;
    for (size_t i = 1; i < o->count; i++) {
        double step = o->times[i] - before;
        before = o->times[i];
        if (step < -cycle / 2)
            added += cycle;
        else if (step > cycle * 7 / 8 && last < cycle / 8) /* a late row from before the wrap */
            added -= cycle;
        last = before;
        o->times[i] += added;
    }
}

static void sort_part(const slm_ordering *o, size_t first, size_t end, slm_keyed *sorted)
{
    for (size_t i = first; i < end; i++)
        sorted[i] = (slm_keyed){o->times[i], i};
    slm_sort_keyed(sorted + first, end - first);
}

/* A run that went over another's times would split some step in two. */
static bool has_overlap(const slm_ordering *o, const slm_keyed *sorted)
{
    enum { SEEN = 255 };
    double steps[SEEN];
    size_t count = slm_min(o->count - 1, SEEN);
    for (size_t i = 0; i < count; i++)
        steps[i] = fabs(o->times[i + 1] - o->times[i]);
    double least = 0.75 * slm_median(steps, count);
    for (size_t k = 1; k < o->count; k++)
        if (sorted[k].key - sorted[k - 1].key <= least)
            return true;
    return false;
}

/* Late rows fill a hole. After a restart, they go over times that other rows already have. */
static void mark_restarts(slm_ordering *o, slm_keyed *sorted, size_t *rank)
{
    const double *t = o->times;
    sort_part(o, 0, o->count, sorted);
    if (!has_overlap(o, sorted))
        return;
    for (size_t k = 0; k < o->count; k++)
        rank[sorted[k].index] = k;
    for (size_t i = 1, start = 0; i < o->count; i++) {
        if (t[i] >= t[i - 1])
            continue;
        size_t last = i;
        while (last + 1 < o->count && t[last + 1] >= t[last] && t[last + 1] <= t[i - 1])
            last++;
        size_t own = last - i + 1, all = rank[last] - rank[i] + 1;
        o->restarts[i] =
            2 * all >= 3 * own && (own >= RESTART_ROWS || (own > 1 && t[i] <= t[start]));
        start = o->restarts[i] ? i : start;
    }
}

/* Whether the rows are out of order, and not just their stamps: sorting then mends the steps around
 * the rows that move, or makes the signal smoother. */
static bool came_late(const slm_probe *probe, const slm_ordering *o, const slm_keyed *sorted,
                      size_t first, size_t end)
{
    enum { SEEN = 512 };
    double steps[SEEN], as_read = 0, as_sorted = 0;
    size_t count = 0, even = 0;
    for (size_t i = first + 1; i < end && count < SEEN; i++)
        if (sorted[i].index != sorted[i - 1].index + 1)
            steps[count++] = sorted[i].key - sorted[i - 1].key;
    double usual = slm_median(steps, count);
    for (size_t k = 0; k < count; k++)
        even += fabs(steps[k] - usual) < usual / 4;
    if (8 * even >= 7 * count)
        return true;
    count = 0;
    for (size_t i = first + 1; i < end && count < 4 * (size_t)SEEN; i++) {
        size_t a = sorted[i - 1].index, b = sorted[i].index;
        if (b == a + 1)
            continue;
        as_sorted += slm_distance(probe, o->rows[a], o->rows[b]);
        as_read += b > first ? slm_distance(probe, o->rows[b - 1], o->rows[b])
                             : slm_distance(probe, o->rows[a], o->rows[b]);
        count++;
    }
    return as_sorted <= 1.1 * as_read;
}

static void sort_run(const slm_probe *probe, slm_ordering *o, size_t first, size_t end,
                     slm_keyed *sorted, size_t *room)
{
    size_t falls = 0;
    for (size_t i = first + 1; i < end; i++)
        falls += o->times[i] < o->times[i - 1];
    if (!falls)
        return;
    sort_part(o, first, end, sorted);
    bool moves = came_late(probe, o, sorted, first, end);
    for (size_t i = first; i < end; i++) {
        room[i] = o->rows[moves ? sorted[i].index : i];
        o->times[i] = sorted[i].key;
    }
    memcpy(o->rows + first, room + first, (end - first) * sizeof *room);
    o->late += moves ? falls : 0;
}

slimelm_status slm_put_in_order(const slm_clock *clock, const slm_probe *probe, slm_ordering *o,
                                slm_ctx *ctx)
{
    fill_stamps(o->times, o->count);
    size_t falls = count_steps(o, -1), rises = count_steps(o, 1);
    if (!falls)
        return SLIMELM_OK;
    bool shuffled = 4 * slm_min(falls, rises) > o->count && clock->timed;
    if (falls > rises && !shuffled && clock->timed)
        turn_round(probe, o);
    SLM_ARENA(scratch);
    double cycle = shuffled ? 0 : clock->cycle;
    if (cycle == 0 && !shuffled) {
        bool *marked;
        SLM_NEW(ctx, &scratch, marked, o->count);
        cycle = find_cycle(clock, probe, o, marked);
    }
    if (cycle > 0)
        unwrap(o, cycle);
    if (clock->hint == SLM_NO_HINT && !clock->timed) { /* too little is known of it to move a row */
        for (size_t i = 1; i < o->count; i++)
            o->restarts[i] = o->times[i] < o->times[i - 1];
        return SLIMELM_OK;
    }
    if (!count_steps(o, -1))
        return SLIMELM_OK;
    slm_keyed *sorted;
    size_t *room;
    SLM_NEW(ctx, &scratch, sorted, o->count);
    SLM_NEW(ctx, &scratch, room, o->count);
    if (!shuffled)
        mark_restarts(o, sorted, room);
    for (size_t first = 0, end = 1; first < o->count; first = end++) {
        while (end < o->count && !o->restarts[end])
            end++;
        sort_run(probe, o, first, end, sorted, room);
    }
    return SLIMELM_OK;
}
