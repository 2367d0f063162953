#include "fit/dynamic/linear.h"

static const size_t sizes[] = {1, 2, 3, 4, 6, 8, 12, 16, 24, SLM_MOST_CHOSEN};
static const double ridges[] = {1e-6, 1e-3, 1e-2, 0.1, 0.5};

enum { SIZES = SLM_LENGTH(sizes), SETTINGS = SIZES * SLM_LENGTH(ridges) };
enum { LINEAR_FILTERS = SLM_ANY_FILTER & ~SLM_FILTER_NONLINEAR };

/* A held-out block has training rows on both sides, so a fit that follows a drift by chance does
 * well on it, and badly later. The risk is greatest where much is unexplained, and that is worth
 * few independent errors. So a steady design is credited with this, times the relative
 * error, over the root of the number of independent errors of the best plain fit. */
#define DRIFT_CREDIT 3.0

/* Learning from fewer rows costs up to about this factor, even where nothing drifts. */
#define LEAST_DRIFT 1.15

/* Below this relative error, a fit differs from another by its filters' shapes, and not by drift.
 */
#define LEAST_DRIFTING_ERROR 0.03

/* A fit that goes further wrong than this factor has lacked rows, which says nothing of drift. */
#define MOST_DRIFT 3.0

typedef slm_candidate_circuit candidate;

slimelm_status slm_fit_filters(slm_dynamic_search *s, const candidate *c, size_t fold,
                               slm_circuit *out, slm_ctx *ctx)
{
    slm_choice choice;
    SLM_TRY(slm_choose_filters(&s->outputs, fold, c->filters ? c->rule : (slm_choice_rule){0},
                               &choice, ctx));
    SLM_TRY(slm_choice_circuit(&s->outputs, &choice, c->filters, out, ctx));
    for (size_t k = 0; s->changes && !c->filters && k < out->term_count; k++)
        out->terms[k].weight = 0; /* the simplest forecast has not even a trend */
    return SLIMELM_OK;
}

static slimelm_status add_linear(slm_dynamic_search *s, candidate design, candidate **kept,
                                 slm_ctx *ctx)
{
    SLM_SCOPED(candidate, c, slm_free_design);
    c = design;
    for (size_t f = 0; f < s->judges; f++)
        SLM_TRY(slm_fit_filters(s, &c, f, &c.folds[f].circuit, ctx));
    return slm_judge(s, &c, NULL, 0, kept, ctx);
}

/* A setting is a ridge term and a number of filters. But a rule with a pace takes every filter that
 * it can, and has its pace set in place of their number. */
static candidate with_setting(slm_choice_rule rule, size_t setting)
{
    rule.ridge = ridges[setting / SIZES];
    rule.pace = rule.pace ? 1 + (int)(setting % SIZES) : 0;
    return (candidate){.filters = rule.pace ? SLM_MOST_CHOSEN : sizes[setting % SIZES],
                       .rule = rule};
}

/* The held-out errors of one rule's settings. */
typedef struct {
    slm_errors of[SETTINGS][SLM_MOST_PARTS];
    size_t filters[SETTINGS];
} tuning;

static slimelm_status try_settings(slm_dynamic_search *s, slm_choice_rule rule, tuning *out,
                                   slm_ctx *ctx)
{
    slm_choice choice;
    for (size_t f = 0; f < s->folds; f++)
        for (size_t k = 0; k < SETTINGS; k++) {
            candidate c = with_setting(rule, k);
            if (rule.pace || k % SIZES == 0) /* or else it has more of the same filters */
                SLM_TRY(slm_choose_filters(&s->outputs, f, c.rule, &choice, ctx));
            out->filters[k] = slm_min(c.filters, choice.count);
            SLM_TRY(slm_add_choice_errors(&s->outputs, &choice, c.filters, SLM_TESTS(f),
                                          &out->of[k][2 * f], ctx));
        }
    return SLIMELM_OK;
}

static size_t best_setting(const tuning *t, size_t folds, size_t left_out)
{
    enum { FILTER_BYTES = 30, UNTESTED = SETTINGS / 2 / SIZES * SIZES + 1 };
    size_t best = UNTESTED;
    double least = INFINITY;
    for (size_t k = 0; folds && k < SETTINGS; k++) {
        slm_errors all = slm_errors_without(t->of[k], 2 * folds, left_out);
        double cost =
            slm_errors_loss(&all, NULL) + SLM_BYTE_PRICE * FILTER_BYTES * (double)t->filters[k];
        best = cost < least ? k : best;
        least = fmin(least, cost);
    }
    return best;
}

/* Adds the setting that does best over all the folds, which is `kept`. The score needs, for each
 * part that is judged, the setting that the others would choose, so those are added too. */
