/* Thresholds that single precision can follow. */
#ifndef SLM_FIT_AUTO_THRESHOLDS_H
#define SLM_FIT_AUTO_THRESHOLDS_H

#include "model/model.h"
#include "stage/encode/data.h"

/* Raises the thresholds of the model's rules by a few floats, so that a value and the float nearest
 * to it lie on the same side. No row of `data`, which `made_by` encoded, changes sides. */
void slm_settle_thresholds(slimelm_model *model, const slm_encoder *made_by, const slm_data *data);

#endif
