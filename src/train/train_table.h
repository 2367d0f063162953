/* Training from a table in memory: the top of the driver. */
#ifndef SLM_TRAIN_TRAIN_TABLE_H
#define SLM_TRAIN_TRAIN_TABLE_H

#include "train/train.h"

/* Fits the encoder and the method to some of roles->rows. The caller holds BLAS. */
slimelm_status slm_train_rows(const slimelm_table *table, const slm_roles *roles, slm_rows rows,
                              const slimelm_options *options, slimelm_model **out, slm_ctx *ctx);

#endif
