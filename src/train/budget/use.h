/* How much of its budgets a model takes. */
#ifndef SLM_TRAIN_BUDGET_USE_H
#define SLM_TRAIN_BUDGET_USE_H

#include "model/budget.h"

static inline bool slm_has_budget(const slimelm_options *options)
{
    return SLM_GIVEN(options, max_bytes) || SLM_GIVEN(options, max_flash) ||
           SLM_GIVEN(options, max_instructions);
}

/* Whether the precision is left to training: see choose.h. */
static inline bool slm_chooses_precision(const slimelm_options *options)
{
    bool tight = SLM_GIVEN(options, max_flash) || SLM_GIVEN(options, max_instructions);
    return tight && !SLM_GIVEN(options, precision);
}

/* The precision that was given, or else the first to try. */
static inline int slm_budget_precision(const slimelm_options *options)
{
    return slm_chooses_precision(options) ? SLM_INT8 : options->precision;
}

typedef struct {
    double ratio;            /* the largest of taken / allowed; 0 with no budget */
    struct slm_budget taken; /* in the layout that has the least ratio */
} slm_use;

slimelm_status slm_measure_use(const slimelm_model *model, const slimelm_options *options,
                               slm_use *out, slm_ctx *ctx);

/* The ratio alone, for a candidate that need not have its ranges yet. It fits at 1 or less. */
slimelm_status slm_budget_use(const slimelm_model *candidate, const slimelm_options *options,
                              double *ratio, slm_ctx *ctx);

#endif
