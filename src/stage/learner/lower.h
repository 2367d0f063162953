/* --learn: PREFIX_learner and the three functions that take one. They use floating point at every
 * precision, behind the export's own features and nodes. */
#ifndef SLM_STAGE_LEARNER_LOWER_H
#define SLM_STAGE_LEARNER_LOWER_H

#include "stage/guard/lower.h"

/* `frame` is the guard's, which an anomaly model's learner works in. */
slimelm_status slm_lower_learner(slm_program *program, const slm_guard_frame *frame, slm_ctx *ctx);

#endif
