/* Which windows teach an event. One that is centred on it has its class. Those that hold it further
 * off are background, so that the model learns its edges and answers once, at about the same place
 * in each. Between the two, a window is neither, and is left out.
 *
 * A front's search can afford a few thousand windows. It gets those of the events, some of their
 * edges, and some of the rest. Each later round keeps those, and adds the ones that the last
 * model most took for an event. */
#include "fit/events/parts.h"

#include "base/sort.h"
#include "fit/folds.h"
#include "model/predict.h"

/* As shares of an event's length, or of the window's if that is less: how far within the event a
 * window's middle must lie to have its class, and how far outside to be background. */
#define INSIDE 0.25
#define OUTSIDE 0.1

typedef enum { EVENT, EDGE, BACKGROUND, KINDS, UNCLEAR = KINDS, TAKEN } kind;

/* For each round: the most windows of events, and how many of the other kinds are added. */
static const struct {
    size_t of[KINDS], mistakes;
} quotas[SLM_EVENT_ROUNDS] = {{{200, 100, 200}, 0}, {{400, 50, 150}, 350}, {{700, 0, 50}, 400}};

enum { LEAST_ROWS_EACH = 16 }; /* no quota but the events' takes more than one window in so many */

static kind kind_beside(const slm_windows *w, size_t row, const slm_labelled_event *e)
{
    if (e->stretch != w->stretch[row])
        return BACKGROUND;
    size_t middle = w->start[row] + w->length / 2;
    double size = (double)slm_min(e->end - e->start, w->length);
    double within = fmin((double)middle - (double)e->start, (double)(e->end - 1) - (double)middle);
    if (within >= INSIDE * size || slm_is_centred_on(w, row, e))
        return EVENT;
    if (-within <= OUTSIDE * size + 0.5)
        return UNCLEAR;
    return -within < (double)w->length / 2 ? EDGE : BACKGROUND;
}

/* The rows may come in any order. */
static kind kind_of(const slm_windows *w, size_t row)
{
    static const int precedence[] = {[EVENT] = 3, [UNCLEAR] = 2, [EDGE] = 1, [BACKGROUND] = 0};
    size_t low = 0, high = w->event_count; /* the first event that ends past the window's start */
    while (low < high) {
        size_t guess = (low + high) / 2;
        if (w->events[guess].end > w->start[row])
            high = guess;
        else
            low = guess + 1;
    }
    kind found = BACKGROUND;
    for (; low < w->event_count && w->events[low].start < w->start[row] + w->length; low++) {
        kind own = kind_beside(w, row, &w->events[low]);
        found = precedence[own] > precedence[found] ? own : found;
    }
    return found;
}

/* Both lists rise. */
static void keep_taken(slm_rows rows, slm_rows before, kind *kinds)
{
    for (size_t i = 0, k = 0; i < rows.count && k < before.count; i++)
        if (slm_row(rows, i) == slm_row(before, k)) {
            kinds[i] = kinds[i] == EVENT ? EVENT : TAKEN;
            k++;
        }
}

/* Windows side by side repeat one mistake, so each hides its neighbours. */
static slimelm_status take_mistakes(const slm_examples *all, const slimelm_model *earlier,
                                    slm_rows rows, size_t quota, kind *kinds, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t classes = earlier->encoder.class_count, background = slm_background_of(all->roles);
    size_t count = 0;
    double *p;
    slm_keyed *order;
    SLM_NEW(ctx, &scratch, p, slm_times(rows.count, classes));
    SLM_NEW(ctx, &scratch, order, rows.count);
    SLM_TRY(slm_predict_rows(earlier, all->table, rows, p, ctx));
    for (size_t i = 0; i < rows.count; i++)
        if (kinds[i] == EDGE || kinds[i] == BACKGROUND)
            order[count++] = (slm_keyed){p[i * classes + background], i};
    slm_sort_keyed(order, count);
    for (size_t k = 0; k < count && quota > 0; k++) {
        size_t i = order[k].index;
        if ((i && kinds[i - 1] == TAKEN) || (i + 1 < rows.count && kinds[i + 1] == TAKEN))
            continue;
        kinds[i] = TAKEN;
        quota--;
    }
    return SLIMELM_OK;
}

