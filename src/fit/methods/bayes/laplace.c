/* The published loop finds the mode to full precision before every round. Here a round needs it
 * only roughly, and one Hessian serves as many rounds as leave the rows' scores near where it was
 * taken. The end is the same: a mode at which a round moves nothing. */
#include "fit/methods/bayes/laplace.h"

#include <math.h>
#include <string.h>

enum { MOST_NEWTON_STEPS = 100, MOST_EXPANSIONS = 200, MOST_TRIALS = 30 };
enum { THINNING = 4, LEAST_THINNED = 12 };
enum { ROUNDS_EACH = 10 }; /* at most, on one Hessian */
#define TRUST 0.1          /* the drift at which rounds ask for a new Hessian */
#define FAR 2 /* the drift past which the last mode, if little was pruned, is the better start */
#define NEGLECT 0.05 /* see slm_likelihood; it ends once pruning has */

/* Distances of a Newton step. */
#define LOST 10   /* the weights may have overshot */
#define ROUGH 0.1 /* near enough for a round */
#define TINY 1e-6 /* the full step is safe */

/* The best multiple of `step`, by Newton's method in one dimension, kept within a bracket. It is
 * well above 1 while the classes are being pulled apart, which saves most of the steps there. */
static slimelm_status search_line(slm_likelihood *likelihood, const slm_posterior *p,
                                  const double *from, const double *step, double *length,
                                  slm_ctx *ctx)
{
    double lean = 0, stiffness = 0, low = 0, high = INFINITY, at = 1;
    for (size_t k = 0; k < p->size; k++) {
        lean += p->alpha[k] * step[k] * from[k];
        stiffness += p->alpha[k] * step[k] * step[k];
    }
    SLM_TRY(likelihood->aim(likelihood, p, step, ctx));
    for (size_t trial = 0; trial < MOST_TRIALS; trial++) {
        double d[2];
        SLM_TRY(likelihood->slope(likelihood, at, d, ctx));
        double rise = d[0] - lean - at * stiffness, next = at + rise / (d[1] + stiffness);
        *(rise > 0 ? &low : &high) = at;
        if (fabs(next - at) < 0.1 * at || (isfinite(high) && high - low < 0.1 * high)) {
            *length = next >= low && next <= high ? next : low;
            return SLIMELM_OK;
        }
        if (!(next > low && next < high))
            next = low > 0 ? (low + high) / 2 : high / 4;
        at = fmin(next, 4 * at);
    }
    *length = low;
    return SLIMELM_OK;
}

/* Rows far on the wrong side have a gradient but no curvature, and Newton steps then crawl. Halving
 * all weights, for as long as that gains, brings them back into view. */
static slimelm_status shrink(slm_likelihood *likelihood, const slm_posterior *p, const double *from,
                             double *scale, slm_ctx *ctx)
{
    double penalty = 0;
    for (size_t k = 0; k < p->size; k++)
        penalty += p->alpha[k] * from[k] * from[k];
    SLM_TRY(likelihood->aim(likelihood, p, from, ctx));
    *scale = 1;
    for (size_t trial = 0; trial < MOST_TRIALS; trial++) {
        double d[2], next = *scale / 2;
        SLM_TRY(likelihood->slope(likelihood, next - 1, d, ctx));
        if (!(d[0] < next * penalty))
            break;
        *scale = next;
    }
    return SLIMELM_OK;
}

slimelm_status slm_find_mode(slm_likelihood *likelihood, slm_posterior *p, double tolerance,
                             double neglect, slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    double *from, *step = p->work, last = INFINITY;
    SLM_NEW(ctx, &scratch, from, p->size);
    for (size_t steps = 1;; steps++) {
        memcpy(from, p->mean, p->size * sizeof *from);
        SLM_TRY(likelihood->expand(likelihood, p, neglect, ctx));
        SLM_TRY(slm_posterior_solve(p, ctx));
        for (size_t k = 0; k < p->size; k++)
            step[k] = p->mean[k] - from[k];
        double distance = slm_posterior_form(p, step) / p->mass, scale = 1, length = 1;
        bool only_rounding = distance < TINY && distance > last / 2;
        if (distance < tolerance || only_rounding)
            return SLIMELM_OK;
        last = distance;
        if (distance > LOST)
            SLM_TRY(shrink(likelihood, p, from, &scale, ctx));
        if (distance > TINY && scale == 1)
            SLM_TRY(search_line(likelihood, p, from, step, &length, ctx));
        for (size_t k = 0; k < p->size; k++)
            p->mean[k] = scale < 1 ? scale * from[k] : from[k] + length * step[k];
        if (length == 0 || steps == MOST_NEWTON_STEPS)
            return SLIMELM_OK;
    }
}

slimelm_status slm_run_rounds(slm_posterior *p, double trust, size_t most, bool *settled,
                              slm_ctx *ctx)
{
    for (size_t round = 0;; round++) {
        bool still = slm_posterior_round(p) < SLM_SETTLED;
        *settled = still && round == 0;
        SLM_TRY(slm_posterior_solve(p, ctx));
        if (still || round + 1 >= most || slm_posterior_drift(p) > trust)
            return SLIMELM_OK;
    }
}

/* The first mode takes the most steps, all over the whole pool. Most can be taken over a few of its
 * columns instead, counted back from the bias. The mode is unique, so only the time changes. */
static slimelm_status start_warm(slm_likelihood *likelihood, slm_posterior *p, slm_ctx *ctx)
{
    size_t copies = 1; /* of each column */
    while (copies < p->size && p->index[copies] == p->index[0])
        copies++;
    const size_t count = p->size / copies / THINNING, gap = THINNING * copies;
    if (count < LEAST_THINNED)
        return SLIMELM_OK;
    const size_t first = p->size - copies - (count - 1) * gap;
    SLM_SCOPED(slm_posterior, few, slm_posterior_free);
    for (size_t k = 0; k < count; k++)
        p->places[k] = p->index[first + k * gap];
    SLM_TRY(slm_posterior_create(p->places, count, copies, p->alpha[0] / THINNING, &few, ctx));
    SLM_TRY(slm_find_mode(likelihood, &few, ROUGH, NEGLECT, ctx));
    for (size_t k = 0; k < count; k++)
        memcpy(p->mean + first + k * gap, few.mean + k * copies, copies * sizeof *p->mean);
    return SLIMELM_OK;
}

slimelm_status slm_fit_laplace(slm_likelihood *likelihood, slm_posterior *p, slm_ctx *ctx)
{
    if (p->rounds == 0)
        SLM_TRY(start_warm(likelihood, p, ctx));
    double neglect = NEGLECT;
    size_t unchanged = 0; /* expansions since a weight was pruned */
    for (size_t i = 0; i < MOST_EXPANSIONS && p->rounds < SLM_MOST_ROUNDS && p->size; i++) {
        size_t size = p->size;
        bool settled;
        SLM_TRY(slm_find_mode(likelihood, p, ROUGH, neglect, ctx));
        SLM_TRY(slm_run_rounds(p, TRUST, ROUNDS_EACH, &settled, ctx));
        if (slm_posterior_drift(p) > FAR && 20 * p->size >= 19 * size)
            memcpy(p->mean, p->anchor, p->size * sizeof *p->mean);
        if (settled && neglect == 0)
            break;
        unchanged = p->size == size ? unchanged + 1 : 0;
        if (settled || (unchanged >= 3 && p->rounds > SLM_SIMULTANEOUS_ROUNDS))
            neglect = 0;
    }
    return slm_find_mode(likelihood, p, SLM_AT_MODE, 0, ctx);
}
