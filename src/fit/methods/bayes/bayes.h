/* From a pool and rows to a Bayesian model: what the family's methods share. */
#ifndef SLM_FIT_METHODS_BAYES_BAYES_H
#define SLM_FIT_METHODS_BAYES_BAYES_H

#include "fit/methods/bayes/gaussian.h"
#include "fit/methods/bayes/scores.h"
#include "fit/methods/method.h"

typedef struct {
    const slm_data *data;
    const slm_layer *pool;
    bool intercept;
    bool fast;      /* Tipping and Faul's algorithm, and not MacKay's update */
    bool one_alpha; /* for all weights of a score, so that none is pruned alone */
    bool softmax;   /* one model for all classes, and not one for each pair */
    bool on_rows;   /* node j is centred on row j, and a pair has only those of its own rows */
    size_t keep;    /* the most distinct nodes */
} slm_bayes;

/* The plan that --solver, --keep and --no-intercept ask for. */
slm_bayes slm_bayes_plan(const slm_problem *problem);

/* The options that every method of the family takes. */
#define SLM_BAYES_OPTIONS SLM_WEIGHT_OPTIONS, SLM_OPT(no_intercept)

slimelm_status slm_bayes_scores(const slm_bayes *plan, slm_scores *out, slm_ctx *ctx);

/* A regression's scores from its sums over the whole pool. The plan needs no data. */
slimelm_status slm_bayes_scores_from(const slm_bayes *plan, const slm_products *products,
                                     slm_scores *out, slm_ctx *ctx);

#endif
