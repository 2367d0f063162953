/* Choosing the smoothing, the pause and the levels, by trying them on held-out answers.
 *
 * A timing is a smoothing and a pause. Each is swept through levels that are evenly spaced in log
 * odds, and the same for every class. Only --recall gives classes levels of their own. */
#include "fit/events/parts.h"

#include "device/fixed.h"

#include <string.h>

enum { SMOOTHINGS = 4, PAUSES = 4, TIMINGS = SMOOTHINGS * PAUSES, LEVELS = 34 };

#define LEAST_LOG_ODDS (-4.0)
#define LOG_ODDS_STEP (1.0 / 3)

/* In windows. The first is taken where the data cannot tell them apart. */
static const double pauses[PAUSES] = {0.5, 0.25, 1, 0};

/* The F1 that each further doubling of the smoothing must gain, since it delays detections. */
#define SMOOTHING_PRICE 0.002

#define NO_PART SIZE_MAX

typedef struct {
    size_t timing, level;
} setting;

typedef struct {
    slm_track *track;
    slm_detector_request request;
    slm_detector *detector;
    size_t classes, parts;
    slm_event_tally *swept; /* timings x levels x parts x classes */
    slm_event_tally *tried; /* parts x classes */
} choosing;

static void set_timing(const choosing *c, size_t timing)
{
    const slm_windows *w = c->track->windows;
    c->detector->smoothing = (int)(timing / PAUSES);
    c->detector->pause =
        (int)fmax(round(pauses[timing % PAUSES] * (double)w->length / (double)w->hop), 1);
}

static void set_level(const choosing *c, size_t label, size_t level)
{
    double odds = exp(LEAST_LOG_ODDS + LOG_ODDS_STEP * (double)level);
    if (label != c->track->model->events->background)
        c->detector->level[label] = (uint16_t)round(SLM_RT_ONE * odds / (1 + odds));
}

static void set_all(const choosing *c, setting s)
{
    set_timing(c, s.timing);
    for (size_t label = 0; label < c->classes; label++)
        set_level(c, label, s.level);
}

static void try_detector(const choosing *c, slm_event_tally *tallies)
{
    slm_track_detect(c->track, c->detector);
    slm_track_score(c->track, tallies);
}

static slm_event_tally *swept_at(const choosing *c, setting s)
{
    return c->swept + (s.timing * LEVELS + s.level) * c->parts * c->classes;
}

static slm_event_tally of_class(const choosing *c, const slm_event_tally *tallies, size_t label)
{
    slm_event_tally sum = {0};
    for (size_t part = 0; part < c->parts; part++)
        slm_add_tally(&sum, &tallies[part * c->classes + label]);
    return sum;
}

static slm_event_tally of_all(const choosing *c, const slm_event_tally *tallies, size_t left_out)
{
    slm_event_tally sum = {0};
    for (size_t k = 0; k < c->parts * c->classes; k++)
        if (k / c->classes != left_out)
            slm_add_tally(&sum, &tallies[k]);
    return sum;
}

/* Each level's F1, blended with those of its neighbours. A lucky level then counts for less, and
 * where many are equally good the middle one is best. */
static void find_merits(const choosing *c, size_t timing, size_t left_out, double merits[LEVELS])
{
    double f1[LEVELS], total = 0, weights[LEVELS];
    for (size_t k = 0; k < LEVELS; k++) {
        slm_event_tally all = of_all(c, swept_at(c, (setting){timing, k}), left_out);
        f1[k] = fmax(slm_event_f1(&all), 0);
        weights[k] = pow(1 + pow((double)k / 2, 2), -2);
        total += (k ? 2 : 1) * weights[k];
    }
    size_t smoothing = timing / PAUSES;
    for (size_t level = 0; level < LEVELS; level++) {
        merits[level] = -SMOOTHING_PRICE * (double)smoothing;
        for (size_t k = 0; k < LEVELS; k++)
            merits[level] += f1[k] * weights[k > level ? k - level : level - k] / total;
    }
}

/* The setting of most merit, among `count` timings. With `capped`, that is only among those that
 * catch most within the false detections allowed; the level is LEVELS if none catches any. */
static setting best_setting(const choosing *c, size_t first, size_t count, size_t left_out,
                            bool capped)
{
    setting best = {first, LEVELS};
    double most_merit = -INFINITY, merits[LEVELS];
    size_t most_caught = capped;
    for (size_t timing = first; timing < first + count; timing++) {
        find_merits(c, timing, left_out, merits);
        for (size_t level = 0; level < LEVELS; level++) {
            slm_event_tally all = of_all(c, swept_at(c, (setting){timing, level}), left_out);
            size_t caught = capped ? all.caught : 0;
            if ((capped && (double)all.false_detections > c->request.most_false) ||
                caught < most_caught || (caught == most_caught && merits[level] <= most_merit))
                continue;
            best = (setting){timing, level};
            most_caught = caught;
            most_merit = merits[level];
        }
    }
    return best;
}

/* The best setting of these very answers would flatter itself. So each part is scored with the
 * setting that the other parts choose. */
static void choose_by_f1(const choosing *c, slm_event_tally *stated)
{
    for (size_t part = 0; part < c->parts; part++) {
        setting own = best_setting(c, 0, TIMINGS, c->parts > 1 ? part : NO_PART, false);
        for (size_t label = 0; label < c->classes; label++)
            slm_add_tally(&stated[label], &swept_at(c, own)[part * c->classes + label]);
    }
    set_all(c, best_setting(c, 0, TIMINGS, NO_PART, false));
}

static bool is_enough(const choosing *c, const slm_event_tally *tallies, size_t label)
{
    slm_event_tally own = of_class(c, tallies, label);
    return (double)own.caught >= c->request.recall[label] * (double)own.events - 1e-9;
}

