/* Limited-memory BFGS (Liu and Nocedal 1989), with a backtracking line search.
 *
 * s is a step and y the change of gradient over it. The last HISTORY pairs, with s'y > 0, update
 * the diagonal inverse Hessian (s'y / y'Dy) D by the two-loop recursion, D being `scale`. */
#include "fit/solve/network/lbfgs.h"

#include "fit/solve/network/passes.h"

#include <math.h>
#include <string.h>

/* Liu and Nocedal advise a history of 3 to 20. */
enum { HISTORY = 12, BACKTRACKS = 20, WINDOW = 10 };

typedef struct {
    const slm_objective *objective;
    const slm_pass_table *k;
    size_t n, pairs; /* pair i is in slot i % HISTORY */
    float *s, *y, sy[HISTORY], step;
    float *gradient, *direction, *trial, *trial_gradient;
    double value;
} search;

static void apply_scale(const search *at, float factor, const float *from, float *to)
{
    const slm_objective *objective = at->objective;
    for (size_t i = 0; i < at->n; i++)
        to[i] = factor * from[i] * (objective->scale ? objective->scale[i] : 1);
    if (objective->precondition)
        objective->precondition(objective->user, to, to);
}

/* The direction is uphill: steps subtract it. */
static void find_direction(search *at)
{
    size_t n = at->n, oldest = at->pairs - slm_min(at->pairs, HISTORY);
    float alpha[HISTORY], *q = memcpy(at->direction, at->gradient, n * sizeof *q);
    for (size_t i = at->pairs; i-- > oldest;) {
        size_t slot = i % HISTORY;
        alpha[slot] = at->k->dot(at->s + slot * n, q, n) / at->sy[slot];
        at->k->axpy(-alpha[slot], at->y + slot * n, q, n);
    }
    apply_scale(at, at->pairs ? at->step : 1, q, q);
    if (!at->pairs) /* the first step is at most 1 long */
        at->k->axpy(1 / fmaxf(sqrtf(at->k->dot(q, q, n)), 1) - 1, q, q, n);
    for (size_t i = oldest; i < at->pairs; i++) {
        size_t slot = i % HISTORY;
        float beta = at->k->dot(at->y + slot * n, q, n) / at->sy[slot];
        at->k->axpy(alpha[slot] - beta, at->s + slot * n, q, n);
    }
}

/* Leaves a lower point in at->trial, or returns false. */
static bool line_search(search *at, const float *p)
{
    double slope = at->k->dot(at->gradient, at->direction, at->n), length = 1;
    for (int i = 0; i < BACKTRACKS && length * slope > 1e-9 * at->value; i++) {
        memcpy(at->trial, p, at->n * sizeof *p);
        at->k->axpy((float)-length, at->direction, at->trial, at->n);
        double value = at->objective->evaluate(at->objective->user, at->trial, at->trial_gradient);
        if (value < at->value - 1e-4 * length * slope) {
            at->value = value;
            return true;
        }
        /* The least point of the parabola through what is known; fmax passes over a NAN. */
        double share = length * slope / (2 * (value - at->value + length * slope));
        length *= fmin(fmax(share, 0.1), 0.5);
    }
    return false;
}

static void take_step(search *at, float *p)
{
    size_t n = at->n, slot = at->pairs % HISTORY;
    float *s = at->direction, *y = at->gradient;
    for (size_t i = 0; i < n; i++) {
        s[i] = at->trial[i] - p[i];
        y[i] = at->trial_gradient[i] - y[i];
        p[i] = at->trial[i];
    }
    apply_scale(at, 1, y, at->trial);
    float sy = at->k->dot(s, y, n), yy = at->k->dot(y, at->trial, n);
    if (sy > 1e-30F && isnormal(sy / yy)) {
        memcpy(at->s + slot * n, s, n * sizeof *s);
        memcpy(at->y + slot * n, y, n * sizeof *y);
        at->sy[slot] = sy;
        at->step = sy / yy;
        at->pairs++;
    } else {
        at->step *= 2; /* the function curves downwards here, so go further */
    }
    at->gradient = at->trial_gradient;
    at->trial_gradient = y;
}

slimelm_status slm_lbfgs(const slm_objective *objective, float *p, slm_ctx *ctx)
{
    SLM_ARENA(memory);
    size_t n = objective->length;
    search at = {.objective = objective, .k = slm_passes(), .n = n};
    SLM_NEW(ctx, &memory, at.s, slm_times(HISTORY, n));
    SLM_NEW(ctx, &memory, at.y, slm_times(HISTORY, n));
    SLM_NEW(ctx, &memory, at.gradient, n);
    SLM_NEW(ctx, &memory, at.direction, n);
    SLM_NEW(ctx, &memory, at.trial, n);
    SLM_NEW(ctx, &memory, at.trial_gradient, n);
    double earlier = at.value = objective->evaluate(objective->user, p, at.gradient);
    for (size_t i = 1; i <= objective->iterations; i++) {
        SLM_TRY(slm_poll(ctx));
        find_direction(&at);
        if (line_search(&at, p))
            take_step(&at, p);
        else if (at.pairs)
            at.pairs = 0;
        else
            break;
        if (i % WINDOW == 0) {
            if (earlier - at.value <= WINDOW * objective->tolerance * at.value)
                break;
            earlier = at.value;
        }
    }
    return SLIMELM_OK;
}
