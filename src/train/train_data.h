/* Training on encoded rows, with all that the options ask for. */
#ifndef SLM_TRAIN_TRAIN_DATA_H
#define SLM_TRAIN_TRAIN_DATA_H

#include "train/train.h"

/* slm_train_encoded, within the byte budget if there is one. */
slimelm_status slm_train_data(const slm_method *method, const slm_data *data,
                              const slimelm_options *options, slimelm_model *model, slm_ctx *ctx);

#endif