/* The highest level that catches enough; or half way down those below it that do so with no more
 * false detections. */
static size_t level_for_recall(const choosing *c, size_t timing, size_t label)
{
    size_t high = LEVELS - 1;
    while (high && !is_enough(c, swept_at(c, (setting){timing, high}), label))
        high--;
    size_t low = high;
    size_t allowed = of_class(c, swept_at(c, (setting){timing, high}), label).false_detections;
    for (; low; low--) {
        const slm_event_tally *below = swept_at(c, (setting){timing, low - 1});
        if (!is_enough(c, below, label) || of_class(c, below, label).false_detections > allowed)
            break;
    }
    return (low + high) / 2;
}

/* Classes compete, so those that fall short are lowered in turn, while the others rise if there are
 * too many false detections. Leaves its tallies in `tried`, and says whether the recalls are met.
 */
static bool meet_recalls(const choosing *c, size_t timing, size_t *levels)
{
    const double *recall = c->request.recall;
    size_t common = best_setting(c, timing, 1, NO_PART, false).level;
    set_timing(c, timing);
    for (size_t label = 0; label < c->classes; label++)
        levels[label] = recall[label] > 0 ? level_for_recall(c, timing, label) : common;
    for (;;) {
        for (size_t label = 0; label < c->classes; label++)
            set_level(c, label, levels[label]);
        try_detector(c, c->tried);
        bool met = true, moved = false;
        bool over = (double)of_all(c, c->tried, NO_PART).false_detections > c->request.most_false;
        for (size_t label = 0; label < c->classes; label++) {
            bool falls = !is_enough(c, c->tried, label);
            bool rises = recall[label] == 0 && over && levels[label] + 1 < LEVELS &&
                         of_class(c, c->tried, label).false_detections;
            met &= !falls;
            falls &= levels[label] > 0;
            levels[label] = levels[label] + rises - falls;
            moved |= rises || falls;
        }
        if (!moved)
            return met;
    }
}

static slimelm_status refuse_recalls(const choosing *c, slm_ctx *ctx)
{
    for (size_t label = 0; label < c->classes; label++) {
        slm_event_tally best = {0};
        for (size_t k = 0; k < (size_t)TIMINGS * LEVELS; k++) {
            slm_event_tally own =
                of_class(c, swept_at(c, (setting){k / LEVELS, k % LEVELS}), label);
            best = own.caught >= best.caught ? own : best;
        }
        if ((double)best.caught < c->request.recall[label] * (double)best.events - 1e-9)
            return slm_fail(ctx, SLIMELM_EDATA,
                            "--recall cannot be met for class '%.60s': at most %zu of its %zu "
                            "held-out events are caught; ask for less, or record more",
                            c->track->model->encoder.classes[label], best.caught, best.events);
    }
    return slm_fail(ctx, SLIMELM_EDATA,
                    "--recall cannot be met for all those classes at once; ask for less");
}

static slimelm_status choose_by_recall(const choosing *c, slm_arena *scratch, slm_ctx *ctx)
{
    size_t *levels, best = TIMINGS;
    slm_event_tally least = {.false_detections = SIZE_MAX};
    SLM_NEW(ctx, scratch, levels, c->classes);
    for (size_t timing = 0; timing < TIMINGS; timing++) {
        SLM_TRY(slm_poll(ctx));
        if (!meet_recalls(c, timing, levels))
            continue;
        slm_event_tally all = of_all(c, c->tried, NO_PART);
        if (all.false_detections < least.false_detections ||
            (all.false_detections == least.false_detections && all.caught > least.caught)) {
            least = all;
            best = timing;
        }
    }
    if (best == TIMINGS)
        return refuse_recalls(c, ctx);
    if ((double)least.false_detections > c->request.most_false)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "--recall and --false-per-hour cannot both be met: that recall brings %.3g "
                        "false detections an hour; ask for less of one",
                        (double)least.false_detections /
                            slm_hours(slm_model_front(c->track->model), c->track->samples));
    meet_recalls(c, best, levels);
    return SLIMELM_OK;
}

static slimelm_status choose_by_false_detections(const choosing *c, slm_ctx *ctx)
{
    setting best = best_setting(c, 0, TIMINGS, NO_PART, true);
    if (best.level == LEVELS)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "--false-per-hour cannot be met while any held-out event is caught; allow "
                        "more, or record more");
    set_all(c, best);
    return SLIMELM_OK;
}

slimelm_status slm_choose_detector(slm_track *track, slm_detector_request request,
                                   slm_detector *detector, slm_event_tally *stated, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    choosing c = {track, request, detector, track->classes, .parts = track->parts};
    SLM_NEW(ctx, &scratch, c.swept, (size_t)TIMINGS * LEVELS * c.parts * c.classes);
    SLM_NEW(ctx, &scratch, c.tried, c.parts * c.classes);
    for (size_t k = 0; k < (size_t)TIMINGS * LEVELS; k++) {
        SLM_TRY(slm_poll(ctx));
        set_all(&c, (setting){k / LEVELS, k % LEVELS});
        try_detector(&c, swept_at(&c, (setting){k / LEVELS, k % LEVELS}));
    }
    memset(stated, 0, c.classes * sizeof *stated);
    if (!request.recall && isinf(request.most_false)) {
        choose_by_f1(&c, stated);
        return SLIMELM_OK;
    }
    SLM_TRY(request.recall ? choose_by_recall(&c, &scratch, ctx)
                           : choose_by_false_detections(&c, ctx));
    try_detector(&c, c.tried);
    for (size_t label = 0; label < c.classes; label++)
        stated[label] = of_class(&c, c.tried, label);
    return SLIMELM_OK;
}