/* Sets `chosen` for up to `quota` of the rows whose `set` is `own`, spread evenly among them. */
static slimelm_status choose_some(const size_t *set, size_t rows, size_t own, size_t quota,
                                  bool *chosen, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    size_t *members, count = 0;
    slm_rows some;
    SLM_NEW(ctx, &scratch, members, rows);
    for (size_t i = 0; i < rows; i++)
        if (set[i] == own)
            members[count++] = i;
    SLM_TRY(slm_spread_rows(count, quota, &scratch, &some, ctx));
    for (size_t k = 0; k < some.count; k++)
        chosen[members[slm_row(some, k)]] = true;
    return SLIMELM_OK;
}

/* Each class of event has an equal quota, so that a rare one keeps all its windows. */
static slimelm_status choose_searched(const slm_examples *all, slm_rows rows, const kind *kinds,
                                      const size_t *quota, slm_arena *arena, slm_rows *out,
                                      slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    slm_levels labels;
    size_t *set, *index, count = 0;
    bool *chosen;
    SLM_TRY(slm_column_levels(all->table, all->roles->targets[0], rows, &scratch, &labels, ctx));
    SLM_NEW(ctx, &scratch, set, rows.count);
    SLM_NEW(ctx, &scratch, chosen, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        chosen[i] = kinds[i] == TAKEN;
        set[i] = chosen[i]           ? SIZE_MAX
                 : kinds[i] == EVENT ? KINDS + (size_t)labels.code[i]
                                     : kinds[i];
    }
    for (size_t own = EDGE; own < KINDS + labels.count; own++) {
        size_t each = own < KINDS ? quota[own] : quota[EVENT] / (all->roles->class_count - 1) + 1;
        SLM_TRY(choose_some(set, rows.count, own, each, chosen, ctx));
    }
    SLM_NEW(ctx, arena, index, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        if (chosen[i])
            index[count++] = slm_row(rows, i);
    *out = (slm_rows){index, 0, count};
    return SLIMELM_OK;
}

slimelm_status slm_choose_event_rows(const slm_examples *all, size_t round,
                                     const slimelm_model *earlier, slm_arena *arena,
                                     slm_rows *learnt, slm_rows *searched, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    const slm_windows *windows = slm_table_windows(all->table);
    size_t *index, count = 0, events = 0;
    kind *kinds;
    SLM_NEW(ctx, arena, index, all->rows.count);
    SLM_NEW(ctx, &scratch, kinds, all->rows.count);
    for (size_t i = 0; i < all->rows.count; i++) {
        index[count] = slm_row(all->rows, i);
        kinds[count] = kind_of(windows, index[count]);
        events += kinds[count] == EVENT;
        count += kinds[count] != UNCLEAR;
    }
    if (!events || events == count)
        return slm_fail(ctx, SLIMELM_EDATA,
                        "%s has too %s to learn from some and test on the others; record more",
                        slm_table_name(all->table), events ? "little background" : "few events");
    *learnt = (slm_rows){index, 0, count};
    keep_taken(*learnt, *searched, kinds);
    /* A search of little data would otherwise see every window, and take as long as on much. */
    size_t most = slm_max(count / LEAST_ROWS_EACH, 1), quota[KINDS];
    for (kind k = 0; k < KINDS; k++)
        quota[k] = k == EVENT ? quotas[round].of[k] : slm_min(quotas[round].of[k], most);
    if (earlier)
        SLM_TRY(take_mistakes(all, earlier, *learnt, slm_min(quotas[round].mistakes, most), kinds,
                              ctx));
    return choose_searched(all, *learnt, kinds, quota, arena, searched, ctx);
}
