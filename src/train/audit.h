/* Notes on what the user did not say, and that makes a score or a model worse than it seems. */
#ifndef SLM_TRAIN_AUDIT_H
#define SLM_TRAIN_AUDIT_H

#include "train/cv/folds.h"

/* If rows were held out at random, and something ties them together, names it and gives the score
 * under a split that obeys it. That trains again, but only then. `model` may be NULL. */
slimelm_status slm_audit(const slm_training *training, const slimelm_model *model, slm_ctx *ctx);

#endif
