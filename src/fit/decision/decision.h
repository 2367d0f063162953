/* What events share with the decision. */
#ifndef SLM_FIT_DECISION_DECISION_H
#define SLM_FIT_DECISION_DECISION_H

#include "data/roles/assignment.h"

/* The share of each class that --recall asks for, or 0. */
slimelm_status slm_read_recalls(const slimelm_options *options, const slm_roles *roles,
                                slm_arena *arena, double **recall, slm_ctx *ctx);

#endif