static slimelm_status add_tuned(slm_dynamic_search *s, slm_choice_rule rule, candidate **kept,
                                slm_ctx *ctx)
{
    SLM_ARENA(scratch);
    tuning *t;
    bool added[SETTINGS] = {false};
    SLM_NEW(ctx, &scratch, t, 1);
    SLM_TRY(try_settings(s, rule, t, ctx));
    size_t best = best_setting(t, s->folds, SLM_NO_PART);
    SLM_TRY(add_linear(s, with_setting(rule, best), kept, ctx));
    added[best] = true;
    for (size_t part = 0; !s->filters_only && !s->sets_aside && part < 2 * s->judges; part++) {
        size_t setting = best_setting(t, s->folds, part);
        candidate *other;
        if (added[setting])
            continue;
        SLM_TRY(add_linear(s, with_setting(rule, setting), &other, ctx));
        other->lineage = (*kept)->lineage;
        added[setting] = true;
    }
    return SLIMELM_OK;
}

/* No filter at all, no memory, linear filters, and any. For a log that drifts, linear filters
 * again, and the same two averages of every channel. */
slimelm_status slm_try_linear_fits(slm_dynamic_search *s, candidate *best, slm_ctx *ctx)
{
    static const slm_choice_rule sparse = {.kinds = LINEAR_FILTERS, .drifts = true};
    static const slm_choice_rule dense = {.kinds = SLM_FILTER_CHANNEL, .pace = 1, .drifts = true};
    candidate *linear, *any, *kept;
    if (!s->filters_only || s->changes)
        SLM_TRY(add_linear(s, (candidate){.filters = 0}, &kept, ctx));
    SLM_TRY(add_tuned(s, (slm_choice_rule){.kinds = SLM_FILTER_CHANNEL}, &kept, ctx));
    SLM_TRY(add_tuned(s, (slm_choice_rule){.kinds = LINEAR_FILTERS}, &linear, ctx));
    SLM_TRY(add_tuned(s, (slm_choice_rule){.kinds = SLM_ANY_FILTER}, &any, ctx));
    kept = slm_candidate_cost(s, any) < slm_candidate_cost(s, linear) ? any : linear;
    *best = (candidate){.filters = kept->filters, .rule = kept->rule, .loss = kept->loss};
    if (s->outputs.differences) {
        s->credit_rate =
            s->in_blocks ? DRIFT_CREDIT / sqrt(slm_independent_errors(s, &kept->errors)) : 0;
        s->credit_limit = fmin(exp(best->loss), 1);
        SLM_TRY(add_tuned(s, sparse, &kept, ctx));
        SLM_TRY(add_tuned(s, dense, &kept, ctx));
        for (candidate *c = s->candidates; c < s->candidates + s->candidate_count; c++)
            c->steadiness = c->rule.pace || !c->filters ? 1
                            : c->rule.drifts || c->rule.kinds == SLM_FILTER_CHANNEL
                                ? SLM_HALF_STEADY
                                : 0;
    }
    for (size_t k = 0; s->whole_family && sizes[k] < best->filters; k++)
        SLM_TRY(add_linear(s, (candidate){.filters = sizes[k], .rule = best->rule}, &kept, ctx));
    return SLIMELM_OK;
}

static slimelm_status add_errors(slm_dynamic_search *s, const candidate *design, size_t fold,
                                 slm_errors halves[2], slm_ctx *ctx)
{
    slm_choice choice;
    SLM_TRY(slm_choose_filters(&s->outputs, fold, design->rule, &choice, ctx));
    return slm_add_choice_errors(&s->outputs, &choice, design->filters, SLM_TESTS(fold), halves,
                                 ctx);
}

slimelm_status slm_measure_drift(slm_dynamic_search *s, const candidate *design, double *out,
                                 slm_ctx *ctx)
{
    slm_errors blocks[2] = {{.count = 0}}, far_off[2] = {{.count = 0}};
    for (size_t f = 0; f < SLM_LATEST_FOLDS; f++)
        SLM_TRY(add_errors(s, design, f, blocks, ctx));
    SLM_TRY(add_errors(s, design, SLM_FAR_FOLD, far_off, ctx));
    slm_errors usual = slm_errors_without(blocks, 2, SLM_NO_PART);
    slm_errors later = slm_errors_without(far_off, 2, SLM_NO_PART);
    double error = exp(slm_errors_loss(&later, NULL));
    double growth = error / exp(slm_errors_loss(&usual, NULL));
    *out = growth > LEAST_DRIFT && error > LEAST_DRIFTING_ERROR ? fmin(growth, MOST_DRIFT) : 1;
    return SLIMELM_OK;
}
