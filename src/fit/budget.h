/* How much of its budgets a model's export takes. */
#ifndef SLM_FIT_BUDGET_H
#define SLM_FIT_BUDGET_H

#include "fit/methods/method.h"

typedef enum { SLM_BYTES, SLM_FLASH, SLM_INSTRUCTIONS, SLM_RAM, SLM_RESOURCES } slm_resource;

/* The limit that the options set, or 0. */
size_t slm_limit(const slimelm_options *options, slm_resource resource);
bool slm_has_budget(const slimelm_options *options);

/* Whether the precision is left to training, which then tries int8 first. */
bool slm_chooses_precision(const slimelm_options *options);

typedef struct {
    size_t taken[SLM_RESOURCES];
    double share[SLM_RESOURCES]; /* of each limit; 0 if there is none */
    /* If --like named an image: the memory that this model's takes, and what else it needs that
     * the earlier one did not, or NULL. Both count in the ratio. */
    size_t memory;
    const char *lacking;
    double ratio; /* the largest share. The model fits at 1 or less */
    bool speed;   /* the layout, which is the one of least ratio */
} slm_use;

/* Estimates the whole program, at the problem's precision. Side stages from the `pending` one on
 * have not been fitted, and are counted as their stand-ins. With no budget it gives zeros. */
slimelm_status slm_measure_use(const slm_problem *problem, const slimelm_model *model,
                               size_t pending, slm_use *out, slm_ctx *ctx);

/* The ratio for a method's candidate, which has only its encoder, nodes and head. It is spoilt. */
slimelm_status slm_candidate_use(const slm_problem *problem, slimelm_model *candidate,
                                 double *ratio, slm_ctx *ctx);

#endif
