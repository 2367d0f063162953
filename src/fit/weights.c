#include "fit/weights.h"

#include <string.h>

/* Mean weights beyond these are unlikely to be counts. */
static const double FAINT = 0.25, HEAVY = 100;

/* A ridge term of this share of the total weight shrinks a model of bounded nodes noticeably. */
static const double STRONG_RIDGE = 0.01;

slimelm_status slm_weight_factor(const slm_method *method, const slimelm_options *options,
                                 double total, size_t rows, double *factor, slm_ctx *ctx)
{
    double mean = total / (double)rows;
    bool too_sure = mean > HEAVY && !strcmp(method->family, "bayesian");
    bool outweighed = mean < FAINT && options->lambda >= STRONG_RIDGE * total;
    /* `auto` scales the weights itself, and --lambda is meant for them as they are. */
    *factor = mean < 1 && !method->own_recipe && !(options->lambda > 0) ? 1 / mean : 1;
    if (!too_sure && !outweighed)
        return SLIMELM_OK;
    return slm_fail(ctx, SLIMELM_EDATA,
                    "a row of weight w counts as w rows, so these %zu rows count as %.3g, and %s; "
                    "scale the weights to a mean of 1, or %s",
                    rows, total,
                    too_sure ? "a Bayesian method would be far too sure of them"
                             : "--lambda would outweigh them",
                    too_sure ? "use --method auto" : "leave --lambda out");
}
