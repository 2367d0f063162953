/* --learn: PREFIX_learner and the three functions that take one. They use floating point at every
 * precision, behind the export's own features and nodes. */
#ifndef SLM_STAGE_LEARNER_LOWER_H
#define SLM_STAGE_LEARNER_LOWER_H

#include "compile/program.h"

/* The stage's `lower` and `check`. They do nothing without --learn. */
slimelm_status slm_lower_learner(slm_program *program, slm_ctx *ctx);
slimelm_status slm_check_learner(const struct slm_checked *checked, json_t **summary, slm_ctx *ctx);

#endif
