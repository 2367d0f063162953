/* MRSR (Simila and Tikka), in the Euclidean norm.
 *
 * Nodes h_j are scaled to unit length. Y is the current fit, and Y* the least-squares fit on the
 * nodes entered. Node j has a_j = (T - Y)'h_j and d_j = (T - Y*)'h_j; those entered share
 * |a_j| = c. Moving Y a share g of the way to Y* makes these (1 - g) a_j + g d_j and (1 - g) c, and
 * the first node to catch up enters. */
#include "fit/methods/ranking/ranking.h"

#include <math.h>

/* With u = g / (1 - g), the root u >= 0 of |a + u d|^2 = c^2; infinite if there is none. */
static double catch_up(const double *a, const double *d, size_t outputs, double c_squared)
{
    double aa = 0, ad = 0, dd = 0;
    for (size_t o = 0; o < outputs; o++) {
        aa += a[o] * a[o];
        ad += a[o] * d[o];
        dd += d[o] * d[o];
    }
    if (!(dd > 0))
        return INFINITY;
    double gap = fmax(c_squared - aa, 0), root = sqrt(ad * ad + dd * gap);
    return ad > 0 ? gap / (ad + root) : (root - ad) / dd;
}

/* Minus |a_j|^2 at unit length, by which the first node enters. */
static double weakness(const slm_factor *factor, const double *a, size_t node)
{
    double square = 0;
    for (size_t o = 0; o < factor->outputs; o++)
        square += a[node * factor->outputs + o] * a[node * factor->outputs + o];
    return square > 0 ? -square / factor->square[node] : INFINITY;
}

/* `a` is not scaled to unit length: c is scaled to each node's length instead. */
slimelm_status slm_mrsr(const slm_problem *problem, slm_reduction reduction, size_t limit,
                        slm_factor *factor, slm_ctx *ctx)
{
    SLM_TRY(slm_factor_of(problem, reduction, factor, ctx));
    size_t nodes = factor->nodes, outputs = factor->outputs;
    const double *d = factor->correlation;
    SLM_ARENA(memory);
    double *a, *when, c_squared = 0;
    SLM_COPY(ctx, &memory, a, d, nodes * outputs);
    SLM_NEW(ctx, &memory, when, nodes);
    while (factor->size < limit && !slm_factor_exact(factor, factor->size)) {
        SLM_TRY(slm_poll(ctx));
        for (size_t j = 0; j < nodes; j++)
            when[j] = factor->closed[j] ? INFINITY
                      : factor->size    ? catch_up(a + j * outputs, d + j * outputs, outputs,
                                                   c_squared * factor->square[j])
                                        : weakness(factor, a, j);
        size_t next = slm_factor_least(factor, when);
        if (next == nodes)
            break;
        if (factor->size) {
            double rest = 1 / (1 + when[next]); /* 1 - g */
            for (size_t i = 0; i < nodes * outputs; i++)
                a[i] = d[i] + rest * (a[i] - d[i]);
            c_squared *= rest * rest;
        } else {
            c_squared = -when[next];
        }
        slm_factor_append(factor, next);
    }
    return SLIMELM_OK;
}

slimelm_status slm_grow_by_mrsr(const slm_problem *problem, size_t limit, slm_fits *fits,
                                slm_ctx *ctx)
{
    SLM_SCOPED(slm_factor, factor, slm_factor_free);
    SLM_TRY(slm_mrsr(problem, SLM_BY_GRAM, limit, &factor, ctx));
    return slm_fits_add_prefixes(fits, &factor, factor.size, ctx);
}
