/* A guard's scores for the rows of a table. */
#ifndef SLM_STAGE_GUARD_STRANGENESS_H
#define SLM_STAGE_GUARD_STRANGENESS_H

#include "model/predict.h"
#include "stage/guard/guard.h"

/* slimelm_predict_strangeness, for some rows. The shares are the encoder's inputs'. */
slimelm_status slm_guard_rows(const slimelm_model *model, const slimelm_table *table, slm_rows rows,
                              double *scores, double *shares, slm_ctx *ctx);

#endif
