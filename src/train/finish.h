/* What follows every method's fit, whether to rows or to sums. */
#ifndef SLM_TRAIN_FINISH_H
#define SLM_TRAIN_FINISH_H

#include "fit/methods/method.h"

/* Checks the model, refines it if asked, ranks its inputs on the problem's data, and drops what no
 * prediction reads. */
slimelm_status slm_finish_model(const slm_problem *problem, slimelm_model *model, slm_ctx *ctx);
void slm_note_if_constant(const slimelm_model *model, slm_ctx *ctx);

#endif
