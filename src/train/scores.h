/* What surrounds any method's training: the stages that are set on held-out rows, and the score
 * that the model states. */
#ifndef SLM_TRAIN_SCORES_H
#define SLM_TRAIN_SCORES_H

#include "train/folds.h"

/* Trains on `rows`, and then sets the side stages that need held-out rows, such as the decision. */
slimelm_status slm_train_deciding(const slm_training *training, slm_rows rows, slimelm_model **out,
                                  slm_ctx *ctx);

/* The same on all the roles' rows, for a model that the user will keep. It also records how the
 * score was obtained, takes it from --validate if that is given, and states none if none is honest.
 */
slimelm_status slm_train_and_score(const slm_training *training, slimelm_model **out, slm_ctx *ctx);

/* Takes the stated score from the call's --validate, if there is one.  */
slimelm_status slm_score_validation_file(slimelm_model *model, slm_ctx *ctx);

#endif
