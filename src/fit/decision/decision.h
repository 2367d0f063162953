/* The decision rule that --recall and --cost ask for. */
#ifndef SLM_FIT_DECISION_DECISION_H
#define SLM_FIT_DECISION_DECISION_H

#include "model/metrics/outcomes.h"

/* For each class. */
typedef struct {
    double *recall; /* the share to catch, or 0 */
    double *factor; /* its cost, or 1, until slm_meet_recalls moves it */
} slm_rule_request;

static inline bool slm_wants_rule(const slimelm_options *options)
{
    return options->recall || options->cost;
}

/* If the options ask for a rule and the model has none yet, gives it one of the same cost. */
slimelm_status slm_reserve_rule(const slimelm_options *options, slimelm_model *model, slm_ctx *ctx);

/* Reads the two options, into `arena`. */
slimelm_status slm_read_rule(const slimelm_options *options, const slm_roles *roles,
                             slm_arena *arena, slm_rule_request *out, slm_ctx *ctx);

/* Sets the factors so that the out-of-sample `outcomes` give each recall. Notes any that cannot be
 * met, or that rests on few rows. */
slimelm_status slm_meet_recalls(slm_rule_request *rule, const slm_outcomes *outcomes,
                                char *const *classes, slm_ctx *ctx);

#endif
